"""Keep the features of one cross-validated LASSO."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from radstats.data.sample import Sample
from radstats.errors import check_choice
from radstats.notes import Note, Sentence
from radstats.outcomes.kinds import kind_of
from radstats.result import Plot
from radstats.stats.lasso.problem import Problem
from radstats.stats.lasso.tuning import RULES, TunedFit, tuned_fit
from radstats.steps.base import WEAK_PRIOR, Selection, Step, as_sentences, best
from radstats.tables.cells import Cell, Count, Name, Number, Text
from radstats.tables.table import Row, Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PREFERS_EMPTY = Sentence(
    "lasso_prefers_empty", "cross-validation preferred the LASSO with no features"
)()

_ONE_SE = Sentence("lasso_one_se", "the one-standard-error rule")
_LOWEST = Sentence("lasso_lowest", "the lowest deviance")
_FOLDS = Sentence(
    "lasso_folds",
    "10-fold cross-validation, grouped by patient{#fewer}, and {choice}",
)
_REPEATS = Sentence("lasso_repeats", "five repeats of {tuning}")
_METHODS = Sentence(
    "lasso_methods",
    "Features were selected by the LASSO ({@Tibshirani 1996}) on standardised values, with any "
    "prespecified terms unpenalised.",
)
_PENALTY = Sentence("lasso_penalty", "Its penalty was chosen by {tuning}.")


def lasso_problem(sample: Sample, named: np.ndarray | None = None, alpha: float = 1) -> Problem:
    """The block, penalised, followed by the named terms' columns, unpenalised."""
    named, outcome = sample.named_matrix() if named is None else named, sample.outcome
    return kind_of(outcome).lasso_problem(
        outcome,
        np.column_stack([sample.block, named]),
        penalty_factors=np.repeat([1.0, 0.0], [len(sample.names), named.shape[1]]),
        alpha=alpha,
        strata=sample.stratum_codes() if sample.terms.strata else None,
    )


def tuning_phrase(rule: str, *, repeated: bool = True) -> Note:
    """How the penalty was chosen, for Methods text."""
    choice = _ONE_SE() if rule == "1se" else _LOWEST()
    tuning = _FOLDS(choice=choice)
    return _REPEATS(tuning=tuning) if repeated else tuning


@dataclass(frozen=True)
class Tuning:
    """The cross-validation curve of a LASSO, and the penalty chosen from it."""

    penalties: np.ndarray
    loss: np.ndarray
    loss_se: np.ndarray
    chosen: int
    n_folds: int
    separated: bool

    @classmethod
    def of(cls, fit: TunedFit) -> "Tuning":
        return cls(fit.penalties, fit.loss, fit.loss_se, fit.chosen, fit.n_folds, fit.separated)

    @property
    def penalty(self) -> float:
        return float(self.penalties[self.chosen])

    def incidents(self) -> tuple[str, ...]:
        happened = {PREFERS_EMPTY: self.chosen == 0, WEAK_PRIOR: self.separated}
        return tuple(incident for incident, did in happened.items() if did)

    def footnote(self) -> Cell:
        return Text(
            "Penalty λ = {}, chosen by {}-fold cross-validation.",
            Number(self.penalty),
            Count(self.n_folds),
        )

    def plot(self) -> Plot:
        def draw() -> "Figure":
            from radstats.figures.lasso import lasso_cv_plot

            return lasso_cv_plot(self.penalties, self.loss, self.loss_se, penalty=self.penalty)

        return Plot("Cross-validated deviance at each penalty", draw, in_report=False)


@dataclass(frozen=True)
class LassoSelection(Selection):
    """``path`` is penalties by ``entered``, the features that ever had a coefficient."""

    tuning: Tuning
    entered: tuple[str, ...]
    path: np.ndarray

    @classmethod
    def of(cls, fit: TunedFit, names: tuple[str, ...], first: int = 0) -> "LassoSelection":
        """``names`` are those of the fit's columns from ``first`` on."""
        path = fit.path[:, first : first + len(names)]
        sizes = np.abs(path[fit.chosen])
        entered = np.flatnonzero(path.any(axis=0))
        return cls(
            best(names, sizes, int(np.count_nonzero(sizes))),
            Tuning.of(fit),
            tuple(names[column] for column in entered),
            path[:, entered],
        )

    def incidents(self) -> tuple[str, ...]:
        return self.tuning.incidents()

    def notes(self) -> tuple[str, ...]:
        return as_sentences(self.incidents())

    def tables(self) -> dict[str, Table]:
        if not self.kept:
            return {}
        sizes = dict(zip(self.entered, self.path[self.tuning.chosen], strict=True))
        rows = [Row([Name(name), Number(float(sizes[name]))]) for name in self.kept]
        columns = ["Feature", "Shrunken coefficient per SD"]
        notes = [self.tuning.footnote()]
        return {"lasso": Table("Features selected by the LASSO", columns, rows, notes=notes)}

    def plots(self) -> dict[str, Plot]:
        def draw() -> "Figure":
            from radstats.figures.lasso import lasso_path_plot

            tuning = self.tuning
            return lasso_path_plot(
                tuning.penalties, self.path, self.entered, penalty=tuning.penalty
            )

        return {
            "lasso_path": Plot("Coefficients at each penalty", draw, in_report=False),
            "lasso_cv": self.tuning.plot(),
        }


@dataclass(frozen=True, kw_only=True)
class Lasso(Step):
    """Keep the features to which a cross-validated LASSO gives a coefficient (Tibshirani 1996).

    The LASSO is logistic, or Cox's for a ``Surv()`` outcome. Named terms are in it, unpenalised.
    The model then refits the kept features; for the shrunken score itself, give the model
    ``penalty="lasso"`` instead.

    Parameters
    ----------
    rule
        ``"1se"`` takes the largest penalty whose held-out deviance is within a standard error of
        the lowest, and ``"min"`` the lowest, over five repeats of 10 folds grouped by patient.

    See Also
    --------
    StabilityLasso

    References
    ----------
    Tibshirani R. Regression shrinkage and selection via the lasso. J R Stat Soc Series B
    1996;58:267–288.

    Examples
    --------
    >>> import radstats as rs
    >>> model = rs.Logistic("malignant ~ cols('shape_*')", steps=[rs.Lasso()], cluster="patient")
    >>> len(model.fit(rs.datasets.lidc()).selected) > 0
    True
    """

    title = Sentence("step_lasso", "LASSO")()
    rule: str = "1se"

    def __post_init__(self) -> None:
        check_choice("rule", self.rule, RULES)

    def learn(self, sample: Sample, *, seed: int, n_jobs: int | None) -> LassoSelection:
        problem = lasso_problem(sample)
        fit = tuned_fit(problem, sample.clusters, rule=self.rule, seed=seed, n_jobs=n_jobs)
        return LassoSelection.of(fit, sample.names)

    def methods(self) -> list[Note]:
        return [_METHODS(), _PENALTY(tuning=tuning_phrase(self.rule))]
