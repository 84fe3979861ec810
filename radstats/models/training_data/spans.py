"""The range of each numeric predictor, in round numbers that a saved fit may carry."""

import math
from dataclasses import dataclass

import numpy as np

from radstats.data.layout import Layout
from radstats.data.sample import Sample
from radstats.stats.columns import n_present, quantiles

_TAIL = 0.01


@dataclass(frozen=True)
class Span:
    """Each end is a round number within the outermost 1% of the training values."""

    name: str
    low: float
    high: float
    is_whole: bool


def spans_of(layout: Layout, sample: Sample) -> tuple[Span, ...]:
    block = sample.keep(layout.block)
    columns = {name: sample.named[name] for name in layout.named if name not in layout.levels}
    values, spans = np.vstack([*columns.values(), block.block.T]), []
    counts, tails = n_present(values), quantiles(values, [0, _TAIL, 1 - _TAIL, 1]).tolist()
    are_whole = (~(values > np.floor(values))).all(axis=1).tolist()
    for j, name in enumerate([*columns, *block.names]):
        if counts[j] < 2:
            continue
        (least, low, high, most), is_whole = tails[j], are_whole[j]
        ends = roundest(least, low, near=least), roundest(high, most, near=most)
        if is_whole:
            ends = math.floor(ends[0]), math.ceil(ends[1])
        spans.append(Span(name, float(ends[0]), float(ends[1]), is_whole))
    return tuple(spans)


def roundest(low: float, high: float, *, near: float) -> float:
    """The multiple of the largest step (10, 5, 2, 1, 0.5, ...) from ``low`` to ``high``.

    Examples
    --------
    >>> roundest(13.2, 27.9, near=14), roundest(0.312, 0.347, near=0.35)
    (20.0, 0.34)
    """
    if low <= 0 <= high:
        return 0.0
    top = math.floor(math.log10(max(abs(low), abs(high))))
    for power in range(top, top - 12, -1):
        for leading in (10, 5, 2):
            step = leading * 10.0**power
            first, last = math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9)
            multiple = min(max(round(near / step), first), last)
            if first <= last and multiple:
                return float(f"{multiple * leading}e{power}")
    return near
