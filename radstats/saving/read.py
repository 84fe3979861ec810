"""Read a fit from a file of any format."""

import json
import os
from importlib import metadata
from pathlib import Path
from typing import Any

from radstats.errors import DataError, MissingExtraError
from radstats.runtime.version import version
from radstats.saving.codec import decode, params_of
from radstats.saving.contents import check_formulas
from radstats.saving.envelope import FORMAT, KIND, is_whole
from radstats.saving.estimators import EstimatorError
from radstats.saving.format1 import migrated
from radstats.saving.format1_order import in_written_order, is_reordered
from radstats.saving.nodes import PROVENANCE, Json

_ASK_AGAIN = "Get a fresh copy, or save the fit again."


def read(path: str | os.PathLike[str]) -> Any:
    name = repr(str(path))
    try:
        content = Path(path).expanduser().read_bytes()
    except OSError as error:
        raise DataError(f"Could not open {name}: {error.strerror}. Check the path.") from error
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        if KIND.encode() in content[:100]:
            raise DataError(f"{name} is damaged or cut short. {_ASK_AGAIN}") from error
        document = None
    if not isinstance(document, dict) or document.get("kind") != KIND:
        raise DataError(f"{name} is not a radstats model. Give a file that fit.save() wrote.")
    if isinstance(document.get("format"), int) and document["format"] > FORMAT:
        raise DataError(
            f"{name} is in format {document['format']}, and this radstats reads up to format "
            f"{FORMAT}. Upgrade radstats to {document.get('radstats')} or later."
        )
    return rebuilt(_checked(document, name), name)


def _checked(document: Json, name: str) -> Json:
    if is_whole(document):
        return document
    if document.get("format") != 1 or not is_reordered(document):
        raise DataError(f"{name} is damaged or was edited: its checksum is wrong. {_ASK_AGAIN}")
    if restored := in_written_order(document):
        return restored
    raise DataError(
        f"{name} is in format 1, whose checksum depends on the order of its keys. They have been "
        "reordered, and either the first order cannot be worked out or a value has changed too. "
        "Load the file as it was written and save it again: the new file may be reordered."
    )


def rebuilt(document: Json, name: str) -> Any:
    provenance: Json = {}
    try:
        if document["format"] == 1:
            document = migrated(document)
        provenance = params_of(document["provenance"])
        fit = decode(
            document["summary"],
            _spec=document["spec"],
            _layout=decode(document["inputs"], response=decode(document["outcome"])),
            _predictor=decode(document["predictor"]),
            **{own: decode(provenance[param]) for param, own in PROVENANCE.items()},
        )
        check_formulas(fit)
    except MissingExtraError:
        raise
    # The classes that are rebuilt raise errors of many kinds on values that do not suit them.
    except Exception as error:
        raise DataError(
            f"{name} cannot be loaded: {_cause(error, document, provenance)}"
        ) from error
    return fit


def _cause(error: Exception, document: Json, provenance: Json) -> str:
    reason = f"{error} is unknown or absent" if isinstance(error, KeyError) else str(error)
    theirs, ours = provenance.get("scikit_learn"), metadata.version("scikit-learn")
    if isinstance(error, EstimatorError) and theirs and _minor(theirs) != _minor(ours):
        return (
            f"it holds an object of scikit-learn {theirs}, which scikit-learn {ours} cannot "
            f"rebuild ({reason.rstrip('.')}). Load it with radstats {document.get('radstats')} and "
            f"scikit-learn {theirs}, or fit the model again."
        )
    return (
        f"{reason.rstrip('.')}. It was written by radstats {document.get('radstats')}, and this is "
        f"{version()}. Upgrade if it is newer; otherwise, save the fit again."
    )


def _minor(release: object) -> list[str]:
    return str(release).split(".")[:2]
