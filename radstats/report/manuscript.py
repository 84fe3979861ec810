"""The three parts of a report, as the blocks of a document."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain

from radstats.figures.style import model_colours
from radstats.notes import Sentence, figures_written_by, the_models
from radstats.report.checklists import Checklist
from radstats.report.citations import cited_by, cited_once
from radstats.report.contents import MAIN, SERIES, SUPPLEMENT, Entry, Shown, numbers_of
from radstats.report.evidence import locations
from radstats.report.measures_shown import about_other_measures
from radstats.report.metrics_score import MetricsScore
from radstats.report.model_names import ModelNames
from radstats.report.narrative import (
    Sentences,
    is_detail,
    methods_sections,
    opens_with_a_common_word,
)
from radstats.report.pictures import picture_of
from radstats.report.placed import Placed, cited, numbered
from radstats.report.prose import prose
from radstats.report.questions import questions
from radstats.report.quoted import Printed
from radstats.report.results_text import statements
from radstats.report.size import Size
from radstats.report.sources import provenance, references, simulated_statement, software
from radstats.report.words import Voice
from radstats.result import Plot, Result, captioned
from radstats.tables.cells import Cell
from radstats.tables.document import Block, Bullets, Exhibit, Heading, Numbered, Paragraph
from radstats.tables.styles import STYLES
from radstats.tables.table import Table
from radstats.tables.wording import Wording
from radstats.verbs.follow_up.risk_groups_result import RiskGroups
from radstats.verbs.study.result import Study

NOTES = "notes"
PARTS = (MAIN, SUPPLEMENT, NOTES)
_RESULTS = "Results"
_KINDS = ("Table", "Figure")
_SUPPLEMENT_HAS = Sentence("report_supplement_has", "The supplement has {items:and}.")
_END_OF_A_TITLE = re.compile(r"[.:;] |, with | \(\d+% CI| \(simulated|\.$")
_NEEDS_NO_ARTICLE = re.compile(r"(the|an?|each|every|what|which|how|where|whether) ")
_ENDS_WITH_A_FIGURE = re.compile(r"[.·]\d+\)$")


@dataclass
class _Part:
    """``methods`` must have a reference for all that they cite. Other ``text`` may cite too."""

    blocks: list[Block] = field(default_factory=list)
    methods: list[Cell] = field(default_factory=list)
    text: list[Cell] = field(default_factory=list)


@dataclass(frozen=True)
class Manuscript:
    """Every number is settled before anything is drawn, so that one part can cite another."""

    entries: Sequence[Entry]
    voice: Voice
    checklists: Sequence[Checklist | MetricsScore]
    size: Size

    @cached_property
    def _numbers(self) -> dict[Shown, Numbered]:
        return numbers_of(self.entries)

    @cached_property
    def _tables(self) -> dict[Numbered, Table]:
        return {n: each.piece for each, n in self._numbers.items() if isinstance(each.piece, Table)}

    @cached_property
    def _placed(self) -> dict[Result, Placed]:
        placed: dict[Result, Placed] = {}
        for entry in self.entries:
            for result in entry.results:
                own = placed.setdefault(result, Placed(result))
                for shown in (shown for shown in entry.shown if shown in self._numbers):
                    name = shown.name if result is entry.results[0] else None
                    own.record(name, shown.kind, self._numbers[shown])
        return placed

    @cached_property
    def _names(self) -> ModelNames:
        return ModelNames.among(self._placed)

    @cached_property
    def _wording(self) -> Wording:
        return self.voice.wording(list(self._placed))

    @cached_property
    def _moved(self) -> set[Result]:
        """The results of which the user has put all that is shown in the supplement."""
        kept = {
            result
            for entry in self.entries
            for result in entry.results
            if {(s.part, s.is_chosen) for s in entry.shown if s.part} != {(SUPPLEMENT, True)}
        }
        return set(self._placed) - kept

    @cached_property
    def _details(self) -> dict[str, list[Sentences]]:
        return self._methods_sections(details=True)

    @cached_property
    def _omitted(self) -> set[str]:
        return about_other_measures(list(self._tables.values()))

    def _methods_sections(self, *, details: bool) -> dict[str, list[Sentences]]:
        return methods_sections(
            list(self._placed), details=details, moved=self._moved, omitted=self._omitted
        )

    def blocks(self, wanted: Sequence[str]) -> list[Block]:
        """Each part ends with those of its references that no earlier one has listed."""
        writers = {MAIN: self._main, SUPPLEMENT: self._supplement, NOTES: self._notes}
        models = [name for result in self._placed for name in getattr(result, "inputs", ())]
        with model_colours(models):
            parts = {name: writers[name]() for name in wanted}
        every = [block for part in parts.values() for block in part.blocks]
        blocks = simulated_statement(list(self._placed.values()), every)
        listed: list[str] = []
        for name, part in parts.items():
            if name != wanted[0] and part.blocks and isinstance(part.blocks[0], Heading):
                part.blocks[0] = replace(part.blocks[0], new_page=True)
            blocks += part.blocks
            papers = references(cited_by(part.methods), cited_by(part.text))
            if new := [each for each in papers if each not in listed]:
                blocks += [Heading("References", 1 if name == MAIN else 2), *map(Paragraph, new)]
                listed += new
        return blocks

    def _main(self) -> _Part:
        """The Methods stand before the Results; among a user's own headings, they come last."""
        part, first = _Part(), None
        for entry in self.entries:
            if first is None and (entry.results or any(shown.kind for shown in entry.shown)):
                first = len(part.blocks)
            part.blocks += self._results_text(entry)
            self._show(entry, MAIN, part)
        if not self._placed:
            return part
        headings = {b.text: k for k, b in enumerate(part.blocks) if isinstance(b, Heading)}
        place = headings.get(_RESULTS, len(part.blocks))
        if not headings and first is not None and first < place:
            place = first
            part.blocks.insert(place, Heading(_RESULTS))
        part.blocks[place:place] = self._methods(part)
        return part

    def _methods(self, part: _Part) -> list[Block]:
        sections = self._methods_sections(details=False)
        simulated = simulated_statement(list(self._placed.values()), part.blocks)
        blocks = [Heading("Statistical Methods"), *simulated]
        blocks += self._sections(sections, part, level=2)
        if len(sections) > 1:
            blocks.append(Heading("Software", 2))
        return [*blocks, Paragraph(f"{software()} {self._see_supplement()}".strip())]

    def _see_supplement(self) -> str:
        """A journal wants every item of a supplement cited."""
        numbers = [(shown.kind, n) for shown, n in self._numbers.items() if shown.part != MAIN]
        held = ["further methods"] if self._details else []
        held += [numbered((n for k, n in numbers if k == kind), kind) for kind in _KINDS]
        held += [f"the {checklist.name} checklist" for checklist in self.checklists]
        return _SUPPLEMENT_HAS(items=filter(None, held)) if any(held) else ""

    def _sections(
        self, sections: dict[str, list[Sentences]], part: _Part, *, level: int
    ) -> list[Block]:
        blocks: list[Block] = []
        for heading, paragraphs in sections.items():
            if len(sections) > 1:
                blocks.append(Heading(heading, level))
            blocks += [Paragraph(cited_once(self._written(own), own)) for own in paragraphs]
            part.methods += [sentence for sentences in paragraphs for sentence in sentences]
        return blocks

    def _results_text(self, entry: Entry) -> Iterator[Paragraph]:
        """A statement is made only where the table or figure that bears it out is shown."""
        if not any(shown.name and shown.part == MAIN for shown in entry.shown):
            return
        result = entry.results[0]
        own = Placed(result)
        for shown in (shown for shown in entry.shown if shown in self._numbers):
            own.record(shown.name, shown.kind, self._numbers[shown])
        paragraphs = [
            [each for each in paragraph if own.cited(each.shown_in)]
            for paragraph in statements(result, self._model_of(result))
        ]
        named = [name for each in chain(*paragraphs) if each.cites for name in each.shown_in]
        left = self._uncited(entry, *own.numbers(named))
        texts: list[list[str]] = []
        for paragraph in filter(None, paragraphs):
            texts.append(made := [])
            for each in paragraph:
                tables, figures = own.numbers(each.shown_in if each.cites else ())
                # A study's statements are on many subjects; another result's are on one.
                if each.cites and not isinstance(result, Study):
                    figures |= {self._numbers[s] for s in left if s.kind == "Figure"}
                    left = [shown for shown in left if shown.kind != "Figure"]
                clause, where = self._wording.cell(each.clause), cited(tables, figures)
                made.append(f"{where} {clause}." if each.follows else _citing(clause, where))
        *earlier, last = texts or [[]]
        for sentences in filter(None, [*earlier, [*last, *map(self._pointer, left)]]):
            yield Paragraph(" ".join(sentences))

    def _uncited(self, entry: Entry, tables: set[Numbered], figures: set[Numbered]) -> list[Shown]:
        """Of the main text, those that are neither among these nor named in the user's text."""
        every = (shown for each in self.entries for shown in each.shown if shown.part == MAIN)
        text = " ".join(shown.piece for shown in every if isinstance(shown.piece, str))
        return [
            shown
            for shown in entry.shown
            if shown.part == MAIN
            and self._numbers[shown] not in (tables if shown.kind == "Table" else figures)
            and not re.search(rf"{shown.kind}\s{self._numbers[shown]}\b", text)
        ]

    def _pointer(self, shown: Shown) -> str:
        """Such as "Table 4 shows the performance in each stratum.", from the caption."""
        assert isinstance(shown.piece, Table | Plot)
        title = _END_OF_A_TITLE.split(self._wording.cell(shown.piece.caption))[0]
        if opens_with_a_common_word(f"{title} "):
            title = title[0].lower() + title[1:]
            if not _NEEDS_NO_ARTICLE.match(title):
                title = f"the {title}"
        return f"{shown.kind} {self._numbers[shown]} shows {title}."

    def _supplement(self) -> _Part:
        part = _Part()
        if self._details:
            part.blocks.append(Heading("Further methods", 2))
            part.blocks += self._sections(self._details, part, level=3)
        part.blocks += self._finer_notes()
        if self._placed:
            part.blocks += provenance(list(self._placed.values()), self._wording)
        for entry in self.entries:
            self._show(entry, SUPPLEMENT, part)
        found = locations(list(self._placed.values()), self.size) if self.checklists else {}
        for checklist in self.checklists:
            table = checklist.table(found)
            position = 1 + sum(isinstance(block, Exhibit) for block in part.blocks)
            part.blocks.append(Heading(f"Appendix: {checklist.name}", 2))
            part.blocks.append(
                _exhibit(table, self._wording, Numbered(SERIES[SUPPLEMENT], position))
            )
            part.text += table.notes
        if part.blocks:
            part.blocks.insert(0, Heading("Supplement"))
        return part

    def _notes(self) -> _Part:
        part = _Part()
        if asked := questions(list(self._placed.values()), self.size, Printed(self._tables)):
            part.blocks.append(Heading("What a reviewer will ask", 2))
        for question in asked:
            items = [
                self._written([finding, f"({numbered(tables)})" if tables else ""])
                for finding, tables in question.findings.items()
            ]
            part.blocks += [
                Heading(self._wording.cell(question.text or "Remarks"), 3),
                Bullets(items),
            ]
            part.text += [question.text, *question.findings]
        if reminders := list(self.voice.reminders(list(self._placed))):
            part.blocks += [Heading("Wording", 2), Bullets([*map(self._wording.cell, reminders)])]
        if part.blocks:
            part.blocks.insert(0, Heading("Notes for the authors"))
        return part

    def _model_of(self, result: Result) -> str:
        if isinstance(result, RiskGroups) and result.fit is not None:
            return self._names.of_fit(result.fit)
        return self._names.of_result(result)

    def _finer_notes(self) -> list[Block]:
        """The footnotes that the tables of the main text leave to the supplement."""
        items = [
            self._written([f"Table {number}.", *map(self._wording.cell, notes)])
            for shown, number in self._numbers.items()
            if shown.part == MAIN and isinstance(shown.piece, Table)
            if (notes := list(filter(is_detail, shown.piece.notes)))
        ]
        return [Heading("Further notes on the tables", 2), Bullets(items)] if items else []

    def _written(self, sentences: Sequence[str]) -> str:
        return " ".join(map(self._wording.cell, sentences)).strip()

    def _show(self, entry: Entry, name: str, part: _Part) -> None:
        # The labels of an entry's own data come before those of any other's.
        labels = self.voice.wording([*self._placed, *entry.results]).labels
        wording = replace(self._wording, labels=labels)
        for shown in (shown for shown in entry.shown if shown.part == name):
            piece = shown.piece
            if isinstance(piece, str):
                part.blocks += prose(piece)
                # In a paragraph, a citation may run over two lines.
                part.text.append(" ".join(piece.split()))
                continue
            model = self._model_of(entry.results[0]) if shown.name else ""
            if isinstance(piece, Table):
                table = piece.with_caption(_named(model, piece.caption))
                if name == MAIN:
                    table = replace(table, notes=[n for n in table.notes if not is_detail(n)])
                part.blocks.append(_exhibit(table, wording, self._numbers[shown]))
                part.text += piece.notes
                continue
            # Numbers in figures stay plain, as on their axes.
            with figures_written_by(replace(wording, style=STYLES["plain"])):
                figure = piece.draw() if isinstance(piece, Plot) else piece
            caption = wording.cell(_named(model, piece.caption)) if isinstance(piece, Plot) else ""
            part.blocks.append(picture_of(figure, caption, wording, self._numbers[shown]))


def _citing(clause: str, where: str) -> str:
    """A clause that ends with our own brackets takes the reference into them."""
    if not where:
        return f"{clause}."
    if _ENDS_WITH_A_FIGURE.search(clause):
        return f"{clause.removesuffix(')')}; {where})."
    return f"{clause} ({where})."


def _named(model: str, caption: Cell) -> Cell:
    return captioned(the_models(model), caption) if model else caption


def _exhibit(table: Table, wording: Wording, number: Numbered) -> Exhibit:
    return Exhibit.of(wording.table(table), wording.style, number)
