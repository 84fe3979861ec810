"""The one number of each row that is explained, and its name."""

from dataclasses import dataclass, replace

import numpy as np

from radstats.data.classes import ClassCoding, label_of_class
from radstats.data.sample import Sample
from radstats.errors import OptionError, listed
from radstats.models.chain import FinalFit, TrainedChain
from radstats.models.classes.final import ClassFinal, ClassLinearFit
from radstats.models.fit import Fit
from radstats.models.procedure import Predictor
from radstats.models.regression.cause_specific import CauseSpecificFinal
from radstats.models.regression.linear import LinearFit
from radstats.models.regression.logistic import LogisticFinal
from radstats.notes import Sentence
from radstats.outcomes.kinds import kind_of

_LOG_ODDS = Sentence("explain_log_odds", "log odds")()
_HIGHER = Sentence("explain_higher", "log odds of a higher class")()
_AGAINST = Sentence("explain_against", "log odds of {event} against {reference}")
_LOG_HAZARD = Sentence("explain_log_hazard", "log {ratio}")
_CAUSE_SPECIFIC = Sentence("explain_cause_specific", "log cause-specific hazard ratio")()
_RISK = Sentence("explain_risk", "risk")()
_RISK_OF = Sentence("explain_risk_of", "risk of {event}")
_SCORE = Sentence("explain_score", "score")()


@dataclass(frozen=True, eq=False, kw_only=True)
class _RiskOfClass(FinalFit):
    final: ClassFinal
    position: int

    def score(self, sample: Sample) -> np.ndarray:
        return self.final.risks(sample)[:, self.position]


def target_of(fit: Fit, event: object) -> tuple[Predictor, str]:
    """A predictor of one number: its linear predictor if it has one, or else its score."""
    predictor, kind = fit._predictor.sole(), kind_of(fit._layout.response)
    final = predictor.final if isinstance(predictor, TrainedChain) else None
    coding = fit._layout.response.coding
    if isinstance(predictor, TrainedChain) and isinstance(final, ClassFinal):
        assert isinstance(coding, ClassCoding)
        one, scale = _of_one_class(final, coding.labels, event)
        return replace(predictor, final=one), scale
    if event is not None:
        raise OptionError("event= picks one of three or more classes. This model has one event.")
    if not isinstance(final, LinearFit):
        return predictor, _SCORE if kind.has_horizons else _RISK
    if isinstance(final, CauseSpecificFinal):
        return predictor, _CAUSE_SPECIFIC
    if kind.has_horizons:
        return predictor, _LOG_HAZARD(ratio=getattr(fit, "_ratio", kind.ratio).replace("_", " "))
    return predictor, _LOG_ODDS


def _of_one_class(
    final: ClassFinal, labels: tuple[str, ...], event: object
) -> tuple[FinalFit, str]:
    if isinstance(final, ClassLinearFit) and final.reference is None:
        if event is not None:
            raise OptionError("An ordinal model has one score for all its classes. Remove event=.")
        return _one_sum(final, 0, 0.0), _HIGHER
    choices = final.contrasts if isinstance(final, ClassLinearFit) else labels
    label = label_of_class(event)
    if event is None or label not in choices:
        raise OptionError(
            f"Say which class to explain, as in event={choices[0]!r}. Choose from "
            f"{listed(choices, most=12)}."
        )
    k = choices.index(label)
    if isinstance(final, ClassLinearFit):
        scale = _AGAINST(event=label, reference=labels[final.reference or 0])
        return _one_sum(final, k, float(final.intercepts[k])), scale
    risk = _RiskOfClass(design=final.design, features=final.features, final=final, position=k)
    return risk, _RISK_OF(event=label)


def _one_sum(final: ClassLinearFit, k: int, intercept: float) -> LinearFit:
    slopes = final.coefficients[:, k]
    return LogisticFinal(
        design=final.design, features=final.features, intercept=intercept, coefficients=slopes
    )
