"""Which columns say where, or on which scanner, a row was measured."""

import re

import pandas as pd

from radstats.data.patients import words_of

_PREFIX = (
    r"(study|trial|recruiting|referring|treating|imaging|scan(ning)?|acquisition|medical|clinical"
    r"|data|source|info|dicom|ct|mri?|pet|scanner|patient)"
)
_CENTRE = (
    r"(cent(re|er|ro)|zentrum|site|hospital|institut(e|ion)?|clinic|klinik|facility|affiliation"
    r"|scanner|vendor|manufacturers?|machine|batch|医院|中心|施設|병원)"
)
_SUFFIX = r"(id|name|code|no|nr|num|number|model|type|label|[xy])"
# The whole name must match: a tumour's site and a centre of mass are no centres.
_NAME = re.compile(rf"({_PREFIX} ?)*{_CENTRE}( ?{_SUFFIX})*")
# With fewer, a hospital's number is more likely that of its patient.
_FEWEST_ROWS_EACH = 4


def centre_columns(data: pd.DataFrame) -> list[str]:
    """The columns that are named as a centre or a scanner, and that hold groups of rows.

    Examples
    --------
    >>> centre_columns(pd.DataFrame({"SiteID": [1] * 4 + [2] * 4, "tumour_site": "lung"}))
    ['SiteID']
    """
    return [
        str(name)
        for name in data.columns[~data.columns.duplicated(keep=False)]
        if _NAME.fullmatch(words_of(name))
        and 0 < data[name].nunique() * _FEWEST_ROWS_EACH <= data[name].count()
    ]
