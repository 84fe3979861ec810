"""Keep the features that are related to something a radiologist can see."""

import copy
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field

import numpy as np
import pandas as pd
from scipy import stats

from radstats.data.columns import as_numbers, check_levels, is_categorical
from radstats.data.layout import Layout
from radstats.data.sample import Sample
from radstats.errors import DataError, OptionError, check_fraction, listed
from radstats.inference.group_tests import allow_for_clusters, association_scores, indicators
from radstats.notes import Note, Sentence, names
from radstats.stats.round_off import merge_round_off
from radstats.steps.base import Step
from radstats.steps.filtered import Filtered, where

_GAPS = Sentence(
    "associated_gaps", "The tests of {phenotype:term} left out {n} {n:#row|#rows} without it."
)
_UNTESTED = Sentence("associated_untested", "a phenotype did not vary, and was not tested")
_CONSTANT = Sentence(
    "associated_constant", "The phenotype {phenotype:term} did not vary, and was not tested."
)
_ANY_OF = Sentence("associated_any_of", "at least one of {phenotypes}")
_METHODS = Sentence(
    "associated_methods",
    "Features were kept if they were associated with {phenotypes} (Kruskal–Wallis test for "
    "categories, Spearman's for numbers; unadjusted p < {alpha:g}), allowing for clustering by "
    "patient ({@Rao and Scott 1984}).",
)


@dataclass(frozen=True)
class KeepAssociated(Step):
    """Keep the features that are associated with at least one of ``phenotypes``.

    A phenotype of categories gets the Kruskal–Wallis test, and a numeric one Spearman's, both by
    the χ² approximation. Bootstrap copies count once, and several rows of a patient are allowed
    for (Rao and Scott 1984). New patients need no phenotypes.

    A phenotype may stand in for the outcome, so this counts as selection by the outcome.

    Parameters
    ----------
    phenotypes
        Columns such as nodule type and spiculation. Each test uses the rows that have its column.
    alpha
        The level of each test, not adjusted for their number: with five unrelated phenotypes,
        0.05 lets through 23% of noise, and 0.01 lets through 5%.

    See Also
    --------
    KeepPredictive

    References
    ----------
    Rao JNK, Scott AJ. On chi-squared tests for multiway contingency tables with cell proportions
    estimated from survey data. Ann Stat 1984;12:46–60.

    Examples
    --------
    >>> import radstats as rs
    >>> steps = [rs.KeepAssociated(["nodule_type", "spiculation"]), rs.KeepPredictive(top=3)]
    >>> patients = rs.datasets.simulate_screening(200).baseline
    >>> len(rs.Logistic("cancer ~ radiomics()", steps=steps).fit(patients).selected)
    3
    """

    title = Sentence("step_keep_associated", "Association filter")()
    reads_terms = False
    phenotypes: str | Sequence[str]
    _: KW_ONLY
    alpha: float = 0.05
    _categorical: tuple[str, ...] = field(default=(), init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        names = [self.phenotypes] if isinstance(self.phenotypes, str) else self.phenotypes
        if not (isinstance(names, list | tuple) and names and all(type(n) is str for n in names)):
            raise OptionError("KeepAssociated takes names of columns, as in ['spiculation'].")
        object.__setattr__(self, "phenotypes", tuple(dict.fromkeys(names)))
        check_fraction("alpha", self.alpha)

    def training_columns(self) -> tuple[str, ...]:
        return tuple(self.phenotypes)

    def check(self, layout: Layout) -> None:
        if outcomes := [name for name in self.phenotypes if name in layout.response.columns]:
            raise OptionError(
                f"{listed(outcomes)} is the outcome, not a phenotype. Use rs.KeepPredictive()."
            )

    def for_study(self, layout: Layout, data: pd.DataFrame) -> "KeepAssociated":
        categorical = tuple(name for name in self.phenotypes if is_categorical(data[name]))
        for name in self.phenotypes:
            if name in categorical:
                check_levels(data[name])
            if _phenotype(data[name], name in categorical).nunique() < 2:
                raise DataError(f"The phenotype {name!r} does not vary. Leave it out.")
        step = copy.copy(self)
        object.__setattr__(step, "_categorical", categorical)
        return step

    def learn(self, sample: Sample, *, seed: int, n_jobs: int | None) -> Filtered:
        sample = sample.take(np.unique(sample.rows, return_index=True)[1])
        smallest, remarks = np.full(len(sample.names), np.nan), []
        happened: tuple[str, ...] = ()
        for name in self.phenotypes:
            present = ~pd.isna(sample.side[name])
            if not present.all():
                remarks.append(_GAPS(phenotype=name, n=(~present).sum()))
            column = pd.Series(sample.side[name][present], name=name)
            values = _phenotype(column, name in self._categorical)
            if values.nunique() < 2:
                happened = (_UNTESTED(),)
                remarks.append(_CONSTANT(phenotype=name))
                continue
            if name in self._categorical:
                design = indicators(pd.factorize(values)[0])
            else:
                design = stats.rankdata(values)[:, None]
            p_values = _rank_p_values(design, sample.take(present), self.alpha)
            smallest = np.fmin(smallest, p_values)
        kept = where(sample.names, smallest < self.alpha)
        return Filtered(kept, sample.names, {}, tuple(remarks), happened)

    def methods(self) -> Note:
        which = names(self.phenotypes, most=len(self.phenotypes))
        if len(self.phenotypes) > 1:
            which = _ANY_OF(phenotypes=which)
        return _METHODS(phenotypes=which, alpha=self.alpha)


def _phenotype(values: pd.Series, is_category: bool) -> pd.Series:
    return values if is_category else pd.Series(merge_round_off(as_numbers(values)))


def _rank_p_values(design: np.ndarray, sample: Sample, alpha: float) -> np.ndarray:
    """(n − 1)R² of each feature's ranks on ``design``. Only p-values below ``alpha`` are final."""
    n = len(design)
    ranks = stats.rankdata(sample.block, axis=0) - (n + 1) / 2
    basis = np.linalg.qr(design - design.mean(axis=0))[0]
    total = (ranks**2).sum(axis=0)
    explained = ((basis.T @ ranks) ** 2).sum(axis=0) / np.where(total > 0, total, np.nan)
    p_values = stats.chi2.sf((n - 1) * explained, design.shape[1])
    if len(np.unique(sample.clusters)) < n:
        # The correction never lowers a p-value, so the others cannot pass.
        for j in np.flatnonzero(p_values < alpha):
            scores = association_scores(design, ranks[:, [j]])
            p_values[j] = allow_for_clusters(p_values[j], scores, sample.clusters)
    return p_values
