"""What a paper shows of its fullest model alone: its associations, and survival by risk group."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import pandas as pd

from radstats.errors import DataError, FitError, OptionError
from radstats.models.cutoffs import Median, Scored, as_cutoffs, freeze_all
from radstats.models.fit import Fit
from radstats.models.model import FormulaModel
from radstats.models.regression.cox_fit import CoxFit
from radstats.models.regression.hazards_check import HazardsCheck
from radstats.notes import Sentence, the_models
from radstats.outcomes.kinds import kind_of
from radstats.verbs.associations.result import Associations
from radstats.verbs.associations.run import associations
from radstats.verbs.follow_up.risk_groups import risk_groups
from radstats.verbs.follow_up.risk_groups_result import RiskGroups
from radstats.verbs.study.cohort import the_cohort

_AT_MEDIAN = Sentence(
    "study_groups_at_median",
    "The score of {model} was cut into two risk groups at its median in the development cohort.",
)
_AT_CUTOFFS = Sentence("study_groups_at_cutoffs", "The cutoffs of {model} defined risk groups.")
_IN_COHORT = Sentence("study_groups_in_cohort", "In {cohort}, {sentence:lower}")
_IN_MODELS = Sentence("study_in_models", "In {models}, {sentence:lower}")
_NO_GROUPS = Sentence("study_no_groups", "There are no risk groups in {cohort}. {reason}")


@dataclass(frozen=True, eq=False)
class Principal:
    """The model that reads the most columns. Its performance plays no part in that choice.

    A model with a signature has no test of proportional ``hazards``, so any model's may stand here.
    """

    name: str
    associations: Associations | None = None
    groups: Mapping[str, RiskGroups] = field(default_factory=dict)
    is_at_median: bool = False
    notes: tuple[str, ...] = ()
    hazards: Mapping[str, HazardsCheck] = field(default_factory=dict)

    def hazards_methods(self) -> list[str]:
        said = dict.fromkeys(each for check in self.hazards.values() for each in check._methods())
        if not said:
            return []
        first, *rest = said
        return [_IN_MODELS(models=the_models(*self.hazards), sentence=first), *rest]

    def group_methods(self) -> list[str]:
        """What holds for one cohort's groups alone is said of that cohort."""
        said = {cohort: groups._methods() for cohort, groups in self.groups.items()}
        if not said:
            return []
        shared = [s for s in next(iter(said.values())) if all(s in own for own in said.values())]
        opening = _AT_MEDIAN if self.is_at_median else _AT_CUTOFFS
        sentences = [opening(model=the_models(self.name)), *shared]
        for cohort, own in said.items():
            rest = [each for each in own if each not in shared and each not in sentences]
            if rest:
                sentences += [_IN_COHORT(cohort=the_cohort(cohort), sentence=rest[0]), *rest[1:]]
        return sentences


def principal_of(fits: Mapping[str, Fit], n_jobs: int | None) -> Principal:
    name = max(reversed(list(fits)), key=lambda name: len(fits[name]._layout.predictors))
    principal = Principal(name, hazards=dict(_hazards_checks(fits)))
    try:
        per = getattr(fits[name], "_per", None)
        return replace(principal, associations=associations(fits[name], per=per, n_jobs=n_jobs))
    except OptionError:  # It is no regression, or has no terms or no single outcome.
        return principal


def _hazards_checks(fits: Mapping[str, Fit]) -> Iterator[tuple[str, HazardsCheck]]:
    for name, fit in fits.items():
        if isinstance(fit, CoxFit) and not fit._after_selection:
            with suppress(OptionError, FitError):  # It has no terms, or too few events for them.
                yield name, fit.proportional_hazards()


def with_risk_groups(
    principal: Principal,
    by_cohort: Mapping[str, tuple[Fit, pd.DataFrame]],
    *,
    times: float | Sequence[float] | None,
    ids_reused: bool,
    level: float,
    seed: int,
    n_jobs: int | None,
) -> Principal:
    """At the model's own cutoffs, or else its median. Development's groups are cross-validated."""
    (fit, data), *_ = by_cohort.values()
    if not (kind_of(fit._layout.response).has_horizons and isinstance(fit.model, FormulaModel)):
        return principal
    divided = fit if fit.cutoffs else _at_median(fit, data, n_jobs)
    groups, notes = {}, []
    for cohort, (own, rows) in by_cohort.items():
        # A cohort's own fit may have been adapted to it.
        predictor = replace(own._predictor, cutoffs=divided.cutoffs)
        try:
            groups[cohort] = risk_groups(
                replace(own, _predictor=predictor, _training=divided._training),
                rows,
                times=times,
                ids_reused=ids_reused,
                level=level,
                seed=seed,
                n_jobs=n_jobs,
            )
        except (DataError, FitError) as error:
            notes.append(_NO_GROUPS(cohort=the_cohort(cohort), reason=error.args[0]))
    return replace(principal, groups=groups, is_at_median=not fit.cutoffs, notes=tuple(notes))


def _at_median(fit: Fit, data: pd.DataFrame, n_jobs: int | None) -> Fit:
    """The fit that ``cutoffs=Median()`` would give, without fitting it again where that will do."""
    training, (median,) = fit._require_training("study"), as_cutoffs(Median())
    model, sample = replace(fit.model, cutoffs=Median()), training.sample
    if training.procedure.flexibility not in median.in_sample_for:
        refitted: Fit = model.fit(data, seed=training.seed, n_jobs=n_jobs)
        return refitted
    scored = Scored(sample.outcome, fit._predictor.predict(sample).score, sample.clusters)
    predictor = replace(fit._predictor, cutoffs=freeze_all((median,), [scored]))
    return replace(fit, _predictor=predictor, _training=replace(training, model=model))
