"""Shapley values of any model, from the shap library."""

import threading
import zlib
from collections.abc import Callable

import numpy as np

from radstats.errors import import_extra
from radstats.runner.progress import late_bar

# Each order of the variables is walked forwards and back. Many variables get one order.
_EVALUATIONS = 120
_MOST_ORDERS = 5
# Evaluations at a time, which bounds the memory that thousands of features take.
_BATCH = 250
# shap draws from NumPy's one global generator.
_drawing = threading.Lock()


def orders_for(n_variables: int) -> int:
    return min(max(_EVALUATIONS // (2 * n_variables + 1), 1), _MOST_ORDERS)


def sampled_contributions(
    predict: Callable[[np.ndarray], np.ndarray], x: np.ndarray, background: np.ndarray, seed: int
) -> np.ndarray:
    """They add up exactly, and no row's values depend on the other rows of ``x``."""
    shap = import_extra("shap", "explain")

    # shap's own masker takes values within 1e-8 for equal, as a tiny feature's all are.
    def masker(kept: np.ndarray, row: np.ndarray) -> np.ndarray:
        return np.where(kept, row, background)

    budget, found = orders_for(x.shape[1]) * (2 * x.shape[1] + 1), np.empty(x.shape)
    with _drawing, late_bar("Explaining rows", len(x), 0) as advance:
        users_state = np.random.get_state()  # noqa: NPY002
        try:
            for i, row in enumerate(x):
                # Rows get different orders, so that their errors cancel in the importance.
                own_seed = zlib.crc32(row.tobytes(), seed)
                explainer = shap.PermutationExplainer(predict, masker, seed=own_seed)
                explained = explainer(row[None], max_evals=budget, batch_size=_BATCH, silent=True)
                found[i] = explained.values[0]
                advance(1)
        finally:
            np.random.set_state(users_state)  # noqa: NPY002
    return found
