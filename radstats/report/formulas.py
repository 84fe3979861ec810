"""A formula in words, for a reader who does not write code."""

from collections.abc import Iterator
from dataclasses import dataclass

from radstats.data.formula.blocks import is_block
from radstats.data.formula.expressions import parse_expression
from radstats.data.formula.parse import _bare_names, _products, _split
from radstats.notes import Note, Sentence

IN_PROSE = Sentence("formula_name", "{name:prose}")
_FUNCTIONS = {
    "log": Sentence("formula_log", "{name:prose} (log-transformed)"),
    "sqrt": Sentence("formula_sqrt", "{name:prose} (square-root-transformed)"),
    "rcs": Sentence("formula_rcs", "{name:prose} (as a restricted cubic spline)"),
    "C": Sentence("formula_category", "{name:prose} in categories"),
}
_DERIVED = Sentence("formula_derived", "a term derived from {names:and}")
_INTERACTION = Sentence("formula_interaction", "the interaction of {factors:* with }")
_FEATURES = Sentence("formula_features", "the candidate features")()
_COUNTED = Sentence("formula_counted_features", "{n} candidate {n:feature|features}")
_TERMS = Sentence("formula_terms", "{terms:and}")
_STRATIFIED = Sentence("formula_stratified", "{terms}, within strata of {strata:and}")
_NOTHING = Sentence("formula_nothing", "no predictor")()


@dataclass(frozen=True)
class Predictors:
    """The right side of a formula."""

    terms: tuple[tuple[str, ...], ...]
    strata: tuple[str, ...]
    has_block: bool

    @classmethod
    def of(cls, formula: str) -> "Predictors":
        terms: list[tuple[str, ...]] = []
        strata: list[str] = []
        pieces = _split(formula)[1]
        for piece in (piece for piece in pieces if not is_block(piece.text)):
            if piece.text.startswith("strata("):
                strata += _bare_names(piece.text, "strata(centre)")
            elif piece.sign == "+":
                terms += _products(piece)
            else:
                removed = [set(term) for term in _products(piece)]
                terms = [term for term in terms if set(term) not in removed]
        has_block = any(is_block(piece.text) for piece in pieces)
        return cls(tuple(dict.fromkeys(terms)), tuple(strata), has_block)

    def in_words(self, n_features: int | None = None) -> Note:
        """Such as "age, volume (log-transformed) and 107 candidate features"."""
        words = list(self._terms())
        if self.has_block:
            words.append(_FEATURES if n_features is None else _COUNTED(n=n_features))
        terms = _TERMS(terms=words) if words else _NOTHING
        if self.strata:
            return _STRATIFIED(terms=terms, strata=[IN_PROSE(name=name) for name in self.strata])
        return terms

    def _terms(self) -> Iterator[Note]:
        for term in self.terms:
            factors = [_factor(text) for text in term]
            yield factors[0] if len(factors) == 1 else _INTERACTION(factors=factors)


def _factor(text: str) -> Note:
    factor = parse_expression(text)
    if factor.column is not None:
        return IN_PROSE(name=factor.column)
    variables = list(factor.variables())
    function, _, inside = factor.label.removesuffix(")").partition("(")
    if function in _FUNCTIONS and inside.partition(",")[0].strip("`") == variables[0]:
        return _FUNCTIONS[function](name=variables[0])
    return _DERIVED(names=[IN_PROSE(name=name) for name in variables])
