"""The result of ``study``."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, replace

import pandas as pd

from radstats.models.fit import Fit
from radstats.notes import LABELLED, QUESTION, ModelMethods, Sentence
from radstats.outcomes.findings import Findings
from radstats.result import Plot, Result, Source, methods_of, tidy_frame
from radstats.stats.wald import with_adjusted
from radstats.tables.cells import Cell, Name, Text
from radstats.tables.table import Table
from radstats.verbs.compare.entries import FROZEN
from radstats.verbs.compare.result import about
from radstats.verbs.new_patients.random_split import is_internal
from radstats.verbs.performance.rows import without_empty_columns
from radstats.verbs.study.cohort import DEVELOPMENT, Cohort
from radstats.verbs.study.tables import Summary

# The study's own tables hold these for every model and cohort.
_SUMMARISED = ("performance", "classification", "net_benefit")
_SUMMARY = ("performance", "differences", "added_value")

_TESTED = Sentence("study_tested", "The frozen models were then tested in {cohorts:*; and in }.")
_COHORT = Sentence("study_cohort", "{name}, on {counts}")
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

    @classmethod
    def of(
        cls,
        fits: Mapping[str, Fit],
        cohorts: Mapping[str, Cohort],
        tests: Mapping[str, Findings],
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
            ),
            source=Source.joined(cohort.comparison.source for cohort in cohorts.values()),
            fits=fits,
            reference=reference,
            _cohorts=cohorts,
            _tests=tests,
        )

    @property
    def inputs(self) -> Mapping[str, tuple[str, ...]]:
        """The columns that each model may read."""
        return self._cohorts[DEVELOPMENT].comparison.inputs

    @property
    def external(self) -> list[str]:
        """The names of the external cohorts, of which a random split is none."""
        tested = list(self._cohorts.items())[1:]
        return [name for name, cohort in tested if not is_internal(cohort.comparison.notes)]

    def concerns(self) -> list[str]:
        return list(self._tables_of_concerns())

    def _tables_of_concerns(self) -> dict[str, str]:
        tables = {
            _about(name, concern): "added_value"
            for name, test in self._tests.items()
            for concern in test.concerns
        }
        for name, cohort in self._cohorts.items():
            tables |= {_about(name, concern): table for concern, table in cohort.concerns()}
        return tables

    def _summary(self) -> Summary:
        comparisons = {name: cohort.comparison for name, cohort in self._cohorts.items()}
        return Summary(self.estimates, comparisons, self.reference)

    def _tables(self) -> dict[str, Table]:
        summary = self._summary()
        tests = {name: (self.fits[name], own) for name, own in self._tests.items()}
        tables = {
            "performance": summary.performance(),
            "differences": summary.differences(),
            "added_value": summary.added_value(tests),
            "measures": summary.measures(),
        }
        tables = {name: table for name, table in tables.items() if table.rows}
        for name, fit in self.fits.items():
            tables |= _owned(name, fit.tables(), self._left_out(name))
        for name, cohort in self._cohorts.items():
            compared = cohort.comparison.tables()
            tables |= _owned(name, compared, compared.keys() - {"reclassification"})
            for model, own in cohort.scrutiny.items():
                tables |= _owned(f"{model}, {name}", own.tables, ())
            for model, evaluation in cohort.evaluations.items():
                left_out = (*_SUMMARISED, *self._left_out(model))
                tables |= _owned(f"{model}, {name}", evaluation.tables(), left_out)
        return tables

    def _left_out(self, model: str) -> tuple[str, ...]:
        """The tables of the data are shown once, for the fit that reads the most columns."""
        widest = max(self.fits, key=lambda name: len(self.fits[name].needed.predictors))
        return () if model == widest else ("missing", "case_mix")

    def _plots(self) -> dict[str, Plot]:
        owners = [(name, cohort.comparison._plots()) for name, cohort in self._cohorts.items()]
        owners += [(name, fit._plots()) for name, fit in self.fits.items()]
        owners += [
            (
                f"{model}, {name}",
                {k: replace(p, in_report=False) for k, p in own.ratios.plots.items()},
            )
            for name, cohort in self._cohorts.items()
            for model, own in cohort.evaluations.items()
        ]
        return {
            f"{key}: {name}": replace(plot, caption=_captioned(name, plot.caption))
            for name, plots in owners
            for key, plot in plots.items()
        }

    def _models(self) -> list[ModelMethods]:
        return [replace(fit._model_methods, name=name) for name, fit in self.fits.items()]

    def _methods(self) -> list[str]:
        development, *others = (cohort.comparison for cohort in self._cohorts.values())
        stated = {step for model in self._models() for step in model.steps}
        sentences = [each for each in development.sentences if each not in stated]
        sentences += [each for test in self._tests.values() for each in test.methods]
        if others:
            pairs = zip(list(self._cohorts)[1:], others, strict=True)
            cohorts = [_COHORT(name=name, counts=own.counts.phrase()) for name, own in pairs]
            sentences.append(_TESTED(cohorts=cohorts))
        for name, cohort in self._cohorts.items():
            sentences += [LABELLED(label=name, text=each) for each in cohort.adapting]
            sentences += [
                LABELLED(label=name, text=each) if is_internal([each]) else each
                for each in cohort.comparison.sentences
                if each not in stated
            ]
            sentences += [each for own in cohort.scrutiny.values() for each in own.methods]
            for evaluation in cohort.evaluations.values():
                general = evaluation.overall.methods
                sentences += [each for each in methods_of(evaluation)[1] if each not in general]
        return [each for each in dict.fromkeys(sentences) if each != FROZEN]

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


def _about(name: str, concern: str) -> str:
    for asked in QUESTION.among([concern]):
        return about(name, asked)
    return LABELLED(label=name, text=concern)


def _captioned(owner: str, caption: Cell) -> Cell:
    return Text("{}. {}", Name(owner), caption)


def _owned(owner: str, tables: Mapping[str, Table], left_out: Container[str]) -> dict[str, Table]:
    return {
        f"{key}: {owner}": table.with_caption(_captioned(owner, table.caption))
        for key, table in tables.items()
        if key not in left_out
    }
