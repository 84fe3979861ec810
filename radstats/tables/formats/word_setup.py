"""An empty Word file with the styles that a report needs: ours, or those of a template."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.exceptions import PackageNotFoundError
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Inches, Mm, Pt

from radstats.errors import DataError

CELL = "Table Text"
NOTE = "Table Note"
BULLET = "List Bullet"


class _Look(NamedTuple):
    size: float
    before: float
    after: float
    bold: bool = False


_LOOKS = {
    "Normal": _Look(11, 0, 8),
    "Title": _Look(18, 0, 12, bold=True),
    "Heading 1": _Look(14, 16, 6, bold=True),
    "Heading 2": _Look(12, 12, 4, bold=True),
    "Heading 3": _Look(11, 10, 4, bold=True),
    "Caption": _Look(10, 8, 6),
    BULLET: _Look(11, 0, 4),
    CELL: _Look(9, 1.5, 1.5),
    NOTE: _Look(8, 3, 0),
}


def blank_file(template: Path | None) -> Any:
    """A template keeps its styles, page, headers and footers, and loses its text."""
    file = _house_file() if template is None else _emptied(template)
    for name, look in _LOOKS.items():
        if name not in file.styles:
            is_words_own = name not in (CELL, NOTE)
            style = file.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH, builtin=is_words_own)
            style.base_style = None if name == "Normal" else file.styles["Normal"]
            _apply(look, style)
    page = file.sections[-1]
    page.page_width, page.page_height = page.page_width or Mm(210), page.page_height or Mm(297)
    for margin in ("left_margin", "right_margin", "top_margin", "bottom_margin"):
        if getattr(page, margin) is None:
            setattr(page, margin, Inches(1))
    return file


def element(tag: str, *children: Any, **attributes: object) -> Any:
    """A piece of Word's XML, for what python-docx has no call for."""
    node = OxmlElement(f"w:{tag}", {qn(f"w:{key}"): str(v) for key, v in attributes.items()})
    node.extend(children)
    return node


def add_field(paragraph: Any, instruction: str, shown: str) -> None:
    """Add a field that Word keeps up to date."""
    code = element("instrText")
    code.text = instruction
    begin, separate, end = (element("fldChar", fldCharType=t) for t in ("begin", "separate", "end"))
    paragraph._p.extend(element("r", part) for part in (begin, code, separate))
    paragraph.add_run(shown)
    paragraph._p.append(element("r", end))


def _house_file() -> Any:
    file = docx.Document()
    for name, look in _LOOKS.items():
        if name in file.styles:
            style = file.styles[name]
            # python-docx's own styles are blue and ruled, in the theme's fonts.
            for node in style.element.xpath("w:rPr | w:pPr/w:pBdr | w:pPr/w:contextualSpacing"):
                node.getparent().remove(node)
            style.font.name = "Times New Roman"
            _apply(look, style)
    page = file.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = Inches(1)
    footer = page.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    footer.style = file.styles["Normal"]
    add_field(footer, "PAGE", "1")
    properties = file.core_properties
    properties.author = properties.comments = ""
    properties.created = properties.modified = datetime.now(UTC)
    # python-docx asks for Word 2010, which opens in compatibility mode.
    for mode in file.settings.element.xpath("//w:compatSetting[@w:name='compatibilityMode']"):
        mode.set(qn("w:val"), "15")
    return file


def _emptied(template: Path) -> Any:
    try:
        file = docx.Document(str(template))
    except (PackageNotFoundError, BadZipFile, KeyError, ValueError) as error:
        raise DataError(
            f"The template {str(template)!r} is missing or is not a .docx file. "
            "Open it in Word and save it as a Word Document."
        ) from error
    file.element.body.clear_content()
    file.element.body.get_or_add_sectPr()
    return file


def _apply(look: _Look, style: Any) -> None:
    style.font.size, style.font.bold = Pt(look.size), look.bold
    layout = style.paragraph_format
    layout.space_before, layout.space_after = Pt(look.before), Pt(look.after)
    layout.line_spacing = 1.1 if style.name in ("Normal", BULLET) else 1
    layout.keep_with_next = look.bold
    if style.name in (CELL, NOTE):
        layout.first_line_indent, layout.alignment = Pt(0), WD_ALIGN_PARAGRAPH.LEFT
    if style.name.startswith("Heading") and not style.element.xpath(".//w:outlineLvl"):
        style.element.pPr.append(element("outlineLvl", val=int(style.name[-1]) - 1))
