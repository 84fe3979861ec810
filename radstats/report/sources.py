"""What a report says of its sources: simulated data, software, formulas and references."""

import platform
import warnings
from collections.abc import Sequence
from importlib import metadata

from radstats.errors import RadstatsWarning, listed
from radstats.inference.sample_size import SampleSize
from radstats.inference.survival.power import AUCPower
from radstats.notes import Note
from radstats.report.model_names import ModelNames
from radstats.report.placed import Placed, numbered
from radstats.report.references import REFERENCES
from radstats.result import FINGERPRINT, SIMULATED_NOTE, fingerprints_in, methods_of
from radstats.runtime.version import version
from radstats.tables.document import Block, Bullets, Exhibit, Heading, Numbered, Paragraph, Picture
from radstats.tables.wording import Wording

_LIBRARIES = (
    "numpy",
    "scipy",
    "pandas",
    "statsmodels",
    "scikit-learn",
    "formulaic",
    "numba",
    "firthmodels",
    "imbalanced-learn",
    "wittgenstein",
    "scikit-survival",
    "matplotlib",
)


def simulated_statement(placed: Sequence[Placed], blocks: Sequence[Block]) -> list[Block]:
    """Say that the data are simulated, and for which tables and figures if not for all.

    A table or figure that was added without its result still carries the result's mark, which
    users may also write under a table of their own.
    """
    simulated = [entry for entry in placed if entry.result.source.simulated]
    tables = {number for entry in simulated for number in entry.tables.values()}
    figures = {number for entry in simulated for number in entry.figures.values()}
    shown = [block for block in blocks if isinstance(block, Exhibit | Picture)]
    for block in shown:
        if isinstance(block, Picture):
            if block.simulated:
                figures.add(block.number)
        elif block.number and any(note.endswith(SIMULATED_NOTE) for note in block.grid.notes):
            tables.add(block.number)
    if not (simulated or tables or figures):
        return []
    # A calculation of power or sample size has no data, simulated or real.
    plans = [entry for entry in placed if isinstance(entry.result, AUCPower | SampleSize)]
    not_real = tables | {number for entry in plans for number in entry.tables.values()}
    marked = (
        block.number in (figures if isinstance(block, Picture) else not_real) for block in shown
    )
    if len({*simulated, *plans}) == len(placed) and all(marked):
        return [Paragraph(SIMULATED_NOTE)]
    where = " and ".join(filter(None, [numbered(tables), numbered(figures, "Figure")]))
    return [Paragraph(f"The data behind {where or 'some results'} are simulated.")]


def software() -> str:
    return f"Analyses used radstats {version()} on Python {platform.python_version()}."


def provenance(placed: Sequence[Placed], wording: Wording) -> list[Block]:
    """What it takes to run the analysis again."""
    found = {name: next(iter(metadata.distributions(name=name)), None) for name in _LIBRARIES}
    versions = [f"{name} {each.version}" for name, each in found.items() if each is not None]
    installed = f"{software().removesuffix('.')}, installed with {', '.join(versions)}."
    lines = [*_formulas(placed, wording), *_data(placed)]
    return [
        Heading("Software and data", 2),
        Paragraph(installed),
        *([Bullets(lines)] if lines else []),
    ]


def _formulas(placed: Sequence[Placed], wording: Wording) -> list[str]:
    """The Methods put them into words, so here they are as typed."""
    results = [entry.result for entry in placed]
    models = ModelNames.among(results).by_model.items()
    stated = [(name, each) for model, name in models for each in (model.opening, *model.steps)]
    stated += [("", sentence) for result in results for sentence in methods_of(result)[1]]
    lines = (
        f"Formula{f' of {name}' if name else ''}: {Wording.formula(wording, formula)}"
        for name, sentence in stated
        if isinstance(sentence, Note)
        for formula in sentence.formulas
        if "~" in formula
    )
    return list(dict.fromkeys(lines))


def _data(placed: Sequence[Placed]) -> list[str]:
    tables: dict[str, list[Numbered]] = {}
    for entry in placed:
        if entry.result.source.fingerprint and entry.tables:
            tables.setdefault(entry.result.source.fingerprint, []).extend(entry.tables.values())
    sources: dict[str, list[str]] = {}
    for source, numbers in tables.items():
        sources.setdefault(numbered(numbers), []).append(source)
    return [f"Data for {where}: {_by_size(each)}." for where, each in sources.items()]


def _by_size(fingerprints: Sequence[str]) -> str:
    """Write a size once, with every digest that has it."""
    every = [part for fingerprint in fingerprints for part in fingerprints_in(fingerprint)]
    digests: dict[tuple[int, int], dict[str, None]] = {}
    for each in (known := FINGERPRINT.among(every)):
        size = each.values["rows"], each.values["columns"]
        digests.setdefault(size, {})[each.values["digest"]] = None
    merged = [
        FINGERPRINT(rows=rows, columns=columns, digest=", ".join(own))
        for (rows, columns), own in digests.items()
    ]
    # A saved fit may hold its fingerprint as text alone.
    return "; ".join([*dict.fromkeys(each for each in every if each not in known), *merged])


def references(cited: Sequence[str], elsewhere: Sequence[str]) -> list[str]:
    if unknown := [citation for citation in cited if citation not in REFERENCES]:
        warnings.warn(
            f"The Statistical Methods cite {listed(unknown)}, which radstats has no full "
            "reference for. Add them to the reference list by hand.",
            RadstatsWarning,
            stacklevel=2,
        )
    known = {*cited, *elsewhere} & set(REFERENCES)
    return sorted((REFERENCES[citation] for citation in known), key=str.casefold)
