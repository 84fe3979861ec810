"""What each ratio of a table is per: an SD, an IQR, or a step of the variable."""

import ast
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import TypeAlias

import numpy as np
import pandas as pd

from radstats.data.formula.expressions import parse_expression
from radstats.data.formula.terms import term_label
from radstats.errors import OptionError, did_you_mean, listed
from radstats.models.chain import TrainedChain
from radstats.models.display.equation_cells import exact, joined
from radstats.models.display.spreads import Spread, divisor, keeps_units
from radstats.models.signature.learnt import ScoredChain
from radstats.tables.cells import Cell, Name, Number, Text

Step: TypeAlias = str | float
Per: TypeAlias = Step | Mapping[str, Step] | None

# With an SD between these, a ratio per unit can be read at two decimals.
_READABLE_SD = (0.3, 15.0)


@dataclass(frozen=True)
class Unit:
    """``size`` is in the units of the term's coefficient. ``words`` follow "per".

    ``of`` is the column that they describe, where that is not the term itself.
    """

    size: float = 1.0
    words: Cell = None
    of: str = ""


@dataclass(frozen=True)
class Units:
    """The unit of each column of a final fit. One that is not listed is per unit, unstated."""

    by_term: Mapping[str, Unit]

    @classmethod
    def of(cls, chain: TrainedChain, spreads: Iterable[Spread], per: Per = None) -> "Units":
        """Features and scores are per SD, logarithms per doubling, others per a power of ten."""
        known = {spread.name: spread for spread in spreads}
        steps = _steps(per, known, chain)
        scores = chain.signatures.names if isinstance(chain, ScoredChain) else ()
        units = {}
        for name, text in chain.units().items():
            units[name] = Unit(1.0, text.removeprefix("per "))
        for name in known.keys() & {*chain.selected, *scores}:
            step = steps.get(name, "sd")
            if name in scores:
                units[name] = _score_unit(known[name], step)
            else:
                units[name] = _feature_unit(known[name], step, chain)
        design = chain.final.design
        terms = {term_label(term): term for term in design.terms.products}
        for column, owner in zip(design.columns, design.owners, strict=True):
            labels = [parse_expression(factor).label for factor in terms[owner]]
            logged = _logged(terms[owner][0])
            if logged and labels == [column] and column not in steps:
                units[column] = Unit(math.log(2), "doubling", logged)
                continue
            factors = [_unit(known[label], steps.get(label)) for label in labels if label in known]
            if any(factor.words for factor in factors):
                words = joined((factor.words or "unit" for factor in factors), " × ")
                units[column] = Unit(math.prod(factor.size for factor in factors), words)
        return cls(units)

    def __getitem__(self, term: str) -> Unit:
        return self.by_term.get(term, Unit())

    def cell(self, term: str) -> Cell:
        """The term with its unit, as in "age, per 10"."""
        unit = self[term]
        return Text("{}, per {}", Name(unit.of or term), unit.words) if unit.words else Name(term)

    def scaled(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Rows of coefficients, each for its term's unit."""
        sizes = np.array([self[term].size for term in rows["term"]])
        fields = [name for name in ("estimate", "se", "lower", "upper") if name in rows]
        return rows.assign(**{name: rows[name] * sizes for name in fields})


def check_per(per: Per) -> None:
    """Refuse what could be no unit of any model, before the work starts."""
    if per is None:
        return
    for step in per.values() if isinstance(per, Mapping) else [per]:
        is_number = isinstance(step, Real) and not isinstance(step, bool)
        is_word = isinstance(step, str) and step.lower() in ("sd", "iqr")
        if not (is_word or (is_number and 0 < float(step) < math.inf)):
            raise OptionError(
                f"per= takes 'sd', 'iqr' or a step above 0, not {step!r}. Give one for every "
                "numeric term, or name them, as in per={'age': 10, 'volume': 'iqr'}."
            )


def _steps(per: Per, known: Mapping[str, Spread], chain: TrainedChain) -> dict[str, Step]:
    """The step that the user chose for each factor or feature."""
    check_per(per)
    if per is None:
        return {}
    if not isinstance(per, Mapping):
        step = _standard(per)
        # A term with no IQR keeps its default unit, which its row states.
        return {name: step for name, spread in known.items() if step != "iqr" or spread.iqr > 0}
    steps = {}
    # A term that is named outright comes last, to overrule the column that it reads.
    for name in sorted(per, key=lambda name: name in known):
        step = _standard(per[name])
        for term in _terms_meant(name, step, known, chain):
            if step == "iqr" and not known[term].iqr > 0:
                raise OptionError(
                    f"{term!r} has no IQR: its quartiles are equal, or this fit does not hold "
                    f"them. Use per={{{name!r}: 'sd'}}, or a step."
                )
            steps[term] = step
    return steps


def _logged(text: str) -> str:
    """The column, if the factor is its logarithm and no more."""
    factor = parse_expression(text)
    match factor.function, factor.arguments:
        case "log", [ast.Name(id=column)]:
            return column
    return ""


def _standard(step: Step) -> Step:
    return step.lower() if isinstance(step, str) else float(step)


def _terms_meant(
    name: str, step: Step, known: Mapping[str, Spread], chain: TrainedChain
) -> list[str]:
    if name in known:
        return [name]
    terms = chain.final.design.terms
    factors = {parse_expression(factor) for term in terms.products for factor in term}
    reading = sorted(f.label for f in factors if f.label in known and name in f.variables())
    if reading and not isinstance(step, str):
        raise OptionError(
            f"{name!r} enters the model as {reading[0]}, so a step must be on that scale, as in "
            f"per={{{reading[0]!r}: 1}}; or use per={{{name!r}: 'iqr'}}."
        )
    # Which features a model keeps is not known beforehand, so naming a dropped one is no slip.
    if reading or name in chain.block:
        return reading
    if name in terms.variables:
        raise OptionError(
            f"{name!r} is a category, a 0/1 column or a spline, whose ratios have no unit to "
            "choose. Take it out of per=."
        )
    raise OptionError(
        f"per= names {name!r}, which is not in the model.{did_you_mean(name, known)} Its numeric "
        f"terms are {listed(known, most=10) or 'none'}."
    )


def _unit(spread: Spread, step: Step | None) -> Unit:
    if step is None:
        low, high = _READABLE_SD
        is_unreadable = 0 < spread.sd < low or spread.sd >= high
        step = 10.0 ** math.floor(math.log10(spread.sd)) if is_unreadable else 1.0
    if not isinstance(step, str):
        return Unit(step, None if step == 1 else exact(step))
    size = spread.sd if step == "sd" else spread.iqr
    return Unit(size, Text("{} ({})", step.upper(), Number(size))) if size > 0 else Unit()


def _score_unit(spread: Spread, step: Step) -> Unit:
    if step in ("sd", 1):
        return Unit(1.0, "SD")
    if isinstance(step, str):
        return Unit(spread.iqr, Text("IQR ({} SD)", Number(spread.iqr)))
    return Unit(step, Text("{} SD", exact(step)))


def _feature_unit(spread: Spread, step: Step, chain: TrainedChain) -> Unit:
    unit = _unit(spread, step)
    size = unit.size / divisor(chain, spread.name)
    if keeps_units(chain):
        return Unit(size, unit.words)
    # The size of an SD in units that a step made would tell a reader nothing.
    if isinstance(step, str):
        return Unit(size, step.upper())
    return Unit(size, Text("{} after the steps", unit.words or "unit"))
