"""Time radstats and its peers on the same work, check their answers, and print the tables."""

import argparse
import multiprocessing
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.speed.report import lines, markdown
from benchmarks.speed.rows import ROWS, measure
from benchmarks.speed.timing import Race

_START, _END = "<!-- benchmarks start -->\n", "\n<!-- benchmarks end -->"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"all by default, or some of: {' '.join(ROWS)}")
    parser.add_argument("--update", type=Path, metavar="PAGE", help="replace this page's tables")
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in ROWS]:
        parser.error(f"no row is called {unknown[0]}; choose from {' '.join(ROWS)}")
    if options.update and options.names:
        parser.error("--update replaces every table, so it takes no names")
    if options.update and not (options.update.is_file() and _around_tables(options.update)):
        parser.error(f"{options.update} must hold {_START.strip()} and then {_END.strip()}")

    findings = []
    for name in options.names or ROWS:
        started = time.perf_counter()
        # In a process of its own, a row inherits neither workers nor memory from the last.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            found = process.submit(measure, name).result()
        took = f"{name}, in {time.perf_counter() - started:.0f} s:"
        print(took, *lines(found), sep="\n  ", file=sys.stderr, flush=True)
        findings += found
    tables = markdown(findings)
    print(tables)
    if not all(gap.agrees for each in findings if isinstance(each, Race) for gap in each.gaps):
        sys.exit("Some answers disagree, so their times mean nothing.")
    if options.update and (around := _around_tables(options.update)):
        options.update.write_text(f"{_START}\n{tables}\n{_END}".join(around), encoding="utf-8")


def _around_tables(page: Path) -> tuple[str, str] | None:
    before, _, rest = page.read_text(encoding="utf-8").partition(_START)
    _, found, after = rest.partition(_END)
    return (before, after) if found else None


if __name__ == "__main__":
    main()
