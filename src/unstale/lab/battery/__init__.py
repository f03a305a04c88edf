"""Batteries: registered probes about a span of releases, which find what a model believes."""
