"""Recognise a column that was made from a fit's scores for the rows that it learnt from.

A number forgets where it came from, so the process remembers the training scores of its recent
fits, in memory only. A column gives itself away by putting those rows in the same order.
"""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial

import numpy as np
import pandas as pd

from radstats.data.layout import Layout
from radstats.data.sample import Sample
from radstats.errors import DataError, listed
from radstats.models.chain import TrainedChain
from radstats.models.procedure import Predictor
from radstats.models.signature.learnt import ScoredChain
from radstats.notes import Note, Sentence, names
from radstats.stats.same_order import FEWEST_ROWS, follows, holds_values, keeps_order, may_follow

_MOST_FITS = 64
_MOST_KEYS = 4
_MOST_TIMES = 8
_MOST_INPUTS = 30
_DISTINCT = 0.9
_FEW_VARIABLES = 3
_SCORE_NAME = re.compile(
    r"(?<![a-z])(?:(?:rad|radiomics?|dl|deep|model|risk)[ _.-]?score|"
    r"(?:radiomics?)?signature|nomogram|linear[ _.-]?predictor|predicted[ _.-]?(?:risk|prob))",
    re.IGNORECASE,
)

LEAKED = Sentence(
    "leak_found",
    "{columns} {n:was|were} made from a model's predictions for the {#rows} that it had learnt "
    "from, and so already {n:holds|hold} their outcomes.",
)
USE_SIGNATURE = Sentence(
    "leak_use_signature",
    "Put the features in the formula and build the score inside the model, with "
    "steps=[rs.Signature()], so that every resample learns it afresh.",
)()
GIVEN = Sentence(
    "leak_taken_as_given",
    "{columns} {n:was|were} made outside the model and taken as given: no resample repeated how.",
)


@dataclass(frozen=True, eq=False)
class _Scored:
    """A fit's scores for its training rows, and the means to know those rows again.

    ``inputs`` are its variables, and the terms made of them without the outcome. ``keys`` are
    columns that tell rows apart; under None, the index. ``innocent`` columns were in the scores'
    order before the fit existed. A ``simple`` fit is a regression on a few given variables.
    """

    scores: tuple[np.ndarray, ...]
    inputs: np.ndarray
    outcome: np.ndarray
    keys: Mapping[str | None, pd.Index]
    used: np.ndarray
    selected: bool
    simple: bool
    innocent: frozenset[str] = frozenset()
    risks: deque[np.ndarray] = field(default_factory=lambda: deque(maxlen=_MOST_TIMES))

    def pairings(self, data: pd.DataFrame, key_of: Callable[..., pd.Index]) -> Iterator[np.ndarray]:
        """Guesses at each row's training row, or -1: by place, by label, and by each key."""
        guesses = []
        if len(data) == len(self.used):
            guesses.append(np.where(self.used, np.cumsum(self.used) - 1, -1))
        for name, known in self.keys.items():
            if name is None or name in data:
                guesses.append(_positions(known, key_of(name)))
        distinct = {guess.tobytes(): guess for guess in guesses}
        return (guess for guess in distinct.values() if (guess >= 0).sum() >= FEWEST_ROWS)


# Fits of one variable come in long loops, which must not push the others out.
_OF_ONE: deque[_Scored] = deque(maxlen=_MOST_FITS)
_OF_SEVERAL: deque[_Scored] = deque(maxlen=_MOST_FITS)


