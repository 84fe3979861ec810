"""A signature resolved against its data: how to learn its score from any rows."""

from dataclasses import dataclass, replace
from functools import partial

from radstats.data.layout import Layout
from radstats.data.sample import Sample
from radstats.models.chain import Chain, FinalFit, TrainedChain
from radstats.models.learners.final import fit_learner
from radstats.models.learners.named import Learner
from radstats.models.learners.tuning import Choice, Tuner
from radstats.models.signature.linear_score import fit_linear_score
from radstats.resampling.sharing import once
from radstats.steps.base import Step


@dataclass(frozen=True, eq=False, kw_only=True)
class Recipe:
    """``features`` is None for all that the model's earlier steps leave."""

    name: str
    features: tuple[str, ...] | None
    layout: Layout
    steps: tuple[Step, ...]
    penalty: str | None
    learner: Learner | None
    adjust: bool

    @property
    def is_shrunken(self) -> bool:
        """Whether a penalty, tuned on features that no step chose by the outcome, sized it."""
        chosen = any(step.uses_outcome for step in self.steps)
        return self.learner is None and self.penalty is not None and not chosen

    def inputs(self, sample: Sample) -> tuple[str, ...]:
        return sample.names if self.features is None else sample.keep(self.features).names

    def learn(
        self, sample: Sample, *, n_repeats: int, seed: int, n_jobs: int | None
    ) -> TrainedChain:
        """Its own steps, then the score. Models with the same score share it."""
        terms = sample.terms if self.adjust else sample.terms.only_strata()
        given = sample.view(self.inputs(sample), terms)
        options = self.steps, self.penalty, self.learner, n_repeats
        return once((seed, options, given), partial(self._learn, given, n_repeats, seed, n_jobs))

    def _learn(self, sample: Sample, n_repeats: int, seed: int, n_jobs: int | None) -> TrainedChain:
        chain = Chain(
            layout=replace(self.layout, block=sample.names),
            terms=sample.terms,
            steps=self.steps,
            learn_final=partial(fit_linear_score, penalty=self.penalty, n_repeats=n_repeats),
        )
        if self.learner is not None:
            choice = _tuned(self.learner, chain, sample, seed, n_jobs)
            chain = replace(chain, learn_final=partial(_fit_learner, self.learner, choice))
        return chain.learn(sample, seed=seed, n_jobs=n_jobs)


def _tuned(learner: Learner, chain: Chain, sample: Sample, seed: int, n_jobs: int | None) -> Choice:
    """A margin's scale depends on the settings, so a tuned learner also needs its link."""
    from sklearn.model_selection import ParameterGrid

    candidates = tuple(ParameterGrid(learner.grid))
    tuner = Tuner(learner, candidates, refine=False, calibrate=len(candidates) > 1)
    return tuner.choose(chain, sample, seed=seed, n_jobs=n_jobs)


def _fit_learner(
    learner: Learner, choice: Choice, sample: Sample, *, seed: int, n_jobs: int | None
) -> FinalFit:
    return choice.applied(learner, fit_learner(learner, sample, choice.settings, seed=seed), sample)
