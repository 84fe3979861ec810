"""The Methods section: under subheadings, with nothing said twice."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby
from typing import TypeAlias

from radstats.data.cohorts.flow import Flow
from radstats.imaging.summary import Extraction
from radstats.inference.agreement.results import AgreementResult
from radstats.inference.sample_size import SampleSize
from radstats.inference.survival.power import AUCPower
from radstats.notes import LABELLED, ModelMethods, Note, Sentence, over_times, the_models
from radstats.outcomes.metric import METRICS
from radstats.report.evidence import is_external, is_on_new_patients
from radstats.report.formulas import Predictors
from radstats.report.model_names import ModelNames, is_recipe_of
from radstats.report.placed import Placed
from radstats.report.references import REFERENCES
from radstats.result import SIMULATED_NOTE, Result, methods_of
from radstats.verbs.added_value.result import AddedValue
from radstats.verbs.associations.result import Associations
from radstats.verbs.compare.result import Comparison
from radstats.verbs.describe.batch_effects_result import BatchEffects
from radstats.verbs.describe.check_data import DataCheck
from radstats.verbs.describe.screen_result import Screening
from radstats.verbs.describe.table_one_result import Characteristics
from radstats.verbs.describe.time_sensitivity import TimeSensitivity
from radstats.verbs.follow_up.risk_groups_result import RiskGroups
from radstats.verbs.infer.result import Inference
from radstats.verbs.study.result import (
    ADDED,
    ASSOCIATIONS,
    EXTERNAL,
    FURTHER,
    GROUPS,
    INTERNAL,
    Study,
)
from radstats.verbs.validate.leave_out import LeaveOut
from radstats.verbs.validate.result import Validation

Sentences: TypeAlias = tuple[str, ...]

_PATIENTS, _FEATURES, _MODELS = "Patients", "Features", "Model development"
_OTHER = "Statistical analysis"
_ORDER = (
    _PATIENTS,
    _FEATURES,
    _MODELS,
    ASSOCIATIONS,
    INTERNAL,
    ADDED,
    FURTHER,
    EXTERNAL,
    GROUPS,
    _OTHER,
)
_HEADINGS: dict[str, tuple[type, ...]] = {
    _PATIENTS: (Flow, Characteristics, DataCheck, SampleSize, AUCPower),
    _FEATURES: (Extraction, AgreementResult, BatchEffects, Screening, TimeSensitivity),
    INTERNAL: (Validation, LeaveOut, Comparison),
    ADDED: (AddedValue,),
    ASSOCIATIONS: (Associations,),
    GROUPS: (RiskGroups,),
}
_SURNAMES = {key.split()[0] for key in REFERENCES} | {"Pearson", "Spearman", "Wald", "Gaussian"}
_COMMON_WORD = re.compile(r"[A-Z][a-z-]*(?=[ ,])")
_FINAL = "model_final"
_PLAIN_OPENINGS = ("model_developed", "model_developed_from", "comparison_unfitted")

_BASED_ON = Sentence("report_based_on", "{model:capital} was based on {terms}.")
_DEVELOPED = Sentence("report_developed", "{models:capital} {n:was|were} developed on {counts}.")
_THE_MODEL = Sentence("report_the_model", "the model")()
_IT = Sentence("report_it", "it")()
_BOTH = Sentence("report_both", "both models")()
_ALL = Sentence("report_all", "all the models")()
_EACH = Sentence("report_each", "each model")()
_EACH_OF = Sentence("report_each_of", "each of {models}")
_OPENING = Sentence("report_opening", "{subject:capital}")
_FOR = Sentence("report_for", "For {models}, {sentence:lower}")
_FOR_AS_WRITTEN = Sentence("report_for_as_written", "For {models}, {sentence}")


@dataclass(frozen=True)
class _Account:
    """The sentences of one model, or of one result about a model of that name."""

    name: str
    sentences: Sentences


def methods_sections(
    results: Sequence[Result], *, details: bool = False
) -> dict[str, list[Sentences]]:
    """Paragraphs by subheading: of the main text, or else the ``details`` for the supplement.

    What several models share is said once, for all of them.
    """
    names = ModelNames.among(results)
    sections = {_MODELS: _development(names.by_model, details=details)}
    verbs: dict[tuple[str, object], list[_Account]] = {}
    for result in results:
        for heading, own in _by_heading(result).items():
            kept = _of_part(over_times(own), details=details)
            name = names.of_result(result)
            # Results that name no model have nothing to tell them apart but their sentences.
            verb: object = type(result) if name else result
            if kept:
                verbs.setdefault((heading, verb), []).append(_Account(name, kept))
    said: set[str] = set()
    restated = _restated([s for own in verbs.values() for each in own for s in each.sentences])
    for (heading, verb), accounts in sorted(verbs.items(), key=lambda v: _ORDER.index(v[0][0])):
        # These two tell a model's steps in the midst of their own.
        known = set() if isinstance(verb, Inference | LeaveOut) else said | restated
        fresh = [
            _Account(a.name, _unsaid(a, known, lead=bool(a.name) and not details)) for a in accounts
        ]
        sections.setdefault(heading, []).append(_merged(fresh, everyone=()))
        said.update(set.intersection(*(set(each.sentences) for each in accounts)))
    paragraphs = {h: list(dict.fromkeys(filter(None, sections.get(h, ())))) for h in _ORDER}
    return {heading: own for heading, own in paragraphs.items() if own}


def _of_part(sentences: Sequence[str], *, details: bool) -> Sentences:
    told = (each for each in sentences if each and each != SIMULATED_NOTE)
    return tuple(each for each in told if _is_detail(each) == details)


def _is_detail(sentence: object) -> bool:
    """Also where it is nested, as in "In stratum 1: ..."."""
    if not isinstance(sentence, Note):
        return False
    return sentence.sentence.detail or _is_detail(sentence.values.get("sentence"))


def _unsaid(account: _Account, known: set[str], *, lead: bool) -> Sentences:
    """With ``lead``, the first sentence stays: it says what was done to the model."""
    first = account.sentences[:1] if lead else ()
    rest = (each for each in account.sentences[len(first) :] if each not in known)
    return *first, *(dict.fromkeys(rest) if known else rest)


def _by_heading(result: Result) -> Mapping[str, Sequence[str]]:
    if isinstance(result, Study):
        return result._sections()
    heading = next((h for h, kinds in _HEADINGS.items() if isinstance(result, kinds)), _OTHER)
    if heading != GROUPS and is_on_new_patients(Placed(result)):
        heading = EXTERNAL if is_external(Placed(result)) else FURTHER
    return {heading: methods_of(result)[1]}


def _restated(sentences: Sequence[str]) -> set[str]:
    """A metric's own brief sentence, where a fuller one cites the same papers."""
    brief = {metric.methods for metric in METRICS.values()}
    notes = [each for each in sentences if isinstance(each, Note)]
    cited = {key for note in notes if note not in brief for key in note.citations}
    return {
        note for note in notes if note in brief and note.citations and {*note.citations} <= cited
    }


