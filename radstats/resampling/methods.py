"""What Methods says of the estimates and intervals of cross-validation."""

from radstats.notes import Note, Sentence
from radstats.outcomes.metric_set import MetricSet

_WITHIN_FOLDS = Sentence(
    "folds_ranked_within",
    "Discrimination was averaged over the folds and, by a rule of ours, corrected by the error "
    "that the same folds made for a fixed score (a control variate). The widening of intervals "
    "was doubled for a model that chose among features or models, whose discrimination had the "
    "whole correction wherever that left it compatible with chance.",
    detail=True,
)
_RESCALED = Sentence(
    "folds_rescaled",
    "Calibration was assessed on the pooled held-out risks, after we had rescaled each refit's "
    "linear predictor to the mean and standard deviation of the final model's.",
    detail=True,
)
_AT_CUTOFFS = Sentence(
    "folds_at_cutoffs",
    "Held-out patients were classified at each refit's own cutoffs, with the correction of "
    "{@Burman 1989:t} for the position of the final ones.",
    detail=True,
)
_INTERVALS = Sentence(
    "folds_intervals",
    "Confidence intervals came from each patient's influence on the held-out estimates "
    "({@LeDell et al. 2015}), widened by a rule of ours insofar as that influence changed between "
    "repeats, and at most by the correction of {@Nadeau and Bengio 2003:t}.",
)
_ONE_REPEAT = Sentence(
    "folds_intervals_one_repeat",
    "Discrimination was averaged over the folds. Confidence intervals came from each patient's "
    "influence on the held-out estimates ({@LeDell et al. 2015}), with the correction of "
    "{@Nadeau and Bengio 2003:t}.",
)
_LIMITS = Sentence(
    "folds_limits",
    "Cross-validated limits used t with Satterthwaite's degrees of freedom, on the logit scale for "
    "discrimination and the log scale for the Brier score and ratios, and were no narrower than "
    "the numbers with and without {#event} imply.",
    detail=True,
)


def cross_validation_methods(metrics: MetricSet, plan: Note) -> list[Note]:
    """``plan`` is the phrase of a ``FoldPlan``."""
    sentences = []
    if any(m.of_calibration and (metrics.targets or not m.per_target) for m in metrics.metrics):
        sentences.append(_RESCALED())
    if metrics.cutoffs:
        sentences.append(_AT_CUTOFFS())
    if plan.values["repeats"] == 1:
        return [_ONE_REPEAT(), *sentences, _LIMITS()]
    return [_WITHIN_FOLDS(), *sentences, _INTERVALS(), _LIMITS()]
