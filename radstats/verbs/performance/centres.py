"""Discrimination among rows of the same centre, which owes nothing to the centres' own risks."""

from collections.abc import Sequence
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import pandas as pd

from radstats.data.centres import centre_columns
from radstats.data.columns import label
from radstats.data.outcome import Outcome
from radstats.data.sample import Sample
from radstats.inference.binary.results import with_interval
from radstats.notes import ROWS_HEADING, Note, Sentence, ask
from radstats.outcomes.between_groups import evidence_of_difference
from radstats.outcomes.classes.metrics import MULTICLASS_AUC
from radstats.outcomes.findings import TidyRow
from radstats.outcomes.kinds import kind_of
from radstats.outcomes.metrics import AUC
from radstats.outcomes.survival.metrics import C_INDEX
from radstats.stats.ranking import auc_interval, class_counts, hanley_mcneil_se
from radstats.steps.combat import batch_columns
from radstats.tables.cells import Cell, Count, Name, Text
from radstats.tables.labels import in_mid_sentence
from radstats.tables.statistics import SHARE, STATISTICS, Statistic, label_for
from radstats.tables.styles import Written
from radstats.tables.table import Row, Table
from radstats.verbs.performance.breakdown import Breakdown
from radstats.verbs.performance.rows import cell_of

WITHIN = {
    metric.name: Statistic(
        f"{metric.name}_within_centres", f"{metric.statistic.label} within centres", 3, SHARE
    )
    for metric in (AUC, C_INDEX, MULTICLASS_AUC)
}
STATISTICS.update({each.name: each for each in WITHIN.values()})

_LARGE_GAP = 0.05
# A standard error from fewer patients of a class is often far too small.
_FEW_PATIENTS = 10

_BESIDE = Sentence(
    "centres_beside",
    "The outcome differs by {column:term}. The {label} is {overall} overall, and {within} among "
    "{#rows} of the same {column:term}.",
)
_DECLARED = Sentence(
    "centres_declared",
    "The {label} is {overall} overall, and {within} among {#rows} of the same {column:term}.",
)
_NO_PAIRS = Sentence(
    "centres_no_pairs",
    "The outcome differs by {column:term}, and no {column:term} has {#rows} enough of each outcome "
    "for an estimate of its own.",
)
_ONLY_THE_CENTRE = Sentence(
    "centres_question", "How much of that comes from recognising the centre or scanner?"
)()
_METHODS = Sentence(
    "centres_methods",
    "The {label} within {column:term} was the mean of that in each, weighted by its events, as in "
    "the covariate-adjusted AUC ({@Janes and Pepe 2009}). Its logit-scale interval combined their "
    "standard errors; by a rule of ours, one from under {few} patients of a class was at least "
    "that implied by the counts ({@Hanley and McNeil 1982}).",
)
_LEFT_OUT = Sentence(
    "centres_left_out",
    "The estimate within centres leaves out {n} {n:#row|#rows}, whose {column:term} is unknown or "
    "has no estimate.",
)


def known_centres(steps: Sequence[str], rows: pd.DataFrame) -> list[str]:
    """The batches of any ``ComBat`` in these Methods, and the columns that are named as centres."""
    batches = (name for name in batch_columns(steps) if name in rows)
    return list(dict.fromkeys([*batches, *centre_columns(rows)]))


