"""The data behind reports/, each prepared for an analysis, with the options that it runs under.

Each function takes the folder that was given in place of a table, or None.
"""

import re
from pathlib import Path

import numpy as np
import pandas as pd

import radstats as rs

REPORTS = Path("reports")
_CAPTK_SETTINGS = r"^T1_ED_|Bins-\d+_|Radius-\d+_"
SHAPES = "cols('diameter', 'volume', 'shape_*')"


def signature(folder):
    if folder is None:
        raise rs.OptionError("Give a table, or the folder of the NSCLC-Radiogenomics files.")
    return _radiogenomics(folder) | {"times": [36], "out": REPORTS / "signature"}


def stability_lasso(folder):
    example = _lidc(folder)
    data = example["data"]
    data["size"] = np.where(data["diameter"].between(7, 15), "7–15 mm", "Other sizes")
    data.attrs["labels"] |= {"size": "Size", "spiculation": "Spiculation rating"}
    options = {"clinical": "nodule_type + spiculation", "by": "size", "size": "diameter"}
    return example | options | {"out": REPORTS / "stability_lasso"}


def external_validation(folder):
    example = _lidc(folder) | _BY_VENDOR
    data = example["data"]
    axes = data[["shape_axial_long_axis", "shape_axial_short_axis"]].mean(axis=1)
    kind = data["nodule_type"].astype(str).mask(data["calcified"] == 1, "benign calcification")
    read = pd.DataFrame({"nodule_type": kind, "diameter": axes, "solid_diameter": axes / 2})
    category = rs.lung_rads().apply(read)["category"].astype(str)
    data["lung_rads"] = category.replace(["1", "2"], "1 or 2")
    data.attrs["labels"] |= {"lung_rads": "Lung-RADS category"}
    example["credit"] += """

The clinical model is the Lung-RADS v2022 category. It is a proxy, not a radiologist's reading:
half of a part-solid nodule's mean axial diameter stood in for its solid component, and every
calcified nodule counted as benign."""
    options = {"formula": "malignant ~ cols('shape_*')", "clinical": "lung_rads"}
    return example | options | {"out": REPORTS / "external_validation"}


def size_strata(folder):
    example = _lidc(folder) | _BY_VENDOR
    return example | {"at": [8, 16], "clinical": "nodule_type", "out": REPORTS / "size_strata"}


def delta_radiomics(folder):
    if folder is not None:
        return _ispy2(folder)
    twice = rs.datasets.simulate_screening(100, seed=2)
    return {
        "data": _labelled(rs.datasets.simulate_screening(1000).visits.astype({"cancer": bool})),
        "credit": "The simulation makes cancers grow, so a gain from the changes is built in, and "
        "says nothing of real nodules.",
        "formula": "cancer ~ radiomics()",
        "event_name": "cancer",
        "row_name": "patient",
        "cluster": "patient",
        "cohort": "cohort",
        "development": [1],
        "visit": "visit",
        "visits": ["T0", "T1", "T2"],
        "clinical": "age + sex + smoking",
        "size": "diameter",
        "retest": twice.retest,
        "retest_first": twice.baseline,
        "out": REPORTS / "delta_radiomics",
    }


def followup_schedule(folder):
    if folder is not None:
        return _radiogenomics(folder) | {"times": [12, 24], "top": 20}
    cohort = rs.datasets.simulate_screening(750)
    signs = ["lobulation", "spiculation", "juxtapleural", "pleural_tag"]
    flags = [*signs, "family_history", "cancer_history", "diagnosed"]
    return {
        "data": _labelled(cohort.baseline.astype(dict.fromkeys(flags, bool))),
        "formula": "Surv(months, diagnosed) ~ radiomics()",
        "credit": "The screening cohort was simulated, with a signal built into some features, so "
        "the results say nothing of real nodules or of the guidelines.",
        "event_name": "cancer diagnosis",
        "time_unit": "months",
        "times": [3, 6, 12],
        "cluster": "patient",
        "clinical": "age + sex + smoking + family_history + cancer_history",
        "semantic": " + ".join(["nodule_type", *signs]),
        "size": "diameter",
        "retest": cohort.retest,
        "scans": cohort.visits.query("cancer == 1"),
        "guidelines": ["Lung-RADS", "Fleischner"],
        "out": REPORTS / "followup_schedule",
    }


_BY_VENDOR = {"cohort": "scanner", "development": ["GE"], "size": "diameter"}


def _lidc(folder):
    if folder is not None:
        raise rs.OptionError(f"{folder} is a folder. Give a table, or nothing for LIDC-IDRI.")
    data = rs.datasets.lidc().astype({"malignant": bool})
    data["scanner"] = np.where(data["vendor"] == "GE", "GE", "Other vendors")
    data.attrs["labels"] |= {"scanner": "Scanner"}
    return {
        "data": data,
        "credit": data.attrs["credit"],
        "formula": f"malignant ~ {SHAPES}",
        "cluster": "patient",
        "event_name": "rated malignancy",
        "row_name": "nodule",
    }


