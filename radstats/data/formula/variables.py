"""The columns behind a formula, for a script that needs them by name."""

from typing import NamedTuple

import pandas as pd

from radstats.data.columns import as_frame
from radstats.data.formula.parse import ResolvedFormula, resolve_formula
from radstats.data.patients import ClusterChoice


class Variables(NamedTuple):
    """Columns by role. For ``Surv(time, status)``, the ``outcome`` is the status."""

    outcome: str | None
    time: str | None
    named: list[str]
    features: list[str]
    cluster: str | None

    @classmethod
    def of(cls, resolved: ResolvedFormula) -> "Variables":
        block, ids = set(resolved.block), resolved.patients.column
        named = [name for name in resolved.variables if name not in block]
        named = list(dict.fromkeys([*named, *resolved.terms.strata]))
        return cls(resolved.outcome, resolved.time, named, list(resolved.block), ids)


def variables(formula: str, data: pd.DataFrame, *, cluster: ClusterChoice = None) -> Variables:
    """The columns that a formula reads, much as R's ``all.vars`` gives them.

    Parameters
    ----------
    formula
        A model's formula, or its right side alone, as in ``"~ age + log(volume)"``.
    cluster
        The column of patient ids, which is never a feature.

    Returns
    -------
    Variables
        The ``outcome`` and any ``time``; the columns behind the ``named`` terms, in the order
        written; the ``features`` of the block, among which steps select; and the ``cluster``, as
        given or as a model would find it.

    See Also
    --------
    delta, combat, KeepAssociated : These take lists of columns.

    Examples
    --------
    >>> import radstats as rs
    >>> formula = "malignant ~ log(volume) + cols('shape_axial_*_axis')"
    >>> found = variables(formula, rs.datasets.lidc())
    >>> found.outcome, found.named, found.features
    ('malignant', ['volume'], ['shape_axial_long_axis', 'shape_axial_short_axis'])
    """
    return Variables.of(resolve_formula(formula, as_frame(data), cluster=cluster))
