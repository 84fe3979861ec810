"""Ordinal logistic regression, with proportional odds."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from radstats.data.classes import Classes, ClassResponse
from radstats.data.formula.parse import ResolvedFormula
from radstats.data.layout import Response
from radstats.data.sample import Sample
from radstats.errors import OptionError, listed
from radstats.models.classes.final import ClassLinearFit, classes_of
from radstats.models.classes.odds_check import ALL_TERMS, FEATURES, STATISTIC
from radstats.models.classes.regression import ClassRegressionModel
from radstats.models.classes.regression_fit import OrdinalFit
from radstats.models.completions import completions
from radstats.models.fit import Fit
from radstats.models.regression.fit import is_clustered
from radstats.notes import Note, Sentence
from radstats.outcomes.classes.kind import ORDERED
from radstats.result import tidy_frame
from radstats.stats.classes.regression import ClassRegression
from radstats.stats.regression.rubin import pooled_chi_squared


@dataclass(frozen=True)
class Ordinal(ClassRegressionModel[OrdinalFit]):
    """Proportional-odds regression, for three or more ordered classes such as grades.

    A term has one odds ratio for every cut between classes, and one above 1 means a higher class.
    The fit shows a test of that assumption. ``predict`` gives a column for each class. Where the
    classes are separated, Firth's (1993) fit is used and stated.

    Parameters
    ----------
    formula, steps, cluster, penalty, rule
        As for ``Logistic``.
    order
        The classes from the lowest to the highest. It is needed, even for numbers, unless the
        column is a ``pd.Categorical(..., ordered=True)``.

    See Also
    --------
    Multinomial, Classifier, Logistic

    References
    ----------
    McCullagh P. Regression models for ordinal data. J R Stat Soc Series B 1980;42:109–142.

    Examples
    --------
    >>> import radstats as rs
    >>> order = ["non-solid", "part-solid", "solid"]
    >>> model = rs.Ordinal("nodule_type ~ diameter", order=order, cluster="patient")
    >>> list(model.fit(rs.datasets.lidc()).predict(rs.datasets.lidc()))
    ['non-solid', 'part-solid', 'solid']
    """

    serves = (ORDERED,)
    regression: ClassVar[Note] = Sentence("ordinal", "proportional-odds logistic regression")()
    signature_methods: ClassVar[Note] = Sentence(
        "ordinal_signature",
        "A penalised score was learnt from the logistic models of all the cuts between classes "
        "at once, with each feature's coefficient the same at every cut.",
    )()

    def reference_of(self, outcome: Classes) -> None:
        return None

    def response(self, formula: ResolvedFormula, data: pd.DataFrame) -> Response:
        response = super().response(formula, data)
        if isinstance(response, ClassResponse) and not response.coding.ordered:
            raise OptionError(
                f"Ordinal needs the order of {response.coding.column!r}, which holds "
                f"{listed(response.coding.levels, most=12)}. List them from the lowest to the "
                "highest in order=[...]. If they have no order, use rs.Multinomial."
            )
        return response

    def extend(self, fit: Fit, **fields: Any) -> OrdinalFit:
        return fit._extended(OrdinalFit, **fields)

    def elaborate(self, fit: Fit, level: float) -> OrdinalFit:
        own = super().elaborate(fit, level)
        sample = own._chain.transformed_training(own._require_training("Inference").sample)
        clusters = sample.clusters if is_clustered(own) else None
        tests = [_odds_tests(own._final, each, clusters) for each in completions(sample)]
        pooled = {term: pooled_chi_squared([each[term] for each in tests]) for term in tests[0]}
        rows = [{"statistic": STATISTIC, "term": t} | row for t, row in pooled.items() if row["df"]]
        if not rows:
            return own
        own = replace(own, estimates=tidy_frame([*own.estimates.to_dict("records"), *rows]))
        return replace(own, _model_methods=own._methods_with(own.proportional_odds()._methods()))


def _odds_tests(
    final: ClassLinearFit, sample: Sample, clusters: np.ndarray | None
) -> dict[str, dict[str, float]]:
    """Of each term, and then of all. Shrunken features are too many to refit, so count as one."""
    x, owners = final.matrix(sample), [*final.design.owners, *final.features]
    if final.penalty is not None and final.features:
        first = len(final.design.owners)
        x = np.column_stack([x[:, :first], x[:, first:] @ final.coefficients[first:]])
        owners[first:] = [FEATURES]
    fit = ClassRegression.of(final.family, classes_of(sample).codes, x, tuple(owners), clusters)
    groups = {term: [j for j, own in enumerate(owners) if own == term] for term in owners}
    groups = groups if len(groups) > 1 else {}
    tests = {term: fit.same_at_every_cut(columns) for term, columns in groups.items()}
    tests[ALL_TERMS] = fit.same_at_every_cut(list(range(len(owners))))
    return tests
