"""The learners that ``Classifier`` knows by name, and how any learner gives a score."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from scipy.special import expit

from radstats.errors import OptionError, did_you_mean, listed
from radstats.notes import Sentence
from radstats.steps.estimators import one_line, own_copy

# Keeps the log odds of a unanimous vote finite, without tying any two probabilities.
PADDING = 0.005
_N_TREES = 200
_N_HIDDEN = 2
# A user's classifier with neither of these is taken to give shares.
_UNBOUNDED_SCORES = ("decision_function", "predict_joint_log_proba")

_GIVEN = Sentence("learner_given", "the classifier {estimator}")
_WITH = Sentence("learner_with", "{learner}, with {presets:and}")
_TREES = Sentence("learner_trees", "{n} trees")
_CANDIDATES = Sentence("learner_candidates", "log2(p) + 1 of the p predictors tried at each split")
_BALANCED = Sentence("learner_balanced", "the classes weighted equally")
_HIDDEN = Sentence("learner_hidden", "one hidden layer of {n} units")
_RELU = Sentence("learner_relu", "ReLU activation")


@dataclass(frozen=True)
class Learner:
    """``make`` takes the number of columns and returns an unfitted scikit-learn classifier.

    ``presets`` has the words for settings that ``make`` gives, by their names. ``gives_shares``
    is whether its scores are shares of training rows, as a tree's are. Those mean the same in every
    fit, and standardising them would only add noise. ``words`` name its settings for a reader.
    """

    title: str
    kind: str
    make: Callable[[int], Any]
    grid: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    standardises: bool = False
    gives_shares: bool = False
    presets: Mapping[str, str] = field(default_factory=dict)
    words: Mapping[str, str] = field(default_factory=dict)

    @property
    def phrase(self) -> str:
        return self.phrase_without(())

    def phrase_without(self, replaced: Collection[str]) -> str:
        """For Methods, less the presets that a grid has ``replaced``."""
        kept = [words for name, words in self.presets.items() if name not in replaced]
        return _WITH(learner=self.kind, presets=kept) if kept else self.kind


def _naive_bayes(n_columns: int) -> Any:
    from sklearn.naive_bayes import GaussianNB

    return GaussianNB()


def _decision_tree(n_columns: int) -> Any:
    from sklearn.tree import DecisionTreeClassifier

    return DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2)


def _ripper(n_columns: int) -> Any:
    from radstats.models.learners.ripper import Ripper

    return Ripper()


def _random_forest(n_columns: int) -> Any:
    from sklearn.ensemble import RandomForestClassifier

    candidates = int(np.log2(n_columns)) + 1
    return RandomForestClassifier(_N_TREES, criterion="entropy", max_features=candidates)


# With unequal classes and a weak signal, an unweighted SVM can settle on no direction at all.
def _linear_svm(n_columns: int) -> Any:
    from sklearn.svm import SVC

    return SVC(kernel="linear", class_weight="balanced")


def _rbf_svm(n_columns: int) -> Any:
    from sklearn.svm import SVC

    return SVC(kernel="rbf", class_weight="balanced")


def _neural_network(n_columns: int) -> Any:
    from sklearn.neural_network import MLPClassifier

    return MLPClassifier((_N_HIDDEN,), solver="lbfgs", tol=1e-3)


def _as_given(estimator: Any, n_columns: int) -> Any:
    return estimator


# Of the learners that have names. In a user's estimator, these may mean other things.
_IN_WORDS = {
    "min_samples_leaf": Sentence("classifier_leaf", "minimum leaf size")(),
    "alpha": Sentence("classifier_penalty", "penalty")(),
    "n_estimators": Sentence("classifier_trees", "number of trees")(),
    "C": Sentence("classifier_cost", "cost")(),
    "gamma": Sentence("classifier_kernel", "kernel coefficient")(),
}


def _named(name: str, title: str, phrase: str, *options: Any, **more: Any) -> Learner:
    notes = Sentence(f"learner_{name}_title", title)(), Sentence(f"learner_{name}", phrase)()
    return replace(Learner(*notes, *options, **more), words=_IN_WORDS)


_SVM = "support vector machine ({@Cortes and Vapnik 1995})"

LEARNERS = {
    "naive_bayes": _named(
        "naive_bayes",
        "Naive Bayes",
        "a Gaussian naive Bayes classifier",
        _naive_bayes,
        # Its floor on variances is a share of the largest, which would swamp small features.
        standardises=True,
    ),
    "decision_tree": _named(
        "decision_tree",
        "Decision tree",
        "a decision tree split by entropy (CART, not C4.5 or J48)",
        _decision_tree,
        {"min_samples_leaf": (40, 20, 10, 5, 2)},
        # scikit-learn's trees never split between values that are within 1e-7.
        standardises=True,
        gives_shares=True,
    ),
    "ripper": _named(
        "ripper", "RIPPER", "a RIPPER rule set ({@Cohen 1995})", _ripper, gives_shares=True
    ),
    "random_forest": _named(
        "random_forest",
        "Random forest",
        "a random forest ({@Breiman 2001})",
        _random_forest,
        standardises=True,
        gives_shares=True,
        presets={"n_estimators": _TREES(n=_N_TREES), "max_features": _CANDIDATES()},
    ),
    "linear_svm": _named(
        "linear_svm",
        "Linear SVM",
        f"a linear {_SVM}",
        _linear_svm,
        {"C": (0.001, 0.01, 0.1, 1.0)},
        standardises=True,
        presets={"class_weight": _BALANCED()},
    ),
    "rbf_svm": _named(
        "rbf_svm",
        "RBF SVM",
        f"a radial-kernel {_SVM}",
        _rbf_svm,
        {"C": (0.1, 1.0, 10.0), "gamma": (0.001, 0.01, 0.1, 1.0)},
        standardises=True,
        presets={"class_weight": _BALANCED()},
    ),
    "neural_network": _named(
        "neural_network",
        "Neural network",
        "an L2-penalised neural network",
        _neural_network,
        {"alpha": (10.0, 1.0, 0.1, 0.01)},
        standardises=True,
        presets={"hidden_layer_sizes": _HIDDEN(n=_N_HIDDEN), "activation": _RELU()},
    ),
}


def as_learner(declared: Any) -> Learner:
    """A learner from its name, or from a scikit-learn classifier."""
    if isinstance(declared, str):
        if declared not in LEARNERS:
            raise OptionError(
                f"There is no learner {declared!r}.{did_you_mean(declared, LEARNERS)} Choose from "
                f"{listed(LEARNERS, most=10)}, or give a scikit-learn classifier."
            )
        return LEARNERS[declared]
    if isinstance(declared, type):
        raise OptionError(f"Write the learner as {declared.__name__}(), with its brackets.")
    from sklearn.base import is_classifier

    if not hasattr(declared, "__sklearn_tags__") or not is_classifier(declared):
        raise OptionError(
            f"{declared!r} is not a scikit-learn classifier. Give one, or one of the names "
            f"{listed(LEARNERS, most=10)}."
        )
    estimator = own_copy(declared)
    phrase = _GIVEN(estimator=one_line(estimator))
    gives_shares = not any(hasattr(estimator, name) for name in _UNBOUNDED_SCORES)
    make = partial(_as_given, estimator)
    return Learner(type(estimator).__name__, phrase, make, gives_shares=gives_shares)


def raw_score(estimator: Any, x: np.ndarray) -> np.ndarray:
    """A fitted classifier's score for the event, on a scale where a logistic link suits it."""
    if hasattr(estimator, "decision_function"):
        return estimator.decision_function(x)
    if hasattr(estimator, "predict_joint_log_proba"):
        # Naive Bayes log odds run into the thousands, where probabilities would tie at 0 and 1.
        return np.arcsinh(np.diff(estimator.predict_joint_log_proba(x), axis=1)[:, 0])
    has_shares = hasattr(estimator, "predict_proba")
    share = estimator.predict_proba(x)[:, 1] if has_shares else estimator.predict(x)
    return np.log((share + PADDING) / (1 - share + PADDING))


def own_risk(estimator: Any, x: np.ndarray, shift: float) -> np.ndarray:
    """A fitted classifier's own probability, with ``shift`` added to its log odds."""
    risk = estimator.predict_proba(x)[:, 1]
    if not shift:
        return risk
    return risk * expit(shift) / (risk * expit(shift) + (1 - risk) * expit(-shift))
