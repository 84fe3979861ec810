"""The ordinary fits behind a table of associations, and what is read from each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

import pandas as pd

from radstats.data.formula.terms import term_label, variables_of
from radstats.data.sample import Sample
from radstats.errors import DataError, FitError
from radstats.models.chain import TrainedChain
from radstats.models.classes.final import ClassLinearFit
from radstats.models.display.spreads import divisor, keeps_units
from radstats.models.fit import Training
from radstats.models.model import FormulaModel
from radstats.models.pooled import pooled_regression
from radstats.models.regression.anova import POOLED_TEST
from radstats.models.regression.fit import RegressionFit, coefficient_rows, is_clustered
from radstats.notes import LABELLED, Sentence, names
from radstats.result import FIELDS, tidy_frame
from radstats.stats.regression.coefficients import INTERCEPT, Regression

UNIVARIABLE = "Univariable"
MULTIVARIABLE = "Multivariable"
WITHOUT_FEATURES = "Without features"
WITHOUT_SMOTE = "Without oversampling"
COMPLETE_CASES = "Complete cases"

Term = tuple[str, ...]

_UNFITTED = Sentence("associations_unfitted", "No model of {terms} could be fitted. {reason}")


@dataclass(frozen=True, eq=False)
class Analysis:
    """A column of the table: its ``fits``, and why any could not be made.

    ``shared`` has, by position, the regressions of fits that took another model's imputations.
    """

    name: str
    fits: tuple[RegressionFit, ...]
    failures: tuple[str, ...] = ()
    shared: Mapping[int, Regression] = field(default_factory=dict)

    def coefficients(self) -> list[pd.DataFrame]:
        """Of each fit, those that have a ratio. They hold no inference that the fit withholds."""
        found = []
        for fit in self.fits:
            rows, statistic = fit.estimates, fit.estimates["statistic"]
            if "term" not in rows:
                continue
            has_ratio = rows["term"].isin(rows["term"][statistic == fit._ratio])
            rows = rows[(statistic == "coefficient") & has_ratio]
            keys = [key for key in ("term", "level") if key in rows and rows[key].notna().any()]
            found.append(rows[[*keys, *FIELDS]].assign(model=self.name, **sizes_of(fit)))
        return found

    def overall_tests(self) -> list[pd.DataFrame]:
        """Of the terms that have several coefficients, in the fits whose tests hold."""
        found = []
        for position, fit in enumerate(self.fits):
            if fit._flaws() or not fit._final.has_inference:
                continue
            design = fit._final.design
            tested = fit._coefficients.dropna(subset="p_value")["term"]
            owners = tested.replace(dict(zip(design.columns, design.owners, strict=True)))
            several = [*owners[owners.duplicated() & (owners != INTERCEPT)].unique()]
            if not several:
                continue
            shared = self.shared.get(position)
            tests = fit.anova().estimates if shared is None else _pooled_tests(fit, shared, several)
            found.append(
                tests[tests["term"].isin(several)].assign(model=self.name, **sizes_of(fit))
            )
        return found

    def notes(self) -> list[str]:
        """What befell the fits, as when one needed Firth's penalty."""
        befell: dict[str, list[str]] = {}
        for fit in self.fits:
            for note in fit._final.firth_notes():
                befell.setdefault(note, []).extend(fit.needed.predictors)
        own = [
            LABELLED(label=self.name, text=LABELLED(label=names(terms, quoted=False), text=note))
            if self.name == UNIVARIABLE
            else LABELLED(label=self.name, text=note)
            for note, terms in befell.items()
        ]
        return [*own, *self.failures]


def sizes_of(fit: RegressionFit) -> dict[str, Any]:
    counts = fit._counts
    sizes = {"n": counts.rows, "patients": counts.patients or counts.rows}
    return sizes if isinstance(fit._final, ClassLinearFit) else sizes | {"events": counts.events}


