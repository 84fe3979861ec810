"""The Methods section: under subheadings, with nothing said twice."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import chain, groupby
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
from radstats.verbs.describe.table_one_result import Characteristics, methods_of_tables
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
_MEASURES, _OTHER = "Performance measures", "Statistical analysis"
_ORDER = (
    _PATIENTS,
    _FEATURES,
    _MODELS,
    ASSOCIATIONS,
    _MEASURES,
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
_FINAL, _CURVE = "model_final", "calibration_curve_methods"
_BRIEF = ("auc_methods_brief", "survival_harrell", "survival_cases", "competing_weighted")
_OF_CANDIDATES = "search_detail"
# The sentences that say what a measure is, whoever it is measured in.
_DEFINITIONS = (
    "survival_harrell",
    "concordance_by_harrell",
    "concordance_by_uno",
    "time_auc_methods",
    "classes_hand_till",
    "classes_brier",
    "classes_kappa",
    "classes_weighted_kappa",
    "calibration_methods",
    "time_calibration_methods",
    "benefit_methods",
    "benefit_methods_clustered",
)
_PLAIN_OPENINGS = ("model_developed", "model_developed_from", "comparison_unfitted")
# In characters.
_FULL_PARAGRAPH = 180
_AMONG_SOURCES = (SIMULATED_NOTE.code, "search_formulas")
_SEARCHES = ("search_description", "stratified_description")

_BASED_ON = Sentence("report_based_on", "{model:capital} {n:was|were each} based on {terms}.")
_DEVELOPED = Sentence("report_developed", "{models:capital} {n:was|were} developed on {counts}.")
_HAD = Sentence("report_had", "{models:capital} had {n} candidate {n:feature|features}.")
_THE_MODEL = Sentence("report_the_model", "the model")()
_AS_IN_MAIN = Sentence("report_as_in_main", "The steps were those of the main text.")()
_LIKE = Sentence("report_like", "The steps were those of {model}, except as follows.")
_FEWER_FOLDS = Sentence(
    "report_fewer_folds", "Cross-validation within a model had fewer folds if events were few."
)()
_AS_ALLOWED = Sentence("report_as_allowed", "{smoothers:or}, as each model's risks allowed")
_IT = Sentence("report_it", "it")()
_THEY = Sentence("report_they", "they")()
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
    results: Sequence[Result],
    *,
    details: bool = False,
    moved: Collection[Result] = (),
    omitted: Collection[str] = (),
) -> dict[str, list[Sentences]]:
    """Paragraphs by subheading: of the main text, or else the ``details`` for the supplement.

    What several models share is said once, for all of them. All the Methods of results that were
    ``moved`` to the supplement are details, as are those of the models that only they have.
    Sentences with the ``omitted`` codes are in neither part.
    """
    names = ModelNames.among(results)
    main = [result for result in results if result not in moved]
    in_main = {names.by_model[model] for result in main for model in result._models()}
    models = {model: name for model, name in names.by_model.items() if name in in_main}
    sections = {_MODELS: _development(models, details=details)}
    if details and (others := {m: n for m, n in names.by_model.items() if m not in models}):
        sections[_MODELS] += _further_models(others, models)
    stated = [each for model in names.by_model for each in model.steps]
    stated += [each for result in results for each in methods_of(result)[1]]
    if details and any(isinstance(each, Note) and each.has_inner_folds for each in stated):
        sections[_MODELS].append((_FEWER_FOLDS,))
    verbs: dict[tuple[str, object], list[_Account]] = {}
    of_main = {s for r in main for own in _by_heading(r, main).values() for s in over_times(own)}
    for result in results if details else main:
        peers = [each for each in results if (each in moved) == (result in moved)]
        for heading, own in _by_heading(result, peers).items():
            told = [s for s in _one_curve(over_times(own)) if getattr(s, "code", "") not in omitted]
            kept = _of_part(told, details=None if result in moved else details)
            name = names.of_result(result)
            if result in moved:
                lead = kept[:1] if name else ()
                kept = (*lead, *(s for s in kept[len(lead) :] if is_detail(s) or s not in of_main))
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
    if not details and INTERNAL in sections and {FURTHER, EXTERNAL} & sections.keys():
        sections |= _with_measures_apart(sections)
    paragraphs = {h: list(dict.fromkeys(filter(None, sections.get(h, ())))) for h in _ORDER}
    return {heading: own for heading, own in paragraphs.items() if own}


def _with_measures_apart(sections: Mapping[str, list[Sentences]]) -> dict[str, list[Sentences]]:
    """What two kinds of validation both measure is defined before either."""
    both = {heading: sections.get(heading, []) for heading in (INTERNAL, FURTHER, EXTERNAL)}
    told = dict.fromkeys(s for own in both.values() for sentences in own for s in sentences)
    defined = tuple(s for code in _DEFINITIONS for s in told if getattr(s, "code", "") == code)
    return {_MEASURES: [defined]} | {
        heading: [tuple(s for s in sentences if s not in defined) for sentences in own]
        for heading, own in both.items()
    }


def _of_part(sentences: Sequence[str], *, details: bool | None) -> Sentences:
    """None stands for both parts."""
    # The simulation and a search's formulas are stated with the report's sources.
    told = (s for s in sentences if s and getattr(s, "code", "") not in _AMONG_SOURCES)
    return tuple(each for each in told if details in (None, is_detail(each)))


def is_detail(sentence: object) -> bool:
    """Also where it is nested, as in "In stratum 1: ..."."""
    if not isinstance(sentence, Note):
        return False
    inner = sentence.values.get("text" if sentence.code == LABELLED.code else "sentence")
    return sentence.sentence.detail or is_detail(inner)


def _one_curve(sentences: Sequence[str]) -> list[str]:
    """Models can differ in the form of their calibration curve, which one sentence then says."""
    curves = [s for s in sentences if isinstance(s, Note) and s.code == _CURVE]
    smoothers = dict.fromkeys(each.values["smoother"] for each in curves)
    if len(smoothers) < 2:
        return list(sentences)
    merged = curves[0].sentence(smoother=_AS_ALLOWED(smoothers=smoothers))
    return [merged if s is curves[0] else s for s in sentences if s is curves[0] or s not in curves]


def _unsaid(account: _Account, known: set[str], *, lead: bool) -> Sentences:
    """With ``lead``, the first sentence stays: it says what was done to the model."""
    first = account.sentences[:1] if lead else ()
    rest = (each for each in account.sentences[len(first) :] if each not in known)
    return *first, *(dict.fromkeys(rest) if known else rest)


def _by_heading(result: Result, peers: Sequence[Result]) -> Mapping[str, Sequence[str]]:
    if isinstance(result, Characteristics):
        return {_PATIENTS: methods_of_tables([p for p in peers if isinstance(p, Characteristics)])}
    if isinstance(result, Study):
        return result._sections()
    heading = next((h for h, kinds in _HEADINGS.items() if isinstance(result, kinds)), _OTHER)
    if heading != GROUPS and is_on_new_patients(Placed(result)):
        heading = EXTERNAL if is_external(Placed(result)) else FURTHER
    return {heading: methods_of(result)[1]}


def _restated(sentences: Sequence[str]) -> set[str]:
    """A metric's own brief sentence, where a fuller one cites the same papers."""
    notes = [each for each in sentences if isinstance(each, Note)]
    brief = {metric.methods for metric in METRICS.values()}
    brief |= {note for note in notes if note.code in _BRIEF}
    cited = {key for note in notes if note not in brief for key in note.citations}
    return {
        note for note in notes if note in brief and note.citations and {*note.citations} <= cited
    }


