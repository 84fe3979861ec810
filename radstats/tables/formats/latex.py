"""A whole LaTeX document with booktabs long tables, and figures as PNG files beside it."""

from collections.abc import Sequence

from radstats.tables import paper
from radstats.tables.document import (
    Block,
    Bullets,
    Document,
    Exhibit,
    Heading,
    Numbered,
    Paragraph,
    Picture,
)
from radstats.tables.formats.latex_text import CJK, OTHER_SCRIPT, escaped
from radstats.tables.grid import Line

# The text block of A4 with margins of an inch, in points.
_ACROSS, _DOWN = 451.0, 697.0
_SECTIONS = ("section", "subsection", "subsubsection")

# As in Word. Justified lines would push long feature names into the margin.
_RAGGED = r"\raggedright"

_PREAMBLE = rf"""\documentclass[a4paper]{{article}}
\usepackage[margin=1in]{{geometry}}
\usepackage{{iftex, array, booktabs, longtable, graphicx, float, pdflscape, parskip}}
\usepackage[font=small, labelfont=bf, labelsep=period, singlelinecheck=false]{{caption}}
\ifPDFTeX \usepackage[T1]{{fontenc}}\usepackage{{lmodern}}\else \usepackage{{fontspec}}\fi
\setlength{{\tabcolsep}}{{{paper.PADDING}pt}}
\setlength{{\LTleft}}{{0pt}}
\renewcommand{{\arraystretch}}{{1.15}}"""
_FONTS = {
    CJK: (
        "Noto Serif CJK SC",
        "Noto Sans CJK SC",
        "WenQuanYi Micro Hei",
        "Songti SC",
        "SimSun",
        "FandolSong-Regular.otf",
    ),
    OTHER_SCRIPT: ("DejaVu Sans", "Arial Unicode MS", "Segoe UI", "DejaVuSans.ttf"),
}


def render(document: Document) -> bytes:
    title = [rf"{{\LARGE\bfseries {escaped(document.title)}\par}}"] if document.title else []
    parts, headings = [], title
    for block in document.blocks:
        if isinstance(block, Heading):
            if block.new_page:
                headings.append(r"\clearpage")
            headings.append(rf"\{_SECTIONS[block.level - 1]}*{{{escaped(block.text)}}}")
        else:
            parts.append(_block(block, headings, document))
            headings = []
    body = "\n\n".join([*parts, *headings])
    fonts = [_font_command(name, fonts) for name, fonts in _FONTS.items() if f"{name}{{" in body]
    engine = ["% !TEX program = xelatex"] if fonts else []
    lines = [*engine, _PREAMBLE, *fonts, r"\begin{document}", _RAGGED, body, r"\end{document}", ""]
    return "\n".join(lines).encode()


def _font_command(command: str, fonts: Sequence[str]) -> str:
    """Set text in the first of these fonts that is installed. This needs XeLaTeX or LuaLaTeX."""
    family = f"{command}font"
    choice = rf"\newfontfamily{family}{{{fonts[-1]}}}"
    for font in reversed(fonts[:-1]):
        choice = f"\\IfFontExistsTF{{{font}}}{{\\newfontfamily{family}{{{font}}}}}{{%\n{choice}}}"
    space = r"\allowbreak" if command == CJK else ""
    definition = rf"\DeclareRobustCommand{{{command}}}[1]{{{{{family} #1}}{space}}}"
    return f"\\usepackage{{fontspec}}\n{choice}\n{definition}"


def _block(block: Block, headings: Sequence[str], document: Document) -> str:
    """A block after the headings that lead to it, which share its page if that is turned."""
    lines = list(headings)
    match block:
        case Paragraph(text):
            lines.append(escaped(text))
        case Bullets(items):
            lines += _within("itemize", [rf"\item {escaped(item)}" for item in items])
        case Picture():
            width = block.width_within(_ACROSS / 72, _DOWN / 72 - 1)
            image = rf"\includegraphics[width={width:.2f}in]{{{document.file_of(block)}}}"
            caption = rf"\caption{{{escaped(block.caption)}}}\label{{fig:{block.number}}}"
            lines += _restarted("figure", block.number)
            lines += _within("figure", [image, caption], "[H]")
        case Exhibit():
            parts = paper.fit(block.grid, portrait=_ACROSS, landscape=_DOWN)
            lines += _restarted("table", block.number)
            for part in parts:
                lines += _table(block, part, is_continued=part is not parts[0])
            if parts[0].landscape:
                lines = _within("landscape", lines)
            elif headings:
                lines.insert(0, _new_page_if_short_of_room(parts[0]))
    return "\n".join(lines)


