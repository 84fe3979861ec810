"""How well predicted risks agree with observed outcomes."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import expit

from radstats.errors import FitError, check_choice, check_fraction
from radstats.inference.binary.results import BinaryResult
from radstats.inference.binary.risk_comparison import brier_row
from radstats.inference.binary.rows import BinaryRows, name_of
from radstats.notes import Note, Sentence, ask
from radstats.result import Plot, tidy_frame
from radstats.stats import wald
from radstats.stats.calibration_curve import (
    ENOUGH_IN_A_CLASS,
    Spline,
    finite_log_odds,
    jackknife_influence,
)
from radstats.stats.clusters import cluster_sums
from radstats.stats.regression.logistic import covariance, fit_logistic
from radstats.tables.cells import Name, Text
from radstats.tables.statistics import label_for
from radstats.tables.table import Row, Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_IDEALS = {
    "calibration_intercept": "0",
    "calibration_slope": "1",
    "observed_expected_ratio": "1",
    "brier": "0",
    "ici": "0",
    "e90": "0",
    "emax": "0",
}

_KEY = Sentence(
    "calibration_key",
    "The intercept is estimated with the slope fixed at 1. Errors are distances from the "
    "calibration curve, {smoother}.",
)
_METHODS = Sentence(
    "calibration_methods",
    "Calibration was assessed by the intercept (with the slope fixed at 1) and the slope of "
    "logistic regressions on the predicted log odds ({@Cox 1958}), the ratio of observed to "
    "expected events, and the Brier score ({@Brier 1950}).",
)
_INTERVALS = Sentence(
    "calibration_intervals",
    "The calibration intercept and slope had t intervals from a one-step jackknife of patients "
    "({@Mancl and DeRouen 2001}). The ratio of observed to expected events and the Brier score had "
    "{kind}t intervals on the log and the logit scale, with estimated degrees of freedom "
    "({@Pan and Wall 2002}).",
    detail=True,
)
_CLUSTER_ROBUST = Sentence("calibration_cluster_robust", "cluster-robust ")
_CURVE_METHODS = Sentence(
    "calibration_curve_methods",
    "The calibration curve came from {smoother} ({@Austin and Steyerberg 2019}).",
)
_CAPTION = Sentence(
    "calibration_caption", "Calibration curve, with a pointwise {percent:g}% confidence band"
)
_ELSEWHERE = Sentence(
    "calibration_elsewhere", "How well calibrated is the model in other patients?"
)
_FEW_CLUSTERS = Sentence(
    "calibration_few_clusters",
    "The smaller class has {n} clusters. With fewer than {enough}, calibration is imprecise, and "
    "chance alone inflates the curve's errors.",
)
_FEW_ROWS = Sentence(
    "calibration_few_rows",
    "The smaller class has {n} {#rows}. With fewer than {enough}, calibration is imprecise, and "
    "chance alone inflates the curve's errors.",
)
_NO_SLOPE = Sentence(
    "calibration_no_slope",
    "There is no slope, since the risks are constant or separate the classes.",
)
_FITTED_HERE = Sentence(
    "calibration_fitted_here",
    "The intercept is 0 and the slope 1 to rounding error, as they are when risks were fitted to "
    "these very rows. That says nothing of calibration: use rs.validate, or new patients.",
)
_FIRTH_CURVE = Sentence("calibration_firth_curve", "Firth's logistic regression on {shape}")
_LOGISTIC_CURVE = Sentence("calibration_logistic_curve", "a logistic regression on {shape}")
_LOWESS = Sentence("calibration_lowess", "a lowess smoother over two thirds of the {#rows}")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Calibration(BinaryResult):
    """The result of ``calibration``. ``curve`` has predicted, observed, lower and upper."""

    name: str
    risks: np.ndarray
    curve: pd.DataFrame
    smoother: Note

    def _tables(self) -> dict[str, Table]:
        rows = [
            Row([label_for(statistic), self[statistic].cell(), ideal])
            for statistic, ideal in _IDEALS.items()
        ]
        note = _KEY(smoother=self.smoother)
        columns = ["Measure", self._with_interval("Estimate"), "Ideal"]
        caption = Text("Calibration of {}", Name(self.name))
        return {"calibration": Table(caption, columns, rows, notes=[note])}

    @property
    def methods_without_curve(self) -> tuple[Note, ...]:
        return _METHODS(), _INTERVALS(kind=_CLUSTER_ROBUST() if self.clustered else "")

    def _methods(self) -> list[Note]:
        return [*self.methods_without_curve, _CURVE_METHODS(smoother=self.smoother)]

    def _plots(self) -> dict[str, Plot]:
        def draw() -> "Figure":
            from radstats.figures.calibration import calibration_plot

            predicted, observed, lower, upper = self.curve.to_numpy().T
            return calibration_plot(
                {self.name: (predicted, observed)},
                bands={self.name: (lower, upper)},
                risks={self.name: self.risks},
            )

        caption = "Calibration curve"
        if self.curve["lower"].notna().any():
            caption = _CAPTION(percent=self.level * 100)
        return {"calibration": Plot(caption, draw)}

    def concerns(self) -> list[str]:
        concerns: list[str] = []
        if _FITTED_HERE.among(self.notes):
            concerns.append(ask(_FITTED_HERE(), _ELSEWHERE()))
        if min(self.counts) < ENOUGH_IN_A_CLASS:
            few = _FEW_CLUSTERS if self.clustered else _FEW_ROWS
            concerns.append(few(n=min(self.counts), enough=ENOUGH_IN_A_CLASS))
        return concerns


def calibration(
    y: ArrayLike,
    risk: ArrayLike,
    *,
    cluster: ArrayLike | None = None,
    event: object = None,
    level: float = 0.95,
    method: str = "spline",
) -> Calibration:
    """Calibration intercept and slope (Cox 1958), O/E, Brier score, and a smooth curve.

    ICI, E90 and Emax are the mean, 90th percentile and maximum of the distance between the risks
    and the curve (Austin and Steyerberg 2019). The p-values test an intercept of 0, a slope of 1
    and a ratio of 1. The ``se`` of the first two is the regression's own; their limits and tests
    come from a jackknife of patients, which holds for miscalibrated risks too.

    Parameters
    ----------
    y, risk
        The outcome, and its predicted probability from a model that was not fitted to these rows.
    cluster, event, level
        As in ``auc``.
    method
        The curve: "spline", a logistic regression on a spline of the log odds, which has a band;
        or "lowess", as in rms's ``val.prob``, which has none.

    Returns
    -------
    Calibration
        The measures of calibration; ``plot()`` draws the curve.

    See Also
    --------
    time_calibration, compare_risks, evaluate

    References
    ----------
    Cox DR. Two further applications of a model for binary regression. Biometrika 1958;45:562–565.

    Austin PC, Steyerberg EW. The Integrated Calibration Index (ICI) and related metrics for
    quantifying the calibration of logistic regression models. Stat Med 2019;38:4051–4065.

    Examples
    --------
    >>> result = calibration([0, 0, 1, 0, 1, 1], [0.1, 0.2, 0.2, 0.3, 0.3, 0.4])
    >>> round(result["observed_expected_ratio"].estimate, 2)
    2.0
    """
    check_fraction("level", level)
    check_choice("method", method, ("spline", "lowess"))
    name = name_of(risk, "risk")
    data = BinaryRows.of(y, {name: risk}, cluster, event)
    risks = data.risks(name)
    data.require_both_classes("Calibration")
    log_odds, notes = finite_log_odds(risks)
    slope = _coefficient(data, log_odds[:, None], None, 1, level)
    if np.isnan(slope["estimate"]):
        notes.append(_NO_SLOPE())
    intercept = _coefficient(data, np.empty((len(risks), 0)), log_odds, 0, level)
    if np.allclose([intercept["estimate"], slope["estimate"] - 1], 0, atol=1e-6):
        notes.append(_FITTED_HERE())
    if method == "spline":
        smooth, curve, smoother = _spline_curve(data, log_odds, level)
    else:
        smooth, curve, smoother = _lowess_curve(data.y, risks)
    errors = np.abs(smooth - risks)
    rows = [
        {"statistic": "calibration_intercept"} | intercept,
        {"statistic": "calibration_slope"} | slope,
        {"statistic": "observed_expected_ratio"} | _observed_to_expected(data, risks, level),
        brier_row(data, risks, level),
        {"statistic": "ici", "estimate": errors.mean()},
        {"statistic": "e90", "estimate": np.quantile(errors, 0.9)},
        {"statistic": "emax", "estimate": errors.max()},
    ]
    return Calibration(
        estimates=tidy_frame(rows),
        level=level,
        name=name,
        risks=risks,
        curve=curve.reindex(columns=["predicted", "observed", "lower", "upper"]),
        smoother=smoother,
        **data.shared_fields(*notes),
    )


def _coefficient(
    data: BinaryRows, x: np.ndarray, offset: np.ndarray | None, ideal: float, level: float
) -> dict[str, Any]:
    """The last coefficient of a logistic regression, tested against its ideal value."""
    fit = fit_logistic(x, data.y, offset, firth=False)
    if fit.separated or not fit.estimable[-1]:
        return {"estimate": np.nan}
    estimate, se = fit.coefficients[-1], np.sqrt(covariance(x, data.y, fit, data.clusters)[-1, -1])
    design, risk = np.column_stack([np.ones(len(x)), x]), expit(fit.linear_predictor)
    patients = np.arange(len(x)) if data.clusters is None else data.clusters
    scores = design * (data.y - risk)[:, None]
    steps = cluster_sums(jackknife_influence(design, risk * (1 - risk), scores, patients), patients)
    # The model's own error holds only for risks that are calibrated, which is what is in question.
    spread, df = float(np.linalg.norm(steps)), len(steps) - 1
    p_value = wald.wald_test(estimate - ideal, spread, level, df)["p_value"]
    return wald.limits(estimate, spread, level, df) | {"se": se, "p_value": p_value}


def _observed_to_expected(data: BinaryRows, risks: np.ndarray, level: float) -> dict[str, Any]:
    if not risks.any():
        return {}
    ratio = data.y.sum() / risks.sum()
    se, df = data.error_of(data.y / data.y.sum() - risks / risks.sum())
    row = wald.wald_test(np.log(ratio), se, level, df)
    ends = {end: np.exp(row[end]) for end in ("lower", "upper") if end in row}
    return row | ends | {"estimate": ratio, "se": ratio * se}


def _spline_curve(
    data: BinaryRows, log_odds: np.ndarray, level: float
) -> tuple[np.ndarray, pd.DataFrame, Note]:
    """The observed risk of each row, the curve with its band, and what the curve is."""
    x, grid, design, shape = Spline.of(log_odds, data.counts)
    fit = fit_logistic(x, data.y)
    spread = np.nan_to_num(covariance(x, data.y, fit, data.clusters))
    centre, se = design @ fit.coefficients, np.sqrt(abs(((design @ spread) * design).sum(axis=1)))
    reach = wald.quantile(level, wald.degrees_of_freedom(data.clusters)) * se
    curve = {
        "predicted": grid,
        "observed": centre,
        "lower": centre - reach,
        "upper": centre + reach,
    }
    kind = _FIRTH_CURVE if fit.separated else _LOGISTIC_CURVE
    return expit(fit.linear_predictor), expit(pd.DataFrame(curve)), kind(shape=shape)


def _lowess_curve(y: np.ndarray, risks: np.ndarray) -> tuple[np.ndarray, pd.DataFrame, Note]:
    from statsmodels.nonparametric.smoothers_lowess import lowess

    distinct, first, counts = np.unique(risks, return_index=True, return_counts=True)
    if counts.max() >= 2 * len(y) // 3:
        raise FitError("Most risks are equal, so lowess has no window. Use method='spline'.")
    smooth = lowess(y, risks, it=0, delta=0.01 * np.ptp(risks), return_sorted=False)
    curve = pd.DataFrame({"predicted": distinct, "observed": smooth[first]})
    return smooth, curve, _LOWESS()
