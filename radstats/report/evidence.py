"""Which topics of a reporting checklist a report's results answer, and where."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from radstats.data.arrays import DROPPED_ROWS
from radstats.data.cohorts.flow import Flow
from radstats.imaging.summary import Extraction
from radstats.inference.agreement.results import AgreementResult
from radstats.inference.sample_size import SampleSize
from radstats.inference.survival.power import AUCPower
from radstats.models.fit import Fit
from radstats.models.training_data.leak import GIVEN, LEAKED
from radstats.notes import Note
from radstats.outcomes.metric import METRICS
from radstats.report.placed import Placed, cited, numbered
from radstats.report.size import Size
from radstats.report.tabulate import Tabulation
from radstats.result import Result, methods_of
from radstats.tables.document import Numbered
from radstats.verbs.added_value.result import AddedValue
from radstats.verbs.compare.result import Comparison
from radstats.verbs.describe.batch_effects_result import BatchEffects
from radstats.verbs.describe.check_data import DataCheck
from radstats.verbs.describe.screen_result import Screening
from radstats.verbs.describe.table_one_result import Characteristics
from radstats.verbs.describe.time_sensitivity import TimeSensitivity
from radstats.verbs.evaluate.candidates_result import CandidateTable
from radstats.verbs.new_patients.random_split import is_internal
from radstats.verbs.study.curves import CURVES
from radstats.verbs.study.result import Study
from radstats.verbs.validate.leave_out import LeaveOut
from radstats.verbs.validate.result import Validation

# A topic, and the names of the tables and figures that answer it, or _METHODS.
_Claim: TypeAlias = tuple[str, Sequence[str]]

_METHODS = "Statistical Methods"
_IN_METHODS = (_METHODS,)
_NOT_PERFORMANCE = ("case_mix", "missing", "selection", "drop_each", "refits", "instability")
_OF_A_STUDY = (
    "performance",
    "differences",
    "measures",
    CURVES,
    "roc",
    "calibration",
    "decision_curve",
)
_OF_FEATURES = ("signature", "steps", "selection", "frequent", "ranking", "lasso")
_WHOLE_RESULT = {
    Flow: "flow",
    Characteristics: "characteristics",
    DataCheck: "preparation",
    BatchEffects: "preparation",
    Screening: "feature statistics",
    AgreementResult: "reliability",
    SampleSize: "sample size",
    AUCPower: "sample size",
}
_STEP_TOPICS = {
    "step_impute": "missing",
    "step_signature": "selection",
    "step_smote": "imbalance",
    "step_standardize": "scaling",
    "step_combat": "preparation",
    "step_keep_reliable": "reliability",
    "step_drop_correlated": "redundancy",
    "step_drop_collinear": "redundancy",
    "step_mrmr": "redundancy",
    "step_cfs": "redundancy",
}


@dataclass
class Location:
    methods: bool = False
    tables: set[Numbered] = field(default_factory=set)
    figures: set[Numbered] = field(default_factory=set)

    def __str__(self) -> str:
        parts = [_METHODS if self.methods else "", cited(self.tables, self.figures)]
        return "; ".join(filter(None, parts))


def locations(placed: Sequence[Placed], size: Size) -> dict[str, str]:
    """By topic. A table or figure that was left out of the report answers nothing."""
    found: dict[str, Location] = {}
    for entry in placed:
        for topic, names in _claims(entry, size):
            location = found.setdefault(topic, Location())
            location.methods |= _METHODS in names
            tables, figures = entry.numbers(names)
            location.tables |= tables
            location.figures |= figures
    return {topic: str(location) for topic, location in found.items() if str(location)}


def _claims(entry: Placed, size: Size) -> Iterator[_Claim]:
    result, shown = entry.result, [*entry.tables, *entry.figures]
    for kind, topic in _WHOLE_RESULT.items():
        if isinstance(result, kind):
            yield topic, shown if kind in (Flow, Characteristics) else [_METHODS, *shown]
    if isinstance(result, AgreementResult):
        yield "feature statistics", shown
    if isinstance(result, Extraction):
        yield "extraction", _IN_METHODS
        yield "number of features", ["cases"]
    main = [*list(result.tables())[:1], *(numbered([number]) for number in entry.stand_ins)]
    if DROPPED_ROWS.within(result.notes):
        yield "missing", main
    yield "missing", ["missing"]
    for fit in entry.fits:
        yield from _of_fit(fit)
    if isinstance(result, Study):
        yield "flow", ["flow"]
    if isinstance(result, Fit | Study):
        yield "counts", main
        yield "equation", ["equation"]
        yield "contributions", ["signature"]
        yield "threshold", ["cutoffs"]
        yield "tuning", ["tuning"]
        yield "updated", ["recalibration"]
        yield "feature statistics", _OF_FEATURES
        yield "number of features", ["steps"]
    if measures_performance(entry):
        yield from _of_performance(entry, main, size)


def _of_fit(fit: Fit) -> Iterator[_Claim]:
    yield from ((topic, _IN_METHODS) for topic in ("model", "counts"))
    if fit.cutoffs:
        yield "threshold", _IN_METHODS
    if fit._recalibration_sources:
        yield "updating", _IN_METHODS
    if len(fit.selected) < len(fit._layout.block):
        yield "selection", _IN_METHODS
    if "tuning" in fit._predictor.tables() or getattr(fit, "_after_selection", False):
        yield "tuning", _IN_METHODS
    if any(getattr(step, "code", "") == "signature_clipped" for step in fit._model_methods.steps):
        yield "scaling", _IN_METHODS
    for stage in getattr(fit._predictor, "stages", ()):
        if stage.code in _STEP_TOPICS:
            yield _STEP_TOPICS[stage.code], _IN_METHODS
        if stage.code == "step_keep_reliable":
            yield "robust features", _IN_METHODS
        if stage.code == "step_combat":
            yield "confounding", _IN_METHODS


def _of_performance(entry: Placed, main: list[str], size: Size) -> Iterator[_Claim]:
    result = entry.result
    yield "measures", _IN_METHODS
    shown = [n for n in (*entry.tables, *entry.figures) if n not in _NOT_PERFORMANCE]
    yield "performance", _OF_A_STUDY if isinstance(result, Study) else shown
    yield "counts", main
    yield "case mix", ["case_mix"]
    yield "feature statistics", ["selection"]
    yield "contributions", ["drop_each"]
    resampled = isinstance(result, Validation | Comparison | LeaveOut | Study | AddedValue)
    if resampled or is_on_new_patients(entry):
        yield from ((topic, _IN_METHODS) for topic in ("model", "testing"))
    if is_on_new_patients(entry):
        yield "predictions", _IN_METHODS
    if isinstance(result, LeaveOut) or is_external(entry):
        yield "external", _IN_METHODS
    if _is_cross_validated(result):
        yield "internal", _IN_METHODS
    if _is_cross_validated(result) or isinstance(result, LeaveOut) or is_on_new_patients(entry):
        yield from _of_held_out(result, main)
    if isinstance(result, LeaveOut) or getattr(result, "groups", None) is not None:
        yield "heterogeneity methods", _IN_METHODS
    if isinstance(result, Study) and len(result.external) > 1:
        yield "heterogeneity", main
    yield "heterogeneity", main if isinstance(result, LeaveOut) else ["subgroups"]
    if result.estimates["statistic"].str.endswith("_difference").any():
        yield "tests", _IN_METHODS
    if size.contrasts(result) or _has_clinical_comparator(result):
        yield "comparator methods", _IN_METHODS
        yield "comparator", [*main, "differences", "added_value", "gains"]


def _is_cross_validated(result: Result) -> bool:
    if isinstance(result, Validation):
        return "cv" in result.method_names
    if isinstance(result, Comparison):
        return not result.fits
    return isinstance(result, Study | AddedValue)


def _of_held_out(result: Result, main: list[str]) -> Iterator[_Claim]:
    """A score of unknown origin may have seen the held-out patients, so it vouches for nothing."""
    if made_elsewhere(result):
        return
    yield "partitioning", _IN_METHODS
    yield "held-out performance", [*main, "gains"]
    statistics = result.estimates["statistic"]
    if statistics.str.endswith("calibration_slope").any() and not isinstance(result, AddedValue):
        yield "calibration", ["performance", "calibration", CURVES]


def made_elsewhere(result: Result) -> list[Note]:
    """The notes that say that a score was pasted into the data."""
    models, own = methods_of(result)
    sentences = [*(step for model in models for step in model.steps), *own]
    return LEAKED.among(result.notes) or GIVEN.among(sentences)


def _has_clinical_comparator(result: Result) -> bool:
    if isinstance(result, AddedValue):
        return bool(result.named)
    if not isinstance(result, Study):
        return False
    has_block = {name: bool(fit._layout.block) for name, fit in result.fits.items()}
    return any(has_block.values()) and not has_block.get(result.reference)


def measures_performance(entry: Placed) -> bool:
    """Whether the result says how well predictions do, and is no description of features."""
    result = entry.result
    if isinstance(result, Fit | Screening | BatchEffects | TimeSensitivity | Tabulation):
        return False
    return bool(result.estimates["statistic"].isin(list(METRICS)).any())


def is_on_new_patients(entry: Placed) -> bool:
    """Whether this is ``evaluate`` or ``compare`` of frozen fits, on patients new to them."""
    if isinstance(entry.result, Comparison):
        return bool(entry.fits)
    if isinstance(entry.result, Study):
        return len(entry.result._cohorts) > 1
    return getattr(entry.result, "apparent", None) is False


def is_external(entry: Placed) -> bool:
    """Whether the new patients are no random split of the development cohort's own table."""
    if isinstance(entry.result, Study):
        return bool(entry.result.external)
    is_new = is_on_new_patients(entry) or isinstance(entry.result, CandidateTable)
    return is_new and not is_internal(entry.result.notes)
