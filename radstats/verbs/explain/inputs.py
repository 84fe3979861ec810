"""A fitted model as a function of a matrix, with one column for each variable that it reads."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from radstats.data.formula.terms import level_codes
from radstats.data.layout import Layout
from radstats.data.sample import Sample
from radstats.models.chain import TrainedChain
from radstats.models.display.spreads import keeps_units
from radstats.models.procedure import Predictor


@dataclass(frozen=True, eq=False)
class Inputs:
    """The variables of some rows. ``x`` is what ``predictor`` reads, through ``sample_of``.

    ``shown`` is ``x`` in the data's own units, where the steps did no more than standardise.
    ``levels`` has each category's label by its code.
    """

    names: tuple[str, ...]
    x: np.ndarray
    shown: np.ndarray
    levels: Mapping[str, Mapping[float, str]]
    predictor: Predictor
    sample_of: Callable[[np.ndarray], Sample]

    @classmethod
    def of(cls, layout: Layout, predictor: Predictor, rows: pd.DataFrame) -> "Inputs":
        """After the steps, if the model has one final fit; or else the data's own columns."""
        raw = sample = layout.read_predictors(rows)
        named, features = layout.named, layout.block
        side = [name for name in layout.side if name not in (*named, *features)]
        chain = predictor if isinstance(predictor, TrainedChain) else None
        if chain is not None:
            sample, predictor, side = chain.transformed(raw), chain.final, []
            named, features = chain.final.design.terms.variables, chain.final.features
        coded = {name: pd.factorize(raw.side[name]) for name in side}
        columns = [
            *(sample.named[name] for name in named),
            *sample.keep(features).block.T,
            *(codes for codes, _ in coded.values()),
        ]
        names = (*named, *features, *side)
        x = np.column_stack([np.empty((len(rows), 0)), *columns])
        levels = {name: dict(enumerate(map(str, values))) for name, (_, values) in coded.items()}
        labels: dict[str, Mapping[Any, str]] = {**levels}
        for name in layout.levels.keys() & {*named}:
            own = layout.levels[name]
            labels[name] = dict(zip(level_codes(own).tolist(), map(str, own), strict=True))

        def sample_of(values: np.ndarray) -> Sample:
            by_name, at = dict(zip(names, values.T, strict=True)), np.arange(len(values))
            block = values[:, len(named) : len(named) + len(features)]
            made = Sample(block, features, at, at, named={name: by_name[name] for name in named})
            if chain is not None:
                return replace(made, terms=chain.final.design.terms)
            held = {name: _side(name, by_name[name], coded, layout.levels) for name in layout.side}
            return replace(made, side=held)

        shown = x if chain is None else as_measured(chain, names, x, raw)
        return cls(names, x, shown, labels, predictor, sample_of)


def as_measured(
    chain: TrainedChain, names: tuple[str, ...], x: np.ndarray, raw: Sample
) -> np.ndarray:
    """``x`` with each standardised feature put back in its unit. Filled-in values stay."""
    shown = x.copy()
    for j, name in enumerate(names):
        if keeps_units(chain) and name in raw.names:
            measured = raw.keep([name]).block[:, 0]
            known = ~np.isnan(measured)
            if known.any() and np.ptp(x[known, j]):
                shown[:, j] = np.polynomial.Polynomial.fit(x[known, j], measured[known], 1)(x[:, j])
            shown[known, j] = measured[known]
    return shown


def _side(
    name: str, values: np.ndarray, coded: Mapping[str, Any], levels: Mapping[str, tuple[Any, ...]]
) -> np.ndarray:
    """A step's own column, such as a batch, as the data had it."""
    if name in coded:
        return np.asarray(coded[name][1])[values.astype(int)]
    if name in levels and any(isinstance(level, str) for level in levels[name]):
        return np.array(levels[name], dtype=object)[values.astype(int)]
    return values
