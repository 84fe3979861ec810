"""The result of ``explain``."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from radstats.errors import OptionError, did_you_mean
from radstats.notes import ModelMethods, Sentence
from radstats.result import SIMULATED_COLUMN, Plot, Result, marked_simulated
from radstats.tables.cells import Name, Number, Percent, Text
from radstats.tables.styles import plain
from radstats.tables.table import Row, Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_SHOWN = 15

_IMPORTANCE = Sentence(
    "explain_importance",
    "Importance is the mean absolute contribution to the {scale}, over {n} {n:#row|#rows}, "
    "against the average of {cohort}.",
)
_DESCRIBES = Sentence(
    "explain_describes",
    "It shows what the model relies on, and is no test: correlated variables share their effect.",
)
_LEADING = Sentence("explain_leading", "The first {shown} of {n} are shown.")
_BEESWARM = Sentence(
    "explain_beeswarm",
    "Contributions to the {scale}. Each point is one prediction, coloured by the variable's "
    "value; categories are grey",
)
_BEESWARM_WITHIN = Sentence(
    "explain_beeswarm_within",
    "Contributions of the leading features of {name:term} to the {scale}. Each point is one "
    "prediction, coloured by the feature's value",
)
_BARS = Sentence("explain_bars", "Mean absolute contribution of each variable to the {scale}")
_EFFECTS = Sentence(
    "explain_effects",
    "Partial effects. A line or bar is the mean change in the {scale} if everyone had that value, "
    "and each point is the variable's contribution to one prediction",
)
_WATERFALL = Sentence(
    "explain_waterfall", "How the variables take one patient's {scale} from the average"
)


@dataclass(frozen=True, eq=False)
class Shares:
    """Rows by variables: the contributions, and the variables' own ``values``."""

    names: tuple[str, ...]
    contributions: np.ndarray
    values: np.ndarray
    levels: Mapping[str, Mapping[float, str]]

    @property
    def importance(self) -> np.ndarray:
        return np.abs(self.contributions).mean(axis=0)

    def leading(self, most: int = _MOST_SHOWN) -> list[int]:
        return np.argsort(-self.importance, kind="stable")[:most].tolist()

    def rows(self) -> list[dict[str, Any]]:
        importance = self.importance
        return [
            {"statistic": "importance", "term": self.names[j], "estimate": importance[j]}
            for j in self.leading(len(self.names))
        ]


