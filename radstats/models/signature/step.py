"""What users declare: a step that turns features into one score."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

import pandas as pd

from radstats.data.formula.blocks import block_columns, is_block
from radstats.data.layout import Layout
from radstats.data.sample import Sample
from radstats.errors import FormulaError, OptionError, check_choice
from radstats.models.learners.named import as_learner
from radstats.models.signature.recipe import Recipe
from radstats.notes import Note, Sentence
from radstats.outcomes.binary.kind import BINARY
from radstats.outcomes.kind import OutcomeKind
from radstats.outcomes.kinds import require_kind
from radstats.stats.regression.coefficients import INTERCEPT
from radstats.stats.signature.recipe import PENALTIES
from radstats.steps.base import Learnt, Step, sentences_of
from radstats.steps.declared import as_steps

_FROM_BLOCK = Sentence(
    "signature_from_block", "The features were combined into one score, {name:term}."
)
_FROM_PART = Sentence(
    "signature_from_part",
    "The features {features:formula} were combined into one score, {name:term}.",
)
_CLIPPED = Sentence(
    "signature_clipped",
    "Each feature was clipped to its 5th and 95th training percentiles, and standardised.",
)
_PENALISED = {
    "blend": Sentence(
        "signature_blend",
        "The score's coefficients were the mean of those of a LASSO ({@Tibshirani 1996}) and of a "
        "ridge regression ({@Hoerl and Kennard 1970}).",
    ),
    "lasso": Sentence(
        "signature_lasso", "The score's coefficients were those of a LASSO ({@Tibshirani 1996})."
    ),
    "ridge": Sentence(
        "signature_ridge",
        "The score's coefficients were those of a ridge regression ({@Hoerl and Kennard 1970}).",
    ),
    "elastic_net": Sentence(
        "signature_elastic_net",
        "The score's coefficients were those of an elastic net ({@Zou and Hastie 2005}) with a "
        "mixing parameter of {0.5}.",
    ),
}
_TUNED = Sentence(
    "signature_tuned",
    "The {penalty} penalty had the lowest deviance in three repeats of five-fold "
    "cross-validation, grouped by patient{#fewer}.",
    detail=True,
)
_SPARSE = {
    "blend": Sentence("signature_lasso_penalty", "LASSO's"),
    "elastic_net": Sentence("signature_elastic_net_penalty", "elastic net's"),
}
_SPARSE["lasso"] = _SPARSE["blend"]
_RIDGE_PENALTY = Sentence(
    "signature_ridge_penalty",
    "The ridge penalty was set by the marginal likelihood and, by a rule of ours, was lighter for "
    "features with a stronger association of their own.",
    detail=True,
)
_UNPENALISED = Sentence(
    "signature_unpenalised", "The score's coefficients were fitted without a penalty."
)
_LEARNER = Sentence(
    "signature_learner", "The score was that of {learner}, trained on the features alone."
)
_GRID = Sentence(
    "signature_grid", "Its settings were chosen by cross-validation, grouped by patient."
)
_ADJUSTED = Sentence(
    "signature_adjusted",
    "The score was learnt beside any prespecified terms, which were unpenalised and are no part "
    "of it.",
)
_UNADJUSTED = Sentence(
    "signature_unadjusted", "The score was learnt without the prespecified terms."
)


@dataclass(frozen=True)
class Signature(Step):
    """Turn features into one score, a Rad-score, which is one term of a ``Logistic`` or ``Cox``.

    By default each feature is clipped to its 5th and 95th training percentiles and standardised,
    and the coefficients of a ridge regression and a LASSO are averaged. The score has mean 0 and
    SD 1 in the training rows. Its weight beside the named terms comes from scores of held-out
    patients and is never negative, so a signature of noise costs a clinical model little.

    It serves ``Ordinal`` too, and in ``Multinomial`` gives a score for each class.

    Signatures come last in ``steps``. Several can stand in one model, and may share features. A
    feature of the block that none of them takes is an ordinary term.

    Parameters
    ----------
    name
        The score's name as a term.
    features
        The part of the block to use, such as ``"cols('ct_*')"``. All of it by default.
    steps
        Steps of its own, which run first on its features alone.
    penalty
        ``"blend"``, ``"lasso"`` (the classical sparse Rad-score), ``"ridge"``, ``"elastic_net"``,
        or None to refit what its ``steps`` select, unclipped.
    learner
        In the place of a penalty, anything that ``Classifier`` takes. It needs a binary outcome,
        and reads the features alone.
    adjust
        Learn a linear score beside the named terms, so that it holds what they do not.

    See Also
    --------
    Logistic, Cox, StabilityLasso

    References
    ----------
    Hoerl AE, Kennard RW. Ridge regression: biased estimation for nonorthogonal problems.
    Technometrics 1970;12:55–67.

    Tibshirani R. Regression shrinkage and selection via the lasso. J R Stat Soc Series B
    1996;58:267–288.

    Examples
    --------
    >>> import radstats as rs
    >>> formula = "malignant ~ diameter + cols('shape_*')"
    >>> model = rs.Logistic(formula, steps=[rs.Signature()], cluster="patient")
    >>> model.fit(rs.datasets.lidc()).get("odds_ratio", term="radscore").estimate > 1
    True
    """

    title = Sentence("step_signature", "Signature")()
    role = "scores"

    name: str = "radscore"
    _: KW_ONLY
    features: str | None = None
    steps: Sequence[Any] = ()
    penalty: str | None = "blend"
    learner: Any = None
    adjust: bool = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "steps", as_steps(self.steps))
        if not isinstance(self.name, str) or not self.name.strip() or "`" in self.name:
            raise OptionError(
                f"name={self.name!r} must be text without backticks, as in Signature('ct_score')."
            )
        if self.features is not None and not (
            isinstance(self.features, str) and is_block(self.features)
        ):
            raise OptionError(
                f"features={self.features!r} must be one block, written as in a formula: "
                "features=\"cols('ct_*', 'volume')\"."
            )
        check_choice("penalty", self.penalty, [*PENALTIES, None])
        check_choice("adjust", self.adjust, [True, False])
        if self.learner is not None:
            as_learner(self.learner)
            if self.penalty not in ("blend", None):
                raise OptionError("A Signature takes penalty= or learner=, not both.")
        for step in self.steps:
            if step.imputes or step.role == "scores":
                raise OptionError(f"Put {type(step).__name__} in the model's own steps=.")
            if step.role == "adds rows" and self.learner is None:
                raise OptionError(
                    "SMOTE would distort a linear signature's penalty. Leave it out, or give the "
                    "Signature a learner=."
                )

    def side_columns(self) -> tuple[str, ...]:
        return tuple(name for step in self.steps for name in step.side_columns())

    def training_columns(self) -> tuple[str, ...]:
        return tuple(name for step in self.steps for name in step.training_columns())

    def check(self, layout: Layout) -> None:
        if not layout.block:
            raise FormulaError(
                "Signature combines the feature block, and this formula has none: named terms stay "
                "as they are. List the features with cols('a', 'b*'), radiomics() or '.'."
            )
        if self.name in (*layout.columns, INTERCEPT, "linear_predictor"):
            raise FormulaError(
                f"The model already has a {self.name!r}. Take any such column out of the formula, "
                "or give the score another name, as in rs.Signature('score')."
            )
        if self.learner is not None:
            remedy = "Leave out learner= for a penalised score."
            require_kind("Signature(learner=)", [BINARY], layout.response, remedy)

    def for_outcome(self, kind: OutcomeKind[Any]) -> "Signature":
        return replace(self, steps=[step.for_outcome(kind) for step in self.steps])

    def recipe(self, layout: Layout, data: pd.DataFrame) -> Recipe:
        """Match ``features`` to the block, and check its own steps against those."""
        features = None
        if self.features is not None:
            matched = set(block_columns(self.features, data, ()))
            features = tuple(name for name in layout.block if name in matched)
            if not features:
                raise FormulaError(
                    f"features={self.features!r} matches no feature of the formula's block. Add "
                    f"it to the formula: y ~ ... + {self.features}."
                )
            layout = replace(layout, block=features)
        for step in self.steps:
            step.check(layout)
        return Recipe(
            name=self.name,
            features=features,
            layout=layout,
            steps=tuple(step.for_study(layout, data) for step in self.steps),
            penalty=self.penalty,
            learner=None if self.learner is None else as_learner(self.learner),
            adjust=self.adjust and self.learner is None,
        )

    def learn(self, sample: Sample, *, seed: int, n_jobs: int | None) -> Learnt:
        raise OptionError(
            "A Signature is learnt with its weight, so make it a step of rs.Logistic or rs.Cox."
        )

    def methods(self) -> list[str]:
        opening = _FROM_BLOCK(name=self.name)
        if self.features is not None:
            opening = _FROM_PART(name=self.name, features=self.features)
        own = [sentence for step in self.steps for sentence in sentences_of(step)]
        return [opening, *own, *self._score_methods()]

    def _score_methods(self) -> list[Note]:
        if self.learner is not None:
            learner = as_learner(self.learner)
            trained = _LEARNER(learner=learner.phrase)
            return [trained, _GRID()] if learner.grid else [trained]
        sentences = [_UNPENALISED()]
        if self.penalty is not None:
            sentences = [_CLIPPED(), _PENALISED[self.penalty]()]
        if self.penalty in _SPARSE:
            sentences.append(_TUNED(penalty=_SPARSE[self.penalty]()))
        if self.penalty in ("blend", "ridge"):
            sentences.append(_RIDGE_PENALTY())
        return [*sentences, _ADJUSTED() if self.adjust else _UNADJUSTED()]
