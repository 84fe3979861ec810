"""Score every candidate of a search on new patients, without the winner's curse."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import special

from radstats.data.columns import as_frame
from radstats.data.outcome import Outcome
from radstats.data.patients import ClusterChoice
from radstats.errors import FitError, OptionError, check_count, check_fraction
from radstats.models.compose.best_of import BestOfFit, ModelSearch
from radstats.models.compose.search_scores import FACTORS, Candidate, spreads
from radstats.models.compose.shared_steps import performances
from radstats.notes import Sentence
from radstats.outcomes.findings import TidyRow
from radstats.outcomes.kinds import kind_of
from radstats.outcomes.metric import METRICS, Key
from radstats.outcomes.metric_set import MetricSet
from radstats.outcomes.metrics import ACCURACY
from radstats.outcomes.prediction import Prediction
from radstats.resampling.estimand import standard_error
from radstats.result import Source, tidy_frame
from radstats.runner.checkpoint import Checkpoint, Folder
from radstats.runner.parallel import one_blas_thread, run
from radstats.runner.progress import working
from radstats.stats.proportions import wilson_interval
from radstats.stats.splits import DEFAULT_SEED, bootstrap_split, child_seed
from radstats.stats.wald import degrees_of_freedom, logit_limits, quantile
from radstats.verbs.evaluate.candidates_result import CandidateTable
from radstats.verbs.new_patients.cohort import Admission, layout_for, requiring

_NOT_ON_TRAINING_ROWS = (
    "Leave them out; or use rs.validate(model, data), which repeats the search in every resample."
)

_HARMONISED = Sentence(
    "candidates_harmonised",
    "Batches absent from training were harmonised first, without their outcomes.",
)()
_AT_CUTOFF = Sentence("candidates_at_cutoff", "Accuracy is at each candidate's cutoff ({cutoff}).")
_AT_HALF = Sentence(
    "candidates_at_half", "Accuracy is at each candidate's cutoff (fixed at {0.5})."
)()
_SCORED = Sentence(
    "candidates_scored",
    "Every candidate was also fitted to the training {#rows} and scored on {counts}.",
)
_SIMULTANEOUS = Sentence(
    "candidates_simultaneous",
    "Simultaneous intervals came from the largest standardised deviation in {n} bootstrap "
    "samples of patients (seed {seed:d}).",
)
_BEST_CORRECTED = Sentence(
    "candidates_best_corrected",
    "The performance of the best was corrected for its selection by scoring each sample's best "
    "on the patients left out ({@Tsamardinos et al. 2018}).",
)()


@working("Evaluating candidates")
def evaluate_candidates(
    fit: BestOfFit,
    data: pd.DataFrame,
    *,
    cluster: ClusterChoice = None,
    ids_reused: bool = False,
    n_resamples: int = 1000,
    level: float = 0.95,
    seed: int = DEFAULT_SEED,
    n_jobs: int | None = None,
    checkpoint: Folder | None = None,
) -> CandidateTable:
    """Fit every candidate of a ``BestOf`` to its training rows, and score all on new patients.

    Intervals are simultaneous, from the largest standardised deviation in a bootstrap of patients.
    The best candidate here gets the bias-corrected estimate of Tsamardinos et al. (2018): each
    resample picks its own best, which is scored on the patients left out.

    Parameters
    ----------
    fit
        From ``BestOf(...).fit(data)``. A saved fit holds only its winner, and will not do.
    cluster, ids_reused
        As in ``evaluate``.
    checkpoint
        As in ``validate``.

    Returns
    -------
    CandidateTable
        Every candidate's estimate, and the corrected one of the best.

    See Also
    --------
    evaluate : Everything about the one candidate that won in training.

    References
    ----------
    Tsamardinos et al. (2018).

    Examples
    --------
    >>> import radstats as rs
    >>> train, test = rs.split(rs.datasets.lidc(), cluster="patient")
    >>> formulas = ["malignant ~ diameter", "malignant ~ shape_height"]
    >>> fit = rs.BestOf(rs.cross_models(formulas, cluster="patient")).fit(train)
    >>> rs.evaluate_candidates(fit, test, n_resamples=200).best["auc"]
    'malignant ~ diameter'
    """
    data = as_frame(data)
    if not isinstance(fit, BestOfFit):
        raise OptionError("evaluate_candidates takes the fit of an rs.BestOf, then the new data.")
    check_fraction("level", level)
    check_count("n_resamples", n_resamples, least=100)
    check_count("seed", seed, least=0)
    kept = Checkpoint.at(checkpoint)
    training = fit._require_training("evaluate_candidates")
    search = training.procedure
    assert isinstance(search, ModelSearch)
    kind = kind_of(search.layout.response)
    classifies = "accuracy" in kind.search_statistics() and len(search.cutoffs) < 2
    candidate_set = search.candidate_set.with_cutoffs(search.cutoffs if classifies else ())
    with one_blas_thread():
        fitted = candidate_set.learn(training.sample, seed=training.seed, n_jobs=n_jobs)

    inputs = search.layout.narrowed(fitted.needs())
    layout = requiring(layout_for([fit], data, cluster), inputs.complete_predictors)
    prepared = layout.prepare(data)
    sample, counts = prepared.sample, layout.counted(prepared.sample)
    admission = Admission(_NOT_ON_TRAINING_ROWS, ids_reused)
    overlap = admission.notes("The search", fit, data, prepared.used, layout)
    rows = replace(inputs.read_predictors(data[prepared.used]), clusters=sample.clusters)
    statistics = [search.statistic, kind.primary.name]
    if classifies:
        statistics.append(ACCURACY.name)
    with one_blas_thread():
        adapted = fitted.adapt(rows)
        scored = _Scored(search.candidates, sample.outcome, sample.clusters, adapted.predict(rows))
        found = {
            s: scored.rows(s, n_resamples, level, seed, n_jobs, kept)
            for s in dict.fromkeys(statistics)
        }

    harmonised, accuracy = [], []
    if any(a is not b for a, b in zip(adapted.members, fitted.members, strict=True)):
        harmonised = [_HARMONISED]
    if ACCURACY.name in found:
        accuracy = [_AT_CUTOFF(cutoff=search.cutoffs[0].label) if search.cutoffs else _AT_HALF]
    methods = (
        _SCORED(counts=counts.phrase()),
        _SIMULTANEOUS(n=n_resamples, seed=seed),
        _BEST_CORRECTED,
    )
    remarks = [
        *fit._input_notes(data[prepared.used]),
        *overlap,
        *harmonised,
        *accuracy,
        *fitted.incidents(),
    ]
    return CandidateTable(
        estimates=tidy_frame(row for _, own in found.values() for row in own),
        notes=(counts.sentence(), *prepared.notes, *remarks),
        source=Source.of(data).resting_on(fit.source),
        chosen=fit.winner,
        best={statistic: best for statistic, (best, _) in found.items()},
        level=level,
        rows_used=pd.Series(prepared.used, index=data.index),
        search=fit._model_methods,
        sentences=(*methods, *harmonised),
    )


@dataclass(frozen=True, eq=False)
class _Scored:
    """The candidates' predictions for the new patients, one column each."""

    candidates: Sequence[Candidate]
    outcome: Outcome
    clusters: np.ndarray
    prediction: Prediction

    def rows(
        self,
        statistic: str,
        n_resamples: int,
        level: float,
        seed: int,
        n_jobs: int | None,
        kept: Checkpoint | None,
    ) -> tuple[str, list[TidyRow]]:
        """The best candidate's name, and tidy rows."""
        values = performances(statistic, self.outcome, self.prediction)
        drawn, left_out = self._resampled(statistic, n_resamples, seed, n_jobs, kept)
        errors = drawn.std(axis=0, ddof=1)
        joint = self._joint_level(drawn - values, errors, level)
        rows: list[TidyRow] = [
            {"statistic": statistic, "model": each.name, "estimate": value, "se": se}
            | self._limits(statistic, value, se, joint)
            | {factor: getattr(each, factor) for factor in FACTORS}
            for each, value, se in zip(self.candidates, values, errors, strict=True)
        ]
        winners = left_out[np.arange(len(drawn)), np.nanargmax(drawn, axis=1)]
        lower, upper = np.quantile(winners, [(1 - level) / 2, (1 + level) / 2])
        floor = self._limits(statistic, winners.mean(), 0.0, level)
        rows.append(
            {
                "statistic": statistic,
                "estimate": winners.mean(),
                "mc_error": standard_error(winners),
            }
            | {"lower": min(lower, floor["lower"]), "upper": max(upper, floor["upper"])}
        )
        rows += [
            {"statistic": f"{statistic}_spread", "term": factor, "estimate": spread}
            for factor, spread in spreads(self.candidates, values.tolist()).items()
        ]
        return self.candidates[int(np.nanargmax(values))].name, rows

    def _resampled(
        self,
        statistic: str,
        n_resamples: int,
        seed: int,
        n_jobs: int | None,
        kept: Checkpoint | None,
    ) -> np.ndarray:
        """Every candidate's value on the patients drawn, and on those left out."""
        seeds = [child_seed(seed, "candidates", k) for k in range(n_resamples)]
        outputs = run(
            _resample,
            (self, statistic),
            seeds,
            n_jobs=n_jobs,
            progress="Bootstrapping",
            checkpoint=kept,
        )
        values = np.array(outputs).swapaxes(0, 1)
        usable = ~np.isnan(values).all(axis=2).any(axis=0)
        if usable.mean() < 0.9:
            raise FitError(
                f"Only {usable.sum()} of {n_resamples} bootstrap samples had events and "
                "non-events both among the patients drawn and among those left out. The "
                "candidates can be compared only on a cohort with more of each."
            )
        return values[:, usable]

    def _joint_level(self, deviations: np.ndarray, errors: np.ndarray, level: float) -> float:
        """The level of each interval at which all of them hold together."""
        varies = errors > 1e-12
        if not varies.any():
            return level
        reach = np.quantile(np.abs(deviations[:, varies] / errors[varies]).max(axis=1), level)
        return float(np.clip(2 * special.ndtr(reach) - 1, level, 1 - (1 - level) / len(errors)))

    def _limits(self, statistic: str, value: float, se: float, level: float) -> dict[str, float]:
        """On the logit scale, and at least as wide as the counts alone demand."""
        if np.isnan(value):
            return {}
        if METRICS[statistic].needs == "cutoff":
            lower, upper = wilson_interval(value, len(self.clusters), level=level)
        else:
            metrics, key = MetricSet.of(self.outcome).per_fold(), Key(statistic)
            lower, upper = metrics.narrowest(self.outcome, self.prediction, {key: value}, level)[
                key
            ]
        if 0 < value < 1:
            low, high = logit_limits(value, quantile(level, degrees_of_freedom(self.clusters)) * se)
            lower, upper = min(lower, low), max(upper, high)
        return {"lower": float(lower), "upper": float(upper)}


def _resample(shared: tuple[_Scored, str], seed: int) -> list[np.ndarray]:
    scored, statistic = shared
    split = bootstrap_split(scored.clusters, np.random.default_rng(seed))
    return [
        performances(statistic, scored.outcome.take(rows), scored.prediction.take(rows))
        for rows in (split.train, split.test)
    ]