def _distinct(names: Mapping[ModelMethods, str]) -> dict[str, ModelMethods]:
    models: dict[str, ModelMethods] = {}
    for model, name in sorted(names.items(), key=lambda pair: not pair[0].is_fitted):
        # One name may stand for a fit, and for the same model in cross-validation or another.
        if name not in models:
            models[name] = model
        elif not is_recipe_of(model, models[name]):
            models[f"{name} ({len(models) + 1})"] = model
    return models


def _further_models(
    names: Mapping[ModelMethods, str], described: Mapping[ModelMethods, str]
) -> list[Sentences]:
    """Those of the supplement alone."""
    models = _distinct(names)
    accounts = [_Account(name, _own_steps(model, described)) for name, model in models.items()]
    told = [_merged([each], everyone=()) for each in accounts]
    if not any(_LIKE.among(each.sentences) for each in accounts):
        told = [_merged(accounts, everyone=())]
    return [(*_openings(models), *_samples(models, everyone=()), *chain(*told))]


def _own_steps(model: ModelMethods, described: Mapping[ModelMethods, str]) -> Sentences:
    """A variant of a model of the main text is told by what it changes or adds."""
    if model.steps in {other.steps for other in described}:
        return (_AS_IN_MAIN,)
    steps = _of_part(model.steps, details=None)
    variants = [
        (_LIKE(model=_subject([name], everyone=())), *(s for s in steps if s not in other.steps))
        for other, name in described.items()
        if {*map(_subject_matter, other.steps)} <= {*map(_subject_matter, model.steps)}
    ]
    return min([steps, *(each for each in variants if len(each) > 1)], key=len)


def _subject_matter(sentence: str) -> str:
    """Two sentences of one code say the same kind of thing."""
    if not isinstance(sentence, Note):
        return sentence
    inner = sentence.values.get("sentence")
    return sentence.code if inner is None else _subject_matter(inner)


def _development(names: Mapping[ModelMethods, str], *, details: bool) -> list[Sentences]:
    models = _distinct(names)
    accounts = [_Account(n, _of_part(model.steps, details=details)) for n, model in models.items()]
    steps = _merged(accounts, everyone=list(models))
    if details:
        return [steps]
    sentences = (*_openings(models), *_samples(models, everyone=list(models)))
    return [sentences, *_paragraphs(steps)] if len(models) > 1 else [(*sentences, *steps)]


