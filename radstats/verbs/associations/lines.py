"""The rows of a table of associations: variables, and under a category its levels."""

from dataclasses import dataclass, replace

import numpy as np

from radstats.data.formula.expressions import parse_expression
from radstats.data.formula.terms import level_codes, term_label, variables_of
from radstats.data.sample import Sample
from radstats.models.classes.final import ClassLinearFit
from radstats.models.display.units import Units
from radstats.models.regression.fit import RegressionFit
from radstats.tables.cells import Cell, Name, Text

# The features of a block that the table has room for.
MOST_FEATURES = 20


@dataclass(frozen=True)
class Line:
    """``term`` names a coefficient, or for a heading the term that is tested as a whole.

    ``parent`` is the heading above a level. ``n`` and ``events`` are of the rows with a value.
    ``contrast`` is the class of a multinomial ratio.
    """

    term: str
    label: Cell
    n: int
    events: int
    is_heading: bool = False
    parent: str | None = None
    contrast: str | None = None
    # What a figure, which has no headings, writes before the label.
    context: Cell = None


def lines_of(fit: RegressionFit, units: Units) -> list[Line]:
    sample, design = fit._require_training("associations").sample, fit._final.design
    lines = []
    for term in design.terms.products:
        label, variable = term_label(term), parse_expression(term[0]).column
        columns = [c for c, own in zip(design.columns, design.owners, strict=True) if own == label]
        known = ~np.isnan(sum(sample.named[name] for name in variables_of(term)))
        counts = _counts(sample, known)
        if len(term) == 1 and variable and variable in design.terms.levels:
            lines.append(Line(label, Name(label), *counts, is_heading=True))
            levels = design.terms.levels[variable]
            for level, code in zip(levels, level_codes(levels), strict=True):
                own = _counts(sample, sample.named[variable] == code)
                column = f"{variable}[{level}]"
                context = Text("{} = ", Name(label))
                lines.append(Line(column, str(level), *own, parent=label, context=context))
        elif "rcs(" in label:
            # One column of a spline cannot change alone, so it has no ratio.
            read = Name(":".join(dict.fromkeys(variables_of(term))))
            lines.append(Line(label, Text("{}, spline", read), *counts, is_heading=True))
        elif len(columns) > 1:
            lines.append(Line(label, Name(label), *counts, is_heading=True))
            lines += [Line(column, units.cell(column), *counts, parent=label) for column in columns]
        else:
            lines += [Line(column, units.cell(column), *counts) for column in columns]
    for name in _leading_features(fit, units):
        known = ~np.isnan(sample.keep([name]).block.sum(axis=1))
        lines.append(Line(name, units.cell(name), *_counts(sample, known)))
    return _by_class(lines, fit)


def _by_class(lines: list[Line], fit: RegressionFit) -> list[Line]:
    """A multinomial term has a ratio for each class, under a heading with its overall test."""
    final = fit._final
    if not isinstance(final, ClassLinearFit) or final.reference is None:
        return lines
    found = []
    for line in lines:
        contrasts = fit._coefficients["level"][fit._coefficients["term"] == line.term].tolist()
        if line.is_heading or not contrasts:
            found.append(line)
            continue
        if line.parent is None:
            found.append(replace(line, is_heading=True))
            line = replace(line, parent=line.term, context=Text("{}, ", line.label), label=None)
        for contrast in contrasts:
            against = final.against(contrast)
            label = against if line.label is None else Text("{}, {}", line.label, against)
            found.append(replace(line, label=label, contrast=contrast))
    return found


def _counts(sample: Sample, rows: np.ndarray) -> tuple[int, int]:
    return int(rows.sum()), int(sample.outcome.events[rows].sum())


def _leading_features(fit: RegressionFit, units: Units) -> list[str]:
    """In the model's order; of very many, those with the largest coefficients."""
    features = fit._final.features
    sizes = units.scaled(fit._coefficients).set_index("term")["estimate"].abs()
    largest = sizes.groupby(level=0).max().reindex(features).nlargest(MOST_FEATURES).index
    return [name for name in features if len(features) <= MOST_FEATURES or name in largest]
