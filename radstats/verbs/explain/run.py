"""Share each prediction among the variables."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from radstats.data.columns import as_frame
from radstats.errors import DataError, OptionError, check_count
from radstats.models.fit import Fit
from radstats.models.procedure import Predictor
from radstats.models.regression.linear import LinearFit
from radstats.models.signature.learnt import ScoredChain
from radstats.notes import Sentence
from radstats.result import Source, tidy_frame
from radstats.runner.progress import working
from radstats.stats.splits import DEFAULT_SEED, child_seed
from radstats.verbs.explain.exact import is_exact, linear_contributions, score_contributions
from radstats.verbs.explain.inputs import Inputs
from radstats.verbs.explain.result import Effect, Explanation, Shares
from radstats.verbs.explain.sampled import orders_for, sampled_contributions
from radstats.verbs.explain.target import target_of

_FEWEST_BACKGROUND = 10
_MOST_SAMPLED = 50
_MOST_EFFECTS = 6
_GRID = 40
_MOST_CELLS = 5_000_000

_TRAINING = Sentence("explain_training", "the development cohort")()
_THEMSELVES = Sentence("explain_themselves", "the cohort that was explained")()
_GIVEN = Sentence("explain_given", "a reference cohort")()
_SAMPLED = Sentence("explain_sampled", "a random sample of {n} from {cohort}")
_EXACT = Sentence(
    "explain_exact",
    "Each variable's contribution to the {scale} was its exact Shapley value ({@Lundberg and Lee "
    "2017}), against the average of {cohort}.",
)
_ESTIMATED = Sentence(
    "explain_estimated",
    "Each variable's contribution to the {scale} was its Shapley value "
    "({@Lundberg and Lee 2017}), against the average of {cohort}, estimated from {n} random "
    "{n:order|orders} of the variables and {n:its|their} reverse.",
)
_UNEXPLAINED = Sentence(
    "explain_unexplained", "{n} of {total} {#rows} have no prediction, for lack of a value."
)


@working("Explaining")
def explain(
    fit: Fit,
    data: pd.DataFrame,
    *,
    event: object = None,
    background: pd.DataFrame | None = None,
    seed: int = DEFAULT_SEED,
) -> Explanation:
    """Each variable's contribution to each prediction, with importance and partial effects.

    Contributions are Shapley values: with the baseline, a row's add up to its prediction. For a
    regression they are exact, on the scale of the linear predictor, and a linear signature's is
    shared among its features. For any other model they are of ``fit.predict``, and are estimated
    by the shap library, from the ``explain`` extra. They describe the model, and test nothing.

    Parameters
    ----------
    data
        The rows to explain. Their outcomes are not read.
    event
        Of three or more classes, the one to explain. An ``Ordinal`` model needs none.
    background
        The patients whose average prediction is the baseline. By default they are the training
        rows or, for a loaded fit, which has none, ``data``.

    Returns
    -------
    Explanation
        ``.contributions()``, ``["baseline"]``, ``.get("importance", term=)``, and the plots
        ``"beeswarm"``, ``"importance"`` and ``"effects"``.

    See Also
    --------
    associations, added_value

    References
    ----------
    Lundberg SM, Lee SI. A unified approach to interpreting model predictions. Adv Neural Inf
    Process Syst 2017;30.

    Examples
    --------
    >>> import radstats as rs
    >>> nodules = rs.datasets.lidc()
    >>> fit = rs.Logistic("malignant ~ diameter + nodule_type", cluster="patient").fit(nodules)
    >>> explain(fit, nodules).contributions().abs().mean().idxmax()
    'diameter'
    """
    if not isinstance(fit, Fit):
        raise OptionError("explain takes a fit, as in rs.explain(model.fit(data), data).")
    data = as_frame(data)
    check_count("seed", seed, least=0)
    if fit._predictor.is_empty:
        raise OptionError("The model has no predictors, so there is nothing to explain.")
    predictor, scale = target_of(fit, event)
    complete = fit._complete_rows(data)[1]
    if not complete.any():
        raise DataError("No row has all the values that the model needs, so none is explained.")
    others, cohort = _background(fit, data[complete], background)
    columns = list(fit.needed.predictors)
    rows = pd.concat([data.loc[complete, columns], others[columns]], ignore_index=True)
    inputs, n = Inputs.of(fit.needed, predictor, rows), int(complete.sum())
    x, reference = inputs.x[:n], inputs.x[n:]
    predict = partial(_predicted, inputs)
    if is_exact(inputs):
        values = linear_contributions(inputs, x, reference)
        method = _EXACT(scale=scale, cohort=cohort)
    else:
        if len(reference) > _MOST_SAMPLED:
            ordered = reference[np.lexsort(reference.T)]
            reference = np.random.default_rng(seed).permutation(ordered)[:_MOST_SAMPLED]
            cohort = _SAMPLED(n=_MOST_SAMPLED, cohort=cohort)
        values = sampled_contributions(predict, x, reference, child_seed(seed, "orders") % 2**32)
        method = _ESTIMATED(scale=scale, cohort=cohort, n=orders_for(len(inputs.names)))
    baseline = float(predict(reference).mean())
    whole = Shares(inputs.names, values, inputs.shown[:n], inputs.levels)
    within = _within_signatures(fit, predictor, rows, n)
    effect = partial(_effect, inputs, lambda rows: predict(rows) - baseline, reference)
    effects = tuple(map(effect, whole.leading(_MOST_EFFECTS)))
    estimates = [
        {"statistic": "baseline", "estimate": baseline},
        *whole.rows(),
        *(row | {"model": name} for name, shares in within.items() for row in shares.rows()),
        *(row for each in effects for row in each.rows()),
    ]
    notes = [] if complete.all() else [_UNEXPLAINED(n=len(data) - n, total=len(data))]
    return Explanation(
        estimates=tidy_frame(estimates),
        notes=(*notes, *fit._input_notes(data[complete])),
        source=Source.of(data).resting_on(fit.source),
        _whole=whole,
        _within=within,
        _effects=effects,
        _index=data.index,
        _complete=complete,
        _scale=scale,
        _cohort=cohort,
        _model=fit._model_methods,
        _method=method,
    )


def _background(
    fit: Fit, explained: pd.DataFrame, given: pd.DataFrame | None
) -> tuple[pd.DataFrame, str]:
    if given is None and fit._training is not None:
        return fit._training.data, _TRAINING
    if given is None:
        if len(explained) < _FEWEST_BACKGROUND:
            raise DataError(
                "A loaded fit holds no patients to compare with, and these are too few to be "
                "compared with each other. Give a cohort, as in background=patients."
            )
        return explained, _THEMSELVES
    given = as_frame(given)
    usable = given[fit._complete_rows(given)[1]]
    if usable.empty:
        raise DataError("No row of background= has all the values that the model needs.")
    return usable, _GIVEN


def _predicted(inputs: Inputs, x: np.ndarray) -> np.ndarray:
    final, sample = inputs.predictor, inputs.sample_of(x)
    return final.linear_predictor(sample) if isinstance(final, LinearFit) else final.score(sample)


def _within_signatures(fit: Fit, chain: Predictor, rows: pd.DataFrame, n: int) -> dict[str, Shares]:
    """The first ``n`` rows are explained, and the others are the background."""
    found = {}
    if not (isinstance(chain, ScoredChain) and isinstance(chain.final, LinearFit)):
        return {}
    raw, is_background = fit.needed.read_predictors(rows), np.arange(len(rows)) >= n
    for score in chain.signatures.scores:
        if score.coefficients():
            names, values, shown = score_contributions(chain, score, raw, is_background)
            found[score.name] = Shares(names, values[:n], shown[:n], {})
    return found


def _effect(
    inputs: Inputs,
    change: Callable[[np.ndarray], np.ndarray],
    reference: np.ndarray,
    j: int,
) -> Effect:
    """The mean change in the background's predictions when all are given each value of ``j``."""
    name = inputs.names[j]
    # Values that patients have, so that every term is defined at each of them.
    values, first = np.unique(inputs.x[:, j], return_index=True)
    known = first[~np.isnan(values)]
    if name not in inputs.levels and len(known) > _GRID:
        by_rank = np.linspace(0, len(known) - 1, _GRID // 2).round().astype(int)
        even = np.linspace(inputs.x[known[0], j], inputs.x[known[-1], j], _GRID // 2)
        known = known[np.union1d(by_rank, np.searchsorted(inputs.x[known, j], even[:-1]))]
    heights = []
    for grid in np.array_split(inputs.x[known, j], 1 + len(known) * reference.size // _MOST_CELLS):
        mixed = np.tile(reference, (len(grid), 1))
        mixed[:, j] = np.repeat(grid, len(reference))
        heights += change(mixed).reshape(len(grid), len(reference)).mean(axis=1).tolist()
    return Effect(name, inputs.shown[known, j], np.array(heights), inputs.levels.get(name))
