"""External validation: score a frozen fit on new patients."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from radstats.data.classes import Classes
from radstats.data.columns import as_frame
from radstats.data.layout import Layout
from radstats.data.patients import ClusterChoice
from radstats.data.sample import Sample
from radstats.errors import OptionError, spelled
from radstats.models.fit import Fit
from radstats.notes import Sentence, ask
from radstats.outcomes.findings import Findings, TidyRow
from radstats.outcomes.metric_set import DEFAULT_THRESHOLDS, MetricSet
from radstats.outcomes.validation_set import ModelOutput, ValidationSet
from radstats.result import Source, tidy_frame
from radstats.runner.parallel import one_blas_thread
from radstats.runner.progress import working
from radstats.verbs.evaluate.adapted import removed_by_adapting
from radstats.verbs.evaluate.case_mix import CaseMix
from radstats.verbs.evaluate.result import Evaluation
from radstats.verbs.evaluate.signatures import AdjustedRatios
from radstats.verbs.new_patients.cohort import Admission, layout_for, predictions_of
from radstats.verbs.new_patients.outliers import Outliers
from radstats.verbs.new_patients.random_split import RANDOM_SPLIT
from radstats.verbs.performance.apparent import APPARENT
from radstats.verbs.performance.breakdown import Breakdown
from radstats.verbs.performance.by_group import ByGroup
from radstats.verbs.performance.by_stratum import on_new_patients
from radstats.verbs.performance.centres import Centres, known_centres
from radstats.verbs.performance.rows import without_empty_columns
from radstats.verbs.performance.scrutiny import Trained, scrutinise
from radstats.verbs.performance.subgroups import check_grouping, subgroups

_NOT_ON_TRAINING_ROWS = (
    "Leave them out; or use rs.validate(model, data), which corrects for optimism; or pass "
    "{} for apparent performance, labelled as such."
)
_NAME = "Model"
_FEW_EVENTS = 100

_EMPTY = Sentence(
    "evaluation_empty", "The model kept no predictor, so all {#rows} have one score."
)()
_EVALUATED = Sentence("evaluation_frozen", "Frozen predictions were evaluated on {counts}.")
_EVALUATED_APPARENT = Sentence(
    "evaluation_apparent", "Apparent performance was evaluated on {counts}."
)
_SHARED_PATIENTS = Sentence(
    "evaluation_shared_patients",
    "The groups are treated as independent, though they share {n} {n:patient|patients}.",
)
_TOO_FEW = Sentence(
    "evaluation_few_events",
    "Only {n} {n:patient|patients} had the event, where an external validation usually needs "
    "{needed}.",
)
_TOO_FEW_IN_CLASS = Sentence(
    "evaluation_few_in_class",
    "Only {n} {n:patient was|patients were} in class {label}, where an external validation usually "
    "needs {needed}.",
)
_NARROW_ENOUGH = Sentence(
    "evaluation_narrow_enough", "Are the intervals narrow enough to conclude anything?"
)()


@working("Evaluating")
def evaluate(
    fit: Fit,
    data: pd.DataFrame,
    *,
    by: str | None = None,
    centre: str | None = None,
    times: float | Sequence[float] | None = None,
    thresholds: float | Sequence[float] = DEFAULT_THRESHOLDS,
    prevalence: float | None = None,
    cluster: ClusterChoice = None,
    apparent: bool = False,
    ids_reused: bool = False,
    level: float = 0.95,
) -> Evaluation:
    """Estimate a fit's discrimination, calibration, classification and net benefit.

    Nothing is learnt: steps, coefficients and cutoffs stay frozen. Patients that the fit has
    learnt from are refused, whether they are known by their ids or by their values. If a few
    outlying rows drive an estimate, the result names them and also gives it without them. Where
    the outcome differs by centre, it also gives the AUC or C index within centres.

    Parameters
    ----------
    by
        A column; also report within each of its levels, and test whether they differ.
    centre
        The column of centres or scanners, unless it is named as one or is a ``ComBat`` batch. It
        is also the default of ``by``. Only centres get a random-effects mean, and the prediction
        interval for a new one (Higgins et al. 2009).
    times
        Horizons, for a ``Surv()`` outcome; by default those of the fit's cutoffs.
    thresholds
        The risks at which net benefit is tabulated. The figure shows the whole curve.
    prevalence
        For a case-control sample: give predictive values and net benefit at this prevalence.
    cluster
        The column of patient ids, if it is not the fit's own; or False if every row is a
        different patient.
    apparent
        Allow the training patients. Every table and figure then says "apparent".
    ids_reused
        Declare that ids shared with the development cohort belong to other patients.

    Returns
    -------
    Evaluation
        Every statistic that ``validate`` gives, with intervals for these patients. A model with
        a ``Signature`` also gets the score's adjusted ratio, interval and p-value.

    See Also
    --------
    validate : Performance without new patients.
    compare : Several fits on the same patients.

    References
    ----------
    Higgins et al. (2009); Janes and Pepe (2009).

    Examples
    --------
    >>> import radstats as rs
    >>> nodules = rs.datasets.lidc()
    >>> here = nodules["vendor"] == "GE"
    >>> fit = rs.Logistic("malignant ~ diameter", cluster="patient").fit(nodules[here])
    >>> round(evaluate(fit, nodules[~here], by="vendor")["auc"].estimate, 2)
    0.93
    """
    data = as_frame(data)
    if not isinstance(fit, Fit):
        raise OptionError(
            "evaluate takes a fit first, as from model.fit(development) or rs.load(path), then "
            "the new data. To resample an unfitted model, use rs.validate."
        )
    layout = layout_for([fit], data, cluster)
    prepared = layout.prepare(data)
    sample, used, counts = prepared.sample, prepared.used, layout.counted(prepared.sample)
    admission = Admission(_NOT_ON_TRAINING_ROWS.format(spelled("apparent", True)), ids_reused)
    overlap = [APPARENT] if apparent else admission.notes("The fit", fit, data, used, layout)
    if centre is not None:
        check_grouping(data, "centre", centre, used)
    rows, by = data[used], centre if by is None else by
    masks, group_notes = subgroups(data, by, used)
    metrics = MetricSet.of(sample.outcome, times, fit.cutoffs, thresholds, prevalence)
    clusters = sample.clusters if layout.cluster else None
    cohort = ValidationSet(metrics, sample.outcome, clusters, level)
    fills, outside = fit._fills_note(rows), fit._extrapolation(rows)
    mix = CaseMix.of(fit, rows, counts, sample.outcome, metrics)
    with one_blas_thread():
        scored = ModelOutput(predictions_of(fit, rows, metrics.risk_times), fit.cutoffs)
        opening = Findings(
            methods=(
                (_EVALUATED_APPARENT if apparent else _EVALUATED)(counts=counts.phrase()),
                *RANDOM_SPLIT.among(overlap),
                *fills,
            ),
            concerns=(*_few_events(sample), *outside.concerns()),
        )
        overall = Findings.joined([opening, cohort.performance({_NAME: scored})])
        outliers = Outliers.of(outside, rows.index, cohort, scored)
        strata = fit._predictor.strata(fit._complete_rows(rows)[0])
        own, breakdown = on_new_patients(strata, cohort, scored, overall.rows)
        centres = Centres.of(fit._model_methods.steps, rows, sample, centre)
        by_centre = _in_each(centres, cohort, scored)
        scrutiny = scrutinise(Trained.of(fit), rows, sample.outcome, own, centres, by_centre, level)
        scrutiny = Breakdown.joined([scrutiny, removed_by_adapting(fit, rows, sample, mix.time)])
        overall = replace(overall, rows=(*own[:1], *scrutiny.rows, *own[1:]))
        breakdown, groups = breakdown.beside(masks), None
        if by is not None:
            are_centres = by in (centre, *known_centres(fit._model_methods.steps, rows))
            groups = _by_group(by, masks, cohort, scored, layout, sample, are_centres)
        ratios = AdjustedRatios()
        if not apparent:
            ratios = AdjustedRatios.of(fit, rows, layout, sample, level)
    by_group = (*groups.rows, *groups.tests.rows) if groups else ()
    found = [*overall.rows, *by_group, *breakdown.rows, *mix.rows(), *ratios.rows]
    estimates = without_empty_columns(tidy_frame(found).assign(model=None))
    empty = [_EMPTY] if fit._predictor.is_empty else []
    return Evaluation(
        estimates=estimates.assign(performance="apparent") if apparent else estimates,
        notes=(
            counts.sentence(),
            *prepared.notes,
            *fills,
            *outside.notes(data.index[used]),
            *outliers.notes(),
            *overlap,
            *group_notes,
            *empty,
            *overall.notes,
            *ratios.notes,
        ),
        source=Source.of(data).resting_on(fit.source),
        fit=fit,
        rows_used=pd.Series(used, index=data.index),
        apparent=apparent,
        level=level,
        prevalence=prevalence,
        overall=overall,
        groups=groups,
        case_mix=mix,
        breakdown=breakdown,
        scrutiny=scrutiny,
        outliers=outliers,
        ratios=ratios,
    )


def _in_each(
    centres: Centres | None, cohort: ValidationSet, scored: ModelOutput
) -> Iterator[Sequence[TidyRow]]:
    """The primary statistic in each centre."""
    primary = replace(cohort, metrics=cohort.metrics.only([cohort.metrics.kind.primary]))
    for mask in centres.masks if centres else ():
        yield primary.within(mask).performance({_NAME: scored.take(mask)}).rows


def _by_group(
    by: str,
    masks: dict[object, np.ndarray],
    cohort: ValidationSet,
    scored: ModelOutput,
    layout: Layout,
    sample: Sample,
    are_centres: bool,
) -> ByGroup:
    groups = ByGroup.of(
        by,
        {g: cohort.within(m).performance({_NAME: scored.take(m)}) for g, m in masks.items()},
        {g: layout.counted(sample.take(mask)) for g, mask in masks.items()},
        cohort.level,
        are_centres=are_centres,
    )
    memberships = np.zeros(sample.clusters.max() + 1, dtype=int)
    for mask in masks.values():
        memberships[np.unique(sample.clusters[mask])] += 1
    if not (shared := int((memberships > 1).sum())):
        return groups
    return replace(groups, notes=(*groups.notes, _SHARED_PATIENTS(n=shared)))


def _few_events(sample: Sample) -> tuple[str, ...]:
    outcome, sentence = sample.outcome, _TOO_FEW
    cases, named = outcome.events == 1, {}
    if isinstance(outcome, Classes):
        rarest, sentence = outcome.sizes.argmin(), _TOO_FEW_IN_CLASS
        cases, named = outcome.codes == rarest, {"label": outcome.labels[rarest]}
    if (n := len(np.unique(sample.clusters[cases]))) >= _FEW_EVENTS:
        return ()
    return (ask(sentence(n=n, needed=_FEW_EVENTS, **named), _NARROW_ENOUGH),)