def remember(
    predictor: Predictor, layout: Layout, data: pd.DataFrame, used: np.ndarray, blind: bool = False
) -> None:
    """Keep what a fit says of its ``used`` rows. If ``blind``, no step read the outcome."""
    data = data.loc[:, ~data.columns.duplicated()]
    rows, needed = data[used], layout.narrowed(predictor.needs())
    if predictor.is_empty or len(rows) < FEWEST_ROWS:
        return
    sample = needed.read_predictors(rows)
    scores = _scores(predictor, sample)
    recent = _OF_SEVERAL if len(layout.predictors) > 1 else _OF_ONE
    for earlier in tuple(recent):
        if np.array_equal(earlier.scores[0], scores[0]) and _same_rows(earlier, rows, used):
            return
    inputs = needed.predictors[:_MOST_INPUTS]
    selected = len(needed.block) < len(layout.block)
    few = len(inputs) <= _FEW_VARIABLES and not (selected or predictor.stratum_codes(sample).any())
    scored = _Scored(
        scores=scores,
        inputs=np.column_stack([_numbers(rows, inputs), _terms(predictor.sole(), sample, blind)]),
        outcome=_numbers(rows, [layout.response.coding.column]),
        keys=_keys(rows, layout, inputs),
        used=used,
        selected=selected,
        simple=few and predictor.linear_predictor(sample) is not None,
    )
    others = [name for name in data if isinstance(name, str) and not _SCORE_NAME.search(name)]
    values, own = _numbers(rows, others), np.arange(len(rows))
    innocent = {*layout.predictors, *_following(scored, own, others, values)}
    recent.append(replace(scored, innocent=frozenset(innocent)))


def remember_risks(risks: np.ndarray, scores: np.ndarray) -> None:
    """If these are a fit's training rows, keep their risks by a time, whose order may be new."""
    for scored in (*_OF_SEVERAL, *_OF_ONE):
        if len(scores) == len(scored.used) and np.array_equal(
            scores[scored.used], scored.scores[0]
        ):
            scored.risks.append(risks[scored.used])


def leaked(columns: Iterable[str], data: pd.DataFrame, *, or_outcomes: bool = False) -> list[str]:
    """Those of ``columns`` that hold a recent fit's scores for rows that it learnt from.

    With ``or_outcomes`` a column may be the outcome in other words, which a forest's scores sort.
    """
    data = data.loc[:, ~data.columns.duplicated()]
    columns = [name for name in dict.fromkeys(columns) if name in data]
    values, key_of = _numbers(data, columns), cache(partial(_key, data))
    # Without a row's identity, values alone can tell. That is too slow for a whole block.
    few = len(columns) <= _MOST_INPUTS
    by_value = [j for j, name in enumerate(columns) if few or _SCORE_NAME.search(name)]
    found: set[str] = set()
    for scored in (*_OF_SEVERAL, *_OF_ONE):
        if scored.innocent.issuperset(columns):
            continue
        if or_outcomes:
            scored = replace(scored, inputs=np.column_stack([scored.inputs, scored.outcome]))
        own = {
            name
            for pairing in scored.pairings(data, key_of)
            for name in _following(scored, pairing, columns, values)
        }
        for j in by_value:
            if columns[j] not in scored.innocent and _holds(scored, values[:, j]):
                own.add(columns[j])
        found |= own - scored.innocent
    return [name for name in columns if name in found]


def refuse_leaks(columns: Iterable[str], data: pd.DataFrame) -> None:
    """No resample or test can undo what such a column knows."""
    if found := leaked(columns, data):
        raise DataError(
            f"{LEAKED(columns=listed(found), n=len(found))} Even pure noise would seem to "
            f"predict. {USE_SIGNATURE} Or judge the score on new patients alone."
        )


def leak_notes(columns: Iterable[str], data: pd.DataFrame) -> list[Note]:
    found = leaked(columns, data)
    return [LEAKED(columns=names(found), n=len(found))] if found else []


def given_methods(columns: Iterable[str]) -> list[Note]:
    """The Methods sentence on columns whose names say that they are some model's score."""
    found = [name for name in columns if _SCORE_NAME.search(name)]
    return [GIVEN(columns=names(found), n=len(found))] if found else []


def _scores(predictor: Predictor, sample: Sample) -> tuple[np.ndarray, ...]:
    """The whole score, the part that the features make, and each signature's."""
    scores = [predictor.score(sample)]
    if isinstance(predictor, TrainedChain) and sample.names:
        final = predictor.transformed(sample)
        if final.named:
            fixed = {name: np.full(len(final), own[0]) for name, own in final.named.items()}
            scores.append(predictor.final.score(replace(final, named=fixed)))
        if isinstance(predictor, ScoredChain):
            scores += list(final.keep(predictor.signatures.names).block.T)
    if (strata := predictor.stratum_codes(sample)).any():
        # A risk at a time keeps the order of the scores only within a stratum.
        scores.append(np.where(strata == np.bincount(strata).argmax(), scores[0], np.nan))
    return tuple(scores)


