"""Anchor's benchmark. docs/benchmarks.md gives the method and the results."""
