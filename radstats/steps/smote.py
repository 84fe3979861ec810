"""Balance the classes of the training rows with synthetic rows."""

from dataclasses import dataclass, replace

import numpy as np

from radstats.data.sample import ADDED_ROW, Sample
from radstats.errors import FitError, check_count, check_fraction
from radstats.notes import Note, Sentence
from radstats.outcomes.binary.kind import BINARY
from radstats.steps.base import Learnt, Step
from radstats.steps.standardize import centres_and_scales

_FEWER = Sentence("smote_fewer", "SMOTE used fewer neighbours, because the rarer class was small")
_NONE_ADDED = Sentence("smote_none_added", "SMOTE added no observations.")
_ADDED = Sentence(
    "smote_added",
    "SMOTE added {n} synthetic training observations, from {neighbours} neighbours. Risks are "
    "corrected to the real prevalence.",
)
_SAME_SIZE = Sentence("smote_same_size", "the size")
_SHARE = Sentence("smote_share", "{percent:g}% of the size")
_METHODS = Sentence(
    "smote_methods",
    "In the training data only, the rarer class was brought to {size} of the other by SMOTE "
    "({@Chawla et al. 2002}), with up to {neighbours} neighbours.",
)
_FINAL_ONLY = Sentence(
    "smote_final_only",
    "Synthetic observations entered the final fit alone, and risks were corrected to the real "
    "prevalence.",
)
_SMOTE_TOO_FEW = Sentence(
    "smote_too_few", "SMOTE needs at least two distinct rows of the rarer class."
)


@dataclass(frozen=True)
class Oversampling(Learnt):
    """A recipe, not rows: the same training rows and ``seed`` give the same synthetic ones."""

    n_added: int
    neighbours: int
    fewer_than_asked: bool
    seed: int

    def apply(self, sample: Sample) -> Sample:
        return sample

    def apply_to_training(self, sample: Sample) -> Sample:
        if not self.n_added:
            return sample
        sample = sample.take(sample.patient_order())
        rare = _rare_rows(sample)
        x = np.column_stack([sample.block, *sample.named.values()])
        discrete = np.array([len(np.unique(column)) <= 2 for column in x.T], dtype=bool)
        discrete[len(sample.names) :] |= np.isin(list(sample.named), list(sample.terms.levels))
        x = np.vstack([x, self._synthesise(x, rare, discrete)])
        block, named = np.hsplit(x, [len(sample.names)])
        # One rare row lends its outcome and side columns, which no later step learns from.
        larger = sample.take(np.append(np.arange(len(sample)), np.full(self.n_added, rare[0])))
        marks = np.full(self.n_added, ADDED_ROW)
        return replace(
            larger,
            block=block,
            named=dict(zip(sample.named, named.T, strict=True)),
            rows=np.append(sample.rows, marks),
            clusters=np.append(sample.clusters, marks),
        )

    def unit(self, before: str | None) -> str | None:
        return before

    def incidents(self) -> tuple[str, ...]:
        return (_FEWER(),) if self.fewer_than_asked and self.n_added > 0 else ()

    def notes(self) -> tuple[str, ...]:
        if not self.n_added:
            return (_NONE_ADDED(),)
        return (_ADDED(n=self.n_added, neighbours=self.neighbours),)

    def _synthesise(self, x: np.ndarray, rare: np.ndarray, discrete: np.ndarray) -> np.ndarray:
        from imblearn import over_sampling

        # Neighbours are found on one scale, or the feature with the largest unit would pick them.
        centres, scales = centres_and_scales(x)
        centres[discrete], scales[discrete] = 0, 1
        options = {
            "sampling_strategy": {1: len(rare) + self.n_added},
            "k_neighbors": self.neighbours,
            "random_state": self.seed,
        }
        if discrete.all():
            sampler = over_sampling.SMOTEN(**options)
        elif discrete.any():
            sampler = over_sampling.SMOTENC(np.flatnonzero(discrete).tolist(), **options)
        else:
            sampler = over_sampling.SMOTE(**options)
        is_rare = np.isin(np.arange(len(x)), rare).astype(int)
        made = sampler.fit_resample((x - centres) / scales, is_rare)[0][len(x) :]
        # Rounding must not carry a value past those it lies between, such as below 0 under a root.
        return np.clip(made * scales + centres, x[rare].min(axis=0), x[rare].max(axis=0))


@dataclass(frozen=True, kw_only=True)
class SMOTE(Step):
    """Add rows of the rarer class, each between a row and a neighbour (Chawla et al. 2002).

    Only the final fit learns from them: they are made afresh in every fold, are never scored, and
    are hidden from later steps. Categories and two-valued columns take the commonest value among
    the neighbours. The model's risks are corrected back to the real prevalence.

    Parameters
    ----------
    neighbours
        The nearest rows of the rarer class to draw from, or as many as there are.
    ratio
        The size that the rarer class is brought to, as a share of the other.

    See Also
    --------
    Classifier

    References
    ----------
    Chawla NV, Bowyer KW, Hall LO, Kegelmeyer WP. SMOTE: synthetic minority over-sampling technique.
    J Artif Intell Res 2002;16:321–357.

    Examples
    --------
    >>> import radstats as rs
    >>> nodules = rs.datasets.lidc()
    >>> fit = rs.Logistic("malignant ~ diameter", steps=[rs.SMOTE()]).fit(nodules)
    >>> bool(abs(fit.predict(nodules).mean() - nodules.malignant.mean()) < 1e-6)
    True
    """

    serves = (BINARY,)
    title = Sentence("step_smote", "SMOTE oversampling")()
    role = "adds rows"

    neighbours: int = 5
    ratio: float = 1.0

    def __post_init__(self) -> None:
        check_count("neighbours", self.neighbours)
        check_fraction("ratio", self.ratio, allow_one=True)

    def learn(self, sample: Sample, *, seed: int, n_jobs: int | None) -> Oversampling:
        fewer, more = np.sort(np.bincount(sample.outcome.events.astype(int), minlength=2))
        n_added = max(round(self.ratio * more) - fewer, 0) if sample.names or sample.named else 0
        neighbours = min(self.neighbours, len(_rare_rows(sample)) - 1)
        if n_added and neighbours < 1:
            raise FitError(_SMOTE_TOO_FEW())
        return Oversampling(int(n_added), int(neighbours), bool(neighbours < self.neighbours), seed)

    def methods(self) -> list[Note]:
        size = _SAME_SIZE() if self.ratio == 1 else _SHARE(percent=100 * self.ratio)
        return [_METHODS(size=size, neighbours=self.neighbours), _FINAL_ONLY()]


def _rare_rows(sample: Sample) -> np.ndarray:
    """Positions of the rarer class, without copies, which would be each other's neighbours."""
    events = sample.outcome.events
    first = np.sort(np.unique(sample.rows, return_index=True)[1])
    return first[events[first] == (events.mean() <= 0.5)]
