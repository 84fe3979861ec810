"""The signatures of a model of classes, and their weights."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from radstats.data.classes import ClassCoding
from radstats.data.outcome import Binary
from radstats.data.sample import Sample
from radstats.errors import FitError
from radstats.models.chain import TrainedChain
from radstats.models.classes.final import ClassLinearFit, classes_of
from radstats.models.regression.linear import LinearFit
from radstats.models.signature.chain import HeldOut, SignatureChain
from radstats.models.signature.learnt import Score, Scores
from radstats.models.signature.recipe import Recipe
from radstats.notes import Sentence
from radstats.stats.classes.families import BaselineLogits
from radstats.stats.classes.regression import ClassRegression
from radstats.stats.classes.weights import class_signature_weights

_OF_CLASS = Sentence(
    "classes_signature_failed",
    "No signature could be learnt for the class {label!r}, which had {n} {n:#row|#rows} within the "
    "signature's own folds. Merge it with a similar class.",
)


@dataclass(frozen=True, eq=False, kw_only=True)
class AgainstRest(Recipe):
    """The signature of one class, by its position, as that of a binary outcome."""

    position: int

    def learn(
        self, sample: Sample, *, n_repeats: int, seed: int, n_jobs: int | None
    ) -> TrainedChain:
        own = Binary(1.0 * (classes_of(sample).codes == self.position))
        rows = replace(sample, known_outcome=own)
        try:
            return super().learn(rows, n_repeats=n_repeats, seed=seed, n_jobs=n_jobs)
        except FitError as error:
            label = classes_of(sample).labels[self.position]
            raise FitError(_OF_CLASS(label=label, n=int(own.events.sum()))) from error


@dataclass(frozen=True, eq=False, kw_only=True)
class ClassSignatureChain(SignatureChain):
    """A signature has one score under proportional odds, and otherwise one for each class."""

    def by_class(self) -> "ClassSignatureChain":
        coding = self.layout.response.coding
        assert isinstance(coding, ClassCoding)
        recipes = tuple(
            AgainstRest(**vars(replace(each, name=f"{each.name}[{label}]")), position=k)
            for each in self.recipes
            for k, label in enumerate(coding.labels)
        )
        return replace(self, recipes=recipes)

    def _weights(
        self, final: LinearFit, others: Sample, held_out: HeldOut, scores: Sequence[Score]
    ) -> np.ndarray:
        assert isinstance(final, ClassLinearFit)
        moves = self._directions(final, others, scores) @ final.family.directions
        return class_signature_weights(
            final.regress(others, None).likelihood,
            held_out.centred()[:, None, :] * moves.T,
            others.clusters,
            shrunken=self._shrunken(scores),
        )

    def _beside(
        self, final: LinearFit, others: Sample, values: np.ndarray, learnt: Scores, left: Sample
    ) -> LinearFit:
        assert isinstance(final, ClassLinearFit)
        family, scores = final.family, learnt.scores
        weighted = self._directions(final, others, scores) * [[each.weight] for each in scores]
        offset = values @ weighted @ family.directions
        codes, x = classes_of(others).codes, final.matrix(others)
        fit = ClassRegression.of(family, codes, x, final.columns, offset=offset)
        intercepts, slopes = np.split(fit.estimates, [family.n_classes - 1])
        per_sd = weighted * [[each.scale] for each in scores]
        return replace(
            final,
            features=(*learnt.passed, *learnt.names),
            intercepts=intercepts,
            coefficients=np.vstack([slopes.reshape(final.coefficients.shape), per_sd]),
            separated=fit.by_firth,
        )

    def _directions(
        self, final: ClassLinearFit, rows: Sample, scores: Sequence[Score]
    ) -> np.ndarray:
        """Scores × the family's directions: what a unit of each adds, at a weight of 1."""
        family = final.family
        if not isinstance(family, BaselineLogits):
            return np.ones((len(scores), 1))
        positions = {e.name: e.position for e in self.recipes if isinstance(e, AgainstRest)}
        # The rest's own scores fall as this one rises, and so do part of its work.
        own = np.diag(1 - classes_of(rows).sizes / len(rows))
        return family.against_reference(own[[positions[score.name] for score in scores]])
