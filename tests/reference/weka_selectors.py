"""Write weka_selectors.json: Weka's selectors on simulated data. Needs Debian's weka package."""

import json
import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np

JAVA = ["java", "-cp", "/usr/share/java/weka.jar"]
PACKAGE = "weka.attributeSelection."


def simulate(seed, n_rows):
    """Signals of several shapes and scales, their near copies, tied values, and noise."""
    rng = np.random.default_rng(seed)
    y = (rng.random(n_rows) < 0.4).astype(int)
    signals = rng.normal(size=(n_rows, 6)) + np.outer(y, [2, 1.5, 1.2, 1, 0.9, 0.6])
    x = np.column_stack(
        [
            signals,
            signals[:, :3] + rng.normal(scale=0.4, size=(n_rows, 3)),
            rng.normal(size=n_rows) * (1 + 4 * y),
            100 * np.exp(rng.normal(size=n_rows) + y),
            np.round(rng.normal(size=n_rows) + 1.3 * y),
            rng.normal(size=(n_rows, 4)),
        ]
    )
    return x.round(4), y


def weka(*arguments):
    return subprocess.run([*JAVA, *arguments], capture_output=True, text=True, check=True).stdout


def ranking(output):
    """The columns, from 0, and their scores, best first."""
    rows = re.findall(r"^\s*(-?[\d.]+)\s+\d+ x(\d+)$", output.split("Ranked attributes")[1], re.M)
    return {"columns": [int(j) for _, j in rows], "scores": [float(score) for score, _ in rows]}


def select(x, y, folder):
    arff = Path(folder) / "data.arff"
    header = [f"@attribute x{j} numeric" for j in range(x.shape[1])]
    rows = [",".join(map(str, [*row, event])) for row, event in zip(x.tolist(), y, strict=True)]
    arff.write_text("\n".join(["@relation r", *header, "@attribute y {0,1}", "@data", *rows]))

    def run(evaluator, search, *options):
        return weka(PACKAGE + evaluator, "-i", str(arff), "-s", PACKAGE + search, *options)

    # -L leaves out the features that Weka adds to CFS's subset after the search.
    subset = run("CfsSubsetEval", "BestFirst", "-L")
    return {
        "x": x.tolist(),
        "y": y.tolist(),
        "relieff": ranking(run("ReliefFAttributeEval", "Ranker")),
        "uncertainty": ranking(run("SymmetricalUncertAttributeEval", "Ranker")),
        "cfs_ranking": ranking(run("CfsSubsetEval", "GreedyStepwise -R", "-L")),
        "cfs_subset": [int(j) for j in re.findall(r"^\s+x(\d+)$", subset, re.M)],
        "cfs_merit": float(re.search(r"Merit of best subset found:\s+([\d.]+)", subset)[1]),
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sizes = [60, 120, 250]
        cases = [select(*simulate(seed, n), folder) for seed, n in enumerate(sizes)]
    record = {"weka": weka("weka.core.Version").splitlines()[0], "cases": cases}
    Path(__file__).with_suffix(".json").write_text(json.dumps(record) + "\n")
