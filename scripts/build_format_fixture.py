"""Write the saved models that tests open, from simulated patients, with what each one says.

Run it from the root of the repository, as ``python -m scripts.build_format_fixture``. A released
file stays as it is for good, so this only adds files, and a new format gets a folder of its own. A
model is kept only if it adds a type of node or a note, whose code is then pinned.
"""

import gzip
import json
import tempfile
import warnings
from pathlib import Path

import pandas as pd

import radstats as rs
from radstats.saving.envelope import FORMAT
from tests.portable import cohort
from tests.saving.documents import PINNED, codes_in, fields_of, parts
from tests.saving.saved_models import DEV, MODELS, contents, fitted


def fits() -> dict[str, rs.Fit]:
    gappy = DEV.assign(f1=DEV.f1.mask(DEV.index < 9), y=DEV.y.mask(DEV.index > 146))
    site = cohort(seed=2, scanners=["C"])
    return {name: fitted(name) for name in MODELS} | {
        "gaps": MODELS["everything"][0].fit(gappy, n_jobs=1),
        "adapted": fitted("everything").adapt(site),
        "recalibrated logistic": fitted("terms").recalibrate(site, method="slope"),
        "recalibrated bayes": fitted("bayes").recalibrate(site, method="slope"),
        "recalibrated cox": fitted("cox").recalibrate(site, method="slope"),
    }


def types_in(document: dict) -> set[str | None]:
    return {each.get("type") for each in parts(document) if isinstance(each, dict)}


def main() -> None:
    folder = Path("tests/saving", f"format{FORMAT}")
    folder.mkdir(exist_ok=True)
    if not (folder / "patients.csv").exists():
        cohort(20, seed=1).round(4).to_csv(folder / "patients.csv", index=False)
    patients = pd.read_csv(folder / "patients.csv")
    kept = [json.loads(gzip.decompress(each.read_bytes())) for each in folder.glob("*.json.gz")]
    saved, held = set().union(*map(codes_in, kept)), set().union(*map(types_in, kept))
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        for name, fit in fits().items():
            fit.save(path := Path(scratch, "model.json"), patient_values=True)
            document = json.loads(path.read_bytes())
            if types_in(document) <= held and codes_in(document) <= saved:
                continue
            held |= types_in(document)
            saved |= codes_in(document)
            expected = json.dumps(contents(fit, patients), indent=1).encode()
            stem = name.replace(" ", "_")
            while (folder / f"{stem}.json.gz").exists():
                stem += "_later"
            (folder / f"{stem}.json.gz").write_bytes(gzip.compress(path.read_bytes(), mtime=0))
            (folder / f"{stem}.expected.gz").write_bytes(gzip.compress(expected, mtime=0))
    pinned = json.loads(PINNED.read_text(encoding="utf-8"))
    pinned = {code: " ".join(fields_of(code)) for code in saved} | pinned
    PINNED.write_text(json.dumps(pinned, indent=0, sort_keys=True) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
