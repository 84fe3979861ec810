"""The Methods describe a measure only if some table of the report shows it."""

from collections.abc import Sequence

from radstats.tables.statistics import label_for
from radstats.tables.styles import plain
from radstats.tables.table import Table

# By the code of a sentence, the statistics that it is about. Curves speak for themselves.
_ABOUT = {
    "calibration_methods": ("calibration_slope", "brier"),
    "calibration_intervals": ("calibration_slope", "brier"),
    "time_calibration_methods": ("calibration_slope", "brier"),
    "time_calibration_intervals": ("calibration_slope", "brier"),
    "rates_likelihood_ratios": ("positive_likelihood_ratio",),
    "reclassification_idi": ("idi",),
    "reclassification_nri": ("nri",),
    "evaluation_case_mix": ("smd",),
}


def about_other_measures(tables: Sequence[Table]) -> set[str]:
    """The codes of the sentences on measures that head no row or column of these tables."""
    cells = [
        cell
        for table in tables
        for cell in (table.caption, *table.columns, *(row.cells[0] for row in table.rows))
    ]
    headings = "\n".join(map(plain, cells)).lower()
    return {
        code
        for code, statistics in _ABOUT.items()
        if not any(label_for(name).lower() in headings for name in statistics)
    }
