"""What a model's signatures learnt, and the chain that ends in them."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

import numpy as np

from radstats.data.sample import Sample
from radstats.models.chain import TrainedChain
from radstats.models.learners.final import ClassifierFinal
from radstats.models.learners.link import Link
from radstats.models.learners.named import raw_score
from radstats.models.regression.linear import LinearFit
from radstats.models.signature.linear_score import LinearScoreFit
from radstats.models.training_data.spans import Span
from radstats.notes import LABELLED, Sentence, names
from radstats.result import Plot
from radstats.steps.base import Learnt
from radstats.tables.cells import Name, Number, Text
from radstats.tables.table import Row, Table

Shown = TypeVar("Shown", Table, Plot)

_LARGEST = 15

_PER_SD = Sentence("signature_per_sd", "per SD")()
_IS_EMPTY = Sentence("signature_is_empty", "the signature {name:term} kept no feature")
_SIZE = Sentence("signature_size", "{name:term} combines {n} {n:feature|features}.")
_FLAT = Sentence("signature_flat", "{name:term} kept no feature, so it is 0 for every {#row}.")
_PER_FEATURE_SD = Sentence(
    "signature_per_feature_sd",
    "A coefficient is the change in the score, in SDs, for one SD of the feature as the score "
    "reads it. Correlated features share an effect, so none is a test of its feature.",
)


@dataclass(frozen=True, eq=False)
class Score:
    """One signature: what ``chain`` gives, less ``centre``, over ``scale``.

    ``weight`` is what held-out patients made of the chain's own size, and ``span`` the score's
    range, unless it is constant.
    """

    name: str
    chain: TrainedChain
    centre: float = 0.0
    scale: float = 1.0
    weight: float = 1.0
    span: Span | None = None

    def __call__(self, sample: Sample) -> np.ndarray:
        final, left = self.chain.final, self.chain.transformed(sample)
        if final.is_empty or not len(sample):
            return np.zeros(len(sample))
        if not isinstance(final, ClassifierFinal):
            return final.score(left) / self.scale
        raw = raw_score(final.estimator, final.inputs(left))
        if isinstance(final.link, Link):
            raw = final.link.intercept + final.link.slope * raw
        return (raw - self.centre) / self.scale

    @property
    def formula(self) -> LinearScoreFit | None:
        """None for a learner, which has none."""
        return self.chain.final if isinstance(self.chain.final, LinearScoreFit) else None

    def coefficients(self) -> dict[str, float]:
        """In SDs of the score for an SD of the feature, largest first."""
        if self.formula is None:
            return {}
        pairs = zip(self.formula.features, self.formula.coefficients / self.scale, strict=True)
        return {name: float(b) for name, b in sorted(pairs, key=lambda pair: -abs(pair[1])) if b}

    def tables(self) -> dict[str, Table]:
        tables = {
            name: table.with_caption(Text("{}: {}", Name(self.name), table.caption))
            for name, table in self.chain.tables().items()
        }
        largest = list(self.coefficients().items())[:_LARGEST]
        if not largest:
            return tables
        rows = [Row([Name(feature), Number(value)]) for feature, value in largest]
        columns, notes = ["Feature", "Coefficient"], [self.size(), _PER_FEATURE_SD()]
        return {"signature": Table(self._caption(), columns, rows, notes=notes), **tables}

    def plots(self) -> dict[str, Plot]:
        def draw() -> Any:
            from radstats.figures.signature import coefficients_plot

            return coefficients_plot(dict(list(self.coefficients().items())[:_LARGEST]))

        plots = {
            name: replace(plot, caption=Text("{}: {}", Name(self.name), plot.caption))
            for name, plot in self.chain.plots().items()
        }
        if not self.coefficients():
            return plots
        # In a report it would repeat the table.
        return {"signature": Plot(self._caption(), draw, in_report=False), **plots}

    def size(self) -> str:
        if self.chain.is_empty:
            return _FLAT(name=self.name)
        return _SIZE(name=self.name, n=len(self.coefficients() or self.chain.selected))

    def _caption(self) -> Text:
        if len(self.coefficients()) > _LARGEST:
            return Text("Largest coefficients of {}", Name(self.name))
        return Text("Coefficients of {}", Name(self.name))


@dataclass(frozen=True)
class Scores(Learnt):
    """The block becomes the features that no signature took, ``passed``, and then the scores."""

    scores: tuple[Score, ...]
    passed: tuple[str, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(score.name for score in self.scores)

    def apply(self, sample: Sample) -> Sample:
        # A score that the final fit has dropped finds none of its features here.
        held = {*sample.names, *sample.side}
        scores = [score for score in self.scores if score.chain.needs() <= held]
        passed = sample.keep(self.passed)
        block = np.column_stack([passed.block, *(score(sample) for score in scores)])
        return sample.with_block(block, (*passed.names, *(score.name for score in scores)))

    def needs(self, wanted: frozenset[str]) -> frozenset[str]:
        read = (score.chain.needs() for score in self.scores if score.name in wanted)
        return wanted.difference(self.names).union(*read)

    def unit(self, before: str | None) -> str | None:
        return before

    def adapt(self, sample: Sample) -> "Scores":
        chains = [score.chain.adapt(sample) for score in self.scores]
        pairs = list(zip(self.scores, chains, strict=True))
        if all(score.chain is chain for score, chain in pairs):
            return self
        return replace(self, scores=tuple(replace(score, chain=chain) for score, chain in pairs))

    def incidents(self) -> tuple[str, ...]:
        empty = [_IS_EMPTY(name=score.name) for score in self.scores if score.chain.is_empty]
        return (*(each for score in self.scores for each in score.chain.incidents()), *empty)

    def notes(self) -> tuple[str, ...]:
        own = (
            LABELLED(label=names([score.name], quoted=False), text=note)
            for score in self.scores
            for note in score.chain.notes()
        )
        return (*(score.size() for score in self.scores), *own)

    def estimates(self) -> list[dict[str, Any]]:
        rows: list[dict[str, Any]] = []
        for score in self.scores:
            if not score.chain.is_empty:
                weight = {"statistic": "signature_weight", "estimate": score.weight}
                rows.append(weight | {"term": score.name})
            own = [
                {"statistic": "signature_coefficient", "term": feature, "estimate": value}
                for feature, value in score.coefficients().items()
            ]
            rows += [row | {"model": score.name} for row in own + score.chain.estimates()]
        return rows

    def tables(self) -> dict[str, Table]:
        return self.by_name([score.tables() for score in self.scores])

    def plots(self) -> dict[str, Plot]:
        return self.by_name([score.plots() for score in self.scores])

    def by_name(self, shown: list[dict[str, Shown]]) -> dict[str, Shown]:
        """What each score shows. Of several, each name ends in that of its score."""
        if len(shown) == 1:
            return shown[0]
        pairs = zip(self.names, shown, strict=True)
        return {f"{key}_{name}": each for name, own in pairs for key, each in own.items()}


@dataclass(frozen=True, eq=False, kw_only=True)
class ScoredChain(TrainedChain):
    """A chain whose last stage is its signatures."""

    @property
    def signatures(self) -> Scores:
        learnt = self.stages[-1].learnt
        assert isinstance(learnt, Scores)
        return learnt

    @property
    def selected(self) -> tuple[str, ...]:
        behind = {score.name: score.chain.selected for score in self.signatures.scores}
        features = (name for term in self.final.features for name in behind.get(term, [term]))
        return tuple(dict.fromkeys(features))

    def unclipped(self) -> frozenset[str]:
        clipped = [s.name for s in self.signatures.scores if s.formula and s.formula.clips]
        return self.without(clipped).needs()

    def without(self, scores: Collection[str]) -> Self:
        """With these scores left out of the sum, and nothing fitted again."""
        final = self.final
        assert isinstance(final, LinearFit)
        features = tuple(name for name in final.features if name not in scores)
        coefficients = final.coefficients[[name not in scores for name in final.columns]]
        return replace(self, final=replace(final, features=features, coefficients=coefficients))

    def tables(self) -> dict[str, Table]:
        tables = super().tables()
        if all(stage.n_features == len(self.block) for stage in self.stages):
            del tables["steps"]
        return tables

    def units(self) -> dict[str, str]:
        passed = {
            name: unit for name, unit in super().units().items() if name in self.final.features
        }
        return passed | dict.fromkeys(self.signatures.names, _PER_SD)
