"""Errands done by the workers of a Dask cluster. Only `link` imports Dask."""
