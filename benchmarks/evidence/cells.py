"""From the findings of many studies to bias, coverage, level and power, against their targets."""

import numpy as np
import pandas as pd

LEAST_COVERAGE = 0.93
LEVEL = 0.05
KEYS = ["verb", "statistic", "setting"]


def cells(found: pd.DataFrame) -> pd.DataFrame:
    """A row for each verb, statistic and setting. A ``_mc`` column is a Monte Carlo error."""
    rows = [
        dict(zip(KEYS, keys, strict=True)) | _cell(studies)
        for keys, studies in found.groupby(KEYS, sort=False)
    ]
    return pd.DataFrame(rows)


def _cell(found: pd.DataFrame) -> dict[str, object]:
    found = found.reindex(columns=found.columns.union(["null", "truth", "estimate"]))
    estimated = found[np.isfinite(found["estimate"] - found["truth"])]
    cell: dict[str, object] = {}
    misses = []
    if len(estimated):
        errors = estimated["estimate"] - estimated["truth"]
        bias, mc = errors.mean(), errors.sem()
        if estimated["by_median"].any():
            # Half the span of the ranks within one standard error of the median.
            reach = 0.5 / np.sqrt(len(errors))
            bias, mc = errors.median(), np.ptp(errors.quantile([0.5 - reach, 0.5 + reach])) / 2
        cell |= {"studies": len(errors), "truth": estimated["truth"].median()}
        cell |= {"bias": bias, "bias_mc": mc}
        if abs(bias) - 2 * mc > estimated["tolerance"].max():
            misses.append("bias")
        bounded = estimated.dropna(subset=["lower", "upper"])
        if len(bounded):
            covered = bounded["truth"].between(bounded["lower"], bounded["upper"])
            mc = _error(LEAST_COVERAGE, len(covered))
            cell |= {"coverage": covered.mean(), "coverage_mc": mc}
            cell |= {"width": (bounded["upper"] - bounded["lower"]).median()}
            cell |= {"spare": _spare(bounded)}
            if covered.mean() + 2 * mc < LEAST_COVERAGE:
                misses.append("coverage")
    for name, null in (("level", True), ("power", False)):
        rejected = found.loc[found["null"] == null].get("rejected")
        if rejected is not None and len(rejected):
            share = rejected.astype(bool).mean()
            mc = _error(LEVEL if null else share, len(rejected))
            cell = {"studies": len(rejected)} | cell | {name: share, f"{name}_mc": mc}
            if null and share - 2 * mc > LEVEL:
                misses.append("level")
    return cell | {"misses": " ".join(misses)}


def _error(share: float, n: int) -> float:
    return float(np.sqrt(share * (1 - share) / n))


def _spare(studies: pd.DataFrame) -> float:
    """How many times as wide the intervals are as would have covered 95% of these very studies."""
    errors = studies["truth"] - studies["estimate"]
    reach = studies["upper"].where(errors > 0, studies["lower"]) - studies["estimate"]
    needed = (errors / reach).abs().fillna(0).quantile(0.95, interpolation="higher")
    return float(1 / needed) if needed else np.nan
