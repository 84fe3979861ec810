import importlib
import inspect
import json
import pkgutil
from dataclasses import is_dataclass
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd

import radstats as rs
from radstats.models.contest import Entrants
from radstats.models.procedure import Predictor
from radstats.models.saving.classes import CLASSES, class_of, saved_fields, tag_of
from radstats.steps.base import Learnt
from scripts.build_format_fixture import field_names

FORMAT_1 = Path(__file__).parent / "format1"


def test_a_file_of_format_1_predicts_as_it_always_did():
    fit, expected = rs.load(FORMAT_1 / "model.json"), pd.read_csv(FORMAT_1 / "predictions.csv")
    # Another processor may round an exponential differently in its last digit.
    np.testing.assert_allclose(fit.predict(expected), expected.risk, rtol=1e-12)
    assert fit.classify(expected).tolist() == expected.group.tolist()
    assert "full equation" in repr(rs.Report(fit))


def test_the_names_in_saved_files_do_not_change():
    pinned = json.loads((FORMAT_1 / "fields.json").read_text())
    assert field_names() == pinned, (
        "Add a new class, or a new field with a default, to fields.json. Any other change breaks "
        "the files that users hold, and needs a new format."
    )


def descendants(kind):
    return {found for child in kind.__subclasses__() for found in (child, *descendants(child))}


def dataclasses_in(annotation):
    inner = {found for part in get_args(annotation) for found in dataclasses_in(part)}
    return inner | {annotation} if is_dataclass(annotation) else inner


def test_every_fit_predictor_and_learnt_step_can_be_saved():
    for package in ("radstats.models", "radstats.steps"):
        for module in pkgutil.walk_packages(
            importlib.import_module(package).__path__, f"{package}."
        ):
            importlib.import_module(module.name)
    kinds = descendants(rs.Fit) | descendants(Predictor) | descendants(Learnt)
    for tag in CLASSES:
        kinds |= {k for part in saved_fields(class_of(tag)) for k in dataclasses_in(part.type)}
    # Like the private classes, it lives only during training.
    kinds.remove(Entrants)
    absent = [
        f"{kind.__module__}.{kind.__name__}"
        for kind in kinds
        if kind.__module__.startswith("radstats.")
        and not (inspect.isabstract(kind) or kind.__name__.startswith("_") or tag_of(kind))
    ]
    assert not absent, "Give these a tag in radstats/models/saving/classes.py."