def _paragraphs(sentences: Sentences) -> list[Sentences]:
    """A long account is broken where it turns to other models."""
    paragraphs: list[Sentences] = [()]
    for sentence in sentences:
        is_turn = getattr(sentence, "code", "") in (_FOR.code, _FOR_AS_WRITTEN.code)
        if is_turn and sum(map(len, paragraphs[-1])) > _FULL_PARAGRAPH:
            paragraphs.append(())
        paragraphs[-1] += (sentence,)
    return paragraphs


def _declared(model: ModelMethods) -> Note | None:
    """The opening, if it says no more than which formula was fitted, and to whom."""
    opening = model.opening
    if not isinstance(opening, Note) or opening.code not in _PLAIN_OPENINGS:
        return None
    described = opening.values["model"]
    return opening if getattr(described, "code", "") == "model_formula" else None


def _is_search(model: ModelMethods) -> bool:
    """Of a fitted search, the steps say all that its opening does but for the counts."""
    opening = model.opening
    if not isinstance(opening, Note) or opening.formulas or "counts" not in opening.values:
        return False
    return getattr(opening.values.get("model"), "code", "") in _SEARCHES


def _openings(models: Mapping[str, ModelMethods]) -> Iterator[str]:
    """Models that were based on the same share a sentence."""
    by_terms: dict[str, list[str]] = {}
    others: list[str] = []
    for name, model in models.items():
        if opening := _declared(model):
            terms = Predictors.of(opening.formulas[0]).in_words(opening.values.get("n"))
            by_terms.setdefault(terms, []).append(name)
        elif not _is_search(model):
            is_named = name and model.is_fitted
            others.append(LABELLED(label=name, text=model.opening) if is_named else model.opening)
    for basis, names in by_terms.items():
        yield _BASED_ON(model=_subject(names, everyone=()), n=len(names), terms=basis)
    yield from others


def _samples(models: Mapping[str, ModelMethods], everyone: Sequence[str]) -> Iterator[Note]:
    by_features: dict[int, list[str]] = {}
    by_counts: dict[str, list[str]] = {}
    for name, model in models.items():
        values = getattr(model.opening, "values", {})
        if _is_search(model) and "n" in values:
            by_features.setdefault(values["n"], []).append(name)
        if (_is_search(model) or _declared(model)) and "counts" in values:
            by_counts.setdefault(values["counts"], []).append(name)
    for n, names in by_features.items():
        yield _HAD(models=_subject(names, everyone), n=n)
    for counts, names in by_counts.items():
        who = _subject(names, everyone)
        if [*by_features.values()] == [names] or (len(models) == 1 and _declared(models[names[0]])):
            who = _IT if len(names) == 1 else _THEY
        yield _DEVELOPED(models=who, n=len(names), counts=counts)


def _subject(names: Sequence[str], everyone: Sequence[str]) -> Note:
    if len(names) > 1 and set(names) == set(everyone):
        return _BOTH if len(names) == 2 else _ALL
    return the_models(*names) if all(names) else _THE_MODEL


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
    _gather_details(sentences, owners)
    if len(everyone) == 1:
        return tuple(sentences)
    merged: list[str] = []
    for names, run in groupby(zip(owners, sentences, strict=True), key=lambda pair: list(pair[0])):
        opening, *rest = (sentence for _, sentence in run)
        merged += [_led_by(names, everyone, opening) if all(names) else opening, *rest]
    return tuple(merged)


def _gather_details(sentences: list[str], owners: list[dict[str, None]]) -> None:
    """A detail reads well alone, so it is said once, wherever each account has it."""
    for k, sentence in reversed(list(enumerate(sentences))):
        first = sentences.index(sentence)
        # A search's details are its candidates' whole accounts, in which the order matters.
        if first < k and is_detail(sentence) and getattr(sentence, "code", "") != _OF_CANDIDATES:
            owners[first] |= owners.pop(k)
            del sentences[k]


def opens_with_a_common_word(text: str) -> bool:
    word = _COMMON_WORD.match(text)
    return word is not None and word[0] not in _SURNAMES


def _led_by(names: Sequence[str], everyone: Sequence[str], sentence: str) -> Note:
    """Our own first word loses its capital, unless it is a name."""
    models = _subject(names, everyone)
    if isinstance(sentence, Note) and getattr(sentence.values.get("subject"), "code", "") == _FINAL:
        each = _EACH if models in (_BOTH, _ALL) else _EACH_OF(models=models)
        subject = _OPENING(subject=models if len(names) == 1 else each)
        return sentence.sentence(**{**sentence.values, "subject": subject})
    is_common = isinstance(sentence, Note) and opens_with_a_common_word(sentence)
    return (_FOR if is_common else _FOR_AS_WRITTEN)(models=models, sentence=sentence)
