"""A search among models, as a model."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from radstats.data.layout import Layout
from radstats.data.patients import ClusterChoice
from radstats.data.sample import Sample
from radstats.errors import FitError, OptionError, check_choice, listed
from radstats.models.compose.candidates import labelled
from radstats.models.compose.parts import check_models, common_cutoffs, handed_down
from radstats.models.compose.search_scores import (
    FACTORS,
    Candidate,
    InnerScores,
    TrainedSearch,
    in_sentence,
    in_words,
)
from radstats.models.compose.shared_steps import CandidateSet, performances
from radstats.models.cutoffs import Cutoffs, Flexibility, as_cutoffs, cutoffs_methods
from radstats.models.fit import Fit
from radstats.models.model import FINAL_MODEL, FormulaModel, Model
from radstats.models.procedure import Procedure
from radstats.notes import Sentence, paragraph
from radstats.outcomes.kinds import kind_of
from radstats.resampling.replay import Replay, inner_splits
from radstats.stats.splits import child_seed
from radstats.steps.declared import as_steps
from radstats.tables.table import Table

_TITLE = Sentence("search_title", "Model search")
_DESCRIPTION = Sentence("search_description", "chosen from {n} candidates")
_DISCRIMINATION = Sentence("search_discrimination", "discrimination")
_RULE = (
    "The one with the highest mean {measure} in five-fold cross-validation of the training "
    "{#rows}, grouped by patient{#fewer}, was fitted to all of them."
)
_METHODS = Sentence(
    "search_methods",
    "A search compared {n} candidates, each with a set of features ({features:or}), a selector "
    "({selector:or}) and a learner ({learner:or}). " + _RULE,
)
_SAME_FEATURES = Sentence(
    "search_same_features",
    "A search compared {n} candidates, each with a feature selector ({selector:or}) and a "
    "learner ({learner:or}). " + _RULE,
)
_NESTED = Sentence(
    "search_nested",
    "The search among candidates was part of the model, and so of any resampling of it "
    "({@Varma and Simon 2006}).",
    detail=True,
)
_FORMULAS = Sentence(
    "search_formulas", "The formulas of the candidates were {formulas:*; }.", detail=True
)
_STEPS = Sentence("search_steps", "Some candidates had each of the following steps.")
_DETAIL = Sentence("search_detail", "{sentence}", detail=True)
_ONE_LEARNER = Sentence("search_one_learner", "One learner")
_ANOTHER_LEARNER = Sentence("search_another_learner", "Another learner")
_SHARED = Sentence("search_shared", "For {learners:and}, {sentence:lower}")
_CANDIDATE = Sentence("search_candidate", "The candidate {name} was as follows.")
_NONE_SCORED = Sentence("search_none_scored", "No candidate could be scored in every fold.")
_CHOSE = Sentence("search_chose", "The search chose {winner}.")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BestOfFit(Fit):
    """It predicts as the candidate named ``winner`` does."""

    winner: str

    def _tables(self) -> dict[str, Table]:
        tables = super()._tables()
        return {name: tables[name] for name in ("candidates", "spread") if name in tables} | tables


@dataclass(frozen=True)
class BestOf(Model[BestOfFit]):
    """Pick one of several models by cross-validation of the training rows, and fit it.

    The search is part of the model, so ``validate`` repeats it in every resample and reports what
    searching achieves (Varma and Simon 2006). There are five inner folds, grouped by patient, or
    fewer if events are few. A tie goes to the earlier candidate.

    Parameters
    ----------
    models
        A list, a dict of names, or the result of ``cross_models``. All need the same outcome and
        ``cluster``, and all see the same rows.
    statistic
        ``"auc"`` or ``"accuracy"`` for a binary outcome, and ``"c_index"`` for survival. By
        default the AUC or the C index. Accuracy is at the one cutoff, or else at a risk of 0.5.
    steps, cluster, event
        Handed to every candidate. These steps run before its own.
    cutoffs
        As for ``Logistic``; by default those that the models declare. The winner chooses them.

    See Also
    --------
    cross_models, evaluate_candidates

    References
    ----------
    Varma S, Simon R. Bias in error estimation when using cross-validation for model selection. BMC
    Bioinformatics 2006;7:91.

    Examples
    --------
    >>> import radstats as rs
    >>> formulas = {"Shape": "malignant ~ shape_sphericity", "Size": "malignant ~ diameter"}
    >>> models = {name: rs.Logistic(f, cluster="patient") for name, f in formulas.items()}
    >>> rs.BestOf(models).fit(rs.datasets.lidc()).winner
    'Size'
    """

    models: Sequence[Model] | Mapping[Any, Model]
    _: KW_ONLY
    statistic: str | None = None
    steps: Sequence[Any] = ()
    cluster: ClusterChoice = None
    event: object = None
    cutoffs: Cutoffs = None
    _entries: dict[Candidate, Model] = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        if not isinstance(self.models, Mapping | list | tuple) or len(self.models) < 2:
            raise OptionError("BestOf takes a list of two or more models, or a dict of them.")
        models = dict(self.models) if isinstance(self.models, Mapping) else tuple(self.models)
        check_models("BestOf", models.values() if isinstance(models, dict) else models)
        if self.statistic is not None:
            check_choice("statistic", self.statistic, ["auc", "accuracy", "c_index"])
        object.__setattr__(self, "models", models)
        object.__setattr__(self, "steps", as_steps(self.steps))
        object.__setattr__(self, "cutoffs", as_cutoffs(self.cutoffs))
        entries = {name: handed_down(self, model) for name, model in labelled(models).items()}
        object.__setattr__(self, "_entries", entries)

    @property
    def title(self) -> str:
        return _TITLE()

    def describe(self) -> str:
        return _DESCRIPTION(n=len(self._entries))

    def sentences(self) -> list[str]:
        levels = {f: dict.fromkeys(getattr(each, f) for each in self._entries) for f in FACTORS}
        measure = in_words(self.statistic) if self.statistic else _DISCRIMINATION()
        # A lone set of features goes by its formula, which is no wording for a main text.
        stated = levels["features"] if len(levels["features"]) > 1 else {}
        if not stated:
            del levels["features"]
        search = _METHODS if stated else _SAME_FEATURES
        named = {f: own if f == "features" else map(in_sentence, own) for f, own in levels.items()}
        sentences = [search(n=len(self._entries), measure=measure, **named), _NESTED()]
        models = self._entries.values()
        formulas = dict.fromkeys(m.describe() for m in models if isinstance(m, FormulaModel))
        if not formulas.keys() <= stated.keys():
            sentences.append(_FORMULAS(formulas=formulas))
        return [*sentences, *self._candidates_methods()]

    def _candidates_methods(self) -> list[str]:
        """Each distinct step, learner and cutoff once. What only some have is a detail."""
        plain = [model for model in self._entries.values() if isinstance(model, FormulaModel)]
        steps = dict.fromkeys(step for model in plain for step in model.steps_methods())
        learners = {tuple(model.final_methods(FINAL_MODEL)): model for model in plain}
        shared = [
            step
            for step in steps
            if len(plain) == len(self._entries) and all(step in m.steps_methods() for m in plain)
        ]
        sentences: list[str] = [_STEPS()] if len(steps) > len(shared) else []
        sentences += [sentence for step in steps if step not in shared for sentence in step]
        sentences += _learners_methods(list(learners.values()))
        for candidate, model in self._entries.items():
            if not isinstance(model, FormulaModel):
                sentences += [_CANDIDATE(name=candidate.name), *model.sentences()]
        declared = [*(model.cutoffs for model in plain), self.cutoffs]
        kinds = [getattr(m, "flexibility", Flexibility.LEARNER) for m in self._entries.values()]
        cutoffs = [text for each in declared for text in cutoffs_methods(as_cutoffs(each), *kinds)]
        common = [sentence for step in shared for sentence in step]
        details = [_DETAIL(sentence=sentence) for sentence in sentences]
        return [*common, *details, *dict.fromkeys(cutoffs)]

    def resolve(self, data: pd.DataFrame) -> "ModelSearch":
        models = list(self._entries.values())
        parts = tuple(model.resolve(data) for model in models)
        layout = Layout.union([part.layout for part in parts])
        cutoffs = common_cutoffs("BestOf", [as_cutoffs(self.cutoffs), *(p.cutoffs for p in parts)])
        for cutoff in cutoffs:
            cutoff.check(layout.response)
        if not (kind := kind_of(layout.response)).is_ranked:
            raise OptionError(
                f"BestOf cannot search among models of {kind.described}. Set them side by side "
                "with rs.compare or rs.study."
            )
        allowed = kind.search_statistics()
        statistic = self.statistic or allowed[0]
        if statistic not in allowed:
            raise OptionError(
                f"statistic={statistic!r} does not suit this outcome. Use {listed(allowed)}."
            )
        if statistic == "accuracy" and len(cutoffs) > 1:
            raise OptionError("statistic='accuracy' needs one cutoff, or none for a risk of 0.5.")
        names = tuple(candidate.name for candidate in self._entries)
        return ModelSearch(
            layout=layout,
            cutoffs=cutoffs,
            notes=tuple(dict.fromkeys(note for part in parts for note in part.notes)),
            statistic=statistic,
            candidates=tuple(self._entries),
            candidate_set=CandidateSet(layout=layout, names=names, parts=parts),
        )

    def elaborate(self, fit: Fit, level: float) -> BestOfFit:
        assert isinstance(fit._predictor, TrainedSearch)
        inner_scores = fit._predictor.inner_scores
        winner = inner_scores.winner_in_prose
        chose = _CHOSE(statistic=in_words(inner_scores.statistic), winner=winner)
        return fit._extended(
            BestOfFit, winner=inner_scores.winner, _model_methods=fit._methods_with([chose])
        )


def _learners_methods(learners: Sequence[FormulaModel]) -> list[str]:
    """Each learner's own sentences; and then, once, those that several have."""
    subjects = [FINAL_MODEL if len(learners) == 1 else _ONE_LEARNER()]
    subjects += [_ANOTHER_LEARNER()] * len(learners)
    told = [each.final_methods(subject) for each, subject in zip(learners, subjects, strict=False)]
    owners: dict[str, list[str]] = {}
    for learner, (_, *others) in zip(learners, told, strict=True):
        for sentence in others:
            owners.setdefault(sentence, []).append(in_sentence(learner.title))
    shared = [sentence for sentence, titles in owners.items() if len(titles) > 1]
    sentences: list[str] = [each for own in told for each in own if each not in shared]
    for titles, (first, *rest) in groupby(shared, key=owners.__getitem__):
        sentences += [_SHARED(learners=dict.fromkeys(titles), sentence=first), *rest]
    return sentences


