"""Compiled loops of the survival statistics."""

import numpy as np

from radstats.stats.compiled import decorators

_entry, _inner = decorators(allocates=True, reorders=False)


@_entry
def concordant_mass(
    columns: np.ndarray, orders: np.ndarray, cases: np.ndarray, controls: np.ndarray
) -> np.ndarray:
    """Per feature and horizon, the weight of pairs whose case scores higher; ties count half.

    ``columns`` and their sorting ``orders`` are features × rows, the weights rows × horizons.
    """
    n_features, n = columns.shape
    n_horizons = cases.shape[1]
    mass = np.zeros((n_features, n_horizons))
    below = np.empty(n_horizons)
    through = np.empty(n_horizons)
    for feature in range(n_features):
        values, order = columns[feature], orders[feature]
        for h in range(n_horizons):
            below[h] = through[h] = 0.0
        start = 0
        for end in range(n):
            for h in range(n_horizons):
                through[h] += controls[order[end], h]
            if end + 1 < n and values[order[end + 1]] == values[order[end]]:
                continue
            for tied in range(start, end + 1):
                for h in range(n_horizons):
                    mass[feature, h] += cases[order[tied], h] * (below[h] + through[h]) / 2
            for h in range(n_horizons):
                below[h] = through[h]
            start = end + 1
    return mass


def earlier_mass(stage: np.ndarray, rank: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Per row, the weight of rows at an earlier stage: those of lower rank, and all (2 × rows).

    An equal rank counts half. A Fenwick tree over the ranks keeps this O(n log n).
    """
    # numba would take seconds to compile a sort.
    return _earlier_mass(stage, np.argsort(stage, kind="stable"), rank, weights)


@_entry
def _earlier_mass(
    stage: np.ndarray, order: np.ndarray, rank: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    n = len(stage)
    tree = np.zeros(n + 1)
    at_rank = np.zeros(n)
    mass = np.zeros((2, n))
    total = 0.0
    entered = 0
    for row in order:
        while stage[order[entered]] < stage[row]:
            earlier = order[entered]
            total += weights[earlier]
            at_rank[rank[earlier]] += weights[earlier]
            node = rank[earlier] + 1
            while node <= n:
                tree[node] += weights[earlier]
                node += node & -node
            entered += 1
        mass[0, row] = at_rank[rank[row]] / 2
        mass[1, row] = total
        node = rank[row]
        while node > 0:
            mass[0, row] += tree[node]
            node -= node & -node
    return mass


@_entry
def window_survival(
    reached: np.ndarray, events: np.ndarray, starts: np.ndarray, stops: np.ndarray
) -> np.ndarray:
    """The last Kaplan–Meier value in each window of rows. Windows only move forward.

    ``reached`` counts the event times at which a row was at risk; an event is at the last.
    """
    n_times = reached.max()
    leaving = np.zeros(n_times + 1)
    failing = np.zeros(n_times + 1)
    survival = np.ones(len(starts))
    start = stop = 0
    for window in range(len(starts)):
        while stop < stops[window]:
            leaving[reached[stop]] += 1
            failing[reached[stop]] += events[stop]
            stop += 1
        while start < starts[window]:
            leaving[reached[start]] -= 1
            failing[reached[start]] -= events[start]
            start += 1
        at_risk = 0.0
        for step in range(n_times, 0, -1):
            at_risk += leaving[step]
            if failing[step] > 0:
                survival[window] *= 1 - failing[step] / at_risk
    return survival


@_inner
def _auc_gradient(
    values: np.ndarray, order: np.ndarray, weights: tuple, aucs: np.ndarray, gradient: np.ndarray
) -> None:
    """One feature's AUC at each horizon, and its derivative by each row's log weight.

    The case and control ``weights`` are rows × horizons, and each column of them sums to 1.
    """
    cases, controls = weights
    n, n_horizons = cases.shape
    # The weights of the cases and of the controls below a run of ties, with half of the run's own.
    below = np.zeros((2, n_horizons))
    for h in range(n_horizons):
        aucs[h] = 0.0
    start = 0
    for stop in range(1, n + 1):
        if stop < n and values[order[stop]] == values[order[start]]:
            continue
        for half in range(2):
            for tied in range(start, stop):
                row = order[tied]
                for h in range(n_horizons):
                    below[0, h] += cases[row, h] / 2
                    below[1, h] += controls[row, h] / 2
            for tied in range(start, stop if half == 0 else start):
                row = order[tied]
                for h in range(n_horizons):
                    as_case = cases[row, h] * below[1, h]
                    aucs[h] += as_case
                    gradient[row, h] = as_case + controls[row, h] * (1 - below[0, h])
        start = stop
    for row in range(n):
        for h in range(n_horizons):
            gradient[row, h] -= (cases[row, h] + controls[row, h]) * aucs[h]


@_entry
def auc_squares(
    columns: np.ndarray, orders: np.ndarray, weights: tuple, follow_up: tuple, patients: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Features × horizons: AUC(t), and the sum of the patients' squared influences on it.

    ``follow_up`` holds the terms of ``RiskTable.censoring_influence``, with a column of ``steps``
    for each horizon.
    """
    steps, slot, censored, staying, hazard = follow_up
    n, n_horizons = steps.shape
    aucs, squares = np.zeros((len(columns), n_horizons)), np.zeros((len(columns), n_horizons))
    gradient, totals = np.zeros((n, n_horizons)), np.zeros((patients.max() + 1, n_horizons))
    n_times = len(hazard)
    by_step, expected = np.zeros((n_times + 1, n_horizons)), np.zeros((n_times + 1, n_horizons))
    for j in range(len(columns)):
        _auc_gradient(columns[j], orders[j], weights, aucs[j], gradient)
        by_step.fill(0.0)
        for row in range(n):
            for h in range(n_horizons):
                by_step[steps[row, h], h] += gradient[row, h]
        for t in range(n_times - 1, 0, -1):
            for h in range(n_horizons):
                by_step[t, h] += by_step[t + 1, h]
        for t in range(n_times):
            rate = hazard[t] / staying[t]
            for h in range(n_horizons):
                expected[t + 1, h] = expected[t, h] + by_step[t + 1, h] * rate
        totals.fill(0.0)
        for row in range(n):
            t, patient = slot[row], patients[row]
            jump, last = censored[row] / staying[t], t + censored[row]
            for h in range(n_horizons):
                totals[patient, h] += (
                    gradient[row, h] + jump * by_step[t + 1, h] - expected[last, h]
                )
        for patient in range(len(totals)):
            for h in range(n_horizons):
                squares[j, h] += totals[patient, h] ** 2
    return aucs, squares
