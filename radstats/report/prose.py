"""A user's own text, as blocks of a document."""

import re
from collections.abc import Iterator

from radstats.tables.document import Block, Bullets, Heading, Paragraph
from radstats.tables.styles import plain

_HEADING = re.compile(r"(#{1,3}) +(.+)")
_BULLET = "- "


def prose(text: str) -> Iterator[Block]:
    """Headings, bullets and paragraphs. Nothing inside a line is markup."""
    lines = "\n".join(plain(line).strip() for line in text.splitlines())
    for chunk in re.split(r"\n\n+|^(#{1,3} .+)$", lines, flags=re.MULTILINE):
        chunk = (chunk or "").strip()
        if heading := _HEADING.fullmatch(chunk):
            yield Heading(heading[2], len(heading[1]))
            continue
        opening, *bullets = (
            " ".join(part.strip().splitlines())
            for part in re.split(f"^{_BULLET}", chunk, flags=re.MULTILINE)
        )
        if opening:
            yield Paragraph(opening)
        if bullets:
            yield Bullets(bullets)
