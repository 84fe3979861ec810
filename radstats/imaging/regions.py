"""Choosing one region from a mask that may hold several."""

from collections.abc import Mapping

from radstats.errors import DataError, listed


def choose_region(names: Mapping[int, str], roi: str | None) -> int:
    """The number of the region that ``roi`` gives by name or number, or of the only one."""
    if not names:
        raise DataError("The mask is empty. Check that the segmentation was saved.")
    held = listed(
        (number if name == str(number) else f"{name} ({number})" for number, name in names.items()),
        most=20,
    )
    if roi is None:
        if len(names) > 1:
            raise DataError(
                f"The mask holds several regions: {held}. Choose one with roi= (--roi), or in "
                "a column of the manifest named 'roi'."
            )
        return next(iter(names))
    matches = [number for number, name in names.items() if roi in (name.strip(), str(number))]
    if len(matches) != 1:
        raise DataError(
            f"{len(matches) or 'No'} regions of the mask match {roi!r}. It holds {held}. "
            "Give the name or number of exactly one."
        )
    return matches[0]
