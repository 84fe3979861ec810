"""What every result shares: tidy numbers, tables, plots and Methods text."""

import hashlib
import io
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from radstats.errors import OptionError, check_choice, did_you_mean, listed
from radstats.notes import ModelMethods, Note, Sentence
from radstats.tables.cells import Cell, PValue, Text
from radstats.tables.labels import LabelMap
from radstats.tables.statistics import cell_for
from radstats.tables.styles import plain
from radstats.tables.table import Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FIELDS = ("estimate", "se", "lower", "upper", "p_value")
KEYS = ("term", "time", "model", "cohort", "group", "method", "threshold", "level")

# A column of this name, all true, marks simulated data. It survives joins and files.
SIMULATED_COLUMN = "simulated"
SIMULATED_NOTE = Sentence("simulated", "The data are simulated.")()
SIMULATED_MARK = "Simulated data"

FINGERPRINT = Sentence("fingerprint", "{rows:d} rows × {columns:d} columns, SHA-256 {digest}")
_FINGERPRINTS = Sentence("fingerprints", "{parts:*; }")
_OWNER = Sentence("caption_owner", "{owner:capital}")


def tidy_frame(rows: Iterable[Mapping[str, Any]] | pd.DataFrame) -> pd.DataFrame:
    """Order rows into the long frame of ``Result.tidy``; absent fields become missing."""
    frame = rows if isinstance(rows, pd.DataFrame) else pd.DataFrame(list(rows))
    leading = ["statistic", *(key for key in KEYS if key in frame), *FIELDS]
    frame = frame.reindex(columns=[*leading, *(name for name in frame if name not in leading)])
    # Converting is slow even where it changes nothing, and every statistic comes through here.
    mixed = {name: float for name in FIELDS if frame[name].dtype != float}
    return (frame.astype(mixed) if mixed else frame).reset_index(drop=True)


@dataclass(frozen=True)
class Estimate:
    """One row of a result. Its keys and further columns are attributes too."""

    statistic: str
    estimate: float
    se: float
    lower: float
    upper: float
    p_value: float
    others: Mapping[str, Any]

    def cell(self) -> Cell:
        """The estimate and its limits, for a table of one's own."""
        return cell_for(self.statistic, self.estimate, self.lower, self.upper)

    def p_cell(self, *, adjusted: bool = False) -> Cell:
        """The p-value, or the one adjusted for multiple tests, for a table of one's own."""
        if adjusted and "p_adjusted" not in self.others:
            raise OptionError(f"This {self.statistic!r} has no adjusted p-value.")
        return PValue(self.others["p_adjusted"] if adjusted else self.p_value)

    def __getattr__(self, name: str) -> Any:
        try:
            return self.__dict__["others"][name]
        except KeyError:
            raise AttributeError(name) from None


@dataclass(frozen=True)
class Plot:
    """A captioned figure, drawn on demand. ``in_report`` ones go into a report unasked.

    See Also
    --------
    Report
    """

    caption: Cell
    draw: Callable[[], "Figure"]
    in_report: bool = True

    def __post_init__(self) -> None:
        # Remarks may yet be added to a caption, so its full stop is left to the report.
        caption = self.caption
        if isinstance(caption, Text):
            caption = Text(caption.template.removesuffix("."), *caption.parts)
        elif isinstance(caption, str) and not isinstance(caption, Note):
            caption = caption.removesuffix(".")
        object.__setattr__(self, "caption", caption)

    def __repr__(self) -> str:
        return f"<Plot: {plain(self.caption)}>"

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.draw().savefig(image, format="png", dpi=150)
        return image.getvalue()


