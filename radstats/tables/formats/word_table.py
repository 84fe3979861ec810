"""One native, three-rule Word table. Its XML is built directly, which is quick for long ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from docx.shared import Pt

from radstats.tables.formats.word_setup import CELL, element
from radstats.tables.grid import Line
from radstats.tables.paper import INDENT, PADDING, Fitted

# Rules are in eighths of a point.
_OUTER_RULE = 8
_INNER_RULE = 4


@dataclass(frozen=True)
class _Box:
    text: str
    columns: Sequence[int]
    centred: bool = False
    bold: bool = False
    indent: int = 0
    ruled: bool = False


def add_table(file: Any, fitted: Fitted) -> Any:
    grid = fitted.grid
    table = file.add_table(0, len(grid.header))
    for column, width in zip(table.columns, fitted.widths, strict=True):
        column.width = Pt(width)
    table._tbl.tblPr[:] = [
        element("tblW", w=_twips(sum(fitted.widths)), type="dxa"),
        element("tblBorders", _rule("top", _OUTER_RULE), _rule("bottom", _OUTER_RULE)),
        element("tblLayout", type="fixed"),
        element(
            "tblCellMar", *(element(s, w=_twips(PADDING), type="dxa") for s in ("left", "right"))
        ),
        element("tblLook", val="0020", firstRow=1),
    ]
    rows = _Rows(fitted, file.styles[CELL].style_id)
    if grid.bands:
        boxes = [_Box(b.label, b.columns, True, True, ruled=bool(b.label)) for b in grid.bands]
        table._tbl.append(rows.row(boxes, is_header=True))
    boxes = [_Box(h, [c], grid.numeric[c], True, ruled=True) for c, h in enumerate(grid.header)]
    table._tbl.append(rows.row(boxes, is_header=True))
    for position, line in enumerate(grid.lines):
        keep = fitted.keeps_with_next(position)
        table._tbl.append(rows.row(_boxes(line, grid.numeric), keep_with_next=keep))
    return table


def _boxes(line: Line, numeric: Sequence[bool]) -> list[_Box]:
    taken = len(numeric) if line.is_banner else 1
    label = _Box(line.texts[0], range(taken), bold=line.heading, indent=line.indent)
    return [label, *(_Box(line.texts[c], [c], numeric[c]) for c in range(taken, len(numeric)))]


@dataclass(frozen=True)
class _Rows:
    """Word refuses properties that are out of the schema's order, which is the order here."""

    fitted: Fitted
    style_id: str

    def row(
        self, boxes: Sequence[_Box], *, is_header: bool = False, keep_with_next: bool = True
    ) -> Any:
        properties = element("trPr", element("cantSplit"))
        if is_header:
            properties.append(element("tblHeader"))
        cells = (
            element("tc", self._frame(box, is_header), self._paragraph(box, keep_with_next))
            for box in boxes
        )
        return element("tr", properties, *cells)

    def _frame(self, box: _Box, is_header: bool) -> Any:
        width = sum(self.fitted.widths[column] for column in box.columns)
        frame = element("tcPr", element("tcW", w=_twips(width), type="dxa"))
        if len(box.columns) > 1:
            frame.append(element("gridSpan", val=len(box.columns)))
        if box.ruled:
            frame.append(element("tcBorders", _rule("bottom", _INNER_RULE)))
        if is_header:
            frame.append(element("vAlign", val="bottom"))
        return frame

    def _paragraph(self, box: _Box, keep_with_next: bool) -> Any:
        layout = element("pPr", element("pStyle", val=self.style_id))
        if keep_with_next:
            layout.append(element("keepNext"))
        if box.indent:
            layout.append(element("ind", left=_twips(box.indent * INDENT)))
        if box.centred:
            layout.append(element("jc", val="center"))
        font = element("rPr", *([element("b")] if box.bold else []))
        font.append(element("sz", val=2 * self.fitted.size))
        run = element("r", font)
        run.text = box.text
        return element("p", layout, run)


def _rule(side: str, weight: int) -> Any:
    return element(side, val="single", sz=weight, space=0, color="000000")


def _twips(points: float) -> int:
    return round(points * 20)
