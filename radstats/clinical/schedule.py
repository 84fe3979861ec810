"""A follow-up schedule: an action for each of a fit's risk groups."""

from dataclasses import KW_ONLY, dataclass
from itertools import pairwise

import pandas as pd

from radstats.clinical.actions import Action, actions_frame
from radstats.data.columns import as_frame
from radstats.errors import OptionError
from radstats.models.classes.fit import ClassFit
from radstats.models.cutoffs import group_names
from radstats.models.fit import Fit
from radstats.result import SIMULATED_NOTE
from radstats.tables.cells import Cell, Number, Text
from radstats.tables.table import Row, Table


def groups_of(fit: Fit, data: pd.DataFrame) -> pd.Series:
    """``fit.classify``, with one cutoff's two classes named as groups too."""
    classes = fit.classify(data)
    if len(fit.cutoffs) > 1:
        return classes
    codes = classes.astype("Int64").fillna(-1).to_numpy(dtype=int)
    groups = pd.Categorical.from_codes(codes, pd.Index(group_names(1)), ordered=True)
    return pd.Series(groups, index=data.index, name="risk_group")


def score_ranges(fit: Fit) -> list[Cell]:
    """The scores of each group, as table cells."""
    edges = [Number(value) for value in sorted(cutoff.value for cutoff in fit.cutoffs)]
    between = [Text("{} to <{}", a, b) if a != b else "None" for a, b in pairwise(edges)]
    return [Text("<{}", edges[0]), *between, Text("≥{}", edges[-1])]


@dataclass(frozen=True, eq=False, repr=False)
class Schedule:
    """An action for each risk group of a fit. ``benchmark`` sets it against guidelines.

    Parameters
    ----------
    fit
        A fit with two cutoffs, or with one and so no ``middle``.
    low, middle, high
        "work-up", "annual", "none", or months such as "3 months" or "6-12 months".

    See Also
    --------
    Action, benchmark, risk_groups

    Examples
    --------
    >>> import radstats as rs
    >>> people = rs.datasets.simulate_screening(300).baseline
    >>> model = rs.Cox("Surv(months, diagnosed) ~ diameter", cutoffs=rs.Specificity(0.9, time=12))
    >>> schedule = rs.Schedule(model.fit(people), low="annual", high="3 months")
    >>> schedule.apply(people.assign(diameter=30)).loc[0, "action"]
    '3 months'
    """

    fit: Fit
    _: KW_ONLY
    low: str | Action
    middle: str | Action | None = None
    high: str | Action

    def __post_init__(self) -> None:
        if not isinstance(self.fit, Fit):
            raise OptionError("Schedule takes a fit first, as from model.fit(development).")
        if isinstance(self.fit, ClassFit):
            raise OptionError("Schedule needs cutoffs, which a model of classes cannot have.")
        if len(self.fit.cutoffs) not in (1, 2):
            raise OptionError(
                "Schedule needs a model with one cutoff or two, and this has "
                f"{len(self.fit.cutoffs)}. Declare them, as in "
                "cutoffs=[rs.Sensitivity(0.95, time=3), rs.Specificity(0.95, time=12)]."
            )
        if (len(self.fit.cutoffs) == 2) != (self.middle is not None):
            raise OptionError("Give middle= if the model has two cutoffs, and only then.")
        actions = list(self.by_group.values())
        if actions != sorted(actions, reverse=True):
            raise OptionError(
                f"The actions ({', '.join(map(str, actions))}, from low risk to high) would see a "
                "riskier group later. Check low=, middle= and high=."
            )

    @property
    def by_group(self) -> dict[str, Action]:
        return {name: Action.of(getattr(self, name)) for name in group_names(len(self.fit.cutoffs))}

    @property
    def actions(self) -> list[Action]:
        """The actions that the schedule uses, the soonest first."""
        return sorted(set(self.by_group.values()))

    def apply(self, data: pd.DataFrame) -> pd.DataFrame:
        """Each row's ``risk_group`` and ``action``, due from ``earliest`` to ``latest`` months.

        A row that lacks a value which the model needs gets no action, and a warning.

        Returns
        -------
        DataFrame
            Those columns, on the index of ``data``.
        """
        data = as_frame(data)
        groups, by_code = groups_of(self.fit, data), actions_frame(list(self.by_group.values()))
        advice = by_code.reindex(groups.cat.codes.to_numpy()).set_axis(data.index)
        advice.insert(0, "risk_group", groups.array)
        advice.attrs = dict(data.attrs)
        return advice

    def table(self) -> Table:
        """The schedule, as a manuscript table."""
        groups = zip(self.by_group.items(), score_ranges(self.fit), strict=True)
        rows = [Row([name.capitalize(), scores, action.name]) for (name, action), scores in groups]
        notes = [SIMULATED_NOTE] if self.fit.source.simulated else []
        return Table("Follow-up schedule", ["Risk group", "Score", "Action"], rows, notes=notes)

    def __repr__(self) -> str:
        return repr(self.table())