@dataclass(frozen=True)
class Source:
    """The data that a result was computed from, and the labels that its columns came with."""

    simulated: bool = False
    fingerprint: str = ""
    labels: LabelMap = field(default_factory=dict, compare=False, repr=False)

    @classmethod
    def of(cls, data: pd.DataFrame) -> "Source":
        """Fingerprint a frame: its size and a digest of its names and values."""
        digest = hashlib.sha256(repr(list(map(str, data.columns))).encode())
        real = np.array([dtype.kind in "biuf" for dtype in data.dtypes], dtype=bool)
        numbers = data.iloc[:, real].to_numpy(dtype=float, na_value=np.nan)
        digest.update(numbers.tobytes(order="F"))
        digest.update(data.iloc[:, ~real].to_csv(index=False).encode())
        rows, columns = data.shape
        fingerprint = FINGERPRINT(rows=rows, columns=columns, digest=digest.hexdigest()[:12])
        return cls(is_simulated(data), fingerprint, _labels(data))

    @classmethod
    def joined(cls, sources: Iterable["Source"]) -> "Source":
        """The source of a result that draws on several."""
        parts = list(sources)
        each = (one for part in parts for one in fingerprints_in(part.fingerprint))
        return cls(
            any(part.simulated for part in parts),
            _FINGERPRINTS(parts=dict.fromkeys(each)),
            {name: label for part in parts for name, label in part.labels.items()},
        )

    @classmethod
    def of_columns(cls, columns: Iterable[pd.Series]) -> "Source":
        """Fingerprint Series that have the same rows."""
        parts = list(columns)
        source = cls.of(pd.DataFrame(dict(enumerate(column.array for column in parts))))
        labels = {name: label for column in parts for name, label in _labels(column).items()}
        return cls(is_simulated(*parts), source.fingerprint, labels)

    def resting_on(self, *others: "Source") -> "Source":
        """This source, marked as simulated if any of ``others`` is, such as that of a fit."""
        return replace(self, simulated=any(each.simulated for each in (self, *others)))


def fingerprints_in(fingerprint: str) -> tuple[str, ...]:
    """That of each table behind a source."""
    for joined in _FINGERPRINTS.among([fingerprint]):
        return tuple(joined.values["parts"])
    return (fingerprint,) if fingerprint else ()


def _labels(data: pd.DataFrame | pd.Series) -> LabelMap:
    labels = data.attrs.get("labels", {})
    names = data.columns if isinstance(data, pd.DataFrame) else [data.name]
    return {str(name): labels[name] for name in names if name in labels}


