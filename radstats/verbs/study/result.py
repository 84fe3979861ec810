"""The result of ``study``."""

from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from radstats.errors import OptionError
from radstats.models.display.nomogram import nomogram_of
from radstats.models.fit import Fit
from radstats.models.regression.fit import RegressionFit
from radstats.notes import LABELLED, ModelMethods, Note, Sentence, over_times, the_models
from radstats.outcomes.findings import Findings
from radstats.result import Plot, Result, Source, captioned, methods_of, tidy_frame
from radstats.stats.wald import with_adjusted
from radstats.tables.cells import Text
from radstats.tables.table import Table
from radstats.verbs.associations.result import Associations
from radstats.verbs.compare.entries import FROZEN
from radstats.verbs.follow_up.risk_groups_result import RiskGroups
from radstats.verbs.new_patients.random_split import is_internal
from radstats.verbs.performance.rows import without_empty_columns
from radstats.verbs.study.cohort import DEVELOPMENT, Cohort, named_concern, the_cohort
from radstats.verbs.study.curves import CURVES, CurveRow, compared_curves, targets_in
from radstats.verbs.study.flow import flow_of
from radstats.verbs.study.principal import Principal
from radstats.verbs.study.tables import Summary

if TYPE_CHECKING:
    from matplotlib.figure import Figure

INTERNAL, ADDED, EXTERNAL = "Internal validation", "Added value", "External validation"
ASSOCIATIONS, GROUPS = "Associations", "Risk groups"
FURTHER = "Validation in further patients"

# The study's own tables hold these for every model and cohort.
_SUMMARISED = ("performance", "classification", "net_benefit", "confusion")
_SUMMARY = ("performance", "differences", "added_value")
# A main text has figures for no more cohorts' risk groups, and no more classes, than these.
_MOST_GROUPED = 2
_MOST_CLASSES = 4