def _restarted(counter: str, number: Numbered | None) -> list[str]:
    """The first of a supplement's tables, or figures, starts its series."""
    if not (number and number.series and number.position == 1):
        return []
    written = rf"{number.series}\arabic{{{counter}}}"
    # Globally, since a turned page is a group of its own.
    return [rf"\setcounter{{{counter}}}{{0}}\gdef\the{counter}{{{written}}}"]


def _new_page_if_short_of_room(fitted: paper.Fitted) -> str:
    """A long table that moves to the next page would leave its heading behind."""
    grid = fitted.grid
    # Lines for the heading, caption and header, then for what must follow them unbroken.
    lines = 11 + (len(grid.lines) if fitted.is_short else 3) + 2 * len(grid.notes)
    room = 1.15 * (fitted.size + 2) * lines
    return rf"\par\penalty0 \ifdim\dimexpr\pagegoal-\pagetotal\relax<{room:.0f}pt \newpage\fi"


def _table(exhibit: Exhibit, fitted: paper.Fitted, *, is_continued: bool) -> list[str]:
    grid = fitted.grid
    columns = "".join(_column(fitted, [c], centred=n) for c, n in enumerate(grid.numeric))
    continued = rf"\caption*{{{exhibit.label or 'Table'} (continued)}}\\"
    if is_continued:
        caption = continued
    elif exhibit.number:
        caption = rf"\caption{{{escaped(grid.caption)}}}\label{{tab:{exhibit.number}}}\\"
    else:
        caption = rf"\caption*{{{escaped(grid.caption)}}}\\"
    header = _header(fitted)
    rows = [
        _row(line, fitted) + (r" \\*" if fitted.keeps_with_next(position) else r" \\")
        for position, line in enumerate(grid.lines)
    ]
    lines = [caption, *header, r"\endfirsthead", continued, *header, r"\endhead"]
    lines += [r"\bottomrule", r"\endfoot", r"\endlastfoot", *rows, *_ending(fitted)]
    return [
        rf"\begingroup\fontsize{{{fitted.size}}}{{{fitted.size + 2}}}\selectfont",
        # Every long table takes a number, so a continuation gives one back.
        *([r"\addtocounter{table}{-1}"] if is_continued else []),
        *_within("longtable", lines, f"{{{columns}}}"),
        r"\endgroup",
    ]


def _ending(fitted: paper.Fitted) -> list[str]:
    """The last rule and the notes. As a foot, they could land on a page with none of the rows."""
    rule = rf"\hrule height\heavyrulewidth width{sum(fitted.widths):.1f}pt"
    notes = [_across(fitted, rf"\footnotesize {escaped(note)}") for note in fitted.grid.notes]
    return [
        rf"\noalign{{\nobreak\vskip\aboverulesep{rule}\nobreak\vskip 4pt}}",
        *(note + (r" \\" if note is notes[-1] else r" \\*") for note in notes),
    ]


def _header(fitted: paper.Fitted) -> list[str]:
    grid = fitted.grid

    def heading(text: str, columns: Sequence[int], *, centred: bool) -> str:
        column = _column(fitted, columns, centred=centred, kind="b")
        return rf"\multicolumn{{{len(columns)}}}{{{column}}}{{\textbf{{{escaped(text)}}}}}"

    lines = [r"\toprule"]
    if grid.bands:
        lines.append(" & ".join(heading(b.label, b.columns, centred=True) for b in grid.bands))
        spans = (band.columns for band in grid.bands if band.label)
        lines.append(r"\\ " + "".join(rf"\cmidrule(lr){{{c.start + 1}-{c.stop}}}" for c in spans))
    names = (heading(text, [c], centred=grid.numeric[c]) for c, text in enumerate(grid.header))
    return [*lines, " & ".join(names), r"\\ \midrule"]


def _row(line: Line, fitted: paper.Fitted) -> str:
    label, *others = map(escaped, line.texts)
    if line.heading:
        label = rf"\textbf{{{label}}}"
    if line.indent:
        indent = f"{line.indent * paper.INDENT:g}pt"
        label = rf"\hangindent={indent}\hspace*{{{indent}}}{label}"
    return _across(fitted, label) if line.is_banner else " & ".join([label, *others])


def _across(fitted: paper.Fitted, latex: str) -> str:
    columns = range(len(fitted.widths))
    return rf"\multicolumn{{{len(columns)}}}{{{_column(fitted, columns)}}}{{{latex}}}"


def _column(
    fitted: paper.Fitted, columns: Sequence[int], *, centred: bool = False, kind: str = "p"
) -> str:
    width = sum(fitted.widths[column] for column in columns) - 2 * paper.PADDING
    alignment = "centering" if centred else "raggedright"
    return rf">{{\{alignment}\arraybackslash}}{kind}{{{width:.1f}pt}}"


def _within(environment: str, lines: Sequence[str], options: str = "") -> list[str]:
    return [rf"\begin{{{environment}}}{options}", *lines, rf"\end{{{environment}}}"]
