"""Random-effects pooling of one statistic across centres or studies."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from radstats.data.arrays import Aligned, align
from radstats.errors import DataError, FitError, OptionError, check_choice, check_fraction, listed
from radstats.inference.binary.results import estimate_cell, with_interval
from radstats.notes import Note, Sentence, levels, paragraph
from radstats.result import Plot, Result, tidy_frame
from radstats.stats import wald
from radstats.stats.random_effects import SCALES, random_effects
from radstats.tables.cells import Number, Percent, PValue, Text
from radstats.tables.statistics import SHARE, label_for, statistic_named
from radstats.tables.styles import plain
from radstats.tables.table import Row, Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SCALE = Sentence("pool_scale", "Estimates were pooled on the {scale} scale")
_MODIFIED = Sentence(
    "pool_modified",
    "{opening} in a random-effects model fitted by restricted maximum likelihood, with a "
    "Hartung–Knapp interval ({@Knapp and Hartung 2003}), never narrower than the unadjusted t "
    "interval.",
)
_CLASSIC = Sentence(
    "pool_classic",
    "{opening} in a random-effects model fitted by restricted maximum likelihood, with a "
    "Hartung–Knapp interval ({@Knapp and Hartung 2003}).",
)
_PREDICTION = Sentence(
    "pool_prediction",
    "A prediction interval gives the range for a new group ({@Higgins et al. 2009}).",
)
_FEW_GROUPS = Sentence(
    "pool_few_groups", "The variation between only {n} groups is poorly estimated."
)
_MIDDLE_TAKEN = Sentence(
    "pool_middle_taken",
    "The estimate of {groups} is at the end of its range, so the middle of its interval was "
    "pooled.",
)
_HALF_ADDED = Sentence(
    "pool_half_added",
    "The estimate of {groups} is at the end of its range, so a half was added to its successes "
    "and failures.",
)


_REFERENCES = {"calibration_intercept": 0.0, "calibration_slope": 1.0}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Pooled(Result):
    """The result of ``pool``. The pooled row is the one without a ``group``."""

    statistic: str
    scale: str
    method: str
    level: float

    def _groups(self) -> list[Any]:
        return list(self.estimates[self.estimates["group"].notna()].itertuples())

    def _tables(self) -> dict[str, Table]:
        rows = [Row([str(r.group), estimate_cell(r), Percent(r.weight)]) for r in self._groups()]
        new = estimate_cell(self["prediction"], self.statistic)
        rows.append(Row(["Pooled", estimate_cell(self[self.statistic]), None]))
        if not np.isnan(self["prediction"].lower):
            rows.append(Row(["Predicted in a new group", new, None]))
        spread = Text(
            "Heterogeneity on the {} scale: τ² {}, I² {}; p-value of Cochran's Q {}.",
            self._scale_name(),
            Number(self["tau_squared"].estimate),
            Percent(self["i_squared"].estimate, 0),
            PValue(self["cochran_q"].p_value),
        )
        label = label_for(self.statistic)
        columns = ["Group", with_interval(label, self.level), "Weight"]
        return {
            "pooled": Table(
                Text("{}, pooled by random effects", label), columns, rows, notes=[spread]
            )
        }

    def _scale_name(self) -> str:
        return "original" if self.scale == "identity" else self.scale

    def _methods(self) -> list[Note]:
        return self._sentences(_SCALE(scale=self._scale_name()))

    def methods_after(self, opening: str) -> Note:
        """The Methods, continuing an ``opening`` that says what was pooled, and on which scale."""
        return paragraph(self._sentences(opening))

    def _sentences(self, opening: str) -> list[Note]:
        model = _MODIFIED if self.method == "modified" else _CLASSIC
        sentences = [model(opening=opening)]
        if len(self._groups()) > 2:
            sentences.append(_PREDICTION())
        return sentences

    def _plots(self) -> dict[str, Plot]:
        def draw() -> "Figure":
            from radstats.figures.forest import ForestRow, forest_plot

            lines = [(str(row.group), row, "estimate") for row in self._groups()]
            lines.append(("Pooled", self[self.statistic], "pooled"))
            if len(lines) > 3:
                lines.append(("New group", self["prediction"], "prediction"))
            rows = [
                ForestRow(
                    label,
                    row.estimate,
                    row.lower,
                    row.upper,
                    text=plain(estimate_cell(row, self.statistic)),
                    kind=kind,
                )
                for label, row, kind in lines
            ]
            reference = 1.0 if self.scale == "log" else _REFERENCES.get(self.statistic)
            label = with_interval(label_for(self.statistic), self.level)
            return forest_plot(rows, label=label, reference=reference, log=self.scale == "log")

        return {"forest": Plot(Text("{} by group and pooled", label_for(self.statistic)), draw)}

    def concerns(self) -> list[str]:
        count = len(self._groups())
        return [_FEW_GROUPS(n=count)] if count < 5 else []


def pool(
    estimate: ArrayLike,
    se: ArrayLike | None = None,
    *,
    lower: ArrayLike | None = None,
    upper: ArrayLike | None = None,
    group: ArrayLike | None = None,
    statistic: str = "estimate",
    scale: str | None = None,
    method: str = "modified",
    level: float = 0.95,
) -> Pooled:
    """The mean of a statistic over independent groups, and its range in a new group.

    The model is fitted by REML, with the interval of Knapp and Hartung (2003) and the prediction
    interval of Higgins et al. (2009), which needs three groups.

    Parameters
    ----------
    estimate, se
        One value per group, both on the statistic's own scale: an odds ratio, not its logarithm.
    lower, upper
        Confidence limits at ``level``, which stand in where ``se`` is absent or zero.
    group
        The groups' names; by default the index of ``estimate``.
    statistic
        Its name, such as "auc" or "odds_ratio".
    scale
        Where to pool: "identity", "log" or "logit". By default AUCs and proportions use the
        logit, and a statistic whose name ends in "_ratio" the log.
    method
        "modified" never lets the adjustment shrink the standard error; "classic" does.
    level
        The level of both intervals.

    Returns
    -------
    Pooled
        The groups' estimates, their mean, a prediction interval and the heterogeneity.

    See Also
    --------
    delong_unpaired, evaluate

    References
    ----------
    Knapp G, Hartung J. Improved tests for a random effects meta-regression with a single covariate.
    Stat Med 2003;22:2693–2710.

    Higgins JPT, Thompson SG, Spiegelhalter DJ. A re-evaluation of random-effects meta-analysis. J R
    Stat Soc Series A 2009;172:137–159.

    Examples
    --------
    >>> result = pool([0.78, 0.85, 0.81], [0.03, 0.02, 0.04], statistic="auc")
    >>> round(result["auc"].estimate, 2)
    0.82
    """
    check_fraction("level", level)
    check_choice("method", method, ("modified", "classic"))
    if scale is None:
        unbounded = "log" if statistic.endswith("_ratio") else "identity"
        scale = "logit" if statistic_named(statistic).range == SHARE else unbounded
    check_choice("scale", scale, SCALES)
    if (lower is None) != (upper is None) or (se is None and lower is None):
        raise OptionError("Pooling needs se=, or both lower= and upper=.")
    if se is not None and lower is not None:
        # A group with limits alone must not be dropped as incomplete.
        absent = pd.isna(np.asarray(se))
        se = se.mask(absent, 0) if isinstance(se, pd.Series) else np.where(absent, 0, se)
    data = align({"estimate": estimate, "se": se, "lower": lower, "upper": upper, "group": group})
    names = pd.Index(data.columns["estimate"].index if group is None else data.columns["group"])
    if len(names) < 2:
        raise FitError("Pooling needs estimates with a standard error from at least two groups.")
    if names.has_duplicates:
        raise DataError(
            f"The group {listed(names[names.duplicated()].unique())} has several estimates. "
            "Give one per group, named by group=."
        )
    values, errors, notes = _on_scale(data, names, scale, level)
    pooled, weights = random_effects(values, errors**2, statistic, SCALES[scale], method, level)
    reach, back = wald.quantile(level) * errors, SCALES[scale].back
    own = {"lower": back(values - reach), "upper": back(values + reach)}
    own |= {name: data.numbers(name) for name in data.columns if name != "group"}
    groups = pd.DataFrame({"statistic": statistic, "group": names.astype(object), **own})
    groups = groups.assign(weight=weights).replace({"se": {0: np.nan}})
    return Pooled(
        estimates=tidy_frame(pd.concat([groups, pd.DataFrame(pooled)])),
        notes=(*data.notes, *notes),
        source=data.source,
        statistic=statistic,
        scale=scale,
        method=method,
        level=level,
    )


def _on_scale(
    data: Aligned, names: pd.Index, scale: str, level: float
) -> tuple[np.ndarray, np.ndarray, list[Note]]:
    """Estimates and standard errors on the pooling scale, and a note on any that were moved."""
    forward, _, slope = SCALES[scale]
    estimates, notes = data.numbers("estimate"), []
    with np.errstate(all="ignore"):
        values = forward(estimates)
        errors = data.numbers("se") * slope(estimates) if "se" in data.columns else 0 * values
        if "lower" in data.columns:
            lower, upper = data.numbers("lower"), data.numbers("upper")
            # Leaving out a group with a perfect result would bias the mean.
            at_edge = np.isinf(values) & (lower <= estimates) & (estimates <= upper)
            if at_edge.all() and np.ptp(estimates) == 0:
                raise FitError(
                    f"Every group's estimate is {estimates[0]:g}, so there is no variation to "
                    "pool. Report the estimate of all rows together."
                )
            centres = np.where(at_edge, (lower + upper) / 2, estimates)
            values, width = forward(centres), forward(upper) - forward(lower)
            width = np.where(np.isinf(width), (upper - lower) * slope(centres), width)
            errors = np.where(at_edge | (errors == 0), width / 2 / wald.quantile(level), errors)
            moved = _MIDDLE_TAKEN
            if scale == "logit":
                # The number of rows whose Wilson interval, at 0 or 1, is this wide.
                size = wald.quantile(level) ** 2 * (1 / (upper - lower) - 1)
                hits, misses = size * estimates + 0.5, size * (1 - estimates) + 0.5
                values = np.where(at_edge, np.log(hits / misses), values)
                errors = np.where(at_edge, np.sqrt(1 / hits + 1 / misses), errors)
                moved = _HALF_ADDED
            if at_edge.any():
                notes.append(moved(groups=levels(names[at_edge])))
    unusable = ~(np.isfinite(values) & np.isfinite(errors) & (errors > 0))
    if unusable.any():
        raise FitError(
            f"The group {listed(names[unusable])} has no finite estimate and positive standard "
            f"error on the {scale} scale. Check its values, or give lower= and upper=."
        )
    return values, errors, notes
