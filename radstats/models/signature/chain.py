"""Steps, signatures, and the regression in which held-out patients set each score's weight."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from radstats.data.sample import Sample
from radstats.errors import OptionError, listed
from radstats.models.chain import Chain, Stage, TrainedChain
from radstats.models.pooled import pooled_fit
from radstats.models.procedure import Predictor
from radstats.models.regression.linear import LinearFit
from radstats.models.signature.learnt import Score, ScoredChain, Scores
from radstats.models.signature.linear_score import null_model
from radstats.models.signature.recipe import Recipe
from radstats.models.signature.step import Signature
from radstats.models.training_data.spans import Span
from radstats.notes import Note, Sentence
from radstats.outcomes.kind import Line
from radstats.resampling.replay import inner_splits
from radstats.runner.parallel import run
from radstats.stats.signature.offset import fit_beside
from radstats.stats.signature.weight import centred_in_folds, signature_weights
from radstats.stats.splits import Split, child_seed

_REPEATS = 3

_WEIGHT = Sentence(
    "signature_weight",
    "A score's weight in the model came from the scores of held-out patients, in five-fold "
    "cross-validation of the training data{#fewer} with every step "
    "repeated, under a prior that kept it positive.",
)
_BESIDE = Sentence(
    "signature_beside",
    "{subject} was a {regression}, in which the weighted score was a fixed offset.",
)


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Rows by signatures, as fits that did not see the row's patient score it; and its fold."""

    scores: np.ndarray
    folds: np.ndarray

    def centred(self) -> np.ndarray:
        """Less each fold's mean, since fits differ in level."""
        return centred_in_folds(self.scores, self.folds, np.ones(len(self.folds)))


