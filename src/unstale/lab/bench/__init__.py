"""Benchmarks: does a correction help? A pool, a draw, a gate, a registration, cells, and a report."""
