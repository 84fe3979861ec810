"""A report: results, tables, figures and text, saved as a main text, a supplement and notes."""

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Self, TypeAlias

from matplotlib.figure import Figure

from radstats.errors import OptionError, check_choice, did_you_mean
from radstats.report.checklists import checklists_named
from radstats.report.contents import MAIN, SUPPLEMENT, Entry, Piece, Shown, numbers_of, settle
from radstats.report.manuscript import PARTS, Manuscript
from radstats.report.metrics_score import MetricsScore
from radstats.report.size import Size
from radstats.report.words import Voice, checked_words
from radstats.result import Estimate, Plot, Result
from radstats.runner.progress import working
from radstats.tables import saving
from radstats.tables.cells import Cell, Interval, Text
from radstats.tables.document import Document
from radstats.tables.formats import html, terminal
from radstats.tables.labels import LabelMap, Labels
from radstats.tables.styles import Style, plain, style_named
from radstats.tables.table import Table

Item: TypeAlias = Result | Piece


class Report:
    """A manuscript's main text, its supplement, and notes for its authors.

    Parameters
    ----------
    *items
        A result gives Methods, a few sentences of Results, and its main table and figure; its
        others go to the supplement. A table, a ``Plot`` or a matplotlib figure stands for itself.
        In a string, a line that opens with ``#``, ``##`` or ``###`` is a heading, one that opens
        with ``-`` is a bullet, and a blank line ends a paragraph.
    title
        The document's title.
    style
        How numbers are written: "plain", "radiology", "jama" or "lancet".
    labels
        A label, or a ``(label, unit)`` pair, for any column. It is used in every table and figure,
        in place of any label that the results' data came with.
    words
        What the text calls the ``"event"``, the unit of ``"time"`` and a ``"row"``, as in
        ``{"event": "death", "time": "months", "row": "nodule"}``.
    checklists
        "TRIPOD+AI", "CLEAR", "METRICS" or a list: appendices that say where each item is reported.
    size
        The column of lesion size, for the reviewer's questions. By default, a column named as a
        diameter or a volume.

    See Also
    --------
    Table : One table, which can also be saved alone.

    Examples
    --------
    >>> cohorts = Table("Cohorts", ["Site", "Patients"], [["Leeds", 120]])
    >>> print(Report("# Results", cohorts))
    Results
    -------
    <BLANKLINE>
    Table 1. Cohorts
    ───────────────
    Site   Patients
    ───────────────
    Leeds       120
    ───────────────
    """

    def __init__(
        self,
        *items: Item,
        title: str = "",
        style: str | Style = "plain",
        labels: LabelMap | None = None,
        words: Mapping[str, str | tuple[str, str]] | None = None,
        checklists: str | Sequence[str] = (),
        size: str | None = None,
    ) -> None:
        self._title = plain(title)
        self._voice = Voice(style_named(style), Labels(labels), checked_words(words))
        self._checklists = checklists_named(checklists)
        self._size = Size(size)
        self._entries: list[Entry] = []
        self.add(*items)

    def add(
        self,
        *items: Item,
        only: str | Sequence[str] | None = None,
        to: str = MAIN,
        summarises: Iterable[Result] = (),
    ) -> Self:
        """Append items, and return this report.

        Parameters
        ----------
        only
            The names of the tables and figures to show of each result, from its ``tables()`` and
            ``plots()``. They go in the main text. Its Methods and questions stay.
        to
            "supplement" puts all that these items show there, with their Methods.
        summarises
            Results that these items stand in for, such as those behind a merged table. They give
            their Methods and questions, and no tables of their own.

        Returns
        -------
        Report
            This report, for further calls.
        """
        check_choice("to", to, (MAIN, SUPPLEMENT))
        for position, item in enumerate(items, 1):
            if not isinstance(item, Result | Table | Plot | Figure | str):
                raise OptionError(
                    f"Item {position} is a {type(item).__name__}. A report takes results, tables, "
                    "figures and strings. Fit a model first, unpack a list with *, and make a "
                    "data frame into rs.Table(caption, list(frame), frame.values.tolist())."
                )
        results = list(summarises) if isinstance(summarises, Iterable) else [summarises]
        if not all(isinstance(result, Result) for result in results):
            raise OptionError("summarises= takes a list of results.")
        if only is not None and not any(isinstance(item, Result) for item in items):
            raise OptionError("only= picks among the tables and figures of a result. Add one.")
        entries = [Entry.of(item, only) for item in items]
        if results:
            if any(entry.results for entry in entries):
                raise OptionError("With summarises=, add tables, figures and text, not results.")
            entries = [Entry(results, [each for entry in entries for each in entry.shown])]
        if to == SUPPLEMENT:
            for shown in (shown for entry in entries for shown in entry.shown if shown.part):
                shown.part, shown.is_chosen = to, True
        self._entries += entries
        settle(self._entries)
        return self

    def move(self, *items: Item, to: str) -> Self:
        """Move tables, figures or text ``to`` the "main" text or the "supplement".

        Parameters
        ----------
        *items
            A number as the report has it, such as ``"Table S2"``; a name from a result's
            ``tables()`` or ``plots()``, which may be one that is not yet shown, and is written
            ``"Figure steps"`` to leave a table of that name; or anything that was added, such as a
            whole result.

        Returns
        -------
        Report
            This report, for further calls.
        """
        check_choice("to", to, (MAIN, SUPPLEMENT))
        for shown in [shown for item in items for shown in self._find(item)]:
            shown.part, shown.is_chosen = to, True
        return self

    def _find(self, item: Item) -> list[Shown]:
        every = [shown for entry in self._entries for shown in entry.shown]
        labels = {f"{each.kind} {n}": each for each, n in numbers_of(self._entries).items()}
        if isinstance(item, Result):
            entries = [entry for entry in self._entries if item in entry.results]
            found = [shown for entry in entries for shown in entry.shown if shown.part]
        elif isinstance(item, str) and item in labels:
            found = [labels[item]]
        elif isinstance(item, str):
            found = [each for each in every if item in each.called]
        else:
            found = [shown for shown in every if shown.piece is item]
        if not found:
            known = [*labels, *(shown.name for shown in every if shown.name)]
            what = f"such {type(item).__name__}."
            if isinstance(item, str):
                what = f"{item!r}.{did_you_mean(item, known)}"
            raise OptionError(
                f"This report has no {what} Give a number such as 'Table 2', a name from a "
                "result's tables() or plots(), or an item that was added."
            )
        return found

    def answer(self, answers: Mapping[int, str]) -> Self:
        """Answer items of METRICS by number, with "yes", "no" or "n/a". All answered, it is scored.

        Returns
        -------
        Report
            This report, for further calls.

        References
        ----------
        Kocak et al. (2024).
        """
        scores = [each for each in self._checklists if isinstance(each, MetricsScore)]
        answered = next(iter(scores), MetricsScore()).answered(answers)
        self._checklists = [*(each for each in self._checklists if each not in scores), answered]
        return self

    def quote(self, value: Estimate | Cell, *, part: str = "interval") -> str:
        """A result's row, such as ``result["auc"]``, as this report's tables write it.

        ``part`` is "interval" (the estimate with its limits), "estimate" or "p_value".

        Returns
        -------
        str
            The text, for a paragraph of your own.
        """
        check_choice("part", part, ("interval", "estimate", "p_value"))
        wording = self._voice.wording(self._results())
        if isinstance(value, Result):
            raise OptionError('Quote one row of the result, as in quote(result["auc"]).')
        if not isinstance(value, Estimate):
            return wording.cell(value)
        if part == "p_value":
            if math.isnan(value.p_value):
                raise OptionError(f"This {value.statistic!r} has no p-value to quote.")
            return wording.cell(Text("p = {}", value.p_cell()))
        cell = value.cell()
        if part == "estimate" and isinstance(cell, Interval):
            cell = replace(cell, lower=math.nan, upper=math.nan)
        return wording.cell(cell)

    @working("Writing the report")
    def save(
        self,
        path: str | os.PathLike[str],
        *others: str | os.PathLike[str],
        part: str | None = None,
        template: str | os.PathLike[str] | None = None,
    ) -> None:
        """Write a .docx, .html, .tex, .md, .xlsx, .csv or .txt file; or several, drawn once.

        ``part`` is "main", "supplement" or "notes"; by default the file holds all three.
        Markdown and LaTeX keep their figures beside them, as NAME-figure-1.png and so on.
        ``template`` is a Word file whose styles, margins, headers and footers are used.
        """
        for each in (path, *others):
            saving.check_destination(each, template)
        document = self._document(part)
        for each in (path, *others):
            saving.save(document, each, template=template)

    def _results(self) -> list[Result]:
        return list(dict.fromkeys(result for entry in self._entries for result in entry.results))

    def _document(self, part: str | None = None) -> Document:
        if part is not None:
            check_choice("part", part, PARTS)
        manuscript = Manuscript(self._entries, self._voice, self._checklists, self._size)
        return Document(self._title, manuscript.blocks(PARTS if part is None else [part]))

    def __repr__(self) -> str:
        return terminal.text(self._document())

    def _repr_html_(self) -> str:
        return html.for_notebook(html.body(self._document()))
