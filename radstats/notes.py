"""Notes, Methods and reviewers' questions as data: a code and values, which become text last."""

import re
import string
from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import KW_ONLY, dataclass
from numbers import Integral, Real
from typing import Any, Self

import numpy as np

from radstats.errors import OptionError

_TEMPLATES: dict[str, str] = {}
_DETAILS: set[str] = set()
_NUMERAL = re.compile(r"\d[\d.]*")
_WORD = re.compile(r"#(rows|row|event|outcome|unit|fewer)\b")
# After a number, as in os_5_years, the word is that of a horizon, and no unit of the column.
_TIME_UNIT = re.compile(r"(?<![a-z\d])(?<!\d[ _.-])(?:hours|days|weeks|months|years)(?![a-z])")
# The code of the note that says which level is the event, such as "status = dead".
EVENT_CODING = "event_coding"
PATIENTS = ("patient", "patients")


@dataclass(frozen=True)
class Words:
    """What a study calls its rows (one, and several), its event and its unit of time.

    The defaults are those of a terminal, where the reader has the data frame in mind.
    """

    row: tuple[str, str] = ("row", "rows")
    event: str = ""
    time: str = ""
    fewer: str = " (fewer folds if events were few)"

    def filled(self, text: str) -> str:
        """Our own text, with a word in place of each ``#row``, ``#rows`` and ``#event``."""
        words = {"row": self.row[0], "rows": self.row[1], "event": self.event or "the event"}
        words["fewer"] = self.fewer
        words["outcome"] = self.event or "the outcome"
        words["unit"] = f", {self.time}" if self.time else ""
        return _WORD.sub(lambda match: words[match[1]], text)


def time_unit_in(name: str) -> str:
    """The one unit of time that a column's name or label holds, or nothing."""
    units = set(_TIME_UNIT.findall(name.lower()))
    return units.pop() if len(units) == 1 else ""


def check_time_unit(unit: str, column: str) -> None:
    if (named := time_unit_in(column)) and time_unit_in(unit) not in ("", named):
        raise OptionError(
            f"The times are said to be in {unit}, but their column is named {column!r}. Give "
            f"{named!r} as the unit, or rename the column."
        )


@dataclass(frozen=True)
class Sentence:
    """A wording, declared once under a code. Called with its values, it gives a ``Note``.

    A saved fit holds codes and values, so a wording may change but its code and fields may not.
    A report puts a ``detail`` of the Methods in its supplement, so it must read well alone.

    ==========================  ===================================================================
    ``{n}``, ``{x:.2f}``        A number, in the document's style. ``{seed:d}`` has no separators
    ``{n:row|rows}``            The word that suits a count, or the length of a list
    ``{x}``, ``{x!r}``          Users' text, which is never restyled; or another note
    ``{x:name}``, ``{x:term}``  A column, in quotes or bare, or else its label
    ``{x:prose}``               As ``{x:term}``, but without the label's unit
    ``{x:event}``               The user's word for the event, or else as ``{x:prose}``
    ``{x:formula}``             A formula: as typed, or in a report "based on age and stage"
    ``{x:capital}``             A phrase of ours that opens a sentence; ``{x:lower}`` is the reverse
    ``{x:*, }``                 A list, with this between its items
    ``{x:and}``                 A list as "a, b and c"; ``{x:or}`` likewise
    ``{#row}``, ``{#rows}``     "row" or, in a report, "patient" or "lesion"; ``{n:#row|#rows}`` too
    ``{n:from}``                " from 80 patients", or nothing where a row is called a patient
    ``{#event}``                "the event", or the user's word for it, such as "death"
    ``{#outcome}``              As ``{#event}``, but by default "the outcome"
    ``{#unit}``                 ", months", or nothing where the unit of time is unknown
    ``{#fewer}``                " (fewer folds if events were few)", which a report says only once
    ``{t:time}``                "time 24" or, where the unit is known, "24 months"; also of a list
    ``{@Firth 1993}``           A citation; ``{@Firth 1993:t}`` gives Firth (1993)
    ``{0.5}``, ``{p}``          A fixed number, and the letter of "p-value", in the document's style
    ==========================  ===================================================================

    Examples
    --------
    >>> lost = Sentence("example", "{n} {n:row lacks|rows lack} {column:name}.")
    >>> note = lost(n=1200, column="age")
    >>> print(note, note.code, note.values)
    1,200 rows lack 'age'. example {'n': 1200, 'column': 'age'}
    """

    code: str
    template: str
    _: KW_ONLY
    detail: bool = False

    def __post_init__(self) -> None:
        if _TEMPLATES.setdefault(self.code, self.template) != self.template:
            raise ValueError(f"Two sentences have the code {self.code!r}.")
        if self.detail:
            _DETAILS.add(self.code)

    def __call__(self, **values: Any) -> "Note":
        return Note(self.code, values)

    def among(self, notes: Iterable[object]) -> list["Note"]:
        """Those of ``notes`` that are this sentence, whatever their values."""
        return [note for note in notes if isinstance(note, Note) and note.code == self.code]

    def within(self, notes: Iterable[object]) -> list["Note"]:
        """As ``among``, and also where it is nested in another note."""
        outer = list(_notes_in(tuple(notes)))
        inner = [found for note in outer for found in self.within(note.values.values())]
        return [*self.among(outer), *inner]


