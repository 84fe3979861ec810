"""Each variable against the outcome, alone and given the others."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from radstats.data.columns import as_frame
from radstats.errors import OptionError
from radstats.models.display.units import Per, Units, check_per
from radstats.models.fit import Fit
from radstats.models.model import Model
from radstats.models.regression.fit import RegressionFit
from radstats.models.regression.model import RegressionModel
from radstats.result import Source, tidy_frame
from radstats.runner.progress import working
from radstats.stats.splits import DEFAULT_SEED
from radstats.verbs.associations.analyses import analyses_of
from radstats.verbs.associations.lines import lines_of
from radstats.verbs.associations.result import Associations

_NO_RATIOS = (
    "associations takes a regression, such as rs.Logistic('y ~ age + stage') or rs.Cox(...), or "
    "the fit of one. Other models have no ratios: use rs.explain on their fit."
)


@working("Fitting")
def associations(
    model: Model[Any] | Fit,
    data: pd.DataFrame | None = None,
    *,
    per: Per = None,
    level: float | None = None,
    seed: int = DEFAULT_SEED,
    n_jobs: int | None = None,
) -> Associations:
    """Univariable beside multivariable odds or hazard ratios, with a forest plot.

    Every ratio comes from an ordinary fit of the model's own class to the model's own rows, with
    its ``cluster``, ``event``, ``competing`` and ``strata()``. A category has a row for each level,
    and from three levels an overall likelihood-ratio test.

    A model that chose, shrank or scored features by the outcome has no intervals or p-values, and
    those features no univariable ratio. Its named terms are then also fitted without the features.
    Likewise, a model whose gaps were filled in once is also fitted to the complete rows.

    Parameters
    ----------
    model
        A regression; or its fit, which is then not fitted again and needs no ``data``.
    per
        What the table's ratios are per: ``"sd"``, ``"iqr"`` or a step, as in ``fit.table``.
    level
        Of the intervals: 0.95, or that of the fit.

    Returns
    -------
    Associations
        ``.get("odds_ratio", term=, model="Univariable")`` is per unit, as in a fit, and
        ``"scaled_odds_ratio"`` is the table's. ``"likelihood_ratio"`` is a term's overall test.
        A multinomial ratio has its class as ``level=``.

    See Also
    --------
    table_one, screen, infer, added_value

    Examples
    --------
    >>> import radstats as rs
    >>> model = rs.Logistic("malignant ~ diameter + nodule_type", cluster="patient")
    >>> result = associations(model, rs.datasets.lidc(), per={"diameter": 5})
    >>> result.get("odds_ratio", term="diameter", model="Univariable").lower > 1
    True
    """
    check_per(per)
    fit = _fit_of(model, data, level, seed, n_jobs)
    if not fit._final.columns:
        raise OptionError("The model has no terms, or its steps kept none, so it has no ratios.")
    units = replace(fit, _per=per)._units
    analyses = analyses_of(fit, n_jobs)
    parts = []
    for analysis in analyses:
        for rows in analysis.coefficients():
            parts += _ratio_rows(rows, fit._ratio, units)
        parts += analysis.overall_tests()
    return Associations(
        estimates=tidy_frame(pd.concat([part for part in parts if len(part)] or parts)),
        notes=(fit._counts.sentence(), *fit._require_training("associations").notes),
        source=fit.source,
        fit=fit,
        analyses=tuple(analyses),
        lines=tuple(lines_of(fit, units)),
    )


def _fit_of(
    model: object, data: pd.DataFrame | None, level: float | None, seed: int, n_jobs: int | None
) -> RegressionFit:
    if isinstance(model, RegressionModel):
        if data is None:
            raise OptionError("Give the data after the model, as in associations(model, data).")
        return model.fit(data, seed=seed, n_jobs=n_jobs, level=0.95 if level is None else level)
    if not isinstance(model, RegressionFit):
        raise OptionError(_NO_RATIOS)
    is_own = data is None or Source.of(as_frame(data)).fingerprint == model.source.fingerprint
    is_as_fitted = model._training is not None and not model._recalibration_sources
    if not (is_own and is_as_fitted and level in (None, model._level)):
        raise OptionError(
            "A fit serves only as it was fitted: to the same rows, at the same level, and neither "
            "loaded nor recalibrated. To fit its model again, use associations(fit.model, data)."
        )
    return model


def _ratio_rows(coefficients: pd.DataFrame, ratio: str, units: Units) -> list[pd.DataFrame]:
    if coefficients.empty:
        return []
    sizes = [units[term].size for term in coefficients["term"]]
    both = {ratio: coefficients, f"scaled_{ratio}": units.scaled(coefficients).assign(per=sizes)}
    with np.errstate(over="ignore"):
        return [
            rows.assign(statistic=name, se=np.nan, **np.exp(rows[["estimate", "lower", "upper"]]))
            for name, rows in both.items()
        ]
