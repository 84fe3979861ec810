"""Write a fit to a file."""

import json
import os
import warnings
from dataclasses import replace
from importlib import metadata
from pathlib import Path
from typing import Any

import pandas as pd

from radstats.errors import OptionError, RadstatsWarning
from radstats.notes import Note
from radstats.runtime.files import replacing
from radstats.runtime.version import version
from radstats.saving.codec import encode
from radstats.saving.contents import holds_event_times, parts_within, patient_level_values
from radstats.saving.envelope import FORMAT, KIND, sealed
from radstats.saving.nodes import PROVENANCE, Json, written
from radstats.saving.read import rebuilt
from radstats.saving.spec import spec_of


def write(fit: Any, path: str | os.PathLike[str], *, patient_values: bool) -> None:
    if Path(path).suffix.lower() != ".json":
        raise OptionError(
            f"A model is saved as a .json file, not as {str(path)!r}. "
            "For its tables, use rs.Report(fit).save(path)."
        )
    text = json.dumps(sealed(document_of(fit)), indent=1, ensure_ascii=False, allow_nan=False)
    # Find out now, and not at the partner site, if the file cannot be loaded.
    rebuilt(json.loads(text), "The file that would be written")
    if not patient_values and (held := patient_level_values(fit)):
        raise OptionError(
            f"The file would hold {'; and '.join(held)}. The model cannot predict without them. "
            "If you may share those, say so with fit.save(path, patient_values=True)."
        )
    if not patient_values and holds_event_times(fit):
        warnings.warn(
            f"{str(path)!r} holds the time of each training event, in the baseline hazard, as a "
            "Kaplan–Meier curve does. Check that you may share those.",
            RadstatsWarning,
            stacklevel=3,
        )
    with replacing(path) as draft:
        draft.write_text(f"{text}\n", encoding="utf-8")


def document_of(fit: Any) -> Json:
    provenance = {name: encode(getattr(fit, own)) for name, own in PROVENANCE.items()}
    return {
        "kind": KIND,
        "format": FORMAT,
        "radstats": version(),
        "spec": fit._spec if fit._training is None else spec_of(fit._training.model),
        "inputs": encode(fit._layout),
        "outcome": encode(fit._layout.response),
        "predictor": encode(fit._predictor),
        "summary": encode(replace(fit, estimates=_with_notes(fit))),
        "provenance": written(
            "provenance", scikit_learn=metadata.version("scikit-learn"), **provenance
        ),
    }


def _with_notes(fit: Any) -> pd.DataFrame:
    """The estimates with their labels as notes, of which pandas may keep only the text."""
    notes = {part: part for part in parts_within(fit._predictor) if isinstance(part, Note)}
    table = fit.estimates.copy()
    for name in table.select_dtypes(exclude="number").columns:
        cells = [cell if isinstance(cell, Note) else notes.get(cell, cell) for cell in table[name]]
        table[name] = pd.Series(cells, index=table.index, dtype=object)
    return table
