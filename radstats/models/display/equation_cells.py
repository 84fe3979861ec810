"""The pieces of a written equation: exact numbers, symbols, and a formula's factors."""

import ast
from collections.abc import Collection, Iterable
from decimal import Decimal
from itertools import count, product

from radstats.data.formula.expressions import Expression, parse_expression
from radstats.data.formula.terms import Design
from radstats.figures.ticks import superscript
from radstats.tables.cells import Cell, Name, Number, Text
from radstats.tables.table import Row

FIGURES = 8

_SIGNS: dict[type, str] = {
    **{ast.Add: " + ", ast.Sub: " − ", ast.Mult: " × ", ast.Div: " / ", ast.Pow: "^"},
    **{ast.BitAnd: " and ", ast.BitOr: " or ", ast.Eq: " = ", ast.NotEq: " ≠ "},
    **{ast.Lt: " < ", ast.LtE: " ≤ ", ast.Gt: " > ", ast.GtE: " ≥ "},
}


def exact(value: float) -> Cell:
    """A number to ``FIGURES`` significant figures, where a plain ``Number`` may keep three."""
    rounded = Decimal(f"{value:.{FIGURES}g}").normalize()
    power = rounded.adjusted()
    if not -5 <= power <= 4:
        mantissa, ten = float(rounded.scaleb(-power)), f"10{superscript(power)}"
        return ten if mantissa == 1 else Text("{} × {}", exact(mantissa), ten)
    return Number(float(rounded), max(-int(rounded.as_tuple().exponent), 0))


def operand(value: float) -> Cell:
    """A number that can follow any sign, as a power of ten could not follow a division."""
    cell = exact(value)
    return Text("({})", cell) if isinstance(cell, Text) else cell


def signed(value: float) -> Cell:
    return Text("− {}" if value < 0 else "+ {}", exact(abs(value)))


def joined(parts: Iterable[Cell], by: str) -> Cell:
    parts = tuple(parts)
    return Text(by.join(["{}"] * len(parts)), *parts)


def is_level(column: str, level: object) -> Cell:
    return Text("[{} = {}]", Name(column), str(level))


class Definitions:
    """Symbols such as ``z1``, each with the rows that define it. None is the name of a column."""

    def __init__(self, taken: Collection[str]) -> None:
        self.rows: list[Row] = []
        self.letters: set[str] = set()
        self._taken = set(taken)

    def add(self, letter: str, *lines: Cell) -> str:
        symbol = next(name for n in count(1) if (name := f"{letter}{n}") not in self._taken)
        self._taken.add(symbol)
        self.letters.add(letter)
        self.rows += summed(symbol, lines)
        return symbol


def summed(symbol: Cell, lines: Iterable[Cell]) -> list[Row]:
    """One quantity, written over several rows."""
    return [Row([None if position else symbol, line]) for position, line in enumerate(lines)]


def design_columns(design: Design, definitions: Definitions) -> list[Cell]:
    """Each column of the model matrix, as a product of the data's columns and of symbols."""
    factors = dict.fromkeys(factor for term in design.terms.products for factor in term)
    writer = _FactorWriter(design, definitions)
    written = {factor: writer.columns(parse_expression(factor)) for factor in factors}
    by_name = {
        ":".join(name for name, _ in parts): joined((cell for _, cell in parts), " × ")
        for term in design.terms.products
        for parts in product(*(written[factor].items() for factor in term))
    }
    return [by_name[column] for column in design.columns]


class _FactorWriter:
    def __init__(self, design: Design, definitions: Definitions) -> None:
        self._design, self._definitions = design, definitions
        self._splines: dict[str, list[Cell]] = {}

    def columns(self, factor: Expression) -> dict[str, Cell]:
        column, levels = factor.column, self._design.terms.levels
        if column is not None and column in levels:
            return {f"{column}[{level}]": is_level(column, level) for level in levels[column]}
        if column is not None:
            return {column: Name(column)}
        # Centring keeps two numbers and gives one column; k knots give k − 1.
        width = max((len(self._design.state[c]) - 1 for c in factor.learning_calls()), default=1)
        return {factor.label + "'" * k: self._written(factor.tree, k) for k in range(width)}

    def _written(self, node: ast.expr, k: int) -> Cell:
        match node:
            case ast.Name():
                return Name(node.id)
            case ast.Constant(value=int() | float() as number):
                return operand(number)
            case ast.Constant():
                return str(node.value)
            case ast.UnaryOp(_, negated):
                return Text("(−{})", self._written(negated, k))
            case ast.BinOp(left, ast.Pow(), ast.Constant(value=int() as power)):
                return Text("{}{}", self._base(left, k), superscript(power))
            case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]):
                sides = joined([self._written(left, k), self._written(right, k)], _SIGNS[type(op)])
                is_condition = isinstance(op, ast.cmpop | ast.BitAnd | ast.BitOr)
                return Text("[{}]" if is_condition else "({})", sides)
        call = Expression(ast.unparse(node), node)
        x, learnt = self._written(call.arguments[0], k), self._design.state.get(call.text, [])
        match call.function:
            case "I":
                return x
            case "log":
                return Text("ln({})", x)
            case "log1p":
                return Text("ln(1 + {})", x)
            case "center":
                return Text("({} {})", x, signed(-learnt[0]))
            case "scale":
                return Text("(({} {}) / {})", x, signed(-learnt[0]), operand(learnt[1]))
            case "rcs":
                if call.text not in self._splines:
                    self._splines[call.text] = self._spline(x, learnt)
                return self._splines[call.text][k]
        return Text("{}({})", call.function, x)

    def _base(self, node: ast.expr, k: int) -> Cell:
        """What is raised to a power. A label may end in a unit, which must not seem to be."""
        cell = self._written(node, k)
        is_bracketed = isinstance(cell, Text) and cell.template == "({})"
        return cell if is_bracketed else Text("({})", cell)

    def _spline(self, x: Cell, places: list[float]) -> list[Cell]:
        knots = [self._definitions.add("k", exact(place)) for place in places]
        *inner, y, z = knots
        cube = "max({} − {}, 0)³"
        bends = [
            self._definitions.add(
                "s",
                Text("(" + cube, x, knot),
                Text(f"− {cube} × ({z} − {knot}) / ({z} − {y})", x, y),
                Text(f"+ {cube} × ({y} − {knot}) / ({z} − {y}))", x, z),
                f"/ ({z} − {knots[0]})²",
            )
            for knot in inner
        ]
        return [x, *bends]
