"""GitHub-flavoured Markdown, with figures as PNG files beside it."""

import re
from collections.abc import Iterable

from radstats.tables.document import Block, Bullets, Document, Exhibit, Heading, Paragraph, Picture
from radstats.tables.grid import Line

# An underscore inside a word, and a "<" before a digit or a space, are text already.
_MARKUP = re.compile(r"[\\`*\[\]|~$#]|<(?![\d. ])|&(?! )|(?<![^\W_])_|_(?![^\W_])")
_OPENS_BLOCK = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+>=]))")


def render(document: Document) -> bytes:
    title = [f"# {_escaped(document.title)}"] if document.title else []
    parts = [*title, *(_block(block, document) for block in document.blocks)]
    return ("\n\n".join(parts) + "\n").encode()


def _block(block: Block, document: Document) -> str:
    match block:
        case Heading(text, level):
            return f"{'#' * (level + bool(document.title))} {_escaped(text)}"
        case Paragraph(text):
            return _prose(text)
        case Bullets(items):
            return "\n".join(f"- {_prose(item)}" for item in items)
        case Exhibit():
            return _table(block)
        case Picture():
            image = f"![{_escaped(block.description)}]({document.file_of(block)})"
            return f"{image}\n\n{_caption(block.label, block.caption)}"


def _table(exhibit: Exhibit) -> str:
    grid = exhibit.grid
    rows = [
        _row(map(_escaped, grid.flat_header())),
        _row(":-:" if numeric else ":--" for numeric in grid.numeric),
        *(_row([_label(line), *map(_escaped, line.texts[1:])]) for line in grid.lines),
    ]
    parts = [_caption(exhibit.label, grid.caption), "\n".join(rows), *map(_prose, grid.notes)]
    return "\n\n".join(filter(None, parts))


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _label(line: Line) -> str:
    text = _escaped(line.texts[0])
    return "&emsp;" * line.indent + (f"**{text}**" if line.heading and text else text)


def _caption(label: str, caption: str) -> str:
    return f"**{label}.** {_escaped(caption)}".rstrip() if label else _prose(caption)


def _prose(text: str) -> str:
    return _OPENS_BLOCK.sub(r"\1\\", _escaped(text))


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text.strip())