def _development(names: Mapping[ModelMethods, str], *, details: bool) -> list[Sentences]:
    models: dict[str, ModelMethods] = {}
    for model, name in sorted(names.items(), key=lambda pair: not pair[0].is_fitted):
        # One name may stand for a fit, and for the same model in cross-validation or another.
        if name not in models:
            models[name] = model
        elif not is_recipe_of(model, models[name]):
            models[f"{name} ({len(models) + 1})"] = model
    accounts = [_Account(n, _of_part(model.steps, details=details)) for n, model in models.items()]
    steps = _merged(accounts, everyone=list(models))
    if details:
        return [steps]
    openings = [_opening(name, model) for name, model in models.items()]
    sentences = (*openings, *_samples(models))
    return [sentences, steps] if len(models) > 1 else [(*sentences, *steps)]


def _declared(model: ModelMethods) -> Note | None:
    """The opening, if it says no more than which formula was fitted, and to whom."""
    opening = model.opening
    if not isinstance(opening, Note) or opening.code not in _PLAIN_OPENINGS:
        return None
    described = opening.values["model"]
    return opening if getattr(described, "code", "") == "model_formula" else None


def _opening(name: str, model: ModelMethods) -> str:
    if (opening := _declared(model)) is None:
        return (
            LABELLED(label=name, text=model.opening) if name and model.is_fitted else model.opening
        )
    terms = Predictors.of(opening.formulas[0]).in_words(opening.values.get("n"))
    return _BASED_ON(model=the_models(name) if name else _THE_MODEL, terms=terms)


def _samples(models: Mapping[str, ModelMethods]) -> Iterator[Note]:
    by_counts: dict[str, list[str]] = {}
    for name, model in models.items():
        if (opening := _declared(model)) and "counts" in opening.values:
            by_counts.setdefault(opening.values["counts"], []).append(name)
    for counts, names in by_counts.items():
        who = _IT if len(models) == 1 else _subject(names, list(models))
        yield _DEVELOPED(models=who, n=len(names), counts=counts)


def _subject(names: Sequence[str], everyone: Sequence[str]) -> Note:
    if len(names) > 1 and set(names) == set(everyone):
        return _BOTH if len(names) == 2 else _ALL
    return the_models(*names)


def _merged(accounts: Sequence[_Account], everyone: Sequence[str]) -> Sentences:
    """Every account in its own order. Each run of sentences opens with whom it holds for."""
    sentences: list[str] = []
    owners: list[dict[str, None]] = []
    for account in accounts:
        matcher = SequenceMatcher(None, sentences.copy(), account.sentences, autojunk=False)
        for tag, start, end, first, last in reversed(matcher.get_opcodes()):
            if tag == "equal":
                for own in owners[start:end]:
                    own[account.name] = None
            else:
                sentences[end:end] = account.sentences[first:last]
                owners[end:end] = [{account.name: None} for _ in range(first, last)]
    if len(everyone) == 1:
        return tuple(sentences)
    merged: list[str] = []
    for names, run in groupby(zip(owners, sentences, strict=True), key=lambda pair: list(pair[0])):
        opening, *rest = (sentence for _, sentence in run)
        merged += [_led_by(names, everyone, opening) if all(names) else opening, *rest]
    return tuple(merged)


def _led_by(names: Sequence[str], everyone: Sequence[str], sentence: str) -> Note:
    """Our own first word loses its capital, unless it is a name."""
    models = _subject(names, everyone)
    if isinstance(sentence, Note) and getattr(sentence.values.get("subject"), "code", "") == _FINAL:
        each = _EACH if models in (_BOTH, _ALL) else _EACH_OF(models=models)
        subject = _OPENING(subject=models if len(names) == 1 else each)
        return sentence.sentence(**{**sentence.values, "subject": subject})
    word = _COMMON_WORD.match(sentence)
    is_common = isinstance(sentence, Note) and word is not None and word[0] not in _SURNAMES
    return (_FOR if is_common else _FOR_AS_WRITTEN)(models=models, sentence=sentence)
