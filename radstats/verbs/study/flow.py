"""The flow diagram of a study: who was in each cohort, and who was analysed."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

from radstats.data.classes import ClassCounts
from radstats.notes import Sentence, in_figure
from radstats.result import Plot
from radstats.verbs.study.cohort import DEVELOPMENT, Cohort, the_cohort

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_CAPTION = Sentence("study_flow", "Flow of {#rows} through the study")()
_USES = Sentence(
    "study_flow_uses",
    "{title}. The models were fitted and cross-validated in the development cohort, and then "
    "tested in {cohorts:and}",
)
_BOX = Sentence("study_flow_box", "{label}\n{n} {n:#row|#rows}")
_LOST = Sentence("study_flow_lost", "Excluded for missing values: {n} {n:#row|#rows}")
_ANALYSED = Sentence("study_flow_analysed", "Analysed\n{size}\n{n} {n:event|events}")
_ANALYSED_CLASSES = Sentence("study_flow_analysed_classes", "Analysed\n{size}\n{classes}")


def flow_of(cohorts: Mapping[str, Cohort]) -> Plot:
    external = [the_cohort(name) for name in cohorts if name != DEVELOPMENT]
    caption = _USES(title=_CAPTION, cohorts=external) if external else _CAPTION
    return Plot(caption, partial(_draw, cohorts))


def _draw(cohorts: Mapping[str, Cohort]) -> "Figure":
    from radstats.figures.flow import flow_figure

    arms = [_arm(name, cohort) for name, cohort in cohorts.items()]
    if len(arms) == 1:
        return flow_figure(*arms[0])
    total = sum(len(cohort.comparison.rows_used) for cohort in cohorts.values())
    return flow_figure([in_figure(_BOX(label="All cohorts", n=total))], [], arms)


def _arm(name: str, cohort: Cohort) -> tuple[list[str], list[str | None]]:
    used = cohort.comparison.rows_used
    counts = cohort.comparison.counts
    boxes = [
        in_figure(_BOX(label=name, n=len(used))),
        in_figure(
            _ANALYSED_CLASSES(size=counts._size(), classes=counts.event)
            if isinstance(counts, ClassCounts)
            else _ANALYSED(size=counts._size(), n=counts.events)
        ),
    ]
    lost = int((~used).sum())
    return boxes, [in_figure(_LOST(n=lost)) if lost else None]
