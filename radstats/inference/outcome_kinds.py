"""The one place that tells the kinds of outcome apart."""

from collections.abc import Sequence

from radstats.data.outcome import Outcome
from radstats.errors import OptionError
from radstats.inference.binary_metrics import BinaryMetrics
from radstats.inference.metrics import FrozenCutoff, Metrics


def metrics_for(
    outcome: Outcome,
    times: float | Sequence[float] | None = None,
    cutoffs: tuple[FrozenCutoff, ...] = (),
) -> Metrics:
    """The metrics of this outcome, at the user's ``times`` and a fit's cutoffs."""
    if times is not None:
        raise OptionError("times= needs a Surv(time, status) outcome, and this one is binary.")
    return BinaryMetrics(cutoffs=cutoffs)
