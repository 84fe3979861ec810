"""The measurements as Markdown, with the machine that made them."""

import platform
import re
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

import joblib
import psutil

from benchmarks.speed.timing import AbsentError, Gap, Growth, Limit, Race, Timed

Finding = Race | Limit | Growth | AbsentError

_RACES = [
    "Work",
    "Peer",
    "CPU, one core: radstats / peer",
    "Ratio",
    "Target",
    "Wall, all cores: radstats / peer",
    "Ratio",
    "Gap between the answers (limit)",
]
_LIMITS = ["Measure", "Value", "Target"]
_GROWTH = ["Work", "CPU", "10× rows", "10× features", "Peak memory", "10× rows", "10× features"]


def markdown(findings: Sequence[Finding]) -> str:
    parts = [
        _machine(),
        _table(_RACES, [_race(each) for each in findings if isinstance(each, Race)]),
        _table(_LIMITS, [_limit(each) for each in findings if isinstance(each, Limit)]),
        _table(_GROWTH, [_growth(each) for each in findings if isinstance(each, Growth)]),
        *(f"Not run: {each}." for each in findings if isinstance(each, AbsentError)),
    ]
    return "\n\n".join(filter(None, parts))


def lines(findings: Sequence[Finding]) -> list[str]:
    """Each finding alone, to show while the others are measured."""
    cells = {
        Race: _race,
        Limit: _limit,
        Growth: _growth,
        AbsentError: lambda why: [f"Not run: {why}."],
    }
    return [" | ".join(cells[type(each)](each)) for each in findings]


def _machine() -> str:
    cpus = Path("/proc/cpuinfo")
    named = cpus.exists() and re.search(r"model name\s*: (.*)", cpus.read_text())
    versions = [
        f"{name} {metadata.version(name)}" for name in ("radiomics-stats", "numpy", "numba")
    ]
    return (
        f"{named[1] if named else platform.processor()} ({platform.machine()}), "
        f"{joblib.cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GB, "
        f"{platform.system()}; Python {platform.python_version()}, {', '.join(versions)}. "
        f"Load average at the end: {psutil.getloadavg()[1]:.1f}."
    )


def _table(header: list[str], rows: list[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows] if rows else []
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _race(race: Race) -> list[str]:
    ours, peer = race.ours, race.peer
    work = _labelled(race.work, ours)
    if isinstance(peer, AbsentError):
        return [work, f"Absent: {peer}", _time(ours.cpu), "", "", _time(ours.wall), "", ""]
    ratio = peer.cpu / ours.cpu
    return [
        work,
        _labelled(peer.name, peer),
        f"{_time(ours.cpu)} / {_time(peer.cpu)}",
        f"**{_number(ratio)}×**",
        _verdict(f"{race.target:g}×", ratio >= race.target) if race.target else "",
        f"{_time(ours.wall)} / {_time(peer.wall)}",
        f"{_number(peer.wall / ours.wall)}×",
        "; ".join(map(_gap, race.gaps)),
    ]


def _limit(limit: Limit) -> list[str]:
    if limit.under is None and not limit.at_least:
        target = ""
    elif limit.under is None:
        target = _verdict(f"at least {limit.at_least:g}{limit.unit}", limit.value >= limit.at_least)
    else:
        target = _verdict(f"under {limit.under:,g}{limit.unit}", limit.value < limit.under)
    return [limit.what, _number(limit.value) + limit.unit, target]


def _growth(growth: Growth) -> list[str]:
    (seconds, *slower), (peak, *larger) = growth.seconds, growth.peak_bytes
    return [
        growth.work,
        _time(seconds),
        *(f"{each / seconds:.1f}×" for each in slower),
        f"{_number(peak / 1e6)} MB",
        *(f"{each / peak:.1f}×" for each in larger),
    ]


def _labelled(name: str, timed: Timed) -> str:
    return f"{name}; extrapolated {timed.scaled}" if timed.scaled else name


def _gap(gap: Gap) -> str:
    return f"{gap.what} {gap.size:.1g} ({gap.limit:.1g})" + ("" if gap.agrees else " **DISAGREE**")


def _verdict(target: str, met: bool) -> str:
    return f"{target}, {'met' if met else '**missed**'}"


def _time(seconds: float) -> str:
    return f"{_number(seconds)} s" if seconds < 600 else f"{seconds / 60:.0f} min"


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
