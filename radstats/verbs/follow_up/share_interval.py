"""The interval of a share that a few patients' rows may make up."""

from dataclasses import replace

import numpy as np

from radstats.stats import wald
from radstats.stats.splits import patient_codes
from radstats.stats.survival.discrimination import Linearised
from radstats.stats.survival.uncertainty import Uncertain


def share_row(
    share: Linearised, clusters: np.ndarray, among: np.ndarray, level: float
) -> dict[str, float]:
    """Wilson's limits at the effective sample size. ``among`` marks the denominator's rows.

    That size is at most the number of rows. Where it exceeds Kish's effective number of patients,
    it rests on an uncertain variance, so it is reduced towards that number by Student's t.
    """
    sizes = np.bincount(patient_codes(clusters[among])[0])
    # A lone patient has no spread, but still has Wilson's interval.
    counts = max(len(sizes), 2), max(len(sizes), 2)
    by_patient, by_row = (Uncertain.of(share, c, counts) for c in (clusters, np.arange(len(among))))
    estimate = max(by_patient, by_row, key=lambda each: each.se)
    if estimate.se > 0 and 0 < share.value < 1:
        patients = sizes.sum() ** 2 / (sizes**2).sum()
        most = np.sqrt(share.value * (1 - share.value) / patients) / estimate.se
        factor = wald.quantile(level, max(patients - 1, 1)) / wald.quantile(level)
        estimate = replace(estimate, deviations=estimate.deviations * max(min(factor, most), 1))
    return estimate.share(level, clusters[among])