class Writer:
    """Turns a note's values into text, as on a terminal. A document has a writer of its own."""

    @property
    def p_symbol(self) -> str:
        return "p"

    @property
    def words(self) -> Words:
        return Words()

    def note(self, note: "Note") -> str:
        if note.code == EVENT_CODING and self.words.event:
            return self.words.event
        pieces, writer = [], self
        for literal, field, spec, conversion in _parsed(note.code):
            pieces.append(literal)
            writer = writer.after(literal)
            if field is not None:
                pieces.append(writer._field(note, field, spec or "", conversion))
        return "".join(pieces)

    def after(self, text: str) -> Self:
        """The writer of what follows this text of ours, which may leave it in mid-sentence."""
        return self

    def count(self, value: int) -> str:
        return f"{value:,}"

    def numeral(self, digits: str) -> str:
        return digits

    def name(self, name: str, *, quoted: bool) -> str:
        return repr(name) if quoted else name

    def in_prose(self, name: str) -> str:
        return name

    def formula(self, formula: str) -> str:
        return formula

    def text(self, text: str) -> str:
        return text

    def _field(self, note: "Note", field: str, spec: str, conversion: str | None) -> str:
        if field.startswith("@"):
            authors, _, year = field[1:].rpartition(" ")
            return f"{authors} ({year})" if spec == "t" else field[1:]
        if _NUMERAL.fullmatch(field):
            return self.count(int(field)) if field.isdigit() else self.numeral(field)
        if field.startswith("#"):
            return self._value(self.words.filled(field), spec)
        if field == "p":
            return self.p_symbol
        value = note.values[field]
        return repr(value) if conversion else self._value(value, spec)

    def _value(self, value: Any, spec: str) -> str:
        if "|" in spec and not spec.startswith("*"):
            one, several = self.words.filled(spec).split("|")
            return one if (len(value) if isinstance(value, tuple) else value) == 1 else several
        if spec.startswith("*"):
            return spec[1:].join(self._value(item, "") for item in value)
        if spec in ("and", "or"):
            return _series([self._value(item, "") for item in value], spec)
        if spec == "time":
            return self._times(value if isinstance(value, tuple) else (value,))
        if spec == "from":
            is_said = self.words.row == PATIENTS
            return "" if is_said else f" from {self.count(value)} {PATIENTS[value != 1]}"
        if spec in ("capital", "lower"):
            phrase = self._value(value, "")
            return (phrase[:1].upper() if spec == "capital" else phrase[:1].lower()) + phrase[1:]
        if isinstance(value, Note):
            return self.note(value)
        if spec == "event" and self.words.event:
            return self.words.event
        if spec in ("name", "term"):
            return self.name(str(value), quoted=spec == "name")
        if spec in ("prose", "event"):
            return self.in_prose(str(value))
        if spec == "formula":
            return self.formula(value)
        if isinstance(value, bool) or not isinstance(value, Real):
            return self.text(value if isinstance(value, str) else str(value))
        if isinstance(value, Integral) and not spec:
            return self.count(int(value))
        return self.numeral(format(value, spec or "g"))

    def _times(self, times: tuple[Any, ...]) -> str:
        numbers = _series([self._value(time, "g") for time in times], "and")
        if unit := self.words.time:
            return f"{numbers} {unit.removesuffix('s') if times == (1,) else unit}"
        return f"{'time' if len(times) == 1 else 'times'} {numbers}"