@dataclass(frozen=True, eq=False)
class Effect:
    """A variable's partial dependence, less the baseline, at some of its ``values``."""

    name: str
    values: np.ndarray
    heights: np.ndarray
    levels: Mapping[float, str] | None

    def rows(self) -> list[dict[str, Any]]:
        return [
            {"statistic": "partial_effect", "term": self.name, "estimate": height}
            | ({"level": self.levels[value]} if self.levels else {"value": value})
            for value, height in zip(self.values, self.heights, strict=True)
        ]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Explanation(Result):
    """Contributions to predictions. A signature's features have its name as their ``model``."""

    _whole: Shares
    _within: Mapping[str, Shares]
    _effects: tuple[Effect, ...]
    _index: pd.Index
    _complete: np.ndarray
    _scale: str
    _cohort: str
    _method: str
    _model: ModelMethods

    def contributions(self, name: str | None = None) -> pd.DataFrame:
        """A column for each variable, on the data's index; or for each feature of a signature.

        A row and the ``"baseline"`` add up to the prediction. The features of the signature called
        ``name`` add up to that signature's column.

        Returns
        -------
        pandas.DataFrame

        See Also
        --------
        waterfall
        """
        if name is not None and name not in list(self._within):
            raise OptionError(
                f"The model has no signature called {name!r} that is a weighted sum of features."
                f"{did_you_mean(name, self._within)} For the model's variables, give no name."
            )
        shares = self._whole if name is None else self._within[name]
        values = np.full((len(self._index), len(shares.names)), np.nan)
        values[self._complete] = shares.contributions
        frame = pd.DataFrame(values, index=self._index, columns=list(shares.names))
        if self.source.simulated:
            frame.attrs[SIMULATED_COLUMN] = True
        return frame

    def waterfall(self, row: Hashable) -> Plot:
        """The contributions to one prediction, by its label in the data's index.

        Returns
        -------
        Plot

        See Also
        --------
        contributions
        """
        found = [i for i, label in enumerate(self._index[self._complete]) if label == row]
        if len(found) != 1:
            raise OptionError(
                f"{len(found)} of the rows that were explained have the label {row!r}. Give a "
                "label that is once in the data's index."
            )
        plot = Plot(_WATERFALL(scale=self._scale), partial(self._draw_waterfall, found[0]))
        return marked_simulated(plot) if self.source.simulated else plot

    def _tables(self) -> dict[str, Table]:
        tables = {"importance": self._table("Importance of each variable", "Variable", self._whole)}
        for name, shares in self._within.items():
            caption = Text("Importance of the features of {}", Name(name))
            tables[f"importance_{name}"] = self._table(caption, "Feature", shares)
        return tables

    def _table(self, caption: Any, heading: str, shares: Shares) -> Table:
        importance, total = shares.importance, shares.importance.sum() or np.nan
        rows = [
            Row([Name(shares.names[j]), Number(importance[j]), Percent(importance[j] / total)])
            for j in shares.leading()
        ]
        n = len(shares.contributions)
        notes = [_IMPORTANCE(scale=self._scale, n=n, cohort=self._cohort), _DESCRIBES()]
        if len(rows) < len(shares.names):
            notes.append(_LEADING(shown=len(rows), n=len(shares.names)))
        return Table(caption, [heading, "Importance", "Share"], rows, notes=notes)

    def _plots(self) -> dict[str, Plot]:
        scale = self._scale
        plots = {
            "beeswarm": Plot(_BEESWARM(scale=scale), partial(self._draw_beeswarm, self._whole)),
            # In a report it would repeat the table.
            "importance": Plot(_BARS(scale=scale), self._draw_importance, in_report=False),
            "effects": Plot(_EFFECTS(scale=scale), self._draw_effects),
        }
        for name, shares in self._within.items():
            caption = _BEESWARM_WITHIN(name=name, scale=scale)
            plots[f"beeswarm_{name}"] = Plot(caption, partial(self._draw_beeswarm, shares))
        return plots

    def _models(self) -> list[ModelMethods]:
        return [self._model]

    def _methods(self) -> list[str]:
        return [self._method]

    def _draw_beeswarm(self, shares: Shares) -> "Figure":
        from radstats.figures.contributions import beeswarm_plot

        at = shares.leading()
        names = [shares.names[j] for j in at]
        values = np.where([name in shares.levels for name in names], np.nan, shares.values[:, at])
        label = f"Contribution to the {self._scale}"
        return beeswarm_plot(names, shares.contributions[:, at], values, label=label)

    def _draw_importance(self) -> "Figure":
        from radstats.figures.importance import importance_plot

        shares, at = self._whole, self._whole.leading()
        names = [shares.names[j] for j in at]
        return importance_plot(names, shares.importance[at], label="Mean absolute contribution")

    def _draw_effects(self) -> "Figure":
        from radstats.figures.contributions import EffectPanel, effects_plot

        shares, panels = self._whole, []
        for effect in self._effects:
            j = shares.names.index(effect.name)
            points = shares.values[:, j], shares.contributions[:, j]
            curve = effect.values, effect.heights
            panels.append(EffectPanel(effect.name, curve, points, effect.levels))
        return effects_plot(panels, label=f"Change in the {self._scale}")

    def _draw_waterfall(self, i: int) -> "Figure":
        from radstats.figures.contributions import waterfall_plot

        shares, steps = self._whole, {}
        order = np.argsort(-np.abs(shares.contributions[i]), kind="stable")
        for j in order[:_MOST_SHOWN]:
            name, value = shares.names[j], shares.values[i, j]
            text = shares.levels.get(name, {}).get(value) or _number(value)
            steps[f"{name} = {text}"] = shares.contributions[i, j]
        if len(rest := order[_MOST_SHOWN:]):
            steps[f"{len(rest):,} more"] = shares.contributions[i, rest].sum()
        return waterfall_plot(
            steps, self["baseline"].estimate, label=self._scale[0].upper() + self._scale[1:]
        )


def _number(value: float) -> str:
    return plain(Number(value, 0 if value % 1 == 0 else None))
