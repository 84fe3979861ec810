"""Find the papers that a report's sentences, and a user's own text, cite."""

import re
from collections.abc import Iterable

from radstats.notes import Note
from radstats.tables.cells import Text

_SURNAME = r"(?:(?:van|von|de|der|den|Van|De) )*[A-ZÀ-Þ][^\W\d_]+(?:[-'’][^\W\d_]{2,})*"
_CITATION = re.compile(
    rf"(?P<authors>{_SURNAME}(?: et al\.| and {_SURNAME})?)(?:'s)? \(?"
    r"(?P<year>(?:19|20)\d\d[a-c]?)(?=[;,)])"
)


def cited_by(pieces: Iterable[object]) -> list[str]:
    """The keys that notes cite, and those that users wrote in their own text."""
    keys = []
    for piece in pieces:
        if isinstance(piece, Note):
            keys += [*piece.citations, *cited_by(piece.values.values())]
        elif isinstance(piece, str):
            keys += citations_in(piece)
        elif isinstance(piece, Text | tuple):
            keys += cited_by(piece.parts if isinstance(piece, Text) else piece)
    return list(dict.fromkeys(keys))


def cited_once(paragraph: str, sentences: Iterable[object]) -> str:
    """The paragraph of these sentences, without a second bracket that cites the same paper."""
    for key in cited_by(sentences):
        before, first, after = paragraph.partition(f" ({key})")
        paragraph = before + first + after.replace(first, "")
    return paragraph


def citations_in(text: str) -> list[str]:
    """The citations in a user's text, written as the keys of ``REFERENCES`` are.

    Examples
    --------
    >>> citations_in("as in Firth (1993), with intervals (DeLong et al. 1988; Obuchowski 1997)")
    ['Firth 1993', 'DeLong et al. 1988', 'Obuchowski 1997']
    """
    found = (f"{m['authors']} {m['year']}" for m in _CITATION.finditer(text))
    return list(dict.fromkeys(found))
