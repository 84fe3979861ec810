"""How widely each numeric term varied in training, in aggregates that a saved fit may carry."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from radstats.data.formula.expressions import parse_expression
from radstats.data.formula.terms import Design
from radstats.data.sample import Sample
from radstats.models.chain import TrainedChain
from radstats.models.signature.learnt import ScoredChain
from radstats.models.training_data.case_mix import Moments
from radstats.models.training_data.spans import Span
from radstats.stats.columns import means_and_sds, n_present, quantiles
from radstats.steps.standardize import Scaling

# In fewer rows, the IQR beside the mean and the SD would tell of single patients.
_FEWEST_FOR_IQR = 10


@dataclass(frozen=True)
class Spread:
    """Of a feature, a score, or a factor such as ``log(volume)``. A 0/1 column has none."""

    name: str
    sd: float
    iqr: float


def spreads_of(chain: TrainedChain, training: Sample) -> tuple[Spread, ...]:
    """From the measured values, since filled-in ones would narrow them."""
    columns = _factor_values(chain.final.design, training)
    scores = chain.signatures.scores if isinstance(chain, ScoredChain) else ()
    features = chain.signatures.passed if isinstance(chain, ScoredChain) else chain.selected
    if features and not keeps_units(chain):
        left = chain.transformed(training).keep(features)
        columns |= {n: x * divisor(chain, n) for n, x in zip(left.names, left.block.T, strict=True)}
    else:
        measured = training.keep(features)
        columns |= dict(zip(measured.names, measured.block.T, strict=True))
    values = np.full((len(columns), len(training)), np.nan)
    for row, column in zip(values, columns.values(), strict=True):
        row[: len(column)] = column
    has_spread = (n_present(values) > 1) & ((values != 0) & (np.abs(values - 1) > 0)).any(axis=1)
    found = map(Spread, columns, means_and_sds(values)[1].tolist(), _iqrs(values))
    spreads = list(compress(found, has_spread))
    for score in scores:
        # A learner's scores of its own training rows are spread more widely than new patients'.
        iqr = np.nan
        if score.formula is not None:
            (iqr,) = _iqrs(chain.transformed(training).keep([score.name]).block.T)
        spreads.append(Spread(score.name, 1.0, iqr))
    return tuple(spreads)


def spreads_from_case_mix(
    chain: TrainedChain, case_mix: Iterable[Moments], spans: Iterable[Span]
) -> tuple[Spread, ...]:
    """The SDs of the data's own columns, which every fit holds, even from a file of format 1."""
    unknown = {span.name for span in spans if (span.low, span.high, span.is_whole) == (0, 1, True)}
    if not keeps_units(chain):
        unknown.update(chain.selected)
    numeric = (each for each in case_mix if each.level is None and each.name not in unknown)
    return tuple(Spread(each.name, each.sd, np.nan) for each in numeric)


def keeps_units(chain: TrainedChain) -> bool:
    """Whether the steps leave features in the data's units, but for standardising them."""
    learnt = (stage.learnt for stage in chain.stages)
    return all(isinstance(each, Scaling) or each.unit(None) is None for each in learnt)


def divisor(chain: TrainedChain, feature: str) -> float:
    """What standardising divided a feature by, after any other step that changed it."""
    total = 1.0
    for learnt in (stage.learnt for stage in reversed(chain.stages)):
        if isinstance(learnt, Scaling) and feature in learnt.names:
            total *= float(learnt.scales[learnt.names.index(feature)])
        elif learnt.unit(None) is not None:
            break
    return total


def _factor_values(design: Design, sample: Sample) -> dict[str, np.ndarray]:
    found = {}
    for text in dict.fromkeys(factor for term in design.terms.products for factor in term):
        factor = parse_expression(text)
        if factor.column in design.terms.levels or factor.is_condition or "rcs(" in text:
            continue
        known = np.isfinite([sample.named[name] for name in factor.variables()]).all(axis=0)
        alone = replace(design, terms=replace(design.terms, products=((text,),)))
        named = {name: sample.named[name][known] for name in factor.variables()}
        if known.any():
            found[factor.label] = alone.matrix(named, int(known.sum()))[:, 0]
    return found


def _iqrs(columns: np.ndarray) -> list[float]:
    lower, upper = quantiles(columns, [0.25, 0.75]).T
    return np.where(n_present(columns) < _FEWEST_FOR_IQR, np.nan, upper - lower).tolist()