@dataclass(frozen=True, eq=False, kw_only=True)
class SignatureChain(Chain):
    """``steps`` are those before the signatures."""

    recipes: tuple[Recipe, ...]
    # Whether one of those steps chose features by the outcome, which flatters a tuned penalty.
    preselects: bool

    @classmethod
    def of(cls, chain: Chain, data: pd.DataFrame) -> Chain:
        """The chain itself, if it has no signature."""
        signatures = [step for step in chain.steps if isinstance(step, Signature)]
        if not signatures:
            return chain
        steps = chain.steps[: -len(signatures)]
        return cls(
            **vars(replace(chain, steps=steps)),
            recipes=tuple(each.recipe(chain.layout, data) for each in signatures),
            preselects=any(step.uses_outcome for step in steps),
        )

    def learn(self, sample: Sample, *, seed: int, n_jobs: int | None) -> ScoredChain:
        stages, left = self.learn_stages(sample, seed=seed, n_jobs=n_jobs)
        raw = self._learn_scores(left, _REPEATS, seed, n_jobs)
        held_out = self.held_out(sample, seed=seed, n_jobs=n_jobs)
        return self._pooled(stages, raw, left, held_out, seed)

    def held_out(self, sample: Sample, *, seed: int, n_jobs: int | None) -> HeldOut:
        """Every step is learnt again in each fold: one before the signatures may leak too."""
        seed = child_seed(seed, "weights")
        splits = list(enumerate(inner_splits(sample, seed)))
        scores, folds = np.zeros((len(sample), len(self.recipes))), np.zeros(len(sample), dtype=int)
        outputs = run(_fold_scores, (self, sample, seed), splits, n_jobs=n_jobs)
        for (fold, split), output in zip(splits, outputs, strict=True):
            scores[split.test], folds[split.test] = output, fold
        return HeldOut(scores, folds)

    def variables(self, predictor: Predictor) -> tuple[str, ...]:
        assert isinstance(predictor, TrainedChain)
        return (*self.terms.variables, *predictor.final.features)

    def refit(
        self, trained: Predictor, sample: Sample, *, seed: int, without: str | None = None
    ) -> Predictor:
        """Keep the scores, and find their weights and the other coefficients again."""
        assert isinstance(trained, ScoredChain)
        if without not in self.variables(trained):
            return trained
        left = sample.view(trained.block, self.terms)
        for stage in trained.stages[:-1]:
            left = stage.learnt.apply_to_training(left)
        signatures, held_out = trained.signatures, self.held_out(sample, seed=seed, n_jobs=1)
        kept = [j for j, name in enumerate(signatures.names) if name != without]
        raw = Scores(
            tuple(Score(signatures.scores[j].name, signatures.scores[j].chain) for j in kept),
            tuple(name for name in signatures.passed if name != without),
        )
        left = left.view(left.names, self.terms.without(str(without)))
        held_out = replace(held_out, scores=held_out.scores[:, kept])
        reduced = self._pooled(trained.stages[:-1], raw, left, held_out, seed)
        return replace(reduced, cutoffs=trained.cutoffs)

    def _learn_scores(self, left: Sample, n_repeats: int, seed: int, n_jobs: int | None) -> Scores:
        renamed = sorted(set(left.names).difference(self.layout.block))
        if renamed and any(recipe.features is not None for recipe in self.recipes):
            raise OptionError(
                f"A step makes new features ({listed(renamed)}), which features= cannot name. Put "
                "that step in the Signature's own steps=."
            )
        scores = tuple(
            Score(
                recipe.name,
                recipe.learn(
                    left, n_repeats=n_repeats, seed=child_seed(seed, "score", k), n_jobs=n_jobs
                ),
            )
            for k, recipe in enumerate(self.recipes)
        )
        taken = {name for score in scores for name in score.chain.block}
        return Scores(scores, tuple(name for name in left.names if name not in taken))

    def _pooled(
        self, stages: Sequence[Stage], raw: Scores, left: Sample, held_out: HeldOut, seed: int
    ) -> ScoredChain:
        """Each imputation weighs the same scores. Held-out ones help to draw the other terms."""
        weigh = partial(self._weighed, stages, raw, held_out=held_out, seed=seed)
        return pooled_fit(weigh, left, raw.passed, held_out.centred())

    def _weighed(
        self, stages: Sequence[Stage], raw: Scores, left: Sample, held_out: HeldOut, seed: int
    ) -> ScoredChain:
        """Standardise and weigh the ``raw`` scores, then fit the other terms beside them."""
        others = left.keep(raw.passed)
        final = self.learn_final(others, seed=child_seed(seed, "final"), n_jobs=1)
        assert isinstance(final, LinearFit)
        values = held_out.centred()
        scores = []
        for j, score in enumerate(raw.scores):
            centre = 0.0
            if score.chain.is_empty or score.formula is not None:
                values[:, j] = score(left)
            else:
                # A learner may know its training rows by heart, so held-out scores stand for them.
                centre = float(held_out.scores[:, j].mean())
            scale = float(values[:, j].std(ddof=1))
            span = _axis(score.name, values[:, j] / scale) if scale else None
            scores.append(replace(score, centre=centre, scale=scale or 1.0, span=span))
        used = np.flatnonzero(np.ptp(values, axis=0) > 0)
        weights = np.zeros(len(scores))
        if len(used):
            varying = replace(held_out, scores=held_out.scores[:, used])
            weights[used] = self._weights(final, others, varying, [scores[j] for j in used])
        pairs = zip(scores, weights.tolist(), strict=True)
        learnt = replace(raw, scores=tuple(replace(score, weight=w) for score, w in pairs))
        final = self._beside(final, others, values, learnt, left)
        n_features = len({*raw.passed, *(n for each in raw.scores for n in each.chain.selected)})
        last = Stage(Signature.title, learnt, n_features)
        return ScoredChain(block=self.layout.block, stages=(*stages, last), final=final)

    def _shrunken(self, scores: Sequence[Score]) -> list[bool]:
        is_shrunken = {each.name: each.is_shrunken for each in self.recipes}
        return [is_shrunken[score.name] and not self.preselects for score in scores]

    def _weights(
        self, final: LinearFit, others: Sample, held_out: HeldOut, scores: Sequence[Score]
    ) -> np.ndarray:
        """Those of the ``scores`` that vary. ``final`` is the fit of the ``others`` alone."""
        null, shrunken = null_model(others, final.matrix(others)), self._shrunken(scores)
        return signature_weights(held_out.scores, held_out.folds, null, shrunken=shrunken)

    def _beside(
        self, final: LinearFit, others: Sample, values: np.ndarray, learnt: Scores, left: Sample
    ) -> LinearFit:
        """The ``others`` fitted again, with the weighted ``values`` of the scores as an offset."""
        weights = np.array([score.weight for score in learnt.scores])
        if weights.any():
            null = null_model(others, final.matrix(others))
            intercept, coefficients = fit_beside(null, values @ weights)
            final = replace(final, intercept=intercept, coefficients=coefficients)
        per_sd = [score.weight * score.scale for score in learnt.scores]
        final = replace(
            final,
            features=(*learnt.passed, *learnt.names),
            coefficients=np.append(final.coefficients, per_sd),
        )
        # A line that changes nothing, so that a baseline hazard is estimated with the scores.
        return final.rescaled(Line(0.0), learnt.apply(left))


def _axis(name: str, values: np.ndarray) -> Span:
    """In halves of an SD, wide enough for every training row."""
    low, high = np.floor(2 * values.min()) / 2, np.ceil(2 * values.max()) / 2
    return Span(name, float(low), float(high), is_whole=False)


def _fold_scores(shared: tuple[SignatureChain, Sample, int], task: tuple[int, Split]) -> np.ndarray:
    (chain, sample, seed), (fold, split) = shared, task
    seed = child_seed(seed, fold)
    stages, left = chain.learn_stages(sample.take(split.train), seed=seed, n_jobs=1)
    # The noise of one repeat's tuning averages out over the folds.
    scores = chain._learn_scores(left, 1, seed, 1)
    rows = sample.without_outcome().take(split.test).view(chain.layout.block, chain.terms)
    for learnt in (*(stage.learnt for stage in stages), scores):
        rows = learnt.adapt(rows).apply(rows)
    return rows.keep(scores.names).block


def weight_methods(subject: Note, regression: Note) -> list[Note]:
    return [_WEIGHT(), _BESIDE(subject=subject, regression=regression)]
