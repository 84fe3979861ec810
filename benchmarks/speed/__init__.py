"""Time radstats and its peers on the same work: ``python -m benchmarks.speed [NAMES]``."""
