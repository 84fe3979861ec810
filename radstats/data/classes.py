"""An outcome of three or more classes, and how a user's column becomes one."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd

from radstats.data.layout import Counts, Response
from radstats.data.outcome import EventCoding, Outcome, levels_of
from radstats.errors import DataError, OptionError, did_you_mean, listed
from radstats.notes import Note, Sentence

MOST_CLASSES = 12
_UNKNOWN = re.compile(
    r"unk(nown)?|missing|n/?a|[-?.]+"
    r"|not[ _-](applicable|assessed|available|collected|done|known|recorded|reported|tested)"
)
_UNKNOWN_CODES = (9, 88, 98, 99, 888, 999, 9999, -9, -99, -999)
# A mistyped class is rarer than its twin by this factor, and alike in this share of its letters.
_RARER, _ALIKE = 4, 0.85

_CLASSES = Sentence("classes_coding", "{column:term} in the classes {labels:*, }")
_ORDERED = Sentence("classes_coding_ordered", "{column:term} in the order {labels:* < }")
_IN_CLASS = Sentence("classes_count", "{n} in class {label}")
_BY_CLASS = Sentence("classes_counted", "{column:term}: {counts:*, }")
_BY_ORDERED_CLASS = Sentence("classes_counted_ordered", "{column:term}, lowest first: {counts:*, }")
_COUNTS = Sentence(
    "classes_counts_sentence", "{size}; {classes}. Any count of events is of class {rarest}."
)
_COUNTS_PHRASE = Sentence("classes_counts_phrase", "{size} ({classes})")


@dataclass(frozen=True, eq=False)
class Classes:
    """Each row's position in ``labels``.

    The ``events`` are the rows of the ``rarest`` class, which limits what can be learnt.
    """

    codes: np.ndarray
    labels: tuple[str, ...]
    rarest: int

    @property
    def events(self) -> np.ndarray:
        return 1.0 * (self.codes == self.rarest)

    @property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=len(self.labels))

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(self.codes[rows], self.labels, self.rarest)


@dataclass(frozen=True, eq=False)
class OrderedClasses(Classes):
    """Classes from the lowest to the highest."""


@dataclass(frozen=True)
class ClassCoding(EventCoding):
    """``event`` is the rarest of the ``levels`` in development, and ``other`` is None."""

    levels: tuple[Any, ...]
    ordered: bool

    @classmethod
    def of_classes(cls, values: pd.Series, order: tuple[Any, ...] | None) -> "ClassCoding":
        """The order is ``order``, or that of an ordered category. Numbers imply none."""
        name, levels = str(values.name), _present(values)
        if len(levels) < 3:
            raise DataError(
                f"The outcome {name!r} has only {listed(levels)}, and this model needs three or "
                "more classes. For two, use rs.Logistic."
            )
        if len(levels) > MOST_CLASSES:
            raise DataError(
                f"The outcome {name!r} has {len(levels)} different values, and a model takes at "
                f"most {MOST_CLASSES} classes. Group them into classes first."
            )
        ordered = order is not None or (_is_category(values) and values.cat.ordered)
        if order is not None:
            levels = _in_order(name, levels, order)
        sizes = [int(values.isin([level]).sum()) for level in levels]
        if order is None and not _is_category(values):
            _refuse_strays(name, dict(zip(levels, sizes, strict=True)))
        return cls(name, levels[int(np.argmin(sizes))], None, tuple(levels), bool(ordered))

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(map(label_of_class, self.levels))

    @property
    def meaning(self) -> tuple[object, ...]:
        return self.levels, self.ordered

    def classes(self, values: pd.Series) -> Classes:
        codes = np.full(len(values), -1)
        for code, level in enumerate(self.levels):
            codes[values.isin([level]).to_numpy()] = code
        if len(strange := values[codes < 0].unique().tolist()):
            raise DataError(
                f"The outcome {self.column!r} holds {listed(strange)}, but the model knows only "
                f"{listed(self.levels, most=MOST_CLASSES)}. Recode those rows or leave them out."
            )
        arrays = OrderedClasses if self.ordered else Classes
        return arrays(codes, self.labels, self.levels.index(self.event))

    def phrase(self) -> Note:
        return (_ORDERED if self.ordered else _CLASSES)(column=self.column, labels=self.labels)

    def counted_phrase(self, outcome: Outcome) -> Note:
        assert isinstance(outcome, Classes)
        pairs = zip(self.labels, outcome.sizes, strict=True)
        counts = [_IN_CLASS(label=label, n=n) for label, n in pairs]
        return (_BY_ORDERED_CLASS if self.ordered else _BY_CLASS)(column=self.column, counts=counts)


@dataclass(frozen=True)
class ClassCounts(Counts):
    rarest: str

    def sentence(self) -> Note:
        return _COUNTS(size=self._size(), classes=self.event, rarest=self.rarest)

    def phrase(self) -> Note:
        return _COUNTS_PHRASE(size=self._size(), classes=self.event)


@dataclass(frozen=True)
class ClassResponse(Response):
    coding: ClassCoding

    def read(self, data: pd.DataFrame) -> Classes:
        return self.coding.classes(data[self.coding.column])

    def counts(self, outcome: Outcome, patients: int | None) -> Counts:
        return ClassCounts(
            **vars(super().counts(outcome, patients)), rarest=label_of_class(self.coding.event)
        )


def label_of_class(level: object) -> str:
    """Whole numbers read alike, whether or not a gap has made floats of their column."""
    return str(int(level) if isinstance(level, float) and level.is_integer() else level)


def as_order(order: object) -> tuple[Any, ...] | None:
    """A caller's ``order=``, checked, as plain values."""
    if order is None:
        return None
    is_list = pd.api.types.is_list_like(order, allow_sets=False)
    given = list(order) if is_list else []  # type: ignore[call-overload]
    plain = all(pd.api.types.is_scalar(each) and pd.notna(each) for each in given)
    if not plain or len(set(given)) != len(given) or len(given) < 3:
        raise OptionError(
            f"order={order!r} must list three or more classes, each once, from the lowest to the "
            "highest, as in order=['low', 'middle', 'high']."
        )
    return tuple(each.item() if isinstance(each, np.generic) else each for each in given)