_TESTED = Sentence("study_tested", "The models were then frozen, and tested in {cohorts:and}.")
_ASSESSED = Sentence(
    "study_assessed",
    "Discrimination, calibration and net benefit in the development cohort were estimated from "
    "the predictions for held-out patients.",
)()
_HELD_OUT = Sentence("study_curves_held_out", "{cohort}, {setting}")
_MODEL_IN = Sentence("study_model_in", "{model} in {cohort}")
_OF_VARIABLES = Sentence("study_of_variables", "variables of {model}, in the development cohort")
_NOMOGRAM = Sentence("study_nomogram", "Nomogram of {model}, for the risk of {#event}")
_HOW_TO_READ = Sentence(
    "study_nomogram_reading",
    "Read each variable's points from the top scale, add them, and read the risk below the total",
)()
_SEE_ALSO = Sentence("study_see_also", "{n} more tables are in .tables(), and the fits in .fits.")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Study(Result):
    """Each ``model`` in each ``cohort``, and its differences from the ``reference``.

    A table or figure of one model or cohort has a name such as ``"equation: Combined"`` or
    ``"roc: Development"``.
    """

    fits: Mapping[str, Fit]
    reference: str
    _cohorts: Mapping[str, Cohort]
    _tests: Mapping[str, Findings]
    _principal: Principal

    @classmethod
    def of(
        cls,
        fits: Mapping[str, Fit],
        cohorts: Mapping[str, Cohort],
        tests: Mapping[str, Findings],
        principal: Principal,
        reference: str,
    ) -> "Study":
        parts = [cohort.rows().assign(cohort=name) for name, cohort in cohorts.items()]
        rows = [own.rows[0] | {"model": name, "cohort": DEVELOPMENT} for name, own in tests.items()]
        if rows:
            parts.append(pd.DataFrame(with_adjusted(rows, "holm")))
        return cls(
            estimates=without_empty_columns(tidy_frame(pd.concat(parts))),
            notes=tuple(
                LABELLED(label=name, text=note)
                for name, cohort in cohorts.items()
                for note in cohort.notes()
            )
            + principal.notes,
            source=Source.joined(cohort.comparison.source for cohort in cohorts.values()),
            fits=fits,
            reference=reference,
            _cohorts=cohorts,
            _tests=tests,
            _principal=principal,
        )

    @property
    def inputs(self) -> Mapping[str, tuple[str, ...]]:
        """The columns that each model may read."""
        return self._cohorts[DEVELOPMENT].comparison.inputs

    @property
    def rows_used(self) -> dict[str, pd.Series]:
        """By cohort, a mark on each row that has all that the models need."""
        return {name: cohort.comparison.rows_used for name, cohort in self._cohorts.items()}

    @property
    def external(self) -> list[str]:
        """The names of the external cohorts, of which a random split is none."""
        tested = list(self._cohorts.items())[1:]
        return [name for name, cohort in tested if not is_internal(cohort.comparison.notes)]

    @property
    def associations(self) -> Associations | None:
        """Univariable and multivariable ratios of the fullest model, if it is a regression."""
        return self._principal.associations

    @property
    def risk_groups(self) -> Mapping[str, RiskGroups]:
        """For a ``Surv()`` outcome: the fullest model's risk groups, by cohort."""
        return self._principal.groups

    def _main_exhibits(self) -> list[str]:
        """The names of what a main text shows, in its order."""
        model = [f"{kind}: {self._principal.name}" for kind in (*self._ratio_tables(), "nomogram")]
        # Development's curves give way to those of new patients.
        cohorts = [name for name in self.risk_groups if name != DEVELOPMENT][:_MOST_GROUPED]
        if len(cohorts) < _MOST_GROUPED and DEVELOPMENT in self.risk_groups:
            cohorts.insert(0, DEVELOPMENT)
        curves = [f"{next(iter(self.risk_groups[name]._plots()))}: {name}" for name in cohorts]
        # The figure of the last class has the plain name.
        classes = [each.level for each in targets_in(self.estimates)[:-1] if each.level]
        others = [f"{CURVES}_{name}" for name in classes if len(classes) < _MOST_CLASSES]
        return ["flow", *model, "performance", *others, CURVES, *curves]

    def _ratio_tables(self) -> tuple[str, ...]:
        """No ratio is printed twice: a final model that has intervals is in its associations."""
        found = self.associations
        if not isinstance(self.fits[self._principal.name], RegressionFit):
            return ()
        if found is None or len(found.analyses) == 1:
            return ("model",)
        return ("associations", "model") if found.fit._flaws() else ("associations",)

    def _times(self) -> list[float] | None:
        return [each.time for each in targets_in(self.estimates) if each.time is not None] or None

    def _of_principal(self) -> Iterator[tuple[str, Note, Result]]:
        """Its results, each with the end of its exhibits' names, and whose they are."""
        name = self._principal.name
        if self.associations is not None:
            found = replace(self.associations, _is_model_apart=len(self._ratio_tables()) == 2)
            yield name, _OF_VARIABLES(model=the_models(name)), found
        for cohort, groups in self.risk_groups.items():
            yield cohort, _MODEL_IN(model=the_models(name), cohort=the_cohort(cohort)), groups

    def concerns(self) -> list[str]:
        return list(self._tables_of_concerns())

    def _tables_of_concerns(self) -> dict[str, str]:
        tables: dict[str, str] = {
            named_concern(name, concern): "added_value"
            for name, test in self._tests.items()
            for concern in test.concerns
        }
        for name, check in self._principal.hazards.items():
            tables |= {named_concern(name, each): f"hazards: {name}" for each in check.concerns()}
        for name, cohort in self._cohorts.items():
            tables |= {named_concern(name, concern): table for concern, table in cohort.concerns()}
        return tables

    def _summary(self) -> Summary:
        return Summary(self.estimates, self._cohorts, self.reference)

    def _tables(self) -> dict[str, Table]:
        summary = self._summary()
        tests = {name: (self.fits[name], own) for name, own in self._tests.items()}
        tables = {
            "performance": summary.performance(self.fits.values()),
            "differences": summary.differences(),
            "added_value": summary.added_value(tests),
            "measures": summary.measures(),
        }
        tables = {name: table for name, table in tables.items() if table.rows}
        for suffix, owner, result in self._of_principal():
            tables |= _owned(suffix, owner, result.tables(), ())
        for name, fit in self.fits.items():
            own_tables = fit.tables()
            if check := self._principal.hazards.get(name):
                own_tables["hazards"] = check.table()
            if isinstance(fit, RegressionFit) and self._times():
                for key, table in fit._equation_tables(self._times()).items():
                    own_tables[key] = fit._annotated(table, main=False)
            tables |= _owned(name, the_models(name), own_tables, self._left_out(name))
        for name, cohort in self._cohorts.items():
            compared = cohort.comparison.tables()
            others = compared.keys() - {"reclassification", "confusion"}
            tables |= _owned(name, the_cohort(name), compared, others)
            for model, own in cohort.scrutiny.items():
                owner = _MODEL_IN(model=the_models(model), cohort=the_cohort(name))
                tables |= _owned(f"{model}, {name}", owner, own.tables, ())
            for model, evaluation in cohort.evaluations.items():
                left_out = (*_SUMMARISED, *self._left_out(model))
                owner = _MODEL_IN(model=the_models(model), cohort=the_cohort(name))
                tables |= _owned(f"{model}, {name}", owner, evaluation.tables(), left_out)
        return tables

    def _left_out(self, model: str) -> tuple[str, ...]:
        """The tables of the data are shown once, for the fullest model."""
        return () if model == self._principal.name else ("missing", "case_mix")

    def _plots(self) -> dict[str, Plot]:
        names = self._cohorts[DEVELOPMENT].comparison.names
        plots = self._curves(the_models(*names)) | {"flow": flow_of(self._cohorts)}
        for name, cohort in self._cohorts.items():
            plots |= _owned_plots(name, the_cohort(name), _hidden(cohort.comparison._plots()))
            for model, own in cohort.evaluations.items():
                owner = _MODEL_IN(model=the_models(model), cohort=the_cohort(name))
                plots |= _owned_plots(f"{model}, {name}", owner, _hidden(own.ratios.plots))
        for suffix, owner, result in self._of_principal():
            plots |= _owned_plots(suffix, owner, _first_alone(result._plots()))
        illustrated = self._illustrated()
        for name, fit in self.fits.items():
            own_plots = fit._plots() if name == illustrated else _hidden(fit._plots())
            plots |= _owned_plots(name, the_models(name), own_plots)
        return {
            name: replace(plot, draw=partial(_in_colours, plot, names))
            for name, plot in (plots | self._nomogram()).items()
        }

    def _illustrated(self) -> str:
        """Whose own figures are shown. Beside other terms, a score need not rise with the risk."""
        principal = self._principal.name
        alone = [n for n, f in self.fits.items() if "scores" in f._plots() and not f.needed.named]
        return alone[0] if alone and "scores" in self.fits[principal]._plots() else principal

    def _curves(self, models: Note) -> dict[str, Plot]:
        rows = []
        for name, cohort in self._cohorts.items():
            setting = the_cohort(name)
            if name == DEVELOPMENT:
                setting = _HELD_OUT(cohort=setting, setting=cohort.comparison.setting)
            rows.append(CurveRow(name, setting, cohort.comparison._plots()))
        return compared_curves(rows, targets_in(self.estimates), models)

    def _nomogram(self) -> dict[str, Plot]:
        """That of the fullest model, if it can have one."""
        name, fit = self._principal.name, self.fits[self._principal.name]
        if not isinstance(fit, RegressionFit):
            return {}
        times = self._times()
        try:
            # Unmarked, since the study marks all of its figures if the data are simulated.
            plot = replace(fit, source=Source()).nomogram(times=times)
            nomogram_of(fit, times)
        except OptionError:
            return {}
        caption = Text("{}. {}", _NOMOGRAM(model=the_models(name)), _HOW_TO_READ)
        return {f"nomogram: {name}": Plot(caption, plot.draw)}

    def _models(self) -> list[ModelMethods]:
        return [replace(fit._model_methods, name=name) for name, fit in self.fits.items()]

    def _methods(self) -> list[str]:
        return list(dict.fromkeys(each for own in self._sections().values() for each in own))

    def _sections(self) -> dict[str, list[str]]:
        """The Methods, by subheading."""
        development = self._cohorts[DEVELOPMENT]
        folds, *others = development.comparison.sentences
        is_external = len(self.external) == len(self._cohorts) - 1
        ratios = self.associations._methods() if self.associations else []
        sections = {
            ASSOCIATIONS: [*ratios, *self._principal.hazards_methods()],
            INTERNAL: [folds, _ASSESSED, *others, *development.scrutiny_methods()],
            ADDED: [each for test in self._tests.values() for each in test.methods],
            EXTERNAL if is_external else FURTHER: self._external_methods(),
            GROUPS: self._principal.group_methods(),
        }
        stated = {FROZEN, *(step for model in self._models() for step in model.steps)}
        return {
            heading: [each for each in over_times(dict.fromkeys(own)) if each not in stated]
            for heading, own in sections.items()
        }

    def _external_methods(self) -> list[str]:
        cohorts = {name: own for name, own in self._cohorts.items() if name != DEVELOPMENT}
        sentences: list[str] = [_TESTED(cohorts=map(the_cohort, cohorts))] if cohorts else []
        for name, cohort in cohorts.items():
            sentences += [LABELLED(label=name, text=each) for each in cohort.adapting]
            sentences += [
                LABELLED(label=name, text=each) if is_internal([each]) else each
                for each in cohort.comparison.sentences
            ]
            sentences += cohort.scrutiny_methods()
            for evaluation in cohort.evaluations.values():
                general = evaluation.overall.methods
                sentences += [each for each in methods_of(evaluation)[1] if each not in general]
        return sentences

    def _shown(self) -> tuple[list[Table], str]:
        tables = self.tables()
        shown = [table for name, table in tables.items() if name in _SUMMARY]
        return shown, _SEE_ALSO(n=len(tables) - len(shown))

    def __repr__(self) -> str:
        tables, rest = self._shown()
        return "\n\n".join([*map(repr, tables), rest])

    def _repr_html_(self) -> str:
        tables, rest = self._shown()
        return "\n".join([*(table._repr_html_() for table in tables), f"<p>{rest}</p>"])


def _owned(
    suffix: str, owner: Note, tables: Mapping[str, Table], left_out: Container[str]
) -> dict[str, Table]:
    return {
        f"{key}: {suffix}": table.with_caption(captioned(owner, table.caption))
        for key, table in tables.items()
        if key not in left_out
    }


def _owned_plots(suffix: str, owner: Note, plots: Mapping[str, Plot]) -> dict[str, Plot]:
    return {
        f"{key}: {suffix}": replace(plot, caption=captioned(owner, plot.caption))
        for key, plot in plots.items()
    }


def _hidden(plots: Mapping[str, Plot]) -> dict[str, Plot]:
    return {name: replace(plot, in_report=False) for name, plot in plots.items()}


def _first_alone(plots: Mapping[str, Plot]) -> dict[str, Plot]:
    return _hidden(plots) | dict(list(plots.items())[:1])


def _in_colours(plot: Plot, names: Iterable[str]) -> "Figure":
    from radstats.figures.style import model_colours

    with model_colours(names):
        return plot.draw()
