"""Cross-validation cannot fault the slope of a regression that has a single coefficient."""

from collections.abc import Iterable

from radstats.models.chain import TrainedChain
from radstats.models.fit import Fit
from radstats.models.regression.linear import LinearFit
from radstats.notes import Note, Sentence

_FIXED_SLOPE = Sentence(
    "cv_fixed_slope",
    "A model with one coefficient has a cross-validated calibration slope near 1 by construction; "
    "only its interval is informative.",
)()


def fixed_slope_notes(fits: Iterable[Fit]) -> list[Note]:
    """Its refits differ only in scale, which is taken out before calibration is judged."""
    return [_FIXED_SLOPE] if any(map(_has_one_coefficient, fits)) else []


def _has_one_coefficient(fit: Fit) -> bool:
    chain = fit._predictor
    if not isinstance(chain, TrainedChain) or len(fit._layout.predictors) > 1:
        return False
    return isinstance(chain.final, LinearFit) and len(chain.final.columns) == 1