def _series(items: list[str], conjunction: str) -> str:
    return f" {conjunction} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


class Note(str):
    """A sentence's ``code`` and ``values``. It is also its own plain text, so it prints and joins.

    The program reads the code and the values, never the text. Pass a note on whole, or as a value
    of another: joined into a string, it loses its citations and a document's style and labels.
    """

    code: str
    values: Mapping[str, Any]

    def __new__(cls, code: str, values: Mapping[str, Any]) -> Self:
        draft = super().__new__(cls)
        draft.code, draft.values = code, {name: _plain(value) for name, value in values.items()}
        note = super().__new__(cls, Writer().note(draft))
        note.code, note.values = draft.code, draft.values
        return note

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored, (self.code, _TEMPLATES[self.code], self.values)

    @property
    def sentence(self) -> Sentence:
        return Sentence(self.code, _TEMPLATES[self.code], detail=self.code in _DETAILS)

    @property
    def citations(self) -> list[str]:
        """The keys of the papers that it cites, with those of the notes within it."""
        fields = [field for _, field, _, _ in _parsed(self.code) if field]
        own = [field[1:] for field in fields if field.startswith("@")]
        inner = _notes_in(tuple(self.values.values()))
        return list(dict.fromkeys([*own, *(key for note in inner for key in note.citations)]))

    @property
    def has_inner_folds(self) -> bool:
        """Whether it, or a note within it, has a ``{#fewer}``."""
        inner = _notes_in(tuple(self.values.values()))
        return "{#fewer}" in _TEMPLATES[self.code] or any(each.has_inner_folds for each in inner)

    @property
    def formulas(self) -> list[str]:
        """The formulas that it holds, with those of the notes within it."""
        fields = [field for _, field, spec, _ in _parsed(self.code) if field and spec == "formula"]
        inner = (text for note in _notes_in(tuple(self.values.values())) for text in note.formulas)
        return list(dict.fromkeys([*(self.values[field] for field in fields), *inner]))


_figure_writer: ContextVar[Writer | None] = ContextVar("figure_writer", default=None)


@contextmanager
def figures_written_by(writer: Writer) -> Iterator[None]:
    """While a document draws its figures, ``in_figure`` has its words."""
    token = _figure_writer.set(writer)
    try:
        yield
    finally:
        _figure_writer.reset(token)


def in_figure(note: Note) -> str:
    """A note as the text of a figure that is being drawn."""
    return (_figure_writer.get() or Writer()).note(note)


def figure_words() -> Words:
    """Those of the document whose figure is being drawn."""
    return (_figure_writer.get() or Writer()).words


def templates() -> Mapping[str, str]:
    """The wording of each sentence that has been declared, by its code."""
    return _TEMPLATES


def _restored(code: str, template: str, values: Mapping[str, Any]) -> Note:
    # Another process may not have imported the file that declares the sentence.
    return Sentence(code, _TEMPLATES.get(code, template))(**values)


def _parsed(code: str) -> Iterable[tuple[str, str | None, str | None, str | None]]:
    return string.Formatter().parse(_TEMPLATES[code])


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, Iterable) and not isinstance(value, str):
        return tuple(map(_plain, value))
    return value


def _notes_in(value: Any) -> Iterator[Note]:
    if isinstance(value, Note):
        yield value
    elif isinstance(value, tuple):
        for item in value:
            yield from _notes_in(item)


