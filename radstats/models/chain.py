"""Steps, then one final fit: the procedure of every model that has a formula."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from radstats.data.formula.terms import Design, Terms, level_codes
from radstats.data.sample import Sample
from radstats.errors import FitError, count_of
from radstats.models.procedure import Predictor, Procedure
from radstats.notes import Note, Sentence
from radstats.outcomes.kind import Line
from radstats.outcomes.kinds import kind_of
from radstats.outcomes.prediction import Prediction
from radstats.resampling.sharing import once
from radstats.result import Plot
from radstats.stats.regression.coefficients import Regression
from radstats.stats.splits import child_seed
from radstats.steps.base import Learnt, Reporting, Selection, Step
from radstats.steps.filtered import measures_tables
from radstats.tables.cells import Count
from radstats.tables.table import Row, Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SHRINKAGE = Sentence("chain_shrinkage", "Shrinkage in the model")
_CHAIN_ONE_OUTCOME = Sentence(
    "chain_one_outcome",
    "Every row has the same value of {column:name}. A model needs rows with the event and rows "
    "without.",
)


@dataclass(frozen=True, eq=False, kw_only=True)
class FinalFit(Predictor):
    """The last stage, which reads the named terms' columns and then ``features``."""

    design: Design
    features: tuple[str, ...]

    @property
    def selected(self) -> tuple[str, ...]:
        return self.features

    @property
    def columns(self) -> tuple[str, ...]:
        return (*self.design.columns, *self.features)

    @property
    def is_empty(self) -> bool:
        return not self.columns

    def needs(self) -> frozenset[str]:
        return frozenset([*self.features, *self.design.terms.variables, *self.design.terms.strata])

    def matrix(self, sample: Sample) -> np.ndarray:
        named = self.design.matrix(sample.named, len(sample))
        return np.column_stack([named, sample.keep(self.features).block])

    def stratum_codes(self, sample: Sample) -> np.ndarray:
        terms = self.design.terms
        if not terms.strata:
            return super().stratum_codes(sample)
        codes = np.zeros(len(sample), dtype=int)
        for name in terms.strata:
            known = level_codes(terms.levels[name])
            codes = codes * len(known) + (sample.named[name][:, None] == known).argmax(axis=1)
        return codes + 1

    def regress(self, sample: Sample, clusters: np.ndarray | None) -> Regression:
        """An unpenalised regression of these rows, as the steps leave them, on its columns."""
        outcome, x = sample.outcome, self.matrix(sample)
        return kind_of(outcome).regress(outcome, x, self.columns, sample.stratum_codes(), clusters)

    def coefficient_tables(self, units: Mapping[str, str]) -> dict[str, Table]:
        return {}


@dataclass(frozen=True, eq=False)
class Stage:
    """A step's title, what it learnt, and how many features it passed on."""

    title: str
    learnt: Learnt
    n_features: int

    @property
    def code(self) -> str | None:
        """Which of our steps it was, whatever its class or title becomes; None for a user's own."""
        return self.title.code if isinstance(self.title, Note) else None


