"""Builds every published file from one index."""
