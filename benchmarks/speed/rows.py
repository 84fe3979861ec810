"""The benchmarks, by the names that the command takes."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from benchmarks.speed import (
    forest,
    lasso,
    scale,
    signature,
    startup,
    statistics,
    steps,
    studies,
    validation,
)
from benchmarks.speed.report import Finding
from benchmarks.speed.timing import AbsentError, Race

ROWS: dict[str, Callable[[], Iterator[Finding]]] = {
    "startup": startup.startup,
    "demo": startup.demo,
    "signature": signature.logistic,
    "signature-cox": signature.cox,
    "ridge": signature.ridge,
    "stability-wide": lasso.stability_wide,
    "stability-tall": lasso.stability_tall,
    "each-wide": lasso.each_wide,
    "each-tall": lasso.each_tall,
    "optimism": validation.optimism,
    "harrell": validation.harrell,
    "cutoff": validation.cutoff,
    "study": validation.shared_steps,
    "relieff": steps.relieff,
    "drop-correlated": steps.drop_correlated,
    "time-auc": statistics.time_auc,
    "icc": statistics.icc,
    "delong": statistics.delong,
    "combat": statistics.combat,
    "forest": forest.forest,
    "scale": scale.scale,
}


def measure(name: str) -> list[Finding]:
    """A row's findings, without the answers, which have been checked and can be large."""
    # No timing should hold the loading of libraries and kernels.
    lasso.stability_model(n_resamples=10).fit(studies.binary(300, 8))
    try:
        return [_bare(each) if isinstance(each, Race) else each for each in ROWS[name]()]
    except AbsentError as absent:
        return [AbsentError(f"{name}, as {absent}")]


def _bare(race: Race) -> Race:
    peer = race.peer if isinstance(race.peer, AbsentError) else replace(race.peer, answer=None)
    return replace(race, ours=replace(race.ours, answer=None), peer=peer)
