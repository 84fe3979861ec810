"""What a reviewer will ask: each result's concerns, and those that need the whole report."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

from radstats.models.fit import Fit
from radstats.notes import LABELLED, QUESTION, Sentence, ask
from radstats.report.evidence import is_external, made_elsewhere, measures_performance
from radstats.report.model_names import ModelNames
from radstats.report.placed import Placed, fits_in
from radstats.report.quoted import Printed
from radstats.report.size import Size
from radstats.report.tabulate import Tabulation
from radstats.tables.document import Numbered
from radstats.verbs.added_value.result import AddedValue
from radstats.verbs.compare.result import TIED, Comparison, calibration_concerns
from radstats.verbs.study.cohort import named_concern
from radstats.verbs.study.result import Study
from radstats.verbs.validate.leave_out import LeaveOut

# A concern, and the tables that show it.
_Raised: TypeAlias = tuple[str, list[Numbered]]

_TWO_FITS = Sentence(
    "report_two_fits",
    "{title} names two different fits: one is shown ({shown}) and another is assessed "
    "({assessed}).",
)
_WHICH_MODEL = Sentence("report_which_model", "Which model does the study put forward?")()
_EXTENT = Sentence("report_fit_extent", "{n} {n:predictor|predictors}, fitted to {rows} {#rows}")
_NOT_EXTERNAL = Sentence("report_not_external", "No model is tested on an external cohort.")()
_NOT_CHECKED = Sentence(
    "report_not_checked",
    "No model is tested on an external cohort, unless by scores whose patients were not checked "
    "against those that it learnt from.",
)()
_WHERE_FROM = Sentence(
    "report_where_from",
    "Where did that score come from, and was it built without these patients' outcomes?",
)()
_WILL_IT_HOLD = Sentence("report_will_it_hold", "Will it hold at another centre?")()


class Question(NamedTuple):
    """``findings`` raise it, each with the tables that show it. Remarks have no ``text``."""

    text: str
    findings: dict[str, list[Numbered]]


def questions(placed: Sequence[Placed], size: Size, printed: Printed) -> list[Question]:
    """One entry per question, with every finding that raises it. Mere remarks come last."""
    size.check(placed)
    grouped: dict[str, dict[str, list[Numbered]]] = {}
    for concern, tables in _raised(placed, size):
        finding, question = _parts(concern)
        shown = printed.showing(finding, tables)
        grouped.setdefault(question, {}).setdefault(finding, []).extend(shown)
    asked = [Question(text, _distinct(findings)) for text, findings in grouped.items()]
    return sorted(asked, key=lambda question: not question.text)


def _parts(concern: str) -> tuple[str, str]:
    """Its finding and its question, which a mere remark lacks."""
    for asked in QUESTION.among([concern]):
        return asked.values["finding"], asked.values["question"]
    return concern, ""


def _distinct(findings: dict[str, list[Numbered]]) -> dict[str, list[Numbered]]:
    # A comparison repeats what one of its models raised alone, after that model's name.
    repeated = {note.values["text"] for note in LABELLED.among(findings)}
    return {
        finding: [*tables, *findings.get(_unlabelled(finding), ())]
        for finding, tables in findings.items()
        if finding not in repeated
    }


def _unlabelled(finding: str) -> str:
    return next((note.values["text"] for note in LABELLED.among([finding])), "")


def _is_tie(concern: str, pairs: set[tuple[str, str]]) -> bool:
    ties = TIED.within([_parts(concern)[0]])
    return any((tie.values["first"], tie.values["second"]) in pairs for tie in ties)


def _raised(placed: Sequence[Placed], size: Size) -> Iterator[_Raised]:
    names = ModelNames.among(entry.result for entry in placed)
    tabulations = (entry.result for entry in placed if isinstance(entry.result, Tabulation))
    headings = {result: name for each in tabulations for result, name in each.headings.items()}
    for entry in (each for each in placed if not isinstance(each.result, Tabulation)):
        name, heading = names.of_result(entry.result), headings.get(entry.result, "")
        for concern, tables in _of_result(entry, size):
            yield _about(heading, _about(name, concern)), tables
    for fit, tables in fits_in(placed).items():
        yield from ((_about(names.of_fit(fit), concern), tables) for concern in fit.concerns())
    yield from _other_fit_assessed(placed)
    yield from size.tracking(placed, names)
    yield from ((concern, []) for concern in size.not_compared(placed))
    yield from ((concern, []) for concern in _not_external(placed))


def _about(name: str, concern: str) -> str:
    return named_concern(name, concern) if name else concern


def _of_result(entry: Placed, size: Size) -> Iterator[_Raised]:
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
    for finding in made_elsewhere(entry.result):
        yield ask(finding, _WHERE_FROM), entry.main_table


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
