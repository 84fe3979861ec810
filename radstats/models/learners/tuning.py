"""Tune a learner and calibrate its scores, in folds that replay every step.

Features chosen on all the training rows would look predictive in any later fold of those rows,
and a link fitted there would turn noise into confident risks.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from scipy.special import softmax

from radstats.data.classes import Classes
from radstats.data.outcome import Outcome
from radstats.data.sample import Sample
from radstats.models.chain import Chain, FinalFit, TrainedChain
from radstats.models.cutoffs import Scored, freeze_all
from radstats.models.learners.classes import ClassLink, learn_class_link
from radstats.models.learners.final import (
    ClassifierFinal,
    GridSearch,
    Settings,
    fit_learner,
    score_scale,
    settings_label,
)
from radstats.models.learners.link import Link, Scale, learn_link
from radstats.models.learners.named import Learner
from radstats.models.procedure import Predictor
from radstats.outcomes.kinds import kind_of
from radstats.outcomes.prediction import Prediction
from radstats.resampling.replay import Refit, Replay, inner_splits
from radstats.stats.classes.accuracy import hand_till
from radstats.stats.ranking import column_aucs
from radstats.stats.splits import child_seed


@dataclass(frozen=True, eq=False)
class Choice:
    """What the inner folds decided, and the held-out risk of each of ``rows`` under it."""

    settings: Settings
    link: Link | ClassLink | None
    search: GridSearch | None
    rows: np.ndarray
    risks: np.ndarray

    def applied(
        self, learner: Learner, final: ClassifierFinal, training: Sample
    ) -> ClassifierFinal:
        """``final``, which learnt from these rows, with the link put on its own scale."""
        link = self.link
        if isinstance(link, Link):
            link = link.carried(Scale(), score_scale(learner, final, training))
        return replace(final, link=link, search=self.search)


@dataclass(frozen=True, eq=False, kw_only=True)
class _GridFits(FinalFit):
    """One learner under several settings. Its score is rows × settings, by any classes.

    With ``scales``, scores are the learner's own, standardised. Without, they are its risks.
    """

    finals: tuple[ClassifierFinal, ...]
    scales: tuple[Scale, ...]

    @property
    def is_empty(self) -> bool:
        return self.finals[0].is_empty

    def score(self, sample: Sample) -> np.ndarray:
        if not self.scales or self.is_empty:
            return np.stack([final.risks(sample) for final in self.finals], axis=1)
        x = self.finals[0].inputs(sample)
        fits = zip(self.finals, self.scales, strict=True)
        return np.stack([scale.standardised(final.raw(x)) for final, scale in fits], axis=1)


@dataclass(frozen=True, eq=False, kw_only=True)
class _TrainedGrid(TrainedChain):
    def predict(self, sample: Sample, times: tuple[float, ...] = ()) -> Prediction:
        nothing = np.empty((len(sample), 0))
        return Prediction(
            self.score(sample), nothing, nothing, np.full(len(sample), not self.is_empty)
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class _GridChain(Chain):
    """The steps once per fold, then every candidate. ``seen`` spares a second round the steps."""

    seen: dict[int, TrainedChain] = field(default_factory=dict)

    def learn(self, sample: Sample, *, seed: int, n_jobs: int | None) -> TrainedChain:
        if seed in self.seen:
            chain = self.seen[seed]
            left = chain.transformed_training(sample)
            final = self.learn_final(left, seed=child_seed(seed, "final"), n_jobs=n_jobs)
        else:
            chain = self.seen[seed] = super().learn(sample, seed=seed, n_jobs=n_jobs)
            final = chain.final
        return _TrainedGrid(block=chain.block, stages=chain.stages, final=final)


@dataclass(frozen=True)
class Tuner:
    """A learner, the settings to try, and whether its scores go through a link."""

    learner: Learner
    candidates: tuple[Settings, ...]
    refine: bool
    calibrate: bool

    @property
    def needs_folds(self) -> bool:
        return self.calibrate or len(self.candidates) > 1

    def choose(self, chain: Chain, sample: Sample, *, seed: int, n_jobs: int | None) -> Choice:
        """Pick the settings with the highest mean AUC within folds; of ties, the earliest."""
        if not self.needs_folds:
            return Choice(self.candidates[0], None, None, np.arange(0), np.empty(0))
        seed = child_seed(seed, "tuning")
        splits, outcome = inner_splits(sample, seed), sample.outcome
        grid = _GridChain(
            layout=chain.layout, terms=chain.terms, steps=chain.steps, learn_final=self.fit_grid
        )

        def held_out(candidates: Sequence[Settings]) -> list[Refit]:
            round_ = replace(grid, learn_final=partial(self.fit_grid, candidates=candidates))
            return Replay(round_, sample, seed).over(splits, n_jobs=n_jobs).done

        tried, refits = list(self.candidates), held_out(self.candidates)
        scores, aucs = self._scores_and_aucs(refits, outcome)
        if self.refine and (finer := finer_settings(tried, int(np.argmax(aucs)))):
            more_scores, more_aucs = self._scores_and_aucs(held_out(finer), outcome)
            tried += finer
            scores, aucs = np.hstack([scores, more_scores]), np.append(aucs, more_aucs)

        chosen = int(np.argmax(aucs))
        rows = np.concatenate([refit.split.test for refit in refits])
        risks, link = scores[:, chosen].copy(), None
        if self.calibrate:
            # An empty model has no score of the learner's, only the prevalence.
            scored = np.concatenate([refit.prediction.informative for refit in refits])
            link = _link(outcome.take(rows), risks, scored)
            risks[scored] = link.risk(risks[scored])
        labels = tuple(settings_label(each, self.learner.words) for each in tried)
        search = GridSearch(labels, tuple(aucs.tolist()), chosen)
        return Choice(tried[chosen], link, search if len(tried) > 1 else None, rows, risks)

    def _scores_and_aucs(
        self, refits: list[Refit], outcome: Outcome
    ) -> tuple[np.ndarray, np.ndarray]:
        aucs = []
        for refit in refits:
            held_out, scores = outcome.take(refit.split.test), refit.prediction.score
            if not kind_of(outcome).limiting_count(held_out):
                continue
            if isinstance(held_out, Classes):
                risks = softmax(scores, axis=2) if self.calibrate else scores
                aucs.append([hand_till(held_out.codes, each) for each in risks.swapaxes(0, 1)])
            else:
                aucs.append(column_aucs(held_out.events, scores).tolist())
        scores = np.vstack([refit.prediction.score for refit in refits])
        return scores, np.mean(aucs or [[0.5] * scores.shape[1]], axis=0).round(12)

    def fit_grid(
        self, sample: Sample, *, seed: int, n_jobs: int | None, candidates: Sequence[Settings]
    ) -> FinalFit:
        finals = tuple(fit_learner(self.learner, sample, each, seed=seed) for each in candidates)
        linked = finals if self.calibrate else ()
        scales = tuple(score_scale(self.learner, final, sample) for final in linked)
        return _GridFits(
            design=finals[0].design, features=sample.names, finals=finals, scales=scales
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class TunedChain(Chain):
    """A chain whose settings, link and cutoffs all come from one set of held-out scores."""

    tuner: Tuner

    def learn(self, sample: Sample, *, seed: int, n_jobs: int | None) -> TrainedChain:
        return self._learn(sample, seed, n_jobs)[0]

    def train(self, sample: Sample, *, seed: int, n_jobs: int | None = 1) -> Predictor:
        if not self.tuner.needs_folds:
            return super().train(sample, seed=seed, n_jobs=n_jobs)
        trained, choice = self._learn(sample, seed, n_jobs)
        rows = Scored(sample.outcome.take(choice.rows), choice.risks, sample.clusters[choice.rows])
        return replace(trained, cutoffs=freeze_all(self.cutoffs, [rows] * len(self.cutoffs)))

    def refit(
        self, trained: Predictor, sample: Sample, *, seed: int, without: str | None = None
    ) -> Predictor:
        """Refit the learner alone: its settings and link stay, as the steps do."""
        assert isinstance(trained, TrainedChain)
        assert isinstance(trained.final, ClassifierFinal)
        if trained.is_empty:
            return trained
        used = trained.final.estimator.get_params()
        tuned = {
            name: used[name] for each in self.tuner.candidates for name in each if name in used
        }
        reduced = self._settled(tuned).refit(trained, sample, seed=seed, without=without)
        assert isinstance(reduced, TrainedChain)
        assert isinstance(reduced.final, ClassifierFinal)
        link = trained.final.link
        if isinstance(link, Link):
            before, after = (
                score_scale(self.tuner.learner, each.final, each.transformed_training(sample))
                for each in (trained, reduced)
            )
            link = link.carried(before, after)
        return replace(reduced, final=replace(reduced.final, link=link))

    def _settled(self, settings: Settings) -> Chain:
        learn_final = partial(self.learn_final, settings=settings)
        return Chain(
            layout=self.layout, terms=self.terms, steps=self.steps, learn_final=learn_final
        )

    def _learn(self, sample: Sample, seed: int, n_jobs: int | None) -> tuple[TrainedChain, Choice]:
        self.require_both_outcomes(sample)
        choice = self.tuner.choose(self, sample, seed=seed, n_jobs=n_jobs)
        trained = self._settled(choice.settings).learn(sample, seed=seed, n_jobs=n_jobs)
        assert isinstance(trained.final, ClassifierFinal)
        training = trained.transformed_training(sample)
        final = choice.applied(self.tuner.learner, trained.final, training)
        return replace(trained, final=final), choice


def finer_settings(tried: Sequence[Settings], best: int) -> list[Settings]:
    """Vary each decimal setting of the best in thirds, towards the nearest value on each side."""
    finer: list[Settings] = []
    for name, value in tried[best].items():
        if not isinstance(value, float):
            continue
        others: list[Any] = [each[name] for each in tried if isinstance(each.get(name), float)]
        below = max((other for other in others if other < value), default=None)
        above = min((other for other in others if other > value), default=None)
        finer += [
            {**tried[best], name: value + (neighbour - value) * share}
            for neighbour in (below, above)
            if neighbour is not None
            for share in (1 / 3, 2 / 3)
        ]
    return finer


def _link(outcome: Outcome, scores: np.ndarray, scored: np.ndarray) -> Link | ClassLink:
    if isinstance(outcome, Classes):
        return learn_class_link(outcome.codes[scored], scores[scored], outcome.sizes / len(scores))
    return learn_link(outcome.events[scored], scores[scored], outcome.events.mean())
