"""The intervals of a censored time, but for an AUC that ranks by the risk at each horizon."""

from functools import partial

from radstats.outcomes.findings import IntervalMethod
from radstats.outcomes.survival import intervals as survival
from radstats.outcomes.survival.metrics import COX_SLOPE

INTERVALS: dict[IntervalMethod, tuple[str, ...]] = {
    partial(survival.aucs, always_by_risk=True) if method is survival.aucs else method: served
    for method, served in survival.INTERVALS.items()
    if COX_SLOPE.name not in served
}