def analyses_of(fit: RegressionFit, n_jobs: int | None) -> list[Analysis]:
    """Each variable alone, then the model. Between them, the part of it that can be tested."""
    training, chain = fit._require_training("associations"), fit._chain
    terms = chain.final.design.terms.products
    reduction = reduction_of(fit)
    features = () if reduction == WITHOUT_FEATURES else chain.final.features
    if not (terms or features):
        return [Analysis(MULTIVARIABLE, (fit,))]
    data, of_features = _as_read(training, chain, features), [(f"`{n}`",) for n in features]

    def fitted(name: str, models: Sequence[Sequence[Term]]) -> Analysis:
        fits, failures = [], []
        for own in models:
            model = _reduced(fit, own)
            try:
                fits.append(model.fit(data, seed=training.seed, n_jobs=n_jobs, level=fit._level))
            except (DataError, FitError) as error:
                failures.append(_UNFITTED(terms=names(map(term_label, own)), reason=error.args[0]))
        return Analysis(name, tuple(fits), tuple(failures))

    # The terms of one variable, such as age and its square, are fitted together.
    alone: dict[frozenset[str], list[Term]] = {}
    for term in (*terms, *of_features):
        if len(term) == 1:
            alone.setdefault(frozenset(variables_of(term)), []).append(term)
    found = [fitted(UNIVARIABLE, list(alone.values()))]
    if reduction and len(terms) + len(features) > 1:
        found.append(fitted(reduction, [[*terms, *of_features]]))
    found.append(Analysis(MULTIVARIABLE, (fit,)))
    if fit._is_pooled:
        tested = (own for each in found[1:] for own in each.fits if not own._flaws())
        if (widest := next(tested, None)) is not None:
            found[0] = _in_imputations_of(widest, found[0])
    return found


def _in_imputations_of(widest: RegressionFit, alone: Analysis) -> Analysis:
    """A variable that is imputed from the outcome alone is biased where gaps depend on others."""

    def all_named(rows: Sample) -> Sample:
        return replace(
            rows, named={**rows.named, **dict(zip(rows.names, rows.block.T, strict=True))}
        )

    sample, fits, shared = widest._training_rows(), list(alone.fits), {}
    robust = widest.model.robust_errors(clustered=is_clustered(widest))
    clusters = sample.clusters if robust else None
    for position, fit in enumerate(alone.fits):
        if not fit._predictor.drawn() or fit._flaws():
            continue
        shared[position] = pooled_regression(fit._final, sample, clusters, all_named)
        rows = coefficient_rows(shared[position].rows(fit._level))
        rows["estimate"] = rows["estimate"].mask(rows["se"].isna())
        cleared = replace(fit, _coefficients=rows, estimates=fit.estimates[:0])
        fits[position] = cleared._with_estimates()
    return replace(alone, fits=tuple(fits), shared=shared)


def _pooled_tests(fit: RegressionFit, regression: Regression, terms: list[str]) -> pd.DataFrame:
    owners = fit._final.design.owners
    columns = {term: [j for j, owner in enumerate(owners) if owner == term] for term in terms}
    return tidy_frame(
        {"statistic": POOLED_TEST, "term": term}
        | regression.likelihood_ratio(regression.positions(own))
        for term, own in columns.items()
    )


def reduction_of(fit: RegressionFit) -> str | None:
    """What must be left out of a model before ordinary tests hold, if anything."""
    roles = {step.role for step in fit.model.steps if step.uses_outcome}
    if fit.model.penalty or roles - {"adds rows"}:
        return WITHOUT_FEATURES
    if roles:
        return WITHOUT_SMOTE
    return COMPLETE_CASES if fit._after_imputation else None


def _as_read(training: Training, chain: TrainedChain, features: Sequence[str]) -> pd.DataFrame:
    """The model's rows, with each feature in the units of its coefficient and its gaps kept."""
    data = pd.concat([training.data, training.unused], axis=1)
    if keeps_units(chain):
        return data.assign(**{name: data[name] / divisor(chain, name) for name in features})
    left = chain.transformed(training.sample).keep(features)
    for name, values in zip(left.names, left.block.T, strict=True):
        read = frozenset([name])
        for stage in reversed(chain.stages):
            read = stage.learnt.needs(read)
        gaps = training.data[sorted(read)].isna().any(axis=1).to_numpy()
        data[name] = pd.Series(values).mask(gaps).to_numpy()
    return data


def _reduced(fit: RegressionFit, terms: Sequence[Term]) -> FormulaModel[RegressionFit]:
    """The declared model with only these terms, in the same strata, and no other step."""
    model, layout = fit.model, fit._layout
    outcome = ", ".join(f"`{name}`" for name in layout.response.columns)
    left = outcome if layout.response.time is None else f"Surv({outcome})"
    strata = [f"strata(`{name}`)" for name in fit._final.design.terms.strata]
    formula = f"{left} ~ {' + '.join([*map(':'.join, terms), *strata])}"
    pools = reduction_of(fit) != COMPLETE_CASES
    pooling = [step for step in model.steps if step.needs_pooling and pools]
    plain = {"steps": pooling, "cutoffs": None, "penalty": None, "cluster": layout.cluster or False}
    options = {each.name: plain[each.name] for each in fields(model) if each.name in plain}
    return replace(model, formula=formula, **options)
