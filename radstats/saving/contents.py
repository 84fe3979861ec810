"""Look inside a fit: does it tell of single patients, and are its formulas sound?"""

from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
import pandas as pd

from radstats.data.formula.expressions import parse_expression
from radstats.data.formula.terms import Design, Terms, variables_of
from radstats.data.harmonisation.batches import labels
from radstats.data.harmonisation.harmoniser import Harmoniser
from radstats.saving.nodes import node_of
from radstats.steps.impute import Imputation

_FEWEST_PATIENTS = 5
# The attributes in which scikit-learn keeps training rows, or values of a few of them.
_PATIENT_LEVEL = {
    "support_vectors_": "support vectors, which are training rows",
    "_fit_X": "the training rows, as neighbours",
    "X_train_": "the training rows",
    "X_fit_": "the training rows",
    "X_": "the training rows",
    "basis_": "a sample of the training rows",
    "component_indices_": "a sample of the training rows",
    "cluster_centers_": "cluster centres, which may be training rows",
    "quantiles_": "quantiles, which may be every training value",
    "categories_": "every distinct training value",
    "tree_": "trees, whose splits and leaves may describe single patients",
    "_predictors": "trees, whose splits and leaves may describe single patients",
}


def parts_within(value: Any) -> Iterator[Any]:
    """``value``, and everything that is saved with it."""
    seen, waiting = set(), [value]
    while waiting:
        part = waiting.pop()
        if type(part) in (str, int, float) or isinstance(part, type) or id(part) in seen:
            continue
        seen.add(id(part))
        yield part
        if isinstance(part, Mapping):
            waiting += part.values()
        elif isinstance(part, list | tuple):
            waiting += part
        elif isinstance(part, np.ndarray) and part.dtype == object:
            waiting += part.flat
        elif is_dataclass(part):
            saved = (
                each for each in fields(part) if each.init and each.metadata.get("saved", True)
            )
            waiting += (getattr(part, each.name) for each in saved)
        elif hasattr(part, "get_params"):
            waiting += vars(part).values()


def patient_level_values(fit: Any) -> list[str]:
    """Phrases for whatever the file would hold of single patients."""
    found = []
    for part in parts_within(fit):
        if getattr(part, "holds_patient_values", False):
            found.append("values of single training patients")
        if hasattr(part, "get_params"):
            found += [phrase for name, phrase in _PATIENT_LEVEL.items() if name in vars(part)]
            if _spans_the_rows(part):
                found.append("as many components as patients, which give back their rows")
    if fit._layout.cluster in fit._layout.levels:
        found.append(f"the ids in {fit._layout.cluster!r}, as the levels of a term")
    if groups := list(dict.fromkeys(_small_groups(fit))):
        more = f" and {len(groups) - 3} more" if len(groups) > 3 else ""
        found.append(
            f"summaries of under {_FEWEST_PATIENTS} patients, from which their values can be "
            f"worked out ({', '.join(groups[:3])}{more}); merging or leaving out those avoids it"
        )
    return list(dict.fromkeys(found))


def holds_event_times(fit: Any) -> bool:
    return any(_is(part, "baseline_hazard") for part in parts_within(fit))


def _spans_the_rows(estimator: Any) -> bool:
    """With more features than rows, all the components fix each row from a part of it."""
    n_components, n_features = np.shape(getattr(estimator, "components_", np.empty((0, 0))))
    n_rows = getattr(estimator, "n_samples_", np.inf)
    return n_rows - 1 <= n_components and n_rows <= n_features


def _is(part: Any, type_: str) -> bool:
    node = node_of(part)
    return node is not None and node.type == type_


def _small_groups(fit: Any) -> Iterator[str]:
    """The few patients whose mean, SD or median would be saved apart from all others'."""

    def is_small(patients: int) -> bool:
        return 0 < patients < _FEWEST_PATIENTS

    yield from (f"the column {each.name!r}" for each in fit._case_mix if is_small(each.n))
    for part in parts_within(fit):
        if isinstance(part, Imputation):
            seen = {name: part.n_rows - gaps for name, gaps in part.missing.items()}
            yield from (f"the column {name!r}" for name in seen if is_small(seen[name]))
        if isinstance(part, Harmoniser):
            fewest = _fewest_measured(part, fit._training)
            yield from (f"the batch {batch!r}" for batch in fewest if is_small(fewest[batch]))
        if _is(part, "stratum") and is_small(part.counts.patients or part.counts.rows):
            yield "a stratum"
        if (_is(part, "classifier") or _is(part, "class_learner")) and is_small(
            min(fit._counts.events, fit._counts.rows - fit._counts.events)
        ):
            yield "the rarer outcome"


def _fewest_measured(harmoniser: Harmoniser, training: Any) -> dict[str, int]:
    """By batch, the patients behind its most seldom measured feature."""
    fewest = {batch: each.patients for batch, each in harmoniser.corrections.items()}
    if training is None:
        return fewest
    sample = training.sample.keep(harmoniser.names)
    batches = labels(sample.side[harmoniser.column])
    for batch in fewest.keys() & set(batches):
        rows = batches == batch
        known = pd.DataFrame(~np.isnan(sample.block[rows])).groupby(sample.clusters[rows]).any()
        fewest[batch] = min([fewest[batch], *filter(None, known.sum())])
    return fewest


def check_formulas(fit: Any) -> None:
    """Refuse a function outside the fixed list, and knots or centres that are not there."""
    for part in parts_within(fit):
        for term in part.products if isinstance(part, Terms) else ():
            variables_of(term)
        if not isinstance(part, Design):
            continue
        factors = (parse_expression(factor) for term in part.terms.products for factor in term)
        # Without its knots, a term would learn new ones from the rows that it predicts.
        for call in (call for factor in factors for call in factor.learning_calls()):
            if call not in part.state:
                raise ValueError(f"it lacks what {call} learnt")