def _terms(predictor: Predictor, sample: Sample, blind: bool) -> np.ndarray:
    """Such as a ratio in the formula, or a principal component, which users also make by hand."""
    if not isinstance(predictor, TrainedChain):
        return np.empty((len(sample), 0))
    terms = predictor.final.matrix(predictor.transformed(sample))
    if not blind or isinstance(predictor, ScoredChain):
        terms = terms[:, : len(predictor.final.design.columns)]
    return terms[:, :_MOST_INPUTS]


def _following(
    scored: _Scored, pairing: np.ndarray, columns: Sequence[str], values: np.ndarray
) -> Iterator[str]:
    for whole in (*scored.scores, *scored.risks):
        paired = np.flatnonzero((pairing >= 0) & ~np.isnan(whole[pairing]))
        if len(paired) < FEWEST_ROWS:
            continue
        score = whole[pairing[paired]]
        for j in np.flatnonzero(may_follow(values, paired, score)).tolist():
            column, inputs = values[paired, j], scored.inputs[pairing[paired]]
            is_named = _SCORE_NAME.search(columns[j])
            # A fit of weight and height can come close to the body mass index, or to its classes.
            if scored.simple and not (is_named or keeps_order(column, score)):
                continue
            # What one input explains is that variable, unless it was picked and is named a score.
            if follows(column, score, inputs[:, :0] if scored.selected and is_named else inputs):
                yield columns[j]


def _holds(scored: _Scored, column: np.ndarray) -> bool:
    whole = (score for score in (*scored.scores, *scored.risks) if not np.isnan(score).any())
    return any(holds_values(column, score, scored.inputs) for score in whole)


def _same_rows(scored: _Scored, rows: pd.DataFrame, used: np.ndarray) -> bool:
    return np.array_equal(scored.used, used) and scored.keys[None].equals(_key(rows, None))


def _keys(rows: pd.DataFrame, layout: Layout, inputs: Sequence[str]) -> dict[str | None, pd.Index]:
    """The columns that stay beside a score come first: ids, times and clinical variables."""
    block = set(layout.block)
    others = [name for name in rows if isinstance(name, str) and name not in block]
    keys: dict[str | None, pd.Index] = {None: _key(rows, None)}
    for name in dict.fromkeys([*others[:_MOST_INPUTS], *inputs]):
        # New patients with the same value of a fit's only variable have the same score.
        if len(keys) <= _MOST_KEYS and [name] != list(inputs):
            key = _key(rows, name)
            if key.nunique() >= _DISTINCT * len(rows):
                keys[name] = key
    return keys


def _key(data: pd.DataFrame, name: str | None) -> pd.Index:
    """Digests that survive a file, which may keep seven digits or turn 7 into 7.0."""
    values = data.index.to_flat_index() if name is None else data[name]
    if values.dtype.kind in "iuf":
        numbers = values.to_numpy(dtype=float, na_value=np.nan)
        if (numbers % 1 > 0).any():
            fraction, exponent = np.frexp(numbers)
            numbers = np.ldexp(fraction.round(5), exponent)
        return pd.Index(pd.util.hash_array(numbers))
    return pd.Index(pd.util.hash_array(np.array([str(each) for each in values], dtype=object)))


def _positions(known: pd.Index, new: pd.Index) -> np.ndarray:
    if known.is_unique:
        return known.get_indexer(new)
    single = np.flatnonzero(~known.duplicated(keep=False))
    return np.append(single, -1)[known[single].get_indexer(new)]


def _numbers(data: pd.DataFrame, columns: Sequence[str]) -> np.ndarray:
    """Words are numbered, and a gap is NaN."""
    frame = data[list(columns)]
    real = np.array([dtype.kind in "biuf" for dtype in frame.dtypes], dtype=bool)
    values = np.empty(frame.shape)
    values[:, real] = frame.iloc[:, real].to_numpy(dtype=float, na_value=np.nan)
    for j in np.flatnonzero(~real):
        codes = pd.factorize(frame.iloc[:, j].map(str, na_action="ignore"))[0]
        values[:, j] = np.where(codes < 0, np.nan, codes)
    return np.where(np.isfinite(values), values, np.nan)
