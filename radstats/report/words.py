"""A report's words for its rows, its event and its unit of time, as stated or as the data show."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from radstats.data.classes import ClassResponse
from radstats.data.cohorts.flow import Flow
from radstats.data.layout import _ROWS_AND_PATIENTS, Counts, Response
from radstats.errors import OptionError, check_choice, listed
from radstats.inference.binary.rows import EVENT_COUNT, EVENT_COUNT_IN_CLUSTERS
from radstats.models.fit import Fit
from radstats.notes import (
    PATIENTS,
    Note,
    Sentence,
    Words,
    check_time_unit,
    models_named,
    names,
    the_models,
    time_unit_in,
)
from radstats.report.formulas import Predictors
from radstats.report.placed import Placed
from radstats.result import Result, Source
from radstats.tables.labels import Labels
from radstats.tables.styles import Style, plain
from radstats.tables.wording import Wording
from radstats.verbs.compare.result import Comparison
from radstats.verbs.describe.table_one_result import NO_OR_YES, Characteristics
from radstats.verbs.follow_up.risk_groups_result import RiskGroups
from radstats.verbs.study.result import Study

_LESIONS, _OBSERVATIONS = ("lesion", "lesions"), ("observation", "observations")
_EXAMPLE = "{'event': 'death', 'time': 'months', 'row': 'nodule'}"

_BASED_ON = Sentence("words_based_on", "based on {terms}")
_WITH_AND_WITHOUT = Sentence("words_with_and_without", "with and without {#event}")()
_NO_EVENT = Sentence(
    "words_no_event",
    "The text has no word for the event, {event}. Give one, as in words={{'event': 'death'}}.",
)
_NO_UNIT = Sentence(
    "words_no_unit",
    "Times have no unit, since the name {column!r} gives none. State it, as in "
    "words={{'time': 'months'}}.",
)
_NO_LABELS = Sentence(
    "words_no_labels",
    "The tables show {columns} as named in the data. Give labels and units, as in "
    "labels={{'age': ('Age', 'years')}}.",
)
_ROW_GUESSED = Sentence(
    "words_row_guessed",
    "Some patients have several rows, which the text calls {#rows}. For another word, give "
    "words={{'row': 'scan'}}.",
)()


@dataclass(frozen=True)
class ManuscriptWording(Wording):
    """In a manuscript, a formula is put into words, and a bare column is not called a model."""

    columns: frozenset[str] = frozenset()
    outcomes: frozenset[str] = frozenset()

    def note(self, note: Note) -> str:
        if self.columns.intersection(called := models_named(note)):
            note = the_models(*called, columns=self.columns)
        elif self.words.event and NO_OR_YES.among([note]):
            note = _WITH_AND_WITHOUT if note.values["column"] in self.outcomes else note
        return super().note(note)

    def formula(self, formula: str) -> str:
        if "~" not in formula:
            return super().formula(formula)
        return self.note(_BASED_ON(terms=Predictors.of(formula).in_words()))


@dataclass(frozen=True)
class Voice:
    """What the user said of how a report is written."""

    style: Style
    labels: Labels
    stated: Mapping[str, Any]

    def wording(self, results: Sequence[Result]) -> Wording:
        """The user's labels come first, then those of the results' data, from the last back."""
        labels = self.labels.over(Source.joined(result.source for result in results).labels)
        # Once it is known as a category, stage[II] can be told from a column such as volume[ml].
        labels = labels.over({name: name for fit in _fits(results) for name in fit._layout.levels})
        responses = _responses(results)
        events = dict.fromkeys(str(response.coding) for response in responses)
        if "event" in self.stated and len(events) > 1:
            raise OptionError(
                f"words= names one event, and this report's models have several: {listed(events)}. "
                "Leave 'event' out, or make a report for each."
            )
        for column in _time_columns(responses):
            check_time_unit(self.stated.get("time", ""), column)
        words = Words(
            self.stated.get("row") or _row(results),
            self.stated.get("event", ""),
            self.stated.get("time") or _time_unit(responses, labels),
            fewer="",
        )
        return ManuscriptWording(
            self.style,
            labels,
            words,
            columns=_bare_columns(results),
            outcomes=frozenset(column for each in responses for column in each.columns),
        )

    def reminders(self, results: Sequence[Result]) -> Iterator[Note]:
        """The words that the authors have yet to supply or confirm."""
        wording, responses = self.wording(results), _responses(results)
        words = wording.words
        has_event = not any(isinstance(response, ClassResponse) for response in responses)
        if has_event and not words.event and len({str(each.coding) for each in responses}) == 1:
            yield _NO_EVENT(event=responses[0].coding.phrase())
        if not words.time:
            yield from (_NO_UNIT(column=column) for column in _time_columns(responses)[:1])
        if "row" not in self.stated and words.row != PATIENTS:
            yield _ROW_GUESSED
        named = dict.fromkeys(name for fit in _fits(results) for name in fit.needed.named)
        if bare := [name for name in named if wording.labels.term(name) == name]:
            yield _NO_LABELS(columns=names(bare))


def checked_words(words: object) -> dict[str, Any]:
    if not isinstance(words, Mapping | None):
        raise OptionError(f"words must be a dict, such as {_EXAMPLE}.")
    checked: dict[str, Any] = {}
    for key, word in (words or {}).items():
        check_choice("words", key, ("event", "time", "row"))
        match key, word:
            case "row", (str(one), str(several)):
                checked[key] = plain(one), plain(several)
            case "row", str() if word.strip():
                if word.endswith("s"):
                    raise OptionError(
                        f"The plural of {word!r} is not plain. Give the singular, or both, as in "
                        "'row': ('metastasis', 'metastases')."
                    )
                checked[key] = plain(word), f"{plain(word)}s"
            case _, str() if word.strip():
                checked[key] = plain(word)
            case _:
                raise OptionError(f"The word for {key!r} must be text, as in {_EXAMPLE}.")
    return checked


def _fits(results: Sequence[Result]) -> list[Fit]:
    return [fit for result in results for fit in Placed(result).fits]


def _bare_columns(results: Sequence[Result]) -> frozenset[str]:
    """The names under which columns were compared, unless a model has the same."""
    compared = [result for result in results if isinstance(result, Comparison)]
    for study in (result for result in results if isinstance(result, Study)):
        compared += [cohort.comparison for cohort in study._cohorts.values()]
    models = {model.name for result in results for model in result._models()}
    return frozenset(name for each in compared for name in each.columns) - models


def _responses(results: Sequence[Result]) -> list[Response]:
    own = [result.response for result in results if isinstance(result, RiskGroups | Comparison)]
    return [*own, *(fit._layout.response for fit in _fits(results))]


def _time_columns(responses: Sequence[Response]) -> list[str]:
    return list(dict.fromkeys(each.time for each in responses if each.time is not None))


def _time_unit(responses: Sequence[Response], labels: Labels) -> str:
    """The one unit that the name or the label of every column of times holds."""
    units = {time_unit_in(f"{name} {labels.term(name)}") for name in _time_columns(responses)}
    return units.pop() if len(units) == 1 else ""


def _row(results: Sequence[Result]) -> tuple[str, str]:
    """Beside results of one row a patient, no one word but "observation" suits all."""
    sizes = [size for result in results for size in _sizes(result)]
    if all(patients in (None, rows) for rows, patients in sizes):
        return PATIENTS
    return _OBSERVATIONS if any(patients is None for _, patients in sizes) else _LESIONS


def _sizes(result: Result) -> Iterator[tuple[float, float | None]]:
    """The rows of each sample, and its patients if they were told apart."""
    counts = [fit._counts for fit in Placed(result).fits]
    if isinstance(result, Study):
        counts += [cohort.comparison.counts for cohort in result._cohorts.values()]
    if isinstance(own := getattr(result, "counts", None), Counts):
        counts.append(own)
    yield from ((each.rows, each.patients) for each in counts)
    yield from ((note.values["rows"], None) for note in EVENT_COUNT.within(result.notes))
    for note in EVENT_COUNT_IN_CLUSTERS.within(result.notes):
        yield note.values["rows"], note.values["clusters"]
    for note in _ROWS_AND_PATIENTS.within(result.notes):
        yield note.values["rows"], note.values["patients"]
    if isinstance(result, Characteristics) and result.clustered:
        largest = result.estimates.groupby("statistic")["estimate"].max()
        yield largest["n"], largest["patients"]
    if isinstance(result, Flow) and result.cluster:
        stages = (stage for _, _, stage in result._steps() if stage.unit is None)
        yield from ((stage.rows.sum(), len(stage.rows)) for stage in stages)
