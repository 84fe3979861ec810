"""Numbers, in whichever convention the file writes them."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from radstats.data.reading.words import MISSING_NUMBER, all_match, first_match, matches, without
from radstats.errors import DataError

_SIGN = "[-+−–]?"
_EXPONENT = "(?:[eE][-+]?[0-9]+)?"
_GROUP_SPACE = " '’\xa0\u2009\u202f"
# Floats hold every whole number below this.
_EXACT = 2.0**53
_ID_NAME = re.compile(
    r"^(?i:(?:mrn|accession|patient|participant|subject|case|sample|lesion|nodule)"
    r"(?:[\W_]?(?:id|no|number|name|code))?)$"
    r"|(?:^|[\W_])(?i:u?id|mrn)$|[a-z](?:U?ID|Id)$|^(?i:id)[\W_]"
)


def _number(mark: str) -> str:
    """The pattern of a number with this decimal mark, its thousands grouped or not."""
    groups = f"[{',' if mark == '.' else '.'}{_GROUP_SPACE}]"
    whole = f"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{groups}[0-9]{{3}})+)"
    return f"{_SIGN}(?:{whole}(?:[{mark}][0-9]+)?|[{mark}][0-9]+){_EXPONENT}(?: ?%)?"


def _proof(mark: str) -> str:
    """The pattern of a number in which ``mark`` can only be the decimal mark."""
    other = "," if mark == "." else "."
    forms = [
        f"[0-9]*[{mark}](?:[0-9]{{1,2}}|[0-9]{{4,}})",
        f"(?:0?|[0-9]{{4,}})[{mark}][0-9]+",
        f"[0-9][{mark}][0-9]+[eE][-+]?[0-9]+",
        f"[0-9]{{1,3}}(?:[{other}{_GROUP_SPACE}][0-9]{{3}})+[{mark}][0-9]+",
        f"[0-9]{{1,3}}(?:[{other}][0-9]{{3}}){{2,}}",
    ]
    return f"{_SIGN}(?:{'|'.join(forms)}){_EXPONENT}(?: ?%)?"


def _unclear(mark: str) -> str:
    return f"{_SIGN}[1-9][0-9]{{0,2}}[{mark}][0-9]{{3}}(?: ?%)?"


def is_id_name(name: str) -> bool:
    """Whether a column is named as an id is. The texture feature glcm_Id is not one."""
    return bool(_ID_NAME.search(name)) and "glcm" not in name.lower()


def plain_floats(cells: pa.ChunkedArray) -> pa.ChunkedArray | None:
    """The cells as floats, if all are written as a program writes them."""
    try:
        pc.cast(cells[:20], pa.float64())  # A failing cast is slow, so fail on a few cells.
        return pc.cast(cells, pa.float64())
    except pa.ArrowInvalid:
        return None


def is_mostly_numbers(cells: pa.ChunkedArray) -> bool:
    """Whether at least half of the filled cells are numbers in either convention."""
    sample = without(cells.drop_null()[:1000], MISSING_NUMBER)
    share = pc.mean(matches(sample, f"{_number('.')}|{_number(',')}|\\(.*0j\\)")).as_py()
    return share is not None and share >= 0.5


def decimal_mark(
    plain: dict[str, pa.ChunkedArray], others: dict[str, pa.ChunkedArray], *, semicolons: bool
) -> str:
    """The file's decimal mark, from the cells that prove it. ``plain`` columns hold no comma."""
    comma, unclear = first_match(others, _proof(",")), first_match(others, _unclear(","))
    if not (comma or unclear or semicolons):
        return "."
    everything = plain | others
    point = first_match(everything, _proof("."))
    if comma and point:
        raise DataError(
            f"The file has both decimal commas ({comma}) and decimal points ({point}). Say which "
            "is its decimal mark with decimal=',' or decimal='.', or keep a column that is not "
            "numbers as it is with text=."
        )
    if comma or point:
        return "," if comma else "."
    if unclear := unclear or first_match(everything, _unclear(".")):
        raise DataError(
            f"{unclear} may have decimals or thousands, and no other cell settles it. "
            "Say which is the decimal mark, with decimal=',' or decimal='.'."
        )
    return "."


def respelled(cells: pa.ChunkedArray, mark: str) -> pa.ChunkedArray:
    """Write the numbers among these cells plainly. Other cells stay as they are."""
    if mark == "," and not pc.any(pc.match_substring(cells, ".")).as_py():
        swapped = pc.replace_substring(cells, ",", ".")
        if plain_floats(swapped) is not None:
            return swapped
    # Some pyradiomics shape features come back as complex numbers with no imaginary part.
    cells = pc.replace_substring_regex(without(cells, MISSING_NUMBER), r"^\((.*)[-+]0j\)$", r"\1")
    groups = f"[{',' if mark == '.' else '.'}{_GROUP_SPACE}]"
    bare = pc.replace_substring(pc.replace_substring_regex(cells, groups, ""), mark, ".")
    bare = pc.replace_substring_regex(bare, "^[−–]", "-")
    if all_match(bare, ".*[0-9]%"):
        bare = pc.replace_substring(bare, "%", "e-2")
    return pc.if_else(matches(cells, _number(mark)), bare, cells)


def is_code(name: str, cells: pa.ChunkedArray, floats: pa.ChunkedArray) -> bool:
    """Whether cells that parse as numbers would be damaged by it, as 007 and the id 1.10 are."""
    if is_id_name(name) and not pc.any(matches(cells, r"0\.[0-9]{4,}")).as_py():
        return not all_match(cells, r"-?(?:0|[1-9][0-9]{0,14})(?:\.0)?")
    return all_match(cells, "[0-9]+") and (
        pc.max(floats).as_py() >= _EXACT or bool(pc.any(matches(cells, "0[0-9]+")).as_py())
    )


def narrowed(name: str, floats: np.ndarray) -> np.ndarray | pd.arrays.IntegerArray:
    """Whole numbers as integers. With gaps they stay floats, unless they are ids."""
    gaps = np.isnan(floats)
    if gaps.all() or not (gaps | ((floats == np.round(floats)) & (np.abs(floats) < _EXACT))).all():
        return floats
    if not gaps.any():
        return floats.astype(np.int64)
    return pd.array(floats, dtype="Int64") if is_id_name(name) else floats