@dataclass(frozen=True, eq=False, kw_only=True)
class ModelSearch(Procedure):
    statistic: str
    candidates: tuple[Candidate, ...]
    candidate_set: CandidateSet

    def learn(self, sample: Sample, *, seed: int, n_jobs: int | None) -> TrainedSearch:
        inner_scores = self._inner_scores(sample, child_seed(seed, "search"), n_jobs)
        winner = self.candidate_set.parts[inner_scores.chosen].learn(
            sample, seed=seed, n_jobs=n_jobs
        )
        return TrainedSearch(inner_scores=inner_scores, winner=winner)

    def train(self, sample: Sample, *, seed: int, n_jobs: int | None = 1) -> TrainedSearch:
        """The winner picks the cutoffs: other candidates' scores may be on other scales."""
        inner_scores = self._inner_scores(sample, child_seed(seed, "search"), n_jobs)
        part = replace(self.candidate_set.parts[inner_scores.chosen], cutoffs=self.cutoffs)
        winner = part.train(sample, seed=seed, n_jobs=n_jobs)
        return TrainedSearch(inner_scores=inner_scores, winner=winner, cutoffs=winner.cutoffs)

    def _inner_scores(self, sample: Sample, seed: int, n_jobs: int | None) -> InnerScores:
        candidate_set = self.candidate_set.with_cutoffs(
            self.cutoffs if self.statistic == "accuracy" else ()
        )
        refits = (
            Replay(candidate_set, sample, seed).over(inner_splits(sample, seed), n_jobs=n_jobs).done
        )
        reasons = tuple(dict.fromkeys(text for refit in refits for text in refit.incidents))
        folds = [
            performances(self.statistic, sample.outcome.take(refit.split.test), refit.prediction)
            for refit in refits
        ]
        # A fold of one class ranks no candidate, while a candidate that fails anywhere is out.
        failed = np.any([np.isnan(refit.prediction.score).any(axis=0) for refit in refits], axis=0)
        ranked = [fold for fold in folds if not np.isnan(fold).all()]
        if failed.all() or not ranked:
            raise FitError(paragraph([_NONE_SCORED(), *reasons[:2]]))
        values = np.where(failed, np.nan, np.mean(ranked, axis=0).round(12))
        return InnerScores(
            self.statistic, self.candidates, tuple(values.tolist()), len(ranked), reasons
        )
