"""Tests that a variable is unrelated to a grouping, or to a censored time."""

import numpy as np

# scipy.stats loads on first use. It would take a quarter of a worker's start.
import scipy

from radstats.data.outcome import Survival
from radstats.stats.clusters import cluster_sums
from radstats.stats.survival.kaplan_meier import RiskTable

_EXACT_BELOW = 50
_LEAST_EXPECTED = 5
_RANDOM_TABLES = 19_999


def wilcoxon_p_values(y: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Each column's rank-sum test: exact for small groups without ties, as in R."""
    p_values = np.full(matrix.shape[1], np.nan)
    n_distinct = (np.diff(np.sort(matrix, axis=0), axis=0) != 0).sum(axis=0) + 1
    exact = (n_distinct == len(y)) & (max(y.sum(), len(y) - y.sum()) < _EXACT_BELOW)
    for method, columns in (("exact", exact), ("asymptotic", ~exact & (n_distinct > 1))):
        if columns.any() and 0 < y.sum() < len(y):
            samples = matrix[y == 1][:, columns], matrix[y == 0][:, columns]
            p_values[columns] = scipy.stats.mannwhitneyu(*samples, method=method).pvalue
    return p_values


def rank_test(groups: np.ndarray, values: np.ndarray) -> tuple[str, float]:
    """The name and p-value of the rank test. ``groups`` are codes from 0, all present."""
    if groups.max() == 1:
        return "Wilcoxon rank-sum test", wilcoxon_p_values(groups, values[:, None])[0]
    return "Kruskal–Wallis test", scipy.stats.kruskal(*_by_group(groups, values)).pvalue


def mean_test(groups: np.ndarray, values: np.ndarray) -> tuple[str, float]:
    """Welch's comparison of means, which does not assume equal variances."""
    from statsmodels.stats.oneway import anova_oneway

    samples = _by_group(groups, values)
    name = "Welch's t test" if len(samples) == 2 else "Welch's analysis of variance"
    constant = sum(np.ptp(sample) == 0 for sample in samples)
    if min(map(len, samples)) < 2 or constant > (len(samples) == 2):
        return name, np.nan
    if len(samples) == 2:
        moments = [part for x in samples for part in (x.mean(), x.std(ddof=1), len(x))]
        return name, scipy.stats.ttest_ind_from_stats(*moments, equal_var=False).pvalue
    return name, anova_oneway(samples, use_var="unequal").pvalue


def count_test(groups: np.ndarray, levels: np.ndarray, seed: int) -> tuple[str, float]:
    """Fisher's test for 2 × 2 and for sparse tables; otherwise Pearson's."""
    counts = scipy.stats.contingency.crosstab(groups, levels).count
    if counts.shape == (2, 2):
        return "Fisher's exact test", scipy.stats.fisher_exact(counts).pvalue
    if scipy.stats.contingency.expected_freq(counts).min() >= _LEAST_EXPECTED:
        return "Pearson's χ² test", scipy.stats.chi2_contingency(counts).pvalue
    tables = scipy.stats.random_table(counts.sum(axis=1), counts.sum(axis=0))
    drawn = tables.rvs(_RANDOM_TABLES, random_state=np.random.default_rng(seed))
    as_rare = (tables.logpmf(drawn) <= tables.logpmf(counts) + 1e-7).sum()
    return "Fisher's test, by simulation", (as_rare + 1) / (_RANDOM_TABLES + 1)


def log_rank_test(outcome: Survival, matrix: np.ndarray) -> float:
    """The score test of Cox's model on all the columns; for indicators, the log-rank test."""
    table = RiskTable.of(outcome.time, outcome.events)
    means, exposure, weights = _risk_set_means(table, matrix)
    score = log_rank_scores(outcome, matrix).sum(axis=0)
    information = (matrix.T * exposure) @ matrix - (means.T * weights) @ means
    df = np.linalg.matrix_rank(information, hermitian=True)
    return scipy.stats.chi2.sf(score @ np.linalg.pinv(information) @ score, df) if df else np.nan


def log_rank_p_values(outcome: Survival, matrix: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """``log_rank_test`` of each column alone, given their ``log_rank_scores``."""
    means, exposure, weights = _risk_set_means(RiskTable.of(outcome.time, outcome.events), matrix)
    information = exposure @ matrix**2 - weights @ means**2
    information[information == 0] = np.nan
    return scipy.stats.chi2.sf(scores.sum(axis=0) ** 2 / information, 1)


def log_rank_scores(outcome: Survival, matrix: np.ndarray) -> np.ndarray:
    """Each row's part in the log-rank statistic of each column."""
    table = RiskTable.of(outcome.time, outcome.events)
    means, hazard = _risk_set_means(table, matrix)[0], table.events / table.at_risk
    expected = matrix * hazard.cumsum()[table.slot, None]
    expected -= (means * hazard[:, None]).cumsum(axis=0)[table.slot]
    return outcome.events[:, None] * (matrix - means[table.slot]) - expected


def association_scores(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Each row's part in the covariance of each column of ``left`` with each of ``right``."""
    products = (left - left.mean(axis=0))[:, :, None] * (right - right.mean(axis=0))[:, None, :]
    return products.reshape(len(left), -1)


def indicators(codes: np.ndarray) -> np.ndarray:
    """One column for each code but the first."""
    return (codes[:, None] == np.unique(codes)[1:]).astype(float)


def allow_for_clusters(p_value: float, scores: np.ndarray, clusters: np.ndarray) -> float:
    """Correct an ordinary test by the design effects of its scores (Rao and Scott 1984).

    The p-value never falls, since an effect below 1 is mostly noise where patients are few.
    """
    if len(np.unique(clusters)) == len(clusters):
        return p_value
    centred = scores - scores.mean(axis=0)
    basis, spread, _ = np.linalg.svd(centred, full_matrices=False)
    basis = basis[:, spread > 1e-9 * np.linalg.norm(scores)]
    totals = cluster_sums(basis, clusters)
    if np.isnan(p_value) or len(totals) <= basis.shape[1] + 1:
        return np.nan
    if not basis.shape[1]:
        # Every row says the same, so each patient counts once.
        effects = np.array([len(scores) / len(totals)])
    else:
        inflation = len(totals) / (len(totals) - 1) * (len(scores) - 1) / len(scores)
        effects = np.maximum(np.linalg.eigvalsh(totals.T @ totals) * inflation, 1)
    statistic = scipy.stats.chi2.isf(max(p_value, 1e-300), len(effects))
    df = effects.sum() ** 2 / (effects**2).sum()
    return max(p_value, scipy.stats.f.sf(statistic / effects.sum(), df, df * (len(totals) - 1)))


def _by_group(groups: np.ndarray, values: np.ndarray) -> list[np.ndarray]:
    return [values[groups == code] for code in range(int(groups.max()) + 1)]


def _risk_set_means(
    table: RiskTable, matrix: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The columns' means among those at risk at each time, and the variance's weights.

    The weights, per row and per time, carry the hypergeometric correction for tied events.
    """
    latest_first = matrix[np.argsort(-table.slot, kind="stable")]
    sums = latest_first.cumsum(axis=0)[table.at_risk - 1]
    weights = table.events * (table.at_risk - table.events) / np.maximum(table.at_risk - 1, 1)
    return sums / table.at_risk[:, None], (weights / table.at_risk).cumsum()[table.slot], weights
