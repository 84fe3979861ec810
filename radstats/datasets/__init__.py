"""Example data."""

from radstats.datasets.lidc_idri import lidc, lidc_readers
from radstats.datasets.screening import ScreeningCohort, simulate_screening

__all__ = ["ScreeningCohort", "lidc", "lidc_readers", "simulate_screening"]
