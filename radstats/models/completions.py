"""The imputed data sets of a final regression: its rows, with each gap drawn again and again.

The equations hold what the regression holds, in the same form, and the outcome.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from radstats.data.formula.expressions import State, parse_expression
from radstats.data.formula.terms import Design, Terms, variables_of
from radstats.data.outcome import Outcome, Survival
from radstats.data.sample import Sample
from radstats.outcomes.kinds import kind_of
from radstats.stats.imputation.chained_equations import Variable, draw_donors
from radstats.stats.survival.kaplan_meier import RiskTable


@dataclass(frozen=True)
class _SettledTerms(Terms):
    """Terms whose knots and centres are the same in every imputation, as pooling needs."""

    design: Design = field(kw_only=True)

    def learn(
        self, named: Mapping[str, np.ndarray], n_rows: int, known: State | None = None
    ) -> tuple[Design, np.ndarray]:
        return self.design, self.design.matrix(named, n_rows)


def completions(
    sample: Sample, features: Collection[str] | None = None, scores: np.ndarray | None = None
) -> list[Sample]:
    """A sample for each imputation; just this one, if nothing in the regression was missing.

    ``features`` are those of the block that are terms, by default all. The ``scores`` of held-out
    patients stand for the others.
    """
    plain = replace(sample, filled=None)
    terms = sample if features is None else sample.keep(features)
    if sample.filled is None or not (gappy := terms.filled_predictors()):
        return [plain]
    # The standard errors for a value that a term cannot take.
    sample.named_matrix()
    # Bootstrap copies are drawn once, and the order of the rows changes no draw.
    order = terms.patient_order()
    order = order[np.sort(np.unique(sample.rows[order], return_index=True)[1])]
    others = np.empty((len(order), 0)) if scores is None else scores[order]
    drawn = _drawn(terms.take(order), gappy, others)
    by_row = np.argsort(sample.rows[order])
    back = by_row[np.searchsorted(sample.rows[order][by_row], sample.rows)]
    completed = [
        _defined(plain.with_values({name: drawn[name][k, back] for name in gappy}), sample)
        for k in range(sample.filled.n_imputations)
    ]
    design = sample.terms.learn(completed[0].named, len(sample), _observed_knots(sample))[0]
    own = sample.terms
    settled = _SettledTerms(own.products, own.levels, own.strata, design=design)
    return [replace(each, terms=settled) for each in completed]


def outcome_columns(outcome: Outcome) -> np.ndarray:
    """A flag for each class; or each cause's event and Nelson–Aalen cumulative hazard."""
    if not isinstance(outcome, Survival):
        kind = kind_of(outcome)
        return np.column_stack([kind.status(outcome, t)[0] for t in kind.targets(outcome, ())])
    columns = []
    for events in (outcome.events, outcome.competing):
        if events.any():
            table = RiskTable.of(outcome.time, events)
            columns += [events, np.cumsum(table.events / table.at_risk)[table.slot]]
    return np.column_stack(columns)


def _drawn(sample: Sample, gappy: list[str], scores: np.ndarray) -> dict[str, np.ndarray]:
    """The values of each incomplete predictor, as imputations × rows."""
    assert sample.filled is not None
    (names, x), terms = sample.predictors(), sample.terms
    for name in gappy:
        x[sample.filled.cells[name], names.index(name)] = np.nan
    per_patient, paired = sample.is_per_patient(x), sample.has_enough_pairs(x)
    variables = [
        replace(_variable(name, x[:, j], terms), per_patient=per_patient[j], correlated=paired[j])
        for j, name in enumerate(names)
    ]
    joint = {term: {*variables_of(term)} for term in terms.products}
    joint = {term: read for term, read in joint.items() if len(read) > 1}
    complete = tuple(term for term, read in joint.items() if read.isdisjoint(gappy))
    products = replace(terms, products=complete).learn(sample.named, len(sample))[1]
    interactions = {
        tuple(sorted(map(names.index, read)))
        for term, read in joint.items()
        if term not in complete
    }
    donors = draw_donors(
        variables,
        outcome_columns(sample.outcome),
        np.column_stack([scores, products]),
        sorted(interactions),
        np.unique(sample.clusters, return_inverse=True)[1],
        n_imputations=sample.filled.n_imputations,
        seed=sample.filled.seed,
    )
    return {name: x[donors[j], j] for j, name in enumerate(names) if name in gappy}


def _variable(name: str, values: np.ndarray, terms: Terms) -> Variable:
    missing = np.isnan(values)
    distinct = np.unique(values[~missing])
    if name in terms.levels or name in terms.strata or len(distinct) <= 2:
        return Variable(1.0 * (values[:, None] == distinct[1:]), missing, is_category=True)
    factors = dict.fromkeys((factor,) for term in terms.products for factor in term)
    own = tuple(factor for factor in factors if {*variables_of(factor)} == {name})
    seen = values[~missing]
    read = Terms(own).learn({name: seen}, len(seen))[1] if own else seen[:, None]
    columns = np.zeros((len(values), read.shape[1]))
    columns[~missing] = read
    return Variable(columns, missing)


def _observed_knots(sample: Sample) -> State:
    """As in a fit to the observed values. Draws repeat donors, so a quantile would land on one."""
    assert sample.filled is not None
    cells = sample.filled.cells
    knots: State = {}
    for factor in dict.fromkeys(factor for term in sample.terms.products for factor in term):
        calls = parse_expression(factor).learning_calls()
        gaps = [cells[name] for name in variables_of((factor,)) if name in cells]
        if gaps and any(call.startswith("rcs(") for call in calls):
            seen = sample.take(~np.any(gaps, axis=0))
            knots |= Terms(((factor,),), sample.terms.levels).learn(seen.named, len(seen))[0].state
    return knots


def _defined(completed: Sample, expected: Sample) -> Sample:
    """Where a draw leaves a term like log(a - b) undefined, the patient keeps expected values."""
    undefined = np.zeros(len(completed), dtype=bool)
    for factor in (parse_expression(f) for term in completed.terms.products for f in term):
        read = {*factor.variables()}
        if len(read) > 1 and read.isdisjoint(completed.terms.levels):
            undefined |= ~np.isfinite(factor.evaluate(completed.named, {})).all(axis=1)
    if not undefined.any():
        return completed
    kept = np.isin(completed.clusters, completed.clusters[undefined])
    named = {name: np.where(kept, expected.named[name], v) for name, v in completed.named.items()}
    return replace(completed, named=named)
