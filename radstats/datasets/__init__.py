"""Example data."""

from radstats.datasets.lidc_idri import lidc, lidc_readers

__all__ = ["lidc", "lidc_readers"]
