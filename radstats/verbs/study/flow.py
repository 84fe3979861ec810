"""The flow diagram of a study: who was in each cohort, and who was analysed."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, TypeAlias

from radstats.data.cohorts.flow import Flow
from radstats.notes import Sentence, in_figure
from radstats.result import Plot
from radstats.verbs.study.cohort import DEVELOPMENT, Cohort, the_cohort

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_Chain: TypeAlias = tuple[list[str], list[str | None]]

_CAPTION = Sentence("study_flow", "Flow of {#rows} through the study")()
_USES = Sentence(
    "study_flow_uses",
    "{title}. The models were fitted and cross-validated in the development cohort, and then "
    "tested in {cohorts:and}",
)
_BOX = Sentence("study_flow_box", "{lines:*\n}")
_ROWS = Sentence("study_flow_rows", "{n} {n:#row|#rows}")
_LOST = Sentence("study_flow_lost", "Excluded: {size}\n{reason}")


def flow_of(cohorts: Mapping[str, Cohort], before: Flow | None = None) -> Plot:
    """``before`` is the user's account of those who never reached the study."""
    external = [the_cohort(name) for name in cohorts if name != DEVELOPMENT]
    caption = _USES(title=_CAPTION, cohorts=external) if external else _CAPTION
    return Plot(caption, partial(_draw, cohorts, before))


def leads_to(flow: Flow, cohorts: Mapping[str, Cohort]) -> bool:
    """Whether it is undivided, and ends with as many rows as the study was given."""
    is_undivided = all(part is None for part, _, _ in flow._steps())
    return is_undivided and flow["rows_remaining"].estimate == _total(cohorts)


def is_one_box(cohorts: Mapping[str, Cohort]) -> bool:
    """One cohort that lost no one needs no diagram."""
    return len(cohorts) == 1 and bool(cohorts[DEVELOPMENT].comparison.rows_used.all())


def _total(cohorts: Mapping[str, Cohort]) -> int:
    return sum(len(cohort.comparison.rows_used) for cohort in cohorts.values())


def _draw(cohorts: Mapping[str, Cohort], before: Flow | None) -> "Figure":
    from radstats.figures.flow import flow_figure

    boxes, losses = _trunk(before) if before else ([], [])
    arms = [_arm(name, cohort) for name, cohort in cohorts.items()]
    if len(arms) == 1:
        return flow_figure([*boxes, *arms[0][0]], [*losses, *arms[0][1]])
    return flow_figure([*boxes, _box("All cohorts", _ROWS(n=_total(cohorts)))], losses, arms)


def _trunk(flow: Flow) -> _Chain:
    """Each box but the last, which is the study's first, and what was lost after it."""
    boxes, losses = [], []
    for _, last, stage in flow._steps():
        if last is not None:
            boxes.append(_box(last.label, _ROWS(n=last.rows.sum())))
            losses.append(_loss(last.rows.sum() - stage.rows.sum(), stage.reason))
    return boxes, losses


def _arm(name: str, cohort: Cohort) -> _Chain:
    used = cohort.comparison.rows_used
    analysed = [cohort.comparison.counts._size(), *cohort.outcomes()]
    if used.all():
        return [_box(name, *analysed)], []
    boxes = [_box(name, _ROWS(n=len(used))), _box("Analysed", *analysed)]
    return boxes, [_loss(int((~used).sum()), "Missing values")]


def _box(*lines: str) -> str:
    return in_figure(_BOX(lines=lines))


def _loss(n: int, reason: str | None) -> str | None:
    return in_figure(_LOST(size=_ROWS(n=n), reason=reason)) if reason else None