def is_simulated(*inputs: object) -> bool:
    """Whether any frame or Series comes from a simulated data set."""
    return any(
        bool(getattr(data, "attrs", {}).get(SIMULATED_COLUMN))
        or (
            isinstance(data, pd.DataFrame)
            and SIMULATED_COLUMN in data
            and bool(data[SIMULATED_COLUMN].eq(True).any())
        )
        for data in inputs
    )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result(ABC):
    """A frozen result.

    A subclass gives ``_tables`` and ``_methods``, and ``_plots`` where there is something to see.
    ``notes`` (dropped rows, the event level, caveats) stand under the first table.

    See Also
    --------
    Report, Table, Plot
    """

    estimates: pd.DataFrame
    notes: tuple[str, ...] = ()
    source: Source = Source()

    @abstractmethod
    def _tables(self) -> dict[str, Table]:
        """Tables by a short name, the main one first."""

    @abstractmethod
    def _methods(self) -> Sequence[str]:
        """What ran, in the past tense: a ``Note`` for each sentence, or one alone."""

    def _models(self) -> Sequence[ModelMethods]:
        """How the models were built that this result is about. It comes before ``_methods``."""
        return ()

    def _plots(self) -> dict[str, Plot]:
        return {}

    def concerns(self) -> list[str]:
        """What a reviewer will ask about this result."""
        return []

    def tidy(self) -> pd.DataFrame:
        """The unrounded numbers, one row per statistic and key.

        Returns
        -------
        DataFrame
            A copy, with the keys, ``statistic``, ``estimate`` and any limits and p-values.
        """
        return self.estimates.copy()

    def get(self, statistic: str, **keys: object) -> Estimate:
        """The one row of ``statistic`` with these keys, such as ``get("auc", time=12)``.

        Among several rows, the one that leaves the other keys empty is the overall one.

        Returns
        -------
        Estimate
            The row, with its columns as attributes.
        """
        rows = self.estimates[self.estimates["statistic"] == statistic]
        if rows.empty:
            known = self.estimates["statistic"].unique()
            raise OptionError(
                f"This result has no {statistic!r}.{did_you_mean(statistic, known)} "
                f"It has {listed(known, most=30)}."
            )
        for key, value in keys.items():
            check_choice("key", key, [name for name in KEYS if name in rows])
            check_choice(key, value, rows[key].dropna().unique().tolist())
            rows = rows[rows[key] == value]
        for key in (name for name in KEYS if name in rows and name not in keys):
            if rows[key].isna().any():
                rows = rows[rows[key].isna()]
        if len(rows) > 1:
            open_keys = [key for key in KEYS if key in rows and rows[key].nunique() > 1]
            example = ", ".join(f"{key}={rows[key].tolist()[0]!r}" for key in open_keys)
            raise OptionError(
                f"There are {len(rows)} rows of {statistic!r}. "
                f"Pick one, as in .get({statistic!r}, {example})."
            )
        row = {k: v.item() if isinstance(v, np.generic) else v for k, v in rows.iloc[0].items()}
        return Estimate(**{name: row.pop(name) for name in ("statistic", *FIELDS)}, others=row)

    def __getitem__(self, statistic: str) -> Estimate:
        return self.get(statistic)

    def tables(self) -> dict[str, Table]:
        """Every table of this result, by name."""
        return {
            name: self._annotated(table, main=position == 0)
            for position, (name, table) in enumerate(self._tables().items())
        }

    def table(self, name: str | None = None) -> Table:
        """The main table, or a named one from ``tables()``.

        Returns
        -------
        Table
            It prints, saves, and goes into a ``Report``.
        """
        return _pick(self.tables(), name, "table")

    def plots(self) -> dict[str, Plot]:
        """Every figure that this result can draw, by name."""
        plots = self._plots()
        if not self.source.simulated:
            return plots
        return {name: marked_simulated(plot) for name, plot in plots.items()}

    def plot(self, name: str | None = None) -> "Figure":
        """Draw the main figure, or a named one from ``plots()``.

        A notebook shows it if it ends a cell. Elsewhere in a cell, pass it to ``display``.

        Returns
        -------
        matplotlib.figure.Figure
            A new figure on each call.
        """
        return _pick(self.plots(), name, "plot").draw()

    def methods(self) -> str:
        """Sentences for a Methods section that say what ran."""
        models, own = methods_of(self)
        sentences = [*(each for model in models for each in model.sentences()), *own]
        return " ".join([*sentences, *self._simulated_notes()])

    def _simulated_notes(self) -> list[str]:
        return [SIMULATED_NOTE] if self.source.simulated else []

    def _annotated(self, table: Table, *, main: bool) -> Table:
        notes = self.notes if main else ()
        return table.with_notes(*notes, *self._simulated_notes())

    def __repr__(self) -> str:
        return "\n\n".join(map(repr, self.tables().values()))

    def _repr_html_(self) -> str:
        return "\n".join(table._repr_html_() for table in self.tables().values())


def methods_of(result: Result) -> tuple[list[ModelMethods], list[str]]:
    """A result's Methods as data: its models, and its own sentences."""
    own = result._methods()
    return list(result._models()), [own] if isinstance(own, str) else list(own)


def _pick(available: Mapping[str, Any], name: str | None, what: str) -> Any:
    if not available:
        raise OptionError(f"This result has no {what}.")
    if name is None:
        return next(iter(available.values()))
    check_choice("name", name, available)
    return available[name]


def captioned(owner: Note, caption: Cell) -> Cell:
    """A caption that opens with whose it is, such as "The Clinical model"."""
    return Text("{}. {}", _OWNER(owner=owner), caption)


def marked_simulated(plot: Plot) -> Plot:
    def draw() -> "Figure":
        figure = plot.draw()
        figure.suptitle(SIMULATED_MARK, x=0.99, ha="right", fontsize=7)
        return figure

    return replace(plot, caption=Text("{} (simulated data)", plot.caption), draw=draw)
