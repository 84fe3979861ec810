"""Write the test fixture of a saved model, from simulated patients.

Run it from the root of the repository, as ``python -m scripts.build_format_fixture``. Once a format
is released its fixture stays as it is for good, and a new format gets a folder of its own.
"""

import json
from dataclasses import MISSING
from pathlib import Path

import radstats as rs
from radstats.models.saving.classes import CLASSES, class_of, saved_fields
from radstats.models.saving.file import FORMAT
from tests.portable import cohort


def field_names() -> dict[str, str]:
    """Each tag's fields. A question mark follows one that a file may lack."""
    return {
        tag: " ".join(
            part.name + "?" * ((part.default, part.default_factory) != (MISSING, MISSING))
            for part in saved_fields(class_of(tag))
        )
        for tag in CLASSES
    }


def main() -> None:
    folder = Path("tests/models/saving", f"format{FORMAT}")
    fit = rs.Logistic(
        "y ~ rcs(size, 4) + scale(age) + sex + cols('f*')",
        steps=[rs.Impute(), rs.ComBat("scanner", covariates="age"), rs.Standardize()],
        cluster="patient",
        cutoffs=[rs.Sensitivity(0.9), rs.Specificity(0.9)],
    ).fit(cohort(300))
    fit.save(folder / "model.json")
    new = cohort(20, seed=1)[[*fit.needed.predictors, "simulated"]].round(4)
    new.loc[0, "f1"] = None
    expected = new.assign(risk=fit.predict(new), group=fit.classify(new))
    expected.to_csv(folder / "predictions.csv", index=False)
    (folder / "fields.json").write_text(json.dumps(field_names(), indent=1) + "\n")


if __name__ == "__main__":
    main()