@dataclass(frozen=True, eq=False)
class Centres:
    """Each row's centre, as its position among the ``labels``; −1 where it is unknown."""

    column: str
    codes: np.ndarray
    labels: tuple[str, ...]
    outcome: Outcome
    clusters: np.ndarray
    evidence: float

    @classmethod
    def of(
        cls, steps: Sequence[str], rows: pd.DataFrame, sample: Sample, declared: str | None = None
    ) -> "Centres | None":
        """The ``declared`` column, or else that by which the outcome differs most clearly."""
        outcome, found = sample.outcome, []
        if kind_of(outcome).primary.name not in WITHIN:
            return None
        for name in [declared] if declared else known_centres(steps, rows):
            codes, levels = pd.factorize(rows[name], sort=True)
            evidence = evidence_of_difference(outcome, codes, sample.clusters)
            if evidence or (declared and len(levels) > 1):
                labels = tuple(map(label, levels))
                found.append(cls(name, codes, labels, outcome, sample.clusters, evidence))
        return max(found, key=lambda each: each.evidence, default=None)

    @property
    def masks(self) -> list[np.ndarray]:
        return [self.codes == code for code in range(len(self.labels))]

    def are_kept_apart_by(self, strata: np.ndarray) -> bool:
        """Whether no stratum spans two centres, so that pairs within strata are within centres."""
        return bool(pd.Series(self.codes).groupby(strata).nunique().max() == 1)

    def breakdown(self, overall: TidyRow, each: Sequence[TidyRow], level: float) -> Breakdown:
        """From the primary statistic over all rows, and in each centre; empty where it has none."""
        blank = dict.fromkeys(("estimate", "se", "lower", "upper"), np.nan)
        each = [blank | {"statistic": overall["statistic"]} | row for row in each]
        estimates, errors = np.array([[row["estimate"], row["se"]] for row in each], float).T
        usable = ~np.isnan(estimates)
        if not usable.any():
            finding = _NO_PAIRS(column=self.column)
            return Breakdown(notes=(finding,), concerns=(ask(finding, _ONLY_THE_CENTRE),))
        masks = [mask for mask, kept in zip(self.masks, usable, strict=True) if kept]
        within: TidyRow = {"statistic": WITHIN[overall["statistic"]].name, "centres": self.column}
        within |= self._mean(masks, estimates[usable], errors[usable], level)
        name = in_mid_sentence(label_for(overall["statistic"]))
        finding = (_BESIDE if self.evidence else _DECLARED)(
            column=self.column,
            label=name,
            overall=Written.of(_cell(overall)),
            within=Written.of(_cell(within)),
        )
        is_inflated = self.evidence and overall["estimate"] - within["estimate"] > _LARGE_GAP
        used = np.any(masks, axis=0)
        left_out = int((~used).sum())
        notes = [_LEFT_OUT(n=left_out, column=self.column)] if left_out else []
        return Breakdown(
            rows=(within,),
            notes=(finding,),
            methods=(_METHODS(label=name, column=self.column, few=_FEW_PATIENTS),),
            concerns=(ask(finding, _ONLY_THE_CENTRE),) if is_inflated else (),
            tables={"centres": self._table(overall, within, each, used, level, notes)},
        )

    def _mean(
        self, masks: Sequence[np.ndarray], estimates: np.ndarray, errors: np.ndarray, level: float
    ) -> dict[str, float]:
        events = np.array([self.outcome.events[mask].sum() for mask in masks])
        weights = events / events.sum()
        mean = float(weights @ estimates)
        cases, others = np.array([self._patients(mask) for mask in masks]).T
        thin = (np.minimum(cases, others) < _FEW_PATIENTS) | ~(errors > 0)
        errors = np.where(thin, np.fmax(errors, hanley_mcneil_se(mean, cases, others)), errors)
        se = float(np.linalg.norm(weights * errors))
        counts = int(cases.sum()), int(others.sum())
        lower, upper = auc_interval(mean, se, *counts, level=level, clustered=min(counts) > 1)
        return {"estimate": mean, "se": se, "lower": lower, "upper": upper}

    def _patients(self, mask: np.ndarray) -> tuple[int, int]:
        """Those with the event, and those whom they are compared with."""
        cases, others = class_counts(self.outcome.events[mask], self.clusters[mask])
        if kind_of(self.outcome).has_horizons:
            others = len(np.unique(self.clusters[mask]))
        return cases, others

    def _table(
        self,
        overall: TidyRow,
        within: TidyRow,
        each: Sequence[TidyRow],
        used: np.ndarray,
        level: float,
        notes: list[Note],
    ) -> Table:
        def line(name: Cell, mask: np.ndarray, row: TidyRow, indent: int = 0) -> Row:
            counts = Count(int(mask.sum())), Count(int(self.outcome.events[mask].sum()))
            return Row([name, *counts, _cell(row)], indent=indent)

        column, name = Name(self.column), label_for(overall["statistic"])
        lines = [
            line("Overall", np.ones(len(self.codes), dtype=bool), overall),
            line(Text("Within {}", column), used, within),
            *(line(*own, 1) for own in zip(self.labels, self.masks, each, strict=True)),
        ]
        columns = ["Compared", ROWS_HEADING, "Events", with_interval(name, level)]
        return Table(Text("{} overall and within {}", name, column), columns, lines, notes=notes)


def _cell(row: TidyRow) -> Cell:
    return cell_of(SimpleNamespace(**{"lower": np.nan, "upper": np.nan} | row))
