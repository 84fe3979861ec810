"""Run the simulation study, and write its table and figure into the manual."""

import argparse
import importlib
import pkgutil
import time
import warnings
from dataclasses import replace
from pathlib import Path

import pandas as pd

from benchmarks.evidence import summary
from benchmarks.evidence.cells import cells
from benchmarks.evidence.experiment import simulate

parser = argparse.ArgumentParser(prog="python -m benchmarks.evidence", description=__doc__)
parser.add_argument("topics", nargs="*", help="modules of this folder; by default all")
parser.add_argument("--only", default="", help="the settings whose names hold this text")
parser.add_argument("--trial", type=int, default=0, metavar="SEED", help="another seed than 0")
parser.add_argument("--share", type=float, default=1, help="scale the number of studies")
parser.add_argument("--n-jobs", type=int, default=-1)
parser.add_argument("--resume", type=Path, help="a folder that keeps each finished setting")
parser.add_argument("--page", type=Path, default=Path("docs/evidence.md"))
args = parser.parse_args()
warnings.simplefilter("ignore")

every = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]
parts = []
for topic in args.topics or [name for name in every if name != "__main__"]:
    module = importlib.import_module(f"benchmarks.evidence.{topic}")
    for experiment in getattr(module, "EXPERIMENTS", ()):
        if args.only in experiment.setting:
            scaled = replace(experiment, n_studies=max(2, round(args.share * experiment.n_studies)))
            start = time.process_time()
            found = simulate(scaled, seed=args.trial, n_jobs=args.n_jobs, resume=args.resume)
            parts.append(cells(found).assign(drawn=scaled.n_studies))
            print(f"\n{scaled.verb}: {scaled.setting} ({time.process_time() - start:.0f} s here)")
            shown = parts[-1].filter(regex="^(?!verb|setting|drawn|.*[^s]_mc)")
            print(shown.to_string(index=False, float_format="%.3f", na_rep=""), flush=True)

# Only the whole study, at its own seed and size, is published.
if not (args.topics or args.only or args.trial) and args.share == 1:
    summary.publish(pd.concat(parts, ignore_index=True), args.page)