_NAME = Sentence("name", "{name:name}")
_TERM = Sentence("term", "{name:term}")
_QUOTED = Sentence("quoted", "{text!r}")
_LIST = Sentence("list", "{items:*, }")
_CUT_LIST = Sentence("cut_list", "{items:*, } and {more} more")
_PARAGRAPH = Sentence("paragraph", "{sentences:* }")
LABELLED = Sentence("labelled", "{label}: {text}")
QUESTION = Sentence("question", "{finding} {question}")
ROWS_HEADING = Sentence("rows_heading", "{#rows:capital}")()
TIME_HEADING = Sentence("time_heading", "Time{#unit}")()
_ALONE = Sentence("column_alone", "{name:prose} alone")
_AND_OF = Sentence("models_and_columns", "{models} and {columns:* and }")
_MODEL = Sentence("model_named", "the {name} model")
_MODELS = Sentence("models_named", "the {names:and} models")
_AS_NAMED = Sentence("models_as_named", "{names:and}")


def the_models(*called: str, columns: Container[str] = ()) -> Note:
    """By their names, as in "the Clinical model". Of the ``columns``, as in "size alone"."""
    if alone := [_ALONE(name=name) for name in called if name in columns]:
        models = [name for name in called if name not in columns]
        return (
            _AND_OF(models=the_models(*models), columns=alone) if models else _AS_NAMED(names=alone)
        )
    bare = [name for name in called if not {"model", "scenario"} & {*name.lower().split()}]
    if len(bare) < len(called):
        return _AS_NAMED(names=[_MODEL(name=name) if name in bare else name for name in called])
    return _MODEL(name=called[0]) if len(called) == 1 else _MODELS(names=called)


def models_named(note: Note) -> tuple[str, ...]:
    """The names in a note from ``the_models``, and none for any other."""
    if note.code == _MODEL.code:
        return (note.values["name"],)
    return note.values["names"] if note.code == _MODELS.code else ()


def first_of(items: Iterable[object], *, most: int = 5) -> Note:
    """A list for a note, such as ``a, b and 3 more``. Only what is shown is kept."""
    every = list(items)
    if len(every) <= most:
        return _LIST(items=every)
    return _CUT_LIST(items=every[:most], more=len(every) - most)


def names(columns: Iterable[object], *, most: int = 5, quoted: bool = True) -> Note:
    """Columns for a note, which a document replaces with their labels."""
    every, sentence = list(columns), _NAME if quoted else _TERM
    return first_of([*(sentence(name=name) for name in every[:most]), *every[most:]], most=most)


def levels(values: Iterable[object], *, most: int = 5) -> Note:
    """Levels or row labels for a note, as they are in the data."""
    every = list(values)
    shown = [
        _QUOTED(text=str(each)) if isinstance(each, str) else str(each) for each in every[:most]
    ]
    return first_of([*shown, *every[most:]], most=most)


def over_times(sentences: Iterable[str]) -> list[str]:
    """Sentences that differ in their ``{time:time}`` alone become one, in the first one's place."""
    kept: list[str] = []
    places: dict[str, int] = {}
    for each in sentences:
        if not (isinstance(each, Note) and "{time:time}" in each.sentence.template):
            kept.append(each)
            continue
        timeless = each.sentence(**{**each.values, "time": ()})
        if (place := places.setdefault(timeless, len(kept))) == len(kept):
            kept.append(each)
        elif isinstance(earlier := kept[place], Note):
            times = np.unique(np.append(earlier.values["time"], each.values["time"]))
            kept[place] = each.sentence(**{**each.values, "time": times})
    return kept


def paragraph(sentences: Iterable[str]) -> Note:
    """Several sentences as one footnote."""
    return _PARAGRAPH(sentences=sentences)


def ask(finding: Note, question: Note) -> Note:
    """A reviewer's question. A report asks it once, after all the findings that raise it."""
    return QUESTION(finding=finding, question=question)


@dataclass(frozen=True)
class ModelMethods:
    """How one model was built: a first sentence that names it, and then its ``steps``.

    Each is a ``Note``, or the plain text of a user's own step. Only a comparison gives a ``name``.
    """

    opening: str
    steps: tuple[str, ...] = ()
    name: str = ""
    is_fitted: bool = True

    def sentences(self) -> list[str]:
        opening = self.opening
        if self.name and self.is_fitted:
            opening = LABELLED(label=self.name, text=opening)
        return [opening, *self.steps]