def _labelled(simulated):
    plain = [name for name in simulated if not name.startswith(("original_", "wavelet", "log-"))]
    labels = {name: name.replace("_", " ").capitalize() for name in plain}
    simulated.attrs["labels"] = labels | {"age": ("Age", "years"), "diameter": ("Diameter", "mm")}
    return simulated


def _file(folder, pattern):
    for path in folder.glob(pattern):
        return path
    raise rs.OptionError(f"The folder {folder} has no {pattern}. Did you mean a table in it?")


def _radiogenomics(folder):
    """Death is ``Surv(months, status)``, and ``Surv(months_free, first_event)`` the first event."""
    given = rs.read(_file(folder, "NSCLC*.csv"), missing="Not collected")
    last = given["Date of Death"].fillna(given["Date of Last Known Alive"])
    first_event = given["Survival Status"].map({"Alive": "Neither", "Dead": "Death"})
    first_event = first_event.mask(given["Recurrence"] == "yes", "Recurrence")

    def months_to(date):
        return (date - given["CT Date"]).dt.days * 12 / 365.25

    clinical = pd.DataFrame(
        {
            "SubjectID": given["Case ID"],
            "centre": given["Patient affiliation"],
            "age": given["Age at Histological Diagnosis"],
            "sex": given["Gender"],
            "pack_years": given["Pack Years"].mask(given["Smoking status"] == "Nonsmoker", 0),
            "nodes": given["Pathological N stage"].replace(["N1", "N2"], "N1 or N2"),
            # The few tumours that lie between two grades have none.
            "grade": given["Histopathological Grade"].str.extract(r"^(G\d)")[0],
            "months": months_to(last),
            "status": given["Survival Status"],
            "months_free": months_to(given["Date of Recurrence"].fillna(last)),
            "first_event": first_event.where(given["Recurrence"].notna()),
        }
    )
    features = rs.read(_file(folder, "Sandy-Captk.csv"))
    features = features.rename(columns={"T1_ED_Volumetric_Volume": "volume"})
    features = features.drop(columns=features.filter(regex="_MeanAbsoluteDeviation$").columns)
    flow = rs.Flow(clinical, cluster="SubjectID")
    has_features = clinical["SubjectID"].isin(features["SubjectID"])
    clinical = flow.exclude(clinical, ~has_features, "No CT features")
    data = rs.join(features, clinical, on="SubjectID")
    data.attrs["labels"] = {
        **{name: re.sub(_CAPTK_SETTINGS, "", name).replace("_", " ") for name in features},
        **{name: name.replace("_", " ").capitalize() for name in clinical},
        "age": ("Age", "years"),
        "volume": ("Volume", "mm³"),
        "pack_years": "Pack-years",
        "nodes": "Nodal stage",
        "status": "Vital status",
    }
    return {
        "data": data,
        "credit": "The patients were those with lung cancer in NSCLC-Radiogenomics "
        "(doi:10.7937/K9/TCIA.2017.7hs46erv; CC BY 3.0), with the features that Horng et al. "
        "(Sci Rep 2022) took from their baseline CT. The two features named mean absolute "
        "deviation were left out, as they hold only round-off: no value reaches 10⁻⁸ in size.",
        "flows": [flow],
        "formula": "Surv(months, status) ~ cols('T1_*')",
        "event": "Dead",
        "event_name": "death",
        "time_unit": "months",
        "clinical": "age + sex + log(volume)",
        "size": "volume",
        "cohort": "centre",
        "development": ["Stanford"],
    }


def _ispy2(folder):
    """Four MRI features at four visits, as a row for each scan."""
    wide = rs.read(_file(folder, "Multi-feature-MRI-NACT-Data.xlsx"))
    clinical = rs.read(_file(folder, "ISPY2-Imaging-Cohort-1-Clinical-Data.xlsx"))
    wide = wide.rename(columns={"CLINICAL-TRIAL-SUBJECT-ID": "patient"})
    clinical = clinical[clinical["Patient_ID"].isin(wide["patient"])]
    wide = rs.join(wide, clinical[["Patient_ID", "pCR"]], on={"patient": "Patient_ID"})
    scans = []
    for k in range(4):
        names = {f"VOLUME_TUM_BLU_V{k + 1}0": "FTV", f"SPHERICITY_T{k}": "Sphericity"}
        names |= {f"LD_T{k}": "LD", f"BPE_5slice_mean_T{k}": "BPE"}
        scans.append(wide[["patient", "pCR", *names]].rename(columns=names).assign(visit=f"T{k}"))
    return {
        "data": pd.concat(scans, ignore_index=True),
        "credit": "The patients are those of I-SPY 2 (doi:10.7937/TCIA.D8Z0-9T85; CC BY 4.0).",
        "formula": "pCR ~ cols('FTV', 'Sphericity', 'LD', 'BPE')",
        "event_name": "pathological complete response",
        "cluster": "patient",
        "visit": "visit",
        "visits": ["T0", "T3"],
        "change": "relative",
    }
