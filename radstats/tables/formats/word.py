"""A Word document with native tables, and real heading and caption styles."""

import io
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from docx.enum.section import WD_ORIENT
from docx.shared import Inches, Pt

from radstats.tables import paper
from radstats.tables.document import (
    Bullets,
    Document,
    Exhibit,
    Heading,
    Numbered,
    Paragraph,
    Picture,
)
from radstats.tables.formats.word_setup import BULLET, NOTE, add_field, blank_file, element
from radstats.tables.formats.word_table import add_table

_CAPTION_INCHES = 1.0
# A paragraph of no more characters than this stays with the table that it introduces.
_LEAD_IN = 100


def render(document: Document, template: Path | None = None) -> bytes:
    file = blank_file(template)
    file.core_properties.title = document.title[:255]
    pages = _Pages(file)
    # Headings wait for what follows them, so as to share its page if that is turned.
    headings = [Heading(document.title, 0)] if document.title else []
    for block, following in pairwise([*document.blocks, None]):
        if isinstance(block, Heading):
            headings.append(block)
            continue
        parts = pages.fit(block) if isinstance(block, Exhibit) else []
        pages.turn(landscape=any(part.landscape for part in parts))
        _add_headings(file, headings)
        headings = []
        match block:
            case Paragraph(text):
                paragraph = file.add_paragraph(text)
                if isinstance(following, Exhibit) and len(text) <= _LEAD_IN:
                    paragraph.paragraph_format.keep_with_next = True
            case Bullets(items):
                _add_bullets(file, items)
            case Exhibit():
                _add_exhibit(file, block, parts)
            case Picture():
                _add_picture(file, block)
    _add_headings(file, headings)
    content = io.BytesIO()
    file.save(content)
    return content.getvalue()


class _Pages:
    """The size of the page, and which way up the current section is."""

    def __init__(self, file: Any) -> None:
        self._file = file
        section = file.sections[-1]
        self._short, self._long = sorted([section.page_width, section.page_height])
        self._margins = section.left_margin.pt + section.right_margin.pt
        self._is_always_turned = self._is_turned = section.page_width > section.page_height

    def fit(self, exhibit: Exhibit) -> list[paper.Fitted]:
        upright = self._long if self._is_always_turned else self._short
        return paper.fit(
            exhibit.grid,
            portrait=upright.pt - self._margins,
            landscape=self._long.pt - self._margins,
        )

    def turn(self, *, landscape: bool) -> None:
        if self._is_always_turned or landscape == self._is_turned:
            return
        self._is_turned = landscape
        section = self._file.add_section() if self._file.paragraphs else self._file.sections[-1]
        section.orientation = WD_ORIENT.LANDSCAPE if landscape else WD_ORIENT.PORTRAIT
        sides = (self._long, self._short) if landscape else (self._short, self._long)
        section.page_width, section.page_height = sides


def _add_headings(file: Any, headings: Sequence[Heading]) -> None:
    for heading in headings:
        style = f"Heading {heading.level}" if heading.level else "Title"
        paragraph = file.add_paragraph(heading.text, style)
        if heading.new_page:
            paragraph.paragraph_format.page_break_before = True


def _add_bullets(file: Any, items: Sequence[str]) -> None:
    # A style that was added to a template has no list behind it.
    has_bullet = bool(file.styles[BULLET].element.xpath(".//w:numPr"))
    for item in items:
        file.add_paragraph(item if has_bullet else f"• {item}", BULLET)


def _add_exhibit(file: Any, exhibit: Exhibit, parts: Sequence[paper.Fitted]) -> None:
    for part in parts:
        if part is parts[0]:
            caption = _add_caption(file, "Table", exhibit.number, part.grid.caption)
        else:
            caption = file.add_paragraph(f"{exhibit.label or 'Table'} (continued)", "Caption")
        caption.paragraph_format.keep_with_next = True
        add_table(file, part)._tbl.tblPr.append(element("tblCaption", val=exhibit.title))
    notes = [file.add_paragraph(text, NOTE) for text in _run_together(exhibit.grid.notes)]
    for note in notes:
        note.paragraph_format.keep_together = True
        note.paragraph_format.keep_with_next = note is not notes[-1]
    notes[-1].paragraph_format.space_after = Inches(0.2)


def _run_together(notes: Sequence[str]) -> list[str]:
    """As journals print them. A note that has no full stop ends its paragraph."""
    text = "".join(f"{note} " if note.endswith(".") else f"{note}\n" for note in notes)
    return text.rstrip().split("\n")


def _add_picture(file: Any, picture: Picture) -> None:
    page = file.sections[-1]
    across = page.page_width.inches - page.left_margin.inches - page.right_margin.inches
    down = page.page_height.inches - page.top_margin.inches - page.bottom_margin.inches
    width = Inches(picture.width_within(across, down - _CAPTION_INCHES))
    paragraph = file.add_paragraph()
    paragraph.paragraph_format.keep_with_next = True
    paragraph.paragraph_format.line_spacing = 1
    paragraph.paragraph_format.space_before = Pt(14)
    paragraph.paragraph_format.space_after = Pt(0)
    shape = paragraph.add_run().add_picture(io.BytesIO(picture.png), width=width)
    # Left unstated, LibreOffice sets the picture off from the margin.
    shape._inline.attrib.update({"distL": "0", "distR": "0"})
    shape._inline.docPr.set("descr", picture.description)
    _add_caption(file, "Figure", picture.number, picture.caption)


def _add_caption(file: Any, kind: str, number: Numbered | None, text: str) -> Any:
    """The number is a field, so Word can renumber it and refer to it."""
    paragraph = file.add_paragraph(style="Caption")
    if number:
        paragraph.add_run(f"{kind} {number.series}")
        add_field(paragraph, rf"SEQ {kind}{number.series} \* ARABIC", str(number.position))
        paragraph.add_run(". ")
        for run in paragraph.runs:
            run.bold = True
    paragraph.add_run(text)
    return paragraph
