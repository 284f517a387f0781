"""Measurements of speed, memory and quality. docs/benchmarks.md has their results."""
