"""Timings of every feature. Each module here has `cases(folder)`: see `benchmarks.timing`."""
