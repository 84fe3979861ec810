"""The sections that a report writes itself: methods, reviewers' questions and references."""

import platform
import re
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib import metadata

from radstats.errors import RadstatsWarning, listed
from radstats.report.references import REFERENCES, citations_in
from radstats.result import SIMULATED_NOTE, Result
from radstats.tables.document import Block, Bullets, Heading, Paragraph
from radstats.tables.styles import plain

_SENTENCE_END = re.compile(r"(?<=[.?!])(?<!\bal\.)(?<!\bvs\.)(?<!\be\.g\.)(?<!\bi\.e\.)\s+")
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
    "lifelines",
    "scikit-survival",
    "matplotlib",
)


@dataclass(frozen=True)
class Placed:
    """A result, and the numbers of its tables in the report."""

    result: Result
    tables: Sequence[int]


def simulated_statement(placed: Sequence[Placed]) -> list[Block]:
    """Say that the data are simulated, and for which tables if not for all."""
    simulated = [entry for entry in placed if entry.result.source.simulated]
    if not simulated:
        return []
    if len(simulated) == len(placed):
        return [Paragraph(SIMULATED_NOTE)]
    tables = _tables(number for entry in simulated for number in entry.tables)
    return [Paragraph(f"The data behind {tables} are simulated.")]


def closing_sections(placed: Sequence[Placed], footnotes: Iterable[str]) -> list[Block]:
    """Everything that follows the results. ``footnotes`` are searched for citations."""
    methods, questions = _methods(placed), _questions(placed)
    blocks: list[Block] = []
    if placed:
        blocks += [Heading("Statistical Methods"), *map(Paragraph, methods)]
        blocks += simulated_statement(placed)
        blocks += [Heading("Software and data", 2), Paragraph(_software()), *_data(placed)]
    if questions:
        blocks += [Heading("What a reviewer will ask"), Bullets(questions)]
    if references := _references(" ".join(methods), " ".join([*questions, *footnotes])):
        blocks += [Heading("References"), *map(Paragraph, references)]
    return blocks


def _methods(placed: Sequence[Placed]) -> list[str]:
    """One paragraph per result, without the sentences that an earlier one has said."""
    said = {SIMULATED_NOTE}
    paragraphs = []
    for entry in placed:
        sentences = _SENTENCE_END.split(plain(entry.result.methods()).strip())
        paragraphs.append(" ".join(s for s in dict.fromkeys(sentences) if s not in said))
        said.update(sentences)
    return [paragraph for paragraph in paragraphs if paragraph]


def _questions(placed: Sequence[Placed]) -> list[str]:
    main_tables: dict[str, list[int]] = {}
    for entry in placed:
        for concern in entry.result.concerns():
            main_tables.setdefault(plain(concern), []).extend(entry.tables[:1])
    return [
        f"{concern} ({_tables(numbers)})" if numbers else concern
        for concern, numbers in main_tables.items()
    ]


def _software() -> str:
    versions = []
    for name in _LIBRARIES:
        found = next(iter(metadata.distributions(name=name)), None)
        if found is not None:
            versions.append(f"{name} {found.version}")
    return (
        f"Analyses used radstats {metadata.version('radiomics-stats')} on Python "
        f"{platform.python_version()}, installed with {', '.join(versions)}."
    )


def _data(placed: Sequence[Placed]) -> list[Block]:
    tables: dict[str, list[int]] = {}
    for entry in placed:
        if entry.result.source.fingerprint and entry.tables:
            tables.setdefault(entry.result.source.fingerprint, []).extend(entry.tables)
    lines = [f"Data for {_tables(numbers)}: {source}." for source, numbers in tables.items()]
    return [Bullets(lines)] if lines else []


def _references(methods: str, elsewhere: str) -> list[str]:
    cited = citations_in(methods)
    if unknown := [citation for citation in cited if citation not in REFERENCES]:
        warnings.warn(
            f"The Statistical Methods cite {listed(unknown)}, which radstats has no full "
            "reference for. Add them to the reference list by hand.",
            RadstatsWarning,
            stacklevel=2,
        )
    known = {*cited, *citations_in(elsewhere)} & set(REFERENCES)
    return sorted((REFERENCES[citation] for citation in known), key=str.casefold)


def _tables(numbers: Iterable[int]) -> str:
    """Name tables as ``Table 1`` or ``Tables 1–3, 5``."""
    ordered = sorted(set(numbers))
    runs: list[list[int]] = []
    for number in ordered:
        if runs and runs[-1][-1] == number - 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    spans = (f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"Table{'s' * (len(ordered) > 1)} {', '.join(spans)}"