def _is_category(values: pd.Series) -> bool:
    return isinstance(values.dtype, pd.CategoricalDtype)


def _present(values: pd.Series) -> list[Any]:
    """A category's own order, or else that of size or of the alphabet, for display alone."""
    levels: list[Any] = levels_of(values)
    if _is_category(values):
        return [level for level in values.cat.categories.tolist() if level in levels]
    return sorted(levels) if pd.api.types.is_numeric_dtype(values) else levels


def _refuse_strays(name: str, sizes: dict[Any, int]) -> None:
    """A slip of the keyboard, or a code for "not known", must not become a class unseen."""
    for level, size in sizes.items():
        commoner = [other for other, n in sizes.items() if n > _RARER * size]
        alike = [
            other
            for other in commoner
            if isinstance(other, str)
            and did_you_mean(level, [other])
            and SequenceMatcher(None, str(level).casefold(), other.casefold()).ratio() > _ALIKE
        ]
        if _means_unknown(level, [other for other in sizes if other != level]):
            doubt = "looks like a code for a missing value"
        elif alike:
            doubt = f"looks like {alike[0]!r} mistyped"
        elif size == 1:
            doubt = "only one row has"
        else:
            continue
        raise DataError(
            f"The outcome {name!r} holds {level!r}, which {doubt}. Recode it, or read it as "
            "missing with rs.read(missing=). If it is a class of its own, say so by making the "
            "column a pd.Categorical."
        )


def _means_unknown(level: Any, others: list[Any]) -> bool:
    if isinstance(level, str):
        return bool(_UNKNOWN.fullmatch(level.strip().casefold()))
    is_apart = all(isinstance(other, Real) and abs(level - other) > 1 for other in others)
    return level in _UNKNOWN_CODES and is_apart


def _in_order(name: str, levels: list[Any], order: tuple[Any, ...]) -> list[Any]:
    if unlisted := [level for level in levels if level not in order]:
        unused = [each for each in order if each not in levels and isinstance(each, str)]
        raise DataError(
            f"The outcome {name!r} holds {listed(unlisted)}, which order= does not list."
            f"{did_you_mean(unlisted[0], unused)} List every class as it is in the data, or leave "
            "those rows out."
        )
    if absent := [level for level in order if level not in levels]:
        raise DataError(
            f"order= lists {listed(absent)}, which no usable row of {name!r} has, so nothing can "
            "be learnt of it. Take it out of order=."
        )
    return list(order)
