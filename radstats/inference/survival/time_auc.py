"""The time-dependent AUC of one marker, or of several on the same patients."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from radstats.errors import OptionError, check_choice, check_count, check_fraction
from radstats.inference.binary.results import estimate_cell, with_interval
from radstats.inference.binary.rows import Predictions, named
from radstats.inference.survival.cohort import Cohort
from radstats.inference.survival.curves import MOST_FAILURES, Curves, Key
from radstats.inference.survival.horizons import cases_and_controls, checked_horizons
from radstats.inference.survival.results import SurvivalResult, marker_cell
from radstats.notes import TIME_HEADING, Note, Sentence
from radstats.result import Plot, tidy_frame
from radstats.runner.checkpoint import Folder
from radstats.stats import wald
from radstats.stats.splits import DEFAULT_SEED
from radstats.stats.survival.accuracy import RATES, rate_weights
from radstats.stats.survival.heagerty import default_span
from radstats.stats.survival.uncertainty import Uncertain, simultaneous_level
from radstats.tables.cells import Count, Name, Number, Range, Text
from radstats.tables.statistics import label_for
from radstats.tables.styles import plain
from radstats.tables.table import Row, Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ESTIMATORS = {
    "ipcw": Sentence(
        "time_auc_ipcw", "inverse probability of censoring weighting ({@Uno et al. 2007})"
    ),
    "km": Sentence("time_auc_km", "the Kaplan–Meier estimator"),
    "nne": Sentence("time_auc_nne", "the nearest-neighbour estimator, with a span of {span:.3f}"),
}
_MOST_ROC_CURVES = 4

_TESTS_PAIRS = Sentence(
    "time_auc_tests_pairs", "{p} tests an AUC of {0.5}, or a difference of 0, at one time."
)
_TESTS = Sentence("time_auc_tests", "{p} tests an AUC of {0.5} at one time.")
_BAND = Sentence("time_auc_band", "The band holds at all the times at once.")
_METHODS = Sentence(
    "time_auc_methods",
    "The cumulative/dynamic AUC ({@Heagerty et al. 2000}) was estimated at {times:time} by "
    "{estimator}.",
)
_BOOTSTRAP = Sentence(
    "time_auc_bootstrap",
    "Standard errors came from {n:d} bootstrap resamples of patients, with a Monte Carlo error of "
    "about {error:.1%} of their size.",
)
_INTERVALS = Sentence(
    "time_auc_intervals",
    "Intervals for the time-dependent AUC used the logit scale and the t distribution.",
    detail=True,
)
_BANDS = Sentence(
    "time_auc_bands", "Simultaneous bands allowed for the correlation between times.", detail=True
)
_CUTOFF = Sentence(
    "time_auc_cutoff",
    "Scores of {cutoff:g} or more were positive; rates had score intervals ({@Wilson 1927}) at "
    "the effective sample size.",
)
_CAPTION = Sentence(
    "time_auc_caption",
    "Time-dependent AUC, with pointwise {percent:g}% confidence intervals (bars) and simultaneous "
    "bands (shaded)",
)
_ROC_CAPTION = Sentence("time_auc_roc_caption", "ROC curve at {time:time}")

_OUT_OF_RANGE = Sentence(
    "time_auc_out_of_range",
    "Heagerty's Kaplan–Meier estimator left the range 0 to 1; inverse probability of censoring "
    "weighting cannot.",
)
_FAILURES = Sentence(
    "time_auc_failures",
    "Up to {n} of {total} resamples left an estimate undefined, for lack of cases, controls or "
    "{#rows} on one side of the cutoff. Above {most:.0%}, it has no interval.",
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TimeAUC(SurvivalResult):
    """AUC(t) by horizon. ``band_lower`` and ``band_upper`` hold at all horizons at once."""

    method: str
    span: float
    cutoff: float | None
    n_resamples: int
    _roc: pd.DataFrame

    def roc(self) -> pd.DataFrame:
        """The sensitivity and specificity of every cutoff, by marker and horizon."""
        return self._roc.copy()

    @property
    def _horizons(self) -> list[float]:
        return self.estimates["time"].unique().tolist()

    def _tables(self) -> dict[str, Table]:
        tables = {"auc": self._auc_table()}
        if self.cutoff is not None:
            tables["cutoff"] = self._cutoff_table(self.cutoff)
        return tables

    def _auc_table(self) -> Table:
        banded = len(self._horizons) > 1
        paired = len(self.markers) > 1
        rows = []
        for _, curve in self._rows("auc", "auc_difference").groupby("model", sort=False):
            points = list(curve.itertuples())
            if paired:
                rows.append(Row([marker_cell(points[0])], heading=True))
            for row in points:
                counts = map(Count, (row.cases, row.controls, row.censored))
                band = [Range(row.band_lower, row.band_upper, 3)] if banded else []
                cells = [*counts, estimate_cell(row), *band, self._p_cell(row)]
                rows.append(Row([f"{row.time:g}", *cells], indent=int(paired)))
        key = [self.wording.key, (_TESTS_PAIRS if paired else _TESTS)()]
        if banded:
            key.append(_BAND())
        columns = [TIME_HEADING, "Cases", "Controls", "Censored", with_interval("AUC", self.level)]
        return Table(
            "Time-dependent AUC"
            if paired
            else Text("Time-dependent AUC of {}", Name(self.markers[0])),
            [*columns, *(["Simultaneous band"] if banded else []), "p"],
            rows,
            notes=[self._footnote(*key)],
        )

    def _cutoff_table(self, cutoff: float) -> Table:
        by_rate = [map(estimate_cell, self._rows(rate).itertuples()) for rate in RATES]
        rows = [Row([f"{t:g}", *cells]) for t, *cells in zip(self._horizons, *by_rate, strict=True)]
        caption = Text(
            with_interval("Accuracy of {} ≥ {}", self.level), Name(self.markers[0]), f"{cutoff:g}"
        )
        return Table(caption, [TIME_HEADING, *map(label_for, RATES)], rows)

    def _methods(self) -> list[Note]:
        estimator = ESTIMATORS[self.method](span=self.span)
        sentences = [_METHODS(times=map(float, self._horizons), estimator=estimator)]
        sentences += self.wording.controls
        if self.method == "ipcw":
            sentences.append(self._influence_sentence())
        else:
            error = (2 * self.n_resamples - 2) ** -0.5
            sentences.append(_BOOTSTRAP(n=self.n_resamples, error=error))
        sentences.append(_INTERVALS())
        if len(self._horizons) > 1:
            sentences.append(_BANDS())
        if self.cutoff is not None:
            sentences.append(_CUTOFF(cutoff=self.cutoff))
        return [*sentences, *self._pairs_sentences()]

    def _plots(self) -> dict[str, Plot]:
        plots = {}
        horizons = self._horizons
        if len(horizons) > 1:
            caption = _CAPTION(percent=100 * self.level)
            plots["auc"] = Plot(caption, self._draw_auc)
        if len(horizons) * len(self.markers) <= _MOST_ROC_CURVES:
            plots["roc"] = Plot("Time-dependent ROC curves", partial(self._draw_roc, horizons))
        for t in horizons:
            draw = partial(self._draw_roc, [t])
            plots[f"roc_{t:g}"] = Plot(_ROC_CAPTION(time=t), draw, in_report=False)
        return plots

    def _draw_auc(self) -> "Figure":
        from radstats.figures.time_auc import AucCurve, time_auc_plot

        columns = ["time", "estimate", "lower", "upper", "band_lower", "band_upper"]
        by_marker = self._rows("auc").groupby("model", sort=False)
        return time_auc_plot(
            {name: AucCurve(*rows[columns].to_numpy().T) for name, rows in by_marker}
        )

    def _draw_roc(self, horizons: list[float]) -> "Figure":
        from radstats.figures.roc import roc_plot

        curves = {}
        for name in self.markers:
            for t in horizons:
                points = self._roc[(self._roc["model"] == name) & (self._roc["time"] == t)]
                auc = self.get("auc", model=name, time=t).estimate
                curves[f"{name}, time {t:g}: AUC {plain(Number(auc, 3))}"] = (
                    1 - points["specificity"].to_numpy(),
                    points["sensitivity"].to_numpy(),
                )
        return roc_plot(curves)


def time_auc(
    time: ArrayLike,
    status: ArrayLike,
    score: Predictions,
    *,
    times: ArrayLike,
    cutoff: float | None = None,
    method: str = "ipcw",
    span: float | None = None,
    cluster: ArrayLike | None = None,
    event: object = None,
    competing: object = None,
    level: float = 0.95,
    n_resamples: int = 1000,
    seed: int = DEFAULT_SEED,
    n_jobs: int | None = None,
    checkpoint: Folder | None = None,
) -> TimeAUC:
    """Estimate the cumulative/dynamic AUC(t) of Heagerty et al. (2000).

    It is the chance that a row with the event by t scores higher than one free of it at t.
    The scores must not have been fitted to these rows; for that, use ``validate``.

    Parameters
    ----------
    time, status
        The follow-up, and whether it ended in the event.
    score
        A marker that is higher for earlier events. A dict or frame of several adds each pair's
        ``auc_difference``.
    times
        The horizons, in the units of ``time``.
    cutoff
        Adds the sensitivity, specificity and predictive values of ``score >= cutoff``.
    method
        ``"ipcw"`` weighs by censoring, with influence functions (Blanche et al. 2013). ``"km"``
        and ``"nne"`` are Heagerty's Kaplan–Meier and nearest-neighbour estimators, with
        ``n_resamples`` bootstraps of patients. ``"nne"`` lets censoring depend on the marker.
    span
        For ``"nne"``, the window's half-width as a share of the rows; 0.25 n^−0.2 by default.
    cluster
        The patient of each row, where some have several.
    event
        The level of ``status`` that is the event, unless that is 1 or True.
    competing
        The level or levels of ``status`` that rule the event out, such as death. A row with one of
        them by t is a control, as in the second definition of Blanche et al. (2013).
    checkpoint
        As in ``validate``.

    Returns
    -------
    TimeAUC
        Each score's AUC at each time and, given several, each pair's difference.

    See Also
    --------
    concordance, auc

    References
    ----------
    Heagerty PJ, Lumley T, Pepe MS. Time-dependent ROC curves for censored survival data and a
    diagnostic marker. Biometrics 2000;56:337–344.

    Uno H, Cai T, Tian L, Wei LJ. Evaluating prediction rules for t-year survivors with censored
    regression models. J Am Stat Assoc 2007;102:527–537.

    Blanche P, Dartigues JF, Jacqmin-Gadda H. Estimating and comparing time-dependent areas under
    receiver operating characteristic curves for censored event times with competing risks. Stat Med
    2013;32:5381–5397.

    Examples
    --------
    >>> result = time_auc([1, 2, 2, 4, 5, 6], [1, 1, 0, 1, 1, 0], [6, 1, 5, 4, 3, 2], times=4.5)
    >>> round(result["auc"].estimate, 3)
    0.7
    """
    _check_options(method, span, cutoff, level, n_resamples)
    if competing is not None and method != "ipcw":
        raise OptionError(f"method={method!r} cannot allow for competing=. Use method='ipcw'.")
    cohort = Cohort.of(time, status, named(score, "score"), cluster, event, competing)
    if cutoff is not None and len(cohort.markers) > 1:
        raise OptionError("A cutoff is on the scale of one marker. Make one call for each.")
    horizons = checked_horizons(cohort.outcome, times)
    curves = Curves(cohort, horizons, method, span or default_span(len(cohort.time)), cutoff)
    return estimated_curves(curves, level, n_resamples, seed, n_jobs, checkpoint)


def estimated_curves(
    curves: Curves,
    level: float,
    n_resamples: int = 0,
    seed: int = DEFAULT_SEED,
    n_jobs: int | None = None,
    checkpoint: Folder | None = None,
) -> TimeAUC:
    """``time_auc``, of checked inputs."""
    cohort, horizons = curves.cohort, curves.horizons
    if curves.method == "ipcw":
        estimates, failures = curves.by_influence(), dict[Key, int]()
    else:
        estimates, failures = curves.by_bootstrap(n_resamples, seed, n_jobs, checkpoint)
    rows = [*_auc_rows(curves, estimates, level, seed), *_rate_rows(curves, estimates, level)]
    caveats = (*cohort.thin_notes(horizons), *_failure_notes(estimates, failures, n_resamples))
    if any(abs(estimate.value - 0.5) > 0.5 + 1e-9 for estimate in estimates.values()):
        caveats += (_OUT_OF_RANGE(),)
    return TimeAUC(
        estimates=tidy_frame(rows),
        level=level,
        method=curves.method,
        span=curves.span,
        cutoff=curves.cutoff,
        n_resamples=n_resamples,
        _roc=_roc_frame(curves),
        **cohort.shared_fields(*caveats),
    )


def _check_options(
    method: str, span: float | None, cutoff: float | None, level: float, n_resamples: int
) -> None:
    check_choice("method", method, ESTIMATORS)
    check_fraction("level", level)
    check_count("n_resamples", n_resamples, least=20)
    if span is not None:
        check_fraction("span", span)
        if method != "nne":
            raise OptionError("span= belongs to method='nne'. Leave it out, or choose that method.")
    if cutoff is not None and not (isinstance(cutoff, Real) and np.isfinite(float(cutoff))):
        raise OptionError(
            f"cutoff={cutoff!r} must be a number, fixed beforehand. To choose one from data, "
            "declare it in a model's cutoffs=, so that the choice is validated."
        )


def _auc_rows(
    curves: Curves, estimates: dict[Key, Uncertain], level: float, seed: int
) -> list[dict[str, Any]]:
    markers, horizons = curves.cohort.markers, curves.horizons
    counts = [curves.cohort.keys(t) for t in horizons]

    def banded(curve: list[Uncertain], summarise: Callable) -> list[dict[str, Any]]:
        wide = simultaneous_level(curve, level, seed)
        bands = [summarise(point, wide) for point in curve]
        return [
            summarise(point, level)
            | keys
            | {"band_lower": band["lower"], "band_upper": band["upper"]}
            for point, keys, band in zip(curve, counts, bands, strict=True)
        ]

    rows = [
        {"statistic": "auc", "model": name} | row
        for name in markers
        for row in banded([estimates["auc", name, t] for t in horizons], Uncertain.concordance)
    ]
    by_pair = [
        [
            wald.pair_keys("auc", a, b) | row
            for row in banded(
                [estimates["auc", a, t] - estimates["auc", b, t] for t in horizons],
                Uncertain.difference,
            )
        ]
        for a, b in combinations(markers, 2)
    ]
    for same_time in zip(*by_pair, strict=True):
        rows += wald.with_adjusted(same_time, "holm")
    return rows


def _rate_rows(
    curves: Curves, estimates: dict[Key, Uncertain], level: float
) -> list[dict[str, Any]]:
    cohort, rows = curves.cohort, []
    for (statistic, name, t), estimate in estimates.items():
        if statistic in RATES:
            positive = cohort.markers[name] >= curves.cutoff
            _, among = rate_weights(statistic, *cases_and_controls(cohort.outcome, t), positive)
            rows.append(
                {"statistic": statistic, "model": name}
                | estimate.share(level, cohort.clusters[among])
                | cohort.keys(t)
            )
    return rows


def _failure_notes(
    estimates: dict[Key, Uncertain], failures: dict[Key, int], n_resamples: int
) -> tuple[Note, ...]:
    worst = max((n for key, n in failures.items() if not np.isnan(estimates[key].value)), default=0)
    if not worst:
        return ()
    return (_FAILURES(n=worst, total=n_resamples, most=MOST_FAILURES),)


def _roc_frame(curves: Curves) -> pd.DataFrame:
    frames = [
        pd.DataFrame({"model": name, "time": t, **vars(curves.roc(name, t))})
        for name in curves.cohort.markers
        for t in curves.horizons
    ]
    return pd.concat(frames, ignore_index=True).rename(columns={"cutoffs": "cutoff"})
