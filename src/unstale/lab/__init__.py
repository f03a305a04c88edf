"""Measures models: what they believe, and whether a correction helps."""