@dataclass(frozen=True, eq=False, kw_only=True)
class TrainedChain(Predictor):
    block: tuple[str, ...]
    stages: tuple[Stage, ...]
    final: FinalFit

    @property
    def selected(self) -> tuple[str, ...]:
        return self.final.selected

    @property
    def is_empty(self) -> bool:
        return self.final.is_empty

    @property
    def has_random_learner(self) -> bool:
        return self.final.has_random_learner

    def needs(self) -> frozenset[str]:
        wanted = self.final.needs()
        for stage in reversed(self.stages):
            wanted = stage.learnt.needs(wanted)
        return wanted

    def drawn(self) -> frozenset[str]:
        gappy = {name for stage in self.stages for name in stage.learnt.to_draw()}
        return self.final.needs() & gappy

    def transformed(self, sample: Sample) -> Sample:
        """Any rows as the final fit sees them."""
        sample = self._entering(sample)
        for stage in self.stages:
            sample = stage.learnt.apply(sample)
        return sample

    def transformed_training(self, sample: Sample) -> Sample:
        """The training rows as the final fit learnt from them, with any rows that were added."""
        sample = sample.view(self.block, self.final.design.terms)
        for stage in self.stages:
            sample = stage.learnt.apply_to_training(sample)
        return sample

    def score(self, sample: Sample) -> np.ndarray:
        return self.final.score(self.transformed(sample))

    def risk(self, sample: Sample, times: tuple[float, ...]) -> np.ndarray:
        return self.final.risk(self.transformed(sample), times)

    def predict(self, sample: Sample, times: tuple[float, ...] = ()) -> Prediction:
        left = self.transformed(sample.without_outcome())
        return replace(self.final, cutoffs=self.cutoffs).predict(left, times)

    def unseen_strata(self, sample: Sample) -> tuple[tuple[str, ...], np.ndarray]:
        return self.final.unseen_strata(self._entering(sample))

    def stratum_codes(self, sample: Sample) -> np.ndarray:
        return self.final.stratum_codes(sample)

    def linear_predictor(self, sample: Sample) -> np.ndarray | None:
        return self.final.linear_predictor(self.transformed(sample))

    def rescaled(self, line: Line, sample: Sample) -> Self | None:
        final = self.final.rescaled(line, self.transformed(sample))
        return None if final is None else replace(self, final=final)

    def units(self) -> dict[str, str]:
        """What each feature's coefficient is "per", where the steps changed the data's unit."""
        unit = None
        for stage in self.stages:
            unit = stage.learnt.unit(unit)
        return {} if unit is None else dict.fromkeys(self.selected, unit)

    def adapt(self, sample: Sample) -> Self:
        if all(type(stage.learnt).adapt is Learnt.adapt for stage in self.stages):
            return self
        sample, stages = self._entering(sample), []
        for stage in self.stages:
            stages.append(replace(stage, learnt=stage.learnt.adapt(sample)))
            sample = stages[-1].learnt.apply(sample)
        unchanged = all(
            new.learnt is old.learnt for new, old in zip(stages, self.stages, strict=True)
        )
        return self if unchanged else replace(self, stages=tuple(stages))

    def incidents(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(text for part in self._parts() for text in part.incidents()))

    def estimates(self) -> list[dict[str, Any]]:
        return [row for part in self._parts() for row in part.estimates()]

    def notes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(note for part in self._parts() for note in part.notes()))

    def tables(self) -> dict[str, Table]:
        flow = {"steps": self._flow_table()} if self.stages and self.block else {}
        flow |= measures_tables(self._parts(), self.selected)
        return _by_unique_name([flow, *(part.tables() for part in self._parts())])

    def tables_as_part(self) -> dict[str, Table]:
        return self.final.coefficient_tables(self.units()) | self.tables()

    def plots(self) -> dict[str, Plot]:
        flow = {}
        if self.stages and self.block:
            # In a report it would repeat the table, which says enough for a short chain.
            flow["steps"] = Plot("Selection of features", self._flow_figure, len(self.stages) > 3)
        return _by_unique_name([*(part.plots() for part in reversed(self._parts())), flow])

    def _entering(self, sample: Sample) -> Sample:
        needed = self.needs()
        return sample.view((n for n in self.block if n in needed), self.final.design.terms)

    def _parts(self) -> list[Reporting]:
        return [*(stage.learnt for stage in self.stages), self.final]

    def _flow(self) -> list[tuple[str, int, int]]:
        """Each step's title, and the features that it removed and left. It ends at the model."""
        counts = [(stage.title, stage.n_features) for stage in self.stages]
        if len(self.selected) != counts[-1][1]:
            counts.append((_SHRINKAGE(), len(self.selected)))
        entering = [len(self.block), *(left for _, left in counts)]
        return [(title, n - left, left) for (title, left), n in zip(counts, entering, strict=False)]

    def _flow_figure(self) -> "Figure":
        from radstats.figures.flow import flow_figure

        counts = [len(self.block), *(left for _, _, left in self._flow())]
        losses = [
            f"{title}: {removed:,} removed" if removed >= 0 else f"{title}: {-removed:,} added"
            for title, removed, _ in self._flow()
        ]
        return flow_figure([count_of(n, "feature") for n in counts], losses)

    def _flow_table(self) -> Table:
        rows = [Row(["Candidate features", None, Count(len(self.block))])]
        rows += [Row([title, Count(removed), Count(left)]) for title, removed, left in self._flow()]
        return Table("Features left after each step", ["Step", "Removed", "Left"], rows)


@dataclass(frozen=True, eq=False, kw_only=True)
class Chain(Procedure):
    """``learn_final`` takes the sample that the steps leave, with ``seed=`` and ``n_jobs=``."""

    terms: Terms
    steps: tuple[Step, ...]
    learn_final: Callable[..., FinalFit]

    def require_both_outcomes(self, sample: Sample) -> None:
        kind, column = kind_of(sample.outcome), self.layout.response.coding.column
        if not kind.limiting_count(sample.outcome):
            raise FitError(kind.lacking(sample.outcome) or _CHAIN_ONE_OUTCOME(column=column))

    def learn(self, sample: Sample, *, seed: int, n_jobs: int | None) -> TrainedChain:
        stages, sample = self.learn_stages(sample, seed=seed, n_jobs=n_jobs)
        final = self.learn_final(sample, seed=child_seed(seed, "final"), n_jobs=n_jobs)
        return TrainedChain(block=self.layout.block, stages=stages, final=final)

    def learn_stages(
        self, sample: Sample, *, seed: int, n_jobs: int | None
    ) -> tuple[tuple[Stage, ...], Sample]:
        """What the steps learn, and the rows as they leave them."""
        self.require_both_outcomes(sample)
        sample = sample.view(self.layout.block, self.terms)
        stages = []
        for position, step in enumerate(self.steps):
            learnt: Learnt = Selection(())
            if sample.names or step.role != "selects":
                # An added row mixes two patients, so it would leak across a step's own folds.
                given, own_seed = sample.real(), child_seed(seed, position)
                if not step.reads_terms:
                    given = given.view(given.names, self.terms.only_strata())
                learn = partial(step.learn, given, seed=own_seed, n_jobs=n_jobs)
                learnt = once((own_seed, step, given), learn)
            sample = learnt.apply_to_training(sample)
            stages.append(Stage(step.title, learnt, len(sample.names)))
        return tuple(stages), sample

    def variables(self, predictor: Predictor) -> tuple[str, ...]:
        return (*self.terms.variables, *predictor.selected)

    def refit(
        self, trained: Predictor, sample: Sample, *, seed: int, without: str | None = None
    ) -> Predictor:
        assert isinstance(trained, TrainedChain)
        terms = trained.final.design.terms
        if without is not None:
            if without not in self.variables(trained):
                return trained
            terms = terms.without(without)
        others = [name for name in trained.selected if name != without]
        reduced = trained.transformed_training(sample).view(others, terms)
        final = self.learn_final(reduced, seed=child_seed(seed, "final"), n_jobs=1)
        return replace(trained, final=final)


def _by_unique_name(groups: list[dict[str, Any]]) -> dict[str, Any]:
    """Merge what the stages show. A step that is used twice numbers its second."""
    merged: dict[str, Any] = {}
    for position, group in enumerate(groups):
        merged |= {f"{k}_{position}" if k in merged else k: item for k, item in group.items()}
    return merged
