"""The Brier score and calibration of predicted risks at a horizon."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from radstats.errors import check_fraction
from radstats.inference.binary.results import estimate_cell, with_interval
from radstats.inference.binary.rows import Predictions, named
from radstats.inference.survival.cohort import Cohort
from radstats.inference.survival.results import SurvivalResult, marker_cell
from radstats.notes import LABELLED, ROWS_HEADING, Note, Sentence
from radstats.result import Plot, tidy_frame
from radstats.stats.calibration_curve import CAPPED_RISKS, horizon_log_odds
from radstats.stats.survival import accuracy
from radstats.stats.survival.discrimination import Linearised
from radstats.stats.survival.uncertainty import Uncertain, difference_rows
from radstats.tables.cells import Cell, Count, Name, Percent
from radstats.tables.statistics import label_for
from radstats.tables.table import Row, Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_STATISTICS = ("brier", "observed_expected_ratio", "calibration_intercept", "calibration_slope")
_CASES_PER_GROUP = 15

_CAPTION = Sentence("time_calibration_caption", "Calibration at {time:time} ({percent:g}% CI)")
_IDEALS = Sentence(
    "time_calibration_ideals",
    "The ideal ratio and slope are 1. The ideal intercept, with the slope held at 1, is 0.",
)
_LOWER_IS_BETTER = Sentence("time_calibration_brier", "A lower Brier score is better.")
_GROUPS = Sentence("time_calibration_groups", "Risk by {time:time}, in groups of predicted risk")
_METHODS = Sentence(
    "time_calibration_methods",
    "Risks at {time:time} were assessed by the Brier score ({@Graf et al. 1999}), the ratio of "
    "the {curve} risk to the mean predicted risk, and the intercept and slope of a logistic "
    "regression on their logit, with inverse probability of censoring weights.",
)
_INTERVALS = Sentence(
    "time_calibration_intervals",
    "Standard errors of the calibration intercept and slope were corrected for each patient's "
    "leverage ({@Mancl and DeRouen 2001}). Intervals for calibration used the t distribution, on "
    "the log scale for the Brier score and the ratio of observed to predicted risk. The degrees "
    "of freedom of the intercept, slope and ratio were estimated ({@Pan and Wall 2002}); by a rule "
    "of ours, the others were the fewer of the cases and controls, less one.",
    detail=True,
)
_FIGURE = Sentence(
    "time_calibration_figure",
    "{curve} risk against predicted risk at {time:time}, in groups of predicted risk",
)
_TIME = Sentence("time_calibration_time", "At {time:time}")
_MODEL_AT_TIME = Sentence("time_calibration_model", "{model:term} at {time:time}")
_NO_SLOPE = Sentence(
    "time_calibration_no_slope",
    "Risks that are constant, or that separate cases from controls, have no slope.",
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TimeCalibration(SurvivalResult):
    """Overall statistics by ``model``, and the ``observed_risk`` of each ``group`` of risks."""

    horizon: float
    _risks: dict[str, np.ndarray]

    def _tables(self) -> dict[str, Table]:
        rows = []
        for statistic in _STATISTICS:
            cells = map(estimate_cell, self._rows(statistic).itertuples())
            rows.append(Row([label_for(statistic), *cells]))
        caption = _CAPTION(time=self.horizon, percent=self.level * 100)
        note = _IDEALS()
        columns: list[Cell] = ["Statistic", *map(Name, self.markers)]
        tables = {"calibration": Table(caption, columns, rows, notes=[note])}
        if len(self.markers) > 1:
            rows = [
                Row([marker_cell(row), estimate_cell(row), self._p_cell(row)])
                for row in self._rows("brier_difference").itertuples()
            ]
            headings = ["Models", with_interval("Difference", self.level), "p"]
            notes = [self._footnote(_LOWER_IS_BETTER())]
            tables["differences"] = Table("Brier scores compared", headings, rows, notes=notes)
        return tables | {"groups": self._group_table()}

    def _group_table(self) -> Table:
        rows = [
            Row(
                [
                    Name(row.model),
                    Count(int(row.rows)),
                    Percent(row.predicted),
                    estimate_cell(row, "ppv"),
                ]
            )
            for row in self._groups().itertuples()
        ]
        columns = ["Model", ROWS_HEADING, "Predicted", with_interval("Observed", self.level)]
        return Table(_GROUPS(time=self.horizon), columns, rows)

    def _groups(self) -> pd.DataFrame:
        return self._rows("observed_risk").dropna(subset="group")

    def _methods(self) -> list[Note]:
        return [
            _METHODS(time=self.horizon, curve=self.wording.curve),
            *self.wording.controls,
            CAPPED_RISKS,
            self._influence_sentence(),
            _INTERVALS(),
            *self._pairs_sentences(),
        ]

    def _plots(self) -> dict[str, Plot]:
        def draw() -> "Figure":
            from radstats.figures.calibration import calibration_plot

            groups = dict(list(self._groups().groupby("model", sort=False)))
            return calibration_plot(
                {
                    m: (g["predicted"].to_numpy(), g["estimate"].to_numpy())
                    for m, g in groups.items()
                },
                bands={m: g[["lower", "upper"]].to_numpy().T for m, g in groups.items()},
                risks=self._risks,
            )

        caption = _FIGURE(time=self.horizon, curve=self.wording.curve)
        return {"calibration": Plot(caption, draw)}


def time_calibration(
    time: ArrayLike,
    status: ArrayLike,
    risk: Predictions,
    *,
    times: float,
    cluster: ArrayLike | None = None,
    event: object = None,
    competing: object = None,
    level: float = 0.95,
) -> TimeCalibration:
    """Estimate the Brier score (Graf et al. 1999) and the calibration of risks at a horizon.

    Parameters
    ----------
    risk
        The predicted chance of the event by the horizon. A dict or frame of several adds each
        pair's ``brier_difference``.
    times
        The one horizon. The other arguments are as for ``time_auc``.

    Returns
    -------
    TimeCalibration
        The measures of calibration, and the observed risk in groups of predicted risk.

    See Also
    --------
    calibration, time_auc

    References
    ----------
    Graf E, Schmoor C, Sauerbrei W, Schumacher M. Assessment and comparison of prognostic
    classification schemes for survival data. Stat Med 1999;18:2529–2545.

    Examples
    --------
    >>> result = time_calibration([1, 2, 3, 4], [1, 0, 1, 0], [0.8, 0.5, 0.4, 0.2], times=2.5)
    >>> round(result["brier"].estimate, 3)
    0.085
    """
    check_fraction("level", level)
    cohort = Cohort.of(time, status, named(risk, "risk"), cluster, event, competing)
    horizon = cohort.risk_horizon(times)
    at, counts = cohort.outcome.at(horizon), cohort.patient_counts(horizon)
    logits, clipped = {}, []
    for name, risks in cohort.markers.items():
        logits[name], notes = horizon_log_odds(risks)
        whose = _TIME(time=horizon)
        if len(cohort.markers) > 1:
            whose = _MODEL_AT_TIME(model=name, time=horizon)
        clipped += [LABELLED(label=whose, text=note) for note in notes]
    cohort = replace(cohort, notes=(*cohort.notes, *clipped))

    def uncertain(estimate: Linearised) -> Uncertain:
        return Uncertain.of(estimate, cohort.clusters, counts)

    briers, found = {}, {}
    for name, risks in cohort.markers.items():
        briers[name] = uncertain(accuracy.brier(at, risks))
        ratio = uncertain(accuracy.observed_expected(at, risks))
        intercept = uncertain(accuracy.calibration_intercept(at, logits[name], cohort.clusters))
        slope = uncertain(accuracy.calibration_slope(at, logits[name], cohort.clusters))
        found[name] = (
            briers[name].positive(level),
            ratio.with_estimated_df().positive(level),
            intercept.with_estimated_df().plain(level),
            slope.with_estimated_df().plain(level),
        )
    rows: list[dict[str, Any]] = []
    for j, statistic in enumerate(_STATISTICS):
        rows += [{"statistic": statistic, "model": name} | own[j] for name, own in found.items()]
        if statistic == "brier":
            rows += difference_rows(statistic, briers, level)
    caveats = [*cohort.thin_notes([horizon])]
    if any(np.isnan(row["estimate"]) for row in rows if row["statistic"] == "calibration_slope"):
        caveats.append(_NO_SLOPE())
    keys = cohort.keys(horizon)
    rows = [row | keys for row in rows]
    rows.append(_observed_row(cohort, horizon, np.ones(len(cohort.time), dtype=bool), level))
    for name, risks in cohort.markers.items():
        n_groups = min(max(min(counts) // _CASES_PER_GROUP, 3), 10)
        edges = np.quantile(risks, np.arange(1, n_groups) / n_groups)
        groups = np.searchsorted(edges, risks)
        for number, group in enumerate(np.unique(groups), start=1):
            row = _observed_row(cohort, horizon, groups == group, level)
            predicted = risks[groups == group].mean()
            rows.append(row | {"model": name, "group": number, "predicted": predicted})
    return TimeCalibration(
        estimates=tidy_frame(rows),
        level=level,
        horizon=horizon,
        _risks=cohort.markers,
        **cohort.shared_fields(*caveats),
    )


def _observed_row(cohort: Cohort, horizon: float, rows: np.ndarray, level: float) -> dict[str, Any]:
    at = cohort.outcome.take(rows).at(horizon)
    clusters = cohort.clusters[rows]
    risk = Uncertain.of(accuracy.observed_risk(at), clusters, cohort.patient_counts(horizon))
    keys = {"statistic": "observed_risk", "time": horizon, "rows": int(rows.sum())}
    return keys | risk.share(level, clusters[at.weights > 0])
