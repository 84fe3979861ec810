"""Printing where the encoding lacks a character, as when output is redirected on Windows."""

import codecs
import io
import re
import sys
import unicodedata
from contextlib import suppress

_HANDLER = "radstats"
# Without these, a stream raises an error or shows a code number.
_REPLACEABLE = ("strict", "surrogateescape", "backslashreplace")
_POWER = re.compile("[0-9)][⁻⁰¹²³⁴-⁹]")
_PLAIN = dict.fromkeys("─−–—⁻", "-") | {
    "×": "x",
    "·": ".",
    "•": "*",
    "’": "'",
    "“": '"',
    "”": '"',
    "≥": ">=",
    "≤": "<=",
    "≠": "!=",
    "≈": "~",
    "±": "+/-",
    "→": "->",
    "∞": "inf",
    "…": "...",
    "†": "+",
    "‡": "++",
}


def keep_printable() -> None:
    """Make the standard streams spell out what they cannot encode. All else prints as before.

    A result's notes and Methods are plain strings, so only the stream can do this for them all.
    """
    codecs.register_error(_HANDLER, _spelled_out)
    for stream in (sys.stdout, sys.stderr):
        if (
            isinstance(stream, io.TextIOWrapper)
            and stream.errors in _REPLACEABLE
            and not codecs.lookup(stream.encoding).name.startswith("utf")
        ):
            with suppress(OSError, ValueError):
                stream.reconfigure(errors=_HANDLER)


def _spelled_out(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    spelled = ""
    for position in range(error.start, error.end):
        # Without a caret, 10⁵ would read as 105.
        if position and _POWER.match(error.object, position - 1):
            spelled += "^"
        spelled += _in_ascii(error.object[position])
    return spelled, error.end


def _in_ascii(character: str) -> str:
    if character in _PLAIN:
        return _PLAIN[character]
    if (simpler := unicodedata.normalize("NFKC", character)).isascii():
        return simpler
    match unicodedata.name(simpler[0], "").split():
        case ["GREEK", size, "LETTER", name]:
            name = name.lower().replace("lamda", "lambda")
            return name.title() if size == "CAPITAL" else name
    return character.encode("ascii", "backslashreplace").decode()
