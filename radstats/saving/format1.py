"""The one migration of a document from format 1 to format 2, with each node at version 1.

Format 1 marks an object by its ``$``, and holds our sentences as text, which is carried verbatim.
"""

import base64
import io
import json
import re
import zipfile
from collections.abc import Iterator
from typing import Any

import numpy as np

from radstats.saving.codec import encode
from radstats.saving.nodes import Json

# The texts that the program acts on, and so needs as codes.
_ADAPTED = "a batch absent from training was harmonised without its outcomes"
_DROPPED = re.compile(r"(\d+) of (\d+) rows (?:was|were) dropped for missing values \((.+)\)\.")
_STEP_TITLES = {
    "CFS": "step_cfs",
    "ComBat": "step_combat",
    "DropCollinear": "step_drop_collinear",
    "DropCorrelated": "step_drop_correlated",
    "Impute": "step_impute",
    "KeepAssociated": "step_keep_associated",
    "KeepFrequent": "step_keep_frequent",
    "KeepPredictive": "step_keep_predictive",
    "KeepReliable": "step_keep_reliable",
    "Lasso": "step_lasso",
    "MRMR": "step_mrmr",
    "ReliefF": "step_relieff",
    "SMOTE": "step_smote",
    "StabilityLasso": "step_stability_lasso",
    "Standardize": "step_standardize",
    "SymmetricUncertainty": "step_symmetric_uncertainty",
    "Transformer": "step_transformer",
    "Selector": "step_selector",
    "Imputer": "step_imputer",
}


def migrated(document: Json) -> Json:
    summary = _value(document["fit"])
    params = summary["params"]
    params["notes"] = [_fit_note(text) for text in params["notes"]]
    if "coefficients" in params:
        params["spreads"] = []
    inputs = params.pop("layout")
    provenance = _node(
        "provenance",
        scikit_learn=next(_scikit_learn_versions(document["fit"]), None),
        source=params.pop("source"),
        recalibration_sources=params.pop("recalibration_sources"),
        row_filters=[],
        seed=None,
    )
    return {
        "kind": document["kind"],
        "format": 2,
        "radstats": document["radstats"],
        "spec": None,
        "inputs": inputs,
        "outcome": inputs["params"].pop("response"),
        "predictor": params.pop("predictor"),
        "summary": summary,
        "provenance": provenance,
    }


def _node(type_: str, /, **params: Any) -> Json:
    return {"type": type_, "version": 1, "params": params}


def _note(code: str, **values: Any) -> Json:
    return _node("note", code=code, values=values)


def _fit_note(text: str) -> Json | str:
    """A report's checklists point to the note on dropped rows."""
    if found := _DROPPED.fullmatch(text):
        return _note("missing_rows_dropped", n=int(found[1]), total=int(found[2]), where=found[3])
    return text


def _value(old: Any) -> Any:
    if isinstance(old, list):
        return [_value(item) for item in old]
    if not isinstance(old, dict):
        return old
    match tag := old["$"]:
        case "nan" | "inf" | "-inf":
            return _node("number", value=tag)
        case "dict":
            return _node("mapping", items=[[k, _value(v)] for k, v in old["items"].items()])
        case "frame":
            return _node("table", columns=[[k, _value(v)] for k, v in old["columns"].items()])
        case "array":
            values = old["base64"] if "base64" in old else old["items"]
            return _node("array", dtype=old["dtype"], shape=old.get("shape", [-1]), values=values)
        case "skops" if _schema(old)["__module__"] == "radstats.models.ripper":
            return _ripper(old)
        case "skops":
            return _node("scikit_learn", name=old["class"], skops=old["base64"])
    params = {name: _value(item) for name, item in old.items() if name != "$"}
    match tag:
        case "layout":
            params["cluster_origin"] = "declared"
        case "standings":
            tag = "inner_scores"
        case "model_search":
            params["inner_scores"] = params.pop("standings")
        case "combat":
            events = params["events"]
            params["events"] = [_note("step_adapted") if e == _ADAPTED else e for e in events]
        case "stage":
            name = params.pop("name")
            params["title"] = _note(_STEP_TITLES[name]) if name in _STEP_TITLES else name
        case _ if "methods_text" in params:
            params["observed_risk"] = None
            params["methods"] = _node("model_methods", opening=params.pop("methods_text"), steps=[])
    return _node(tag, **params)


def _archive(old: Json) -> zipfile.ZipFile:
    return zipfile.ZipFile(io.BytesIO(base64.b64decode(old["base64"])))


def _schema(old: Json) -> Json:
    return json.loads(_archive(old).read("schema.json"))


def _ripper(old: Json) -> Json:
    """Its settings and arrays, straight from the archive of skops."""
    state = _schema(old)["content"]["content"]
    params = {
        name: json.loads(state[name]["content"])
        for name in ("n_bins", "n_optimisations", "random_state")
    }
    for name in ("classes", "lower", "upper", "risks"):
        content = _archive(old).read(state[f"{name}_"]["file"])
        params[name] = encode(np.load(io.BytesIO(content), allow_pickle=False))
    return _node("ripper", **params)


def _scikit_learn_versions(old: Any) -> Iterator[str]:
    """Those that its estimators recorded in their own state."""
    if isinstance(old, dict) and old.get("$") == "skops":
        yield from _scikit_learn_versions(_schema(old))
    elif isinstance(old, dict) and isinstance(old.get("_sklearn_version"), dict):
        yield json.loads(old["_sklearn_version"]["content"])
    elif isinstance(old, dict | list):
        for item in old.values() if isinstance(old, dict) else old:
            yield from _scikit_learn_versions(item)
