"""Any scikit-learn classifier as a model."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, fields
from functools import cached_property
from typing import Any

import pandas as pd

from radstats.data.classes import ClassResponse, as_order
from radstats.data.formula.parse import ResolvedFormula
from radstats.data.layout import Response
from radstats.data.sample import Sample
from radstats.errors import OptionError, did_you_mean
from radstats.models.classes.fit import ClassFit
from radstats.models.classes.response import (
    class_response,
    filter_methods,
    refuse_binary_options,
    response_or_classes,
)
from radstats.models.fit import Fit
from radstats.models.learners.final import ClassifierFinal, Settings, fit_learner
from radstats.models.learners.named import Learner, as_learner
from radstats.models.learners.tuning import TunedChain, Tuner
from radstats.models.model import FormulaModel
from radstats.notes import Note, Sentence
from radstats.outcomes.binary.kind import BINARY
from radstats.outcomes.classes.kind import CLASSES, ORDERED
from radstats.steps.estimators import own_copy

Grid = Mapping[str, Sequence[Any]]

_STANDARDISED = Sentence(
    "classifier_standardised", "{subject} was {learner}, on standardised inputs."
)
_METHODS = Sentence("classifier_methods", "{subject} was {learner}.")
_SETTING = Sentence("classifier_setting", "{name}: {values:*, }")
_REFINED = Sentence(
    "classifier_refined",
    "Its settings were chosen from a grid ({grid:*; }), and then from a finer grid around the "
    "best, by mean AUC.",
)
_TUNED = Sentence(
    "classifier_tuned", "Its settings were chosen from a grid ({grid:*; }) by mean AUC."
)
_FIXED = Sentence("classifier_fixed", "Its settings were fixed ({grid:*; }).")
_PLATT = Sentence(
    "classifier_platt",
    "Scores were turned into risks by an increasing logistic curve ({@Platt 1999}).",
)
_SCALED = Sentence(
    "classifier_scaled",
    "Before a classifier's scores were turned into risks, by a rule of ours, each fit's scores "
    "were centred on their mean in its training {#rows} and, for a binary outcome, divided by "
    "their SD there.",
    detail=True,
)
_FOLDS = Sentence(
    "classifier_folds",
    "This used held-out scores from five-fold cross-validation of the training "
    "{#rows}{#fewer}, grouped by patient, with every step repeated in each fold.",
)
_FOR_CLASSES = Sentence(
    "classifier_for_classes",
    "With three or more classes, an AUC was the mean over pairs ({@Hand and Till 2001}), and a "
    "logistic curve was multinomial, with one slope for all the classes.",
)


@dataclass(frozen=True)
class Classifier(FormulaModel):
    """A machine-learning classifier, after any steps.

    One cross-validation of the training patients, with every step repeated in each of its five
    folds, chooses the settings, the link from scores to risks (Platt 1999), and any cutoffs.

    An outcome with three or more levels is one of classes: ``predict`` gives a column for each, and
    settings are chosen by the AUC of Hand and Till (2001).

    Parameters
    ----------
    formula, steps, cluster, event, cutoffs
        As for ``Logistic``.
    learner
        A scikit-learn classifier, or ``"naive_bayes"``, ``"decision_tree"``, ``"ripper"``,
        ``"random_forest"``, ``"linear_svm"``, ``"rbf_svm"`` or ``"neural_network"``.
    grid
        Settings of the learner to try, as ``{"C": [0.1, 1, 10]}`` or a list of such. The highest
        mean AUC wins, and a tie goes to the earlier. It replaces a named learner's own grid.
    refine
        Follow the grid with a finer one around its best decimal values.
    calibrate
        False gives the learner's own probabilities, which are often too extreme.
    order
        As for ``Multinomial``.

    See Also
    --------
    Logistic, Multinomial, BestOf

    References
    ----------
    Platt JC. Probabilistic outputs for support vector machines and comparisons to regularized
    likelihood methods. In: Advances in Large Margin Classifiers. MIT Press; 1999:61–74.

    Examples
    --------
    >>> import radstats as rs
    >>> nodules = rs.datasets.lidc()
    >>> model = rs.Classifier("malignant ~ cols('shape_*')", "naive_bayes", cluster="patient")
    >>> bool(model.fit(nodules).predict(nodules).between(0, 1).all())
    True
    """

    serves = (BINARY, CLASSES, ORDERED)

    learner: Any
    _: KW_ONLY
    grid: Grid | Sequence[Grid] | None = None
    refine: bool = False
    calibrate: bool = True
    order: Sequence[Any] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "order", as_order(self.order))
        tuner = self._tuner
        if self.refine and len(tuner.candidates) == 1:
            raise OptionError("refine=True needs a grid= with several values.")
        if not self.calibrate and not hasattr(tuner.learner.make(1), "predict_proba"):
            raise OptionError(
                f"{self.title} has no probabilities of its own that respect patients. "
                "Remove calibrate=False."
            )

    @cached_property
    def _tuner(self) -> Tuner:
        learner = as_learner(self.learner)
        candidates = _candidates(learner, learner.grid if self.grid is None else self.grid)
        return Tuner(learner, candidates, self.refine, self.calibrate)

    @property
    def title(self) -> str:
        return self._tuner.learner.title

    def response(self, formula: ResolvedFormula, data: pd.DataFrame) -> Response:
        if self.order is None:
            response = response_or_classes(formula, data, self.event)
        else:
            response = class_response(formula, data, as_order(self.order))
        if isinstance(response, ClassResponse):
            refuse_binary_options(self)
            _check_takes_classes(self._tuner)
        return response

    def elaborate(self, fit: Fit, level: float) -> Fit:
        if not isinstance(fit._layout.response, ClassResponse):
            return fit
        more = filter_methods(self)
        if self._tuner.needs_folds:
            more.append(_FOR_CLASSES())
        return fit._extended(ClassFit, _model_methods=fit._methods_with(more))

    def resolve(self, data: pd.DataFrame) -> TunedChain:
        chain = super().resolve(data)
        parts = {part.name: getattr(chain, part.name) for part in fields(chain)}
        return TunedChain(**parts, tuner=self._tuner)

    def learn_final(
        self, sample: Sample, *, seed: int, n_jobs: int | None, settings: Settings | None = None
    ) -> ClassifierFinal:
        """One fit of the learner. ``TunedChain`` chooses its ``settings`` and adds its link."""
        return fit_learner(self._tuner.learner, sample, settings or {}, seed=seed)

    def final_methods(self, subject: Note) -> list[Note]:
        tuner = self._tuner
        opening = _STANDARDISED if tuner.learner.standardises else _METHODS
        values = {
            name: dict.fromkeys(str(each[name]) for each in tuner.candidates if name in each)
            for settings in tuner.candidates
            for name in settings
        }
        sentences = [opening(subject=subject, learner=tuner.learner.phrase_without(values))]
        words = tuner.learner.words
        grid = [
            _SETTING(name=words.get(name, name), values=tried) for name, tried in values.items()
        ]
        if len(tuner.candidates) > 1:
            sentences.append(_REFINED(grid=grid) if self.refine else _TUNED(grid=grid))
        elif grid:
            sentences.append(_FIXED(grid=grid))
        if self.calibrate:
            sentences.append(_PLATT())
        if tuner.needs_folds:
            sentences.append(_FOLDS())
        if self.calibrate and not tuner.learner.gives_shares:
            sentences.append(_SCALED())
        return sentences


def _check_takes_classes(tuner: Tuner) -> None:
    from sklearn.utils import get_tags

    estimator = tuner.learner.make(1)
    if not getattr(get_tags(estimator).classifier_tags, "multi_class", True):
        raise OptionError(
            f"{tuner.learner.title} needs a binary outcome, and this is {CLASSES.described}. Use "
            "another learner, such as 'decision_tree'."
        )


def _candidates(learner: Learner, grid: Grid | Sequence[Grid]) -> tuple[Settings, ...]:
    from sklearn.base import clone
    from sklearn.model_selection import ParameterGrid

    try:
        candidates = tuple(ParameterGrid(grid or {}))
    except (TypeError, ValueError) as error:
        raise OptionError(
            f'grid= takes lists of values by name, as in grid={{"C": [0.1, 1, 10]}}. {error}'
        ) from error
    estimator = learner.make(1)
    known = estimator.get_params()
    for settings in candidates:
        for name in [name for name in settings if name not in known]:
            raise OptionError(
                f"{name!r} in grid= is not a setting of {type(estimator).__name__}."
                + did_you_mean(name, known)
            )
        own_copy(clone(estimator).set_params(**settings))
    return candidates
