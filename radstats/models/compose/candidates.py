"""Make the candidates of a search, and name them."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields
from functools import partial
from itertools import product
from typing import Any

from radstats.data.patients import ClusterChoice
from radstats.errors import OptionError, listed
from radstats.models.compose.search_scores import CROSSED, FACTORS, Candidate
from radstats.models.learners.classifier import Classifier
from radstats.models.learners.named import as_learner
from radstats.models.model import FormulaModel, Model
from radstats.models.regression.logistic import Logistic
from radstats.notes import Sentence
from radstats.steps.base import Step
from radstats.steps.declared import as_steps
from radstats.steps.estimators import one_line
from radstats.steps.transformer import Transformer

_NO_SELECTOR = Sentence("candidate_no_selector", "No selector")
_NUMBERED = Sentence("candidate_numbered", "{name} ({number:d})")
_NARROWED = Sentence("candidate_narrowed", "{formula}, {steps}")
_STEPS = Sentence("candidate_steps", "{steps:* + }")
_WITH_OPTIONS = Sentence("candidate_with_options", "{step} ({options:*, })")
_OPTION = Sentence("candidate_option", "{name} {value}")
_SEVERAL = Sentence("candidate_several", "{values:* and }")


def cross_models(
    features: str | Sequence[str] | Mapping[str, Any],
    *,
    selectors: Sequence[Any] | Mapping[str, Any] = (None,),
    learners: Sequence[Any] | Mapping[str, Any] = ("logistic",),
    before: Sequence[Any] = (),
    after: Sequence[Any] = (),
    cluster: ClusterChoice = None,
    event: object = None,
) -> dict[tuple[str, str, str], Model]:
    """Every combination of a feature set, a selector and a learner, for ``BestOf``.

    The keys are the three names. Each option is a list, or a dict that gives the names.

    Parameters
    ----------
    features
        Formulas. In a dict, a value may also be a list of a formula and the steps that narrow it,
        such as ``[formula, KeepReliable(...)]``.
    selectors
        Each is a step, a list of steps, or None to keep every feature.
    learners
        Each is what ``Classifier`` takes, ``"logistic"``, or a kind of model such as ``rs.Cox`` or
        ``functools.partial(rs.Logistic, penalty="ridge")``.
    before, after
        Steps that every candidate runs first, such as ``Impute``, and last, such as ``SMOTE``.
    cluster, event
        As for ``Logistic``.

    Returns
    -------
    dict
        The unfitted models, by their three names.

    See Also
    --------
    BestOf, evaluate_candidates

    Examples
    --------
    >>> import radstats as rs
    >>> models = rs.cross_models(
    ...     {"Shape": "malignant ~ cols('shape_*')"},
    ...     selectors=[rs.ReliefF(top=3), rs.MRMR(top=3)],
    ...     learners=["logistic", "naive_bayes"],
    ... )
    >>> len(models), list(models)[1]
    (4, ('Shape', 'ReliefF (top 3)', 'Naive Bayes'))
    """
    sets = _named("features", [features] if isinstance(features, str) else features, _feature_set)
    chains = _named("selectors", selectors, _selector)
    makers = _named("learners", learners, _maker)
    first, last = as_steps(before), as_steps(after)
    models = {}
    for key in product(sets, chains, makers):
        formula, narrowing = sets[key[0]]
        steps = [*first, *narrowing, *chains[key[1]], *last]
        models[key] = makers[key[2]](formula, steps=steps, cluster=cluster, event=event)
    return models


def labelled(models: Sequence[Model] | Mapping[Any, Model]) -> dict[Candidate, Model]:
    """Name each model by its key, or else by whatever sets it apart from the others."""
    keys: list[Any] = list(models) if isinstance(models, Mapping) else [None] * len(models)
    values = list(models.values() if isinstance(models, Mapping) else models)
    crossed = [isinstance(key, tuple) and len(key) == len(FACTORS) for key in keys]
    levels = [
        tuple(map(_text, key)) if is_crossed else _levels(model)
        for key, model, is_crossed in zip(keys, values, crossed, strict=True)
    ]
    varied = [j for j in range(len(FACTORS)) if len({each[j] for each in levels}) > 1] or [-1]
    names = [
        CROSSED(levels=[own[j] for j in varied]) if is_crossed or key is None else _text(key)
        for key, own, is_crossed in zip(keys, levels, crossed, strict=True)
    ]
    counts = Counter(names)
    return {
        Candidate(name if counts[name] == 1 else _NUMBERED(name=name, number=number), *own): model
        for number, (name, own, model) in enumerate(zip(names, levels, values, strict=True), 1)
    }


def _text(key: object) -> str:
    """A note stays a note."""
    return key if isinstance(key, str) else str(key)


def _levels(model: Model) -> tuple[str, ...]:
    steps = model.steps if isinstance(model, FormulaModel) else ()
    return model.describe(), _steps_label(steps), model.title


def _named(option: str, given: Any, read: Callable[[Any], tuple[str, Any]]) -> dict[str, Any]:
    if not isinstance(given, Mapping | list | tuple) or not given:
        raise OptionError(f"{option}= takes a list of one or more, or a dict that names them.")
    if isinstance(given, Mapping):
        pairs = [(str(name), read(each)[1]) for name, each in given.items()]
    else:
        pairs = list(map(read, given))
    if twice := [name for name, n in Counter(name for name, _ in pairs).items() if n > 1]:
        raise OptionError(f"{option}= has {listed(twice)} twice. Name each one, in a dict.")
    return dict(pairs)


def _feature_set(given: Any) -> tuple[str, tuple[str, tuple[Step, ...]]]:
    formula, *steps = given if isinstance(given, list | tuple) and given else [given]
    if not isinstance(formula, str):
        raise OptionError(
            "A feature set is a formula, such as \"y ~ cols('shape_*')\", or a list of a formula "
            "and steps."
        )
    narrowing = as_steps(steps)
    name = _NARROWED(formula=formula, steps=_steps_label(narrowing)) if steps else formula
    return name, (formula, narrowing)


def _selector(given: Any) -> tuple[str, tuple[Step, ...]]:
    steps = (
        as_steps(given if isinstance(given, list | tuple) else [given]) if given is not None else ()
    )
    return _steps_label(steps), steps


def _maker(given: Any) -> tuple[str, Callable[..., Model]]:
    maker = Logistic if isinstance(given, str) and given == "logistic" else given
    kind = maker.func if isinstance(maker, partial) else maker
    if isinstance(kind, type) and issubclass(kind, FormulaModel):
        return maker("y ~ x").title, maker
    return as_learner(given).title, partial(Classifier, learner=given)


def _steps_label(steps: Sequence[Step]) -> str:
    return _STEPS(steps=map(_step_label, steps)) if steps else _NO_SELECTOR()


def _step_label(step: Step) -> str:
    """Its title, with the options that are not at their defaults, as in "ReliefF (top 3)"."""
    if isinstance(step, Transformer):
        return one_line(step.estimator)
    options = [
        _OPTION(name=part.name.replace("_", " ").replace("auc", "AUC"), value=written)
        for part in fields(step)
        if part.repr and (written := _written(getattr(step, part.name))) != _written(part.default)
    ]
    return _WITH_OPTIONS(step=step.title, options=options) if options else step.title


def _written(value: object) -> str:
    if isinstance(value, list | tuple):
        return _SEVERAL(values=map(_written, value))
    if callable(value):
        # Its repr holds an address, and that of a partial holds its data too.
        return getattr(value, "__name__", type(value).__name__)
    return _step_label(value) if isinstance(value, Step) else str(value)
