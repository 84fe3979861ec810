"""The guidelines that ship with radstats, for a first scan. They are for research, not care."""

import pandas as pd

from radstats.clinical.guideline import Guideline
from radstats.errors import check_choice
from radstats.notes import Note, Sentence

_LUNG_RADS_2022 = Sentence("guideline_lung_rads", "{name} ({@Christensen et al. 2024})")
_FLEISCHNER = Sentence(
    "guideline_fleischner", "Fleischner 2017 for patients at {risk} risk ({@MacMahon et al. 2017})"
)
_CITED = {
    "Lung-RADS v2022": _LUNG_RADS_2022(name="Lung-RADS v2022"),
    "Fleischner 2017 (low risk)": _FLEISCHNER(risk="low"),
    "Fleischner 2017 (high risk)": _FLEISCHNER(risk="high"),
}

_LUNG_RADS_ACTIONS = {
    "1": "annual",
    "2": "annual",
    "3": "6 months",
    "4A": "3 months",
    "4B": "work-up",
}
# Type, diameter, solid part, category.
_LUNG_RADS = [
    ("solid", "<6", "any", "2"),
    ("solid", "[6, 8)", "any", "3"),
    ("solid", "[8, 15)", "any", "4A"),
    ("solid", ">=15", "any", "4B"),
    ("part-solid", "<6", "any", "2"),
    ("part-solid", ">=6", "<6", "3"),
    ("part-solid", ">=6", "[6, 8)", "4A"),
    ("part-solid", "any", ">=8", "4B"),
    ("non-solid", "<30", "any", "2"),
    ("non-solid", ">=30", "any", "3"),
    ("benign calcification", "any", "any", "1"),
    ("fat", "any", "any", "1"),
]
# From 10 mm these are classed like any other solid nodule.
_ON_PLEURA = [("<10", "any", "2"), ("[10, 15)", "any", "4A"), (">=15", "any", "4B")]
_PERIFISSURAL = [("perifissural", *rule) for rule in _ON_PLEURA]
_BY_VERSION = {
    "1.1": [*_PERIFISSURAL, ("endobronchial", "any", "any", "4A")],
    "2022": [
        *_PERIFISSURAL,
        *(("juxtapleural", *rule) for rule in _ON_PLEURA),
        ("subsegmental airway", "any", "any", "2"),
        ("segmental or proximal airway", "any", "any", "4A"),
        ("thick-walled or multilocular cyst", "any", "any", "4A"),
    ],
}


def cited(guideline: Guideline) -> Note | str:
    """Its name, with its paper if it is one of these."""
    return _CITED.get(guideline.name, guideline.name)


def lung_rads(version: str = "2022") -> Guideline:
    """Lung-RADS at a baseline screen: version "2022" (Christensen et al. 2024) or "1.1".

    The diameter is the mean of the long and short axes. Version 2022 rounds it to 0.1 mm, and
    1.1 takes it as given. Categories 0 and 4X are a reader's judgement and are never assigned.

    Returns
    -------
    Guideline
        Print it for its rules, or ``apply`` it to a frame of nodules.

    See Also
    --------
    fleischner : For incidental nodules.

    References
    ----------
    Christensen et al. (2024). Chest 165, 738-753.

    Examples
    --------
    >>> nodules = pd.DataFrame({"nodule_type": "solid", "diameter": [5.9, 6.0, 15.0]})
    >>> lung_rads().apply(nodules)["category"].tolist()
    ['2', '3', '4B']
    """
    version = str(version).removeprefix("v")
    check_choice("version", version, _BY_VERSION)
    rules = pd.DataFrame(
        _LUNG_RADS + _BY_VERSION[version],
        columns=["nodule_type", "diameter", "solid_diameter", "category"],
    )
    rules["action"] = rules["category"].map(_LUNG_RADS_ACTIONS)
    if version == "1.1":
        return Guideline("Lung-RADS 1.1", rules)
    return Guideline("Lung-RADS v2022", rules, decimals=1)


def fleischner(*, high_risk: bool = False) -> Guideline:
    """The first follow-up of an incidental nodule under Fleischner 2017 (MacMahon et al. 2017).

    The diameter is the mean of the long and short axes, rounded to a whole mm. For one solid
    nodule above 8 mm, the guideline offers CT at 3 months, PET/CT or sampling; this gives
    "3 months". A part-solid nodule whose ``solid_diameter`` is above 8 mm gets "work-up". With
    ``high_risk``, solid nodules under 6 mm get the optional CT at 12 months. The guideline does
    not cover screening, ages under 35, known cancer or immunosuppression.

    Returns
    -------
    Guideline
        Print it for its rules, or ``apply`` it to a frame of nodules.

    See Also
    --------
    lung_rads : For nodules found by screening.

    References
    ----------
    MacMahon et al. (2017). Radiology 284, 228-243.

    Examples
    --------
    >>> nodules = pd.DataFrame({"nodule_type": "solid", "diameter": 7, "nodule_count": [1, 2]})
    >>> fleischner().apply(nodules)["action"].tolist()
    ['6-12 months', '3-6 months']
    """
    check_choice("high_risk", high_risk, [False, True])
    columns = ["nodule_type", "nodule_count", "diameter", "solid_diameter", "action"]
    rules = [
        ("solid", "any", "<6", "any", "annual" if high_risk else "none"),
        ("solid", "=1", "[6, 8]", "any", "6-12 months"),
        ("solid", "=1", ">8", "any", "3 months"),
        ("solid", ">1", ">=6", "any", "3-6 months"),
        ("part-solid", "=1", "<6", "any", "none"),
        ("part-solid", "=1", "[6, 8]", "any", "3-6 months"),
        ("part-solid", ">1", "<=8", "any", "3-6 months"),
        ("part-solid", "any", ">8", "<=8", "3-6 months"),
        # From the paper's text, not its table. Among several, the most suspicious nodule decides.
        ("part-solid", "any", ">8", ">8", "work-up"),
        ("non-solid", "=1", "<6", "any", "none"),
        ("non-solid", "=1", ">=6", "any", "6-12 months"),
        ("non-solid", ">1", "any", "any", "3-6 months"),
    ]
    return Guideline(
        f"Fleischner 2017 ({'high' if high_risk else 'low'} risk)",
        pd.DataFrame(rules, columns=columns),
        decimals=0,
    )
