"""One split of ``infer``: select on half of the patients, and test on the other half."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import stats

from radstats.data.sample import Sample
from radstats.errors import FitError, OptionError, listed
from radstats.models.chain import Chain, FinalFit
from radstats.models.pooled import pooled_regression
from radstats.outcomes.kinds import kind_of
from radstats.stats.clusters import has_repeats
from radstats.stats.regression.coefficients import Regression
from radstats.stats.splits import child_seed, fold_splits


class TermTest(NamedTuple):
    """A term in the testing half. A spline has only its joint p-value."""

    p_value: float
    estimate: float = np.nan
    se: float = np.nan


@dataclass(frozen=True, eq=False)
class SplitTests:
    """The features that one half selected, and their tests, or why there were none."""

    selected: tuple[str, ...] = ()
    tests: dict[str, TermTest] | None = None
    df: int = 0
    failure: str = ""


@dataclass(frozen=True, eq=False)
class Splitting:
    """A model and its sample, to be split again and again."""

    chain: Chain
    sample: Sample
    seed: int

    @property
    def clustered(self) -> bool:
        return self.chain.layout.cluster is not None and has_repeats(self.sample.clusters)


def select_and_test(splitting: Splitting, index: int) -> SplitTests:
    sample, seed = splitting.sample, child_seed(splitting.seed, "split", index)
    split = fold_splits(sample.clusters, sample.outcome.events, 2, np.random.default_rng(seed))[0]
    testing, selected = sample.take(split.test), tuple[str, ...]()
    try:
        trained = splitting.chain.learn(sample.take(split.train), seed=seed, n_jobs=1)
        selected = trained.selected
        if made := [name for name in selected if name not in sample.names]:
            raise OptionError(
                f"A step makes new features ({listed(made)}), which mean something else in every "
                "split. infer needs steps that keep the columns' names."
            )
        adapted = trained.adapt(testing.without_outcome())
        half = adapted.transformed(testing.without_outcome())
        half = replace(half, known_outcome=testing.outcome)
        return _tested(adapted.final, half, splitting.clustered, SplitTests(selected))
    except FitError as error:
        return SplitTests(selected, failure=str(error))


def _terms(final: FinalFit) -> dict[str, list[int]]:
    """Each column is a term, but a spline's go together, as their knots differ by split."""
    terms: dict[str, list[int]] = {}
    for j, column in enumerate(final.columns):
        owner = final.design.owners[j] if j < len(final.design.owners) else ""
        terms.setdefault(owner if "rcs(" in owner else column, []).append(j)
    return terms


def _tested(final: FinalFit, half: Sample, clustered: bool, split: SplitTests) -> SplitTests:
    if not final.columns:
        return replace(split, tests={})
    kind = kind_of(half.outcome)
    # Normal tails are too thin where each coefficient rests on a few events.
    df = kind.limiting_count(half.outcome, half.clusters) - len(final.columns)
    if df < 1:
        raise FitError("The testing half had no more events than the model had coefficients.")
    regression = pooled_regression(final, half, half.clusters if clustered else None)
    found = replace(regression.coefficients(only_widen=True), df=df)
    tests = {}
    for term, columns in _terms(final).items():
        j, *others = positions = regression.positions(columns)
        if np.isnan(found.errors).any() and _is_spanned(final.matrix(half), columns):
            test = TermTest(1.0)
        elif others:
            test = TermTest(_joint_p_value(regression, positions, df))
        else:
            test = TermTest(found.p_values[j], found.estimates[j], found.errors[j])
        tests[term] = test if test.p_value >= 0 else TermTest(1.0)
    return replace(split, tests=tests, df=df)


def _is_spanned(x: np.ndarray, columns: list[int]) -> bool:
    """Whether the other columns give these, as a copy does. The fit would credit the first."""
    x = (x - x.mean(axis=0)) / np.where(np.ptp(x, axis=0) > 0, x.std(axis=0), np.inf)
    rest = np.delete(x, columns, axis=1)
    return bool(rest.size and np.linalg.matrix_rank(rest) == np.linalg.matrix_rank(x))


def _joint_p_value(regression: Regression, positions: list[int], df: int) -> float:
    """The likelihood-ratio test, referred to F as a single coefficient is to t."""
    test = regression.likelihood_ratio(positions)
    if not test["df"]:
        return np.nan
    statistic = stats.chi2.isf(max(test["p_value"], 1e-300), test["df"])
    return float(stats.f.sf(statistic / test["df"], test["df"], df))
