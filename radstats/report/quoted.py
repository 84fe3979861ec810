"""Which tables print the number that a finding quotes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from radstats.notes import Note
from radstats.tables.cells import Interval, PValue, Text
from radstats.tables.document import Numbered
from radstats.tables.styles import Written
from radstats.tables.table import Table


class Printed:
    """The unrounded estimates and p-values of a report's tables."""

    def __init__(self, tables: Mapping[Numbered, Table]) -> None:
        self._cells = {
            number: set(_numbers(cell for row in table.rows for cell in row.cells))
            for number, table in tables.items()
        }

    def showing(self, finding: str, likely: Sequence[Numbered]) -> list[Numbered]:
        """Those with its first number, the ``likely`` ones if they have it or it quotes none."""
        quoted = next(_numbers([finding]), None)
        if quoted is None:
            return list(likely)
        found = [number for number, cells in self._cells.items() if quoted in cells]
        return [number for number in found if number in likely] or found


def _numbers(values: Iterable[object]) -> Iterator[Interval | PValue]:
    for value in values:
        match value:
            case Interval() | PValue():
                yield value
            case Written():
                yield from _numbers([value.cell])
            case Note():
                yield from _numbers(value.values.values())
            case Text():
                yield from _numbers(value.parts)
