"""What a Cox regression learns, and the fit that shows it."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from radstats.data.outcome import Survival
from radstats.data.sample import Sample
from radstats.errors import OptionError
from radstats.models.completions import completions
from radstats.models.regression.baseline_hazard import BaselineHazards
from radstats.models.regression.fit import RegressionFit
from radstats.models.regression.hazards_check import GLOBAL, HazardsCheck
from radstats.models.regression.linear import LinearFit
from radstats.models.regression.model import refuse_too_many_columns
from radstats.notes import Note, Sentence
from radstats.outcomes.kind import Line
from radstats.result import tidy_frame
from radstats.stats.regression.cox import RiskSets, fit_cox
from radstats.stats.regression.cox_tests import (
    proportional_hazards,
)
from radstats.stats.regression.rubin import pooled_chi_squared

_FIRTH = Sentence(
    "cox_firth",
    "The partial likelihood is monotone (a hazard ratio would be zero or infinite), so Firth's "
    "penalised likelihood was used, with profile-likelihood inference ({@Heinze and Schemper "
    "2001}).",
)
_MONOTONE = Sentence("cox_monotone", "the likelihood was monotone and Firth's fit was used")
_STRATA = Sentence(
    "cox_strata",
    "Each stratum has its own baseline hazard. Risks allow for it; the score, and so any cutoffs, "
    "do not.",
)
TIES = Sentence(
    "cox_ties", "Tied times were handled by Efron's method ({@Efron 1977}).", detail=True
)


@dataclass(frozen=True, eq=False, kw_only=True)
class CoxFinal(LinearFit):
    """The ``intercept`` centres the score on the training rows, so all refits share a scale."""

    baselines: BaselineHazards
    monotone: bool = False

    def score(self, sample: Sample) -> np.ndarray:
        return self.linear_predictor(sample)

    def risk(self, sample: Sample, times: tuple[float, ...]) -> np.ndarray:
        return self.baselines.risk(sample, self.linear_predictor(sample), times)

    def unseen_strata(self, sample: Sample) -> tuple[tuple[str, ...], np.ndarray]:
        return sample.terms.strata, self.baselines.unseen(sample)

    @property
    def hazards(self) -> BaselineHazards:
        return self.baselines

    def rescaled(self, line: Line, sample: Sample) -> Self:
        final = super().rescaled(line, sample)
        return replace(final, baselines=BaselineHazards.of(sample, final.linear_predictor(sample)))

    def firth_notes(self) -> list[Note]:
        return [_FIRTH()] if self.monotone else []

    def incidents(self) -> tuple[str, ...]:
        return (*super().incidents(), _MONOTONE()) if self.monotone else super().incidents()

    def notes(self) -> tuple[str, ...]:
        return (*super().notes(), *self.strata_notes())

    def strata_notes(self) -> list[Note]:
        return [_STRATA()] if self.design.terms.strata else []


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CoxFit(RegressionFit):
    _ratio: ClassVar[str] = "hazard_ratio"

    _robust: bool

    def proportional_hazards(self) -> HazardsCheck:
        """Test whether each term's hazard ratio drifts with time, as R's ``cox.zph`` does.

        Returns
        -------
        HazardsCheck

        See Also
        --------
        anova

        References
        ----------
        Grambsch PM, Therneau TM. Proportional hazards tests and diagnostics based on weighted
        residuals. Biometrika 1994;81:515–526.
        """
        self._require_training("proportional_hazards()")
        if self._final.penalty is not None or not self._final.coefficients.any():
            raise OptionError(
                "The proportional-hazards check needs a fit with terms and without penalty=."
            )
        sample = self._training_rows()
        sets = risk_sets(sample)
        solutions = [fit_cox(self._final.matrix(each), sets) for each in completions(sample)]
        clusters = sample.clusters if self._robust else None
        owners = [*self._final.design.owners, *self._final.features]
        terms = [(term, [j for j, o in enumerate(owners) if o == term]) for term in owners]
        rows = [
            {"statistic": "proportional_hazards", "term": term}
            | pooled_chi_squared([proportional_hazards(s, columns, clusters) for s in solutions])
            for term, columns in [*dict(terms).items(), (GLOBAL, list(range(len(owners))))]
        ]
        return HazardsCheck(
            estimates=tidy_frame(rows),
            notes=(self._counts.sentence(),),
            source=self.source,
            robust=self._robust,
        )


def follow_up_of(sample: Sample) -> Survival:
    assert isinstance(sample.outcome, Survival)
    return sample.outcome


def risk_sets(sample: Sample) -> RiskSets:
    outcome = follow_up_of(sample)
    return RiskSets(outcome.time, outcome.events, sample.stratum_codes())


def unpenalised(sample: Sample, sets: RiskSets) -> dict[str, Any]:
    """The fields of a ``CoxFinal`` that maximise the likelihood on these risk sets."""
    design, named = sample.terms.learn(sample.named, len(sample))
    x = np.column_stack([named, sample.block])
    refuse_too_many_columns(x, sample)
    solution = fit_cox(x, sets)
    columns = np.array([*design.columns, *sample.names], dtype=object)
    return {
        "design": design,
        "features": sample.names,
        "coefficients": solution.coefficients,
        "aliased": tuple(columns[~solution.estimable]),
        "monotone": solution.monotone,
    }
