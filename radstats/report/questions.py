"""What a reviewer will ask: each result's concerns, and those that need the whole report."""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

from radstats.models.fit import Fit
from radstats.models.training_data.leak import GIVEN, LEAKED
from radstats.notes import LABELLED, QUESTION, Note, Sentence, ask
from radstats.report.evidence import is_external, measures_performance
from radstats.report.narrative import Sentences
from radstats.report.placed import Placed, fits_in, numbered
from radstats.report.size import Size
from radstats.result import Result, methods_of
from radstats.verbs.added_value.result import AddedValue
from radstats.verbs.compare.result import TIED, Comparison, calibration_concerns
from radstats.verbs.study.result import Study
from radstats.verbs.validate.leave_out import LeaveOut

# A concern, and the tables that show it.
_Raised: TypeAlias = tuple[str, list[int]]

_MOST_FINDINGS = 2

_MORE = Sentence("report_more_findings", "There are {n} more such findings.")
_TWO_FITS = Sentence(
    "report_two_fits",
    "{title} names two different fits: one is shown ({shown}) and another is assessed "
    "({assessed}).",
)
_WHICH_MODEL = Sentence("report_which_model", "Which model does the study put forward?")()
_EXTENT = Sentence("report_fit_extent", "{n} {n:predictor|predictors}, fitted to {rows} rows")
_NOT_EXTERNAL = Sentence("report_not_external", "No model is tested on an external cohort.")()
_NOT_CHECKED = Sentence(
    "report_not_checked",
    "No model is tested on an external cohort, unless by scores whose patients were not checked "
    "against its training rows.",
)()
_WHERE_FROM = Sentence(
    "report_where_from",
    "Where did that score come from, and was it built without these patients' outcomes?",
)()
_WILL_IT_HOLD = Sentence("report_will_it_hold", "Will it hold at another centre?")()


def questions(placed: Sequence[Placed], size: Size) -> list[Sentences]:
    """One entry per question, however many results raise it."""
    size.check(placed)
    grouped: dict[str, dict[str, list[int]]] = {}
    for concern, tables in _raised(placed, size):
        finding, question = _parts(concern)
        grouped.setdefault(question, {}).setdefault(finding, []).extend(tables)
    return [_entry(question, findings) for question, findings in grouped.items()]


def _parts(concern: str) -> tuple[str, str]:
    """Its finding and its question. A mere remark stands for its own question."""
    for asked in QUESTION.among([concern]):
        return asked.values["finding"], asked.values["question"]
    return "", concern


def _entry(question: str, findings: dict[str, list[int]]) -> Sentences:
    # A comparison repeats what one of its models raised alone, after that model's name.
    repeated = {note.values["text"] for note in LABELLED.among(findings)}
    distinct = [finding for finding in findings if finding not in repeated]
    if len(distinct) > _MOST_FINDINGS:
        distinct = [distinct[0], _MORE(n=len(distinct) - 1)]
    where = numbered(number for numbers in findings.values() for number in numbers)
    return tuple(filter(None, [*distinct, question, where and f"({where})"]))


def _is_tie(concern: str, pairs: set[tuple[str, str]]) -> bool:
    ties = TIED.within([_parts(concern)[0]])
    return any((tie.values["first"], tie.values["second"]) in pairs for tie in ties)


def _raised(placed: Sequence[Placed], size: Size) -> Iterator[_Raised]:
    for entry in placed:
        against_size = list(size.no_gain(entry.result))
        # A tie with size is asked about once, as a question about size.
        ties = {
            (contrast.row.first, contrast.row.second)
            for contrast in size.contrasts(entry.result)
            if against_size and not contrast.gains
        }
        yield from ((concern, entry.main_table) for concern in against_size)
        yield from (each for each in entry.concerns().items() if not _is_tie(each[0], ties))
        yield from _miscalibrated(entry)
        yield from ((concern, entry.main_table) for concern in _made_elsewhere(entry.result))
    for fit, tables in fits_in(placed).items():
        yield from ((concern, tables) for concern in fit.concerns())
    yield from _other_fit_assessed(placed)
    yield from size.tracking(placed)
    yield from ((concern, []) for concern in size.not_compared(placed))
    yield from ((concern, []) for concern in _not_external(placed))


def _made_elsewhere(result: Result) -> list[Note]:
    models, own = methods_of(result)
    sentences = [*(step for model in models for step in model.steps), *own]
    findings = LEAKED.among(result.notes) or GIVEN.among(sentences)
    return [ask(finding, _WHERE_FROM) for finding in findings]


def _miscalibrated(entry: Placed) -> Iterator[_Raised]:
    if isinstance(entry.result, Comparison):
        tables = (
            [entry.tables["calibration"]] if "calibration" in entry.tables else entry.main_table
        )
        yield from ((concern, tables) for concern in calibration_concerns(entry.result))


def _other_fit_assessed(placed: Sequence[Placed]) -> Iterator[_Raised]:
    """Under one title, a reader takes the performance for that of the fit that is shown."""
    shown = [(entry, entry.result) for entry in placed if isinstance(entry.result, Fit)]
    known = [(fit._model_methods, fit.selected) for _, fit in shown]
    for entry in placed:
        # A comparison gives its models names of their own.
        for fit in [] if isinstance(entry.result, Comparison | Study) else entry.fits:
            namesakes = [(place, other) for place, other in shown if other.title == fit.title]
            if namesakes and (fit._model_methods, fit.selected) not in known:
                place, other = namesakes[0]
                found = _TWO_FITS(title=fit.title, shown=_extent(other), assessed=_extent(fit))
                yield ask(found, _WHICH_MODEL), [*place.main_table, *entry.main_table]


def _extent(fit: Fit) -> str:
    count = len(fit.needed.named) + len(fit.selected)
    return _EXTENT(n=count, rows=fit._counts.rows)


def _not_external(placed: Sequence[Placed]) -> Iterator[str]:
    """Only a verb that looks for the training patients can vouch that its own are new."""
    of_models = [
        entry for entry in placed if entry.fits or isinstance(entry.result, Comparison | AddedValue)
    ]
    if not of_models or any(
        is_external(entry) or isinstance(entry.result, LeaveOut) for entry in placed
    ):
        return
    unchecked = any(measures_performance(entry) for entry in placed if entry not in of_models)
    yield ask(_NOT_CHECKED if unchecked else _NOT_EXTERNAL, _WILL_IT_HOLD)
