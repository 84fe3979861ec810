"""Readers' labels for the names of columns, and for the model terms made from them."""

import re
from collections.abc import Mapping
from typing import TypeAlias

from radstats.errors import OptionError
from radstats.tables.cells import Cell, Name, Text

LabelMap: TypeAlias = Mapping[str, str | tuple[str, str]]

_FEATURE = re.compile(
    r"(?:(?P<before>.+?)[_.])??"
    r"(?P<image>original|square|squareroot|logarithm|exponential|gradient"
    r"|(?:wavelet\d*|log[-._]sigma|lbp)[-._][-.\w]+?)"
    r"_(?P<family>firstorder|shape|shape2D|glcm|glrlm|glszm|gldm|ngtdm)"
    r"_(?P<feature>[A-Za-z0-9]+)(?:[_.](?P<after>[-.\w]+))?"
)
_FAMILIES = {"firstorder": "First-order", "shape": "Shape", "shape2D": "2D shape"}
_FEATURES = {
    "10Percentile": "10th percentile",
    "90Percentile": "90th percentile",
    **{name: name.upper() for name in ("Id", "Idm", "Idmn", "Idn", "Imc1", "Imc2")},
}
_WORD = re.compile(r"\dD|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")

_SPLINE = re.compile(r"rcs\((?P<name>.+?)(?:,[^()]*)?\)(?P<primes>'*)")
_LEVEL = re.compile(r"(?P<name>.+?)\[(?:T\.)?(?P<level>.*)\]")
_CALL = re.compile(r"(?P<function>[\w.]+)\((?P<name>.+)\)")
_BAND = re.compile(r"(?P<low>[-+.\de]+ ≤ )?(?P<name>.+)(?P<high> [<≥] [-+.\de]+)")
_FACTOR = re.compile(r"(?:`[^`]*`|\[[^\]]*\]|\([^)]*\)|[^:])+")
_REMARK = re.compile(r" \(| = |: |, |\n")

_OUR_OWN = {"(Intercept)": "Intercept", "radscore": "Radscore"}
_UNIT = re.compile(r" \((?:[cm]?m[²³]?|m[Ll]|k?g|HU|Gy|%|days|weeks|months|years)\)$")
# Not "HER2 status", "Ki-67 index" or "Performance Status".
_PLAIN_WORD = re.compile(r"[A-Z][a-z]+(?:-[a-z]+)*(?=$|[,:]| (?=Bayes|(?![A-Z][a-z])))")
_PROPER_NOUNS = re.compile(
    "Agatston|Barthel|Bismuth|Borrmann|Bosniak|Breslow|Brock|Charlson|Clark|Deauville|Dukes|"
    "Edmondson|Feret|Fleischner|Framingham|Fuhrman|Gabor|Glasgow|Gleason|Haralick|"
    "Hounsfield|Karnofsky|Lauren|Masaoka|Mayo|Nottingham|Radscore|Rankin"
)


class Labels:
    """Labels by name. A name that has none, and holds none that has, stays as it is.

    Examples
    --------
    >>> labels = Labels({"diameter": ("Diameter", "mm"), "vendor": "Scanner"})
    >>> labels.term("diameter:vendor[GE]")
    'Diameter (mm) × Scanner: GE'
    >>> labels.term("wavelet-LLH_glcm_JointEntropy")
    'GLCM joint entropy (wavelet LLH)'
    """

    def __init__(self, labels: LabelMap | None = None) -> None:
        if not isinstance(labels, Mapping | None):
            raise OptionError("labels must be a dict, such as {'age': ('Age', 'years')}.")
        self._as_given = {str(name): text for name, text in (labels or {}).items()}
        self._given = {str(name): _with_unit(name, text) for name, text in (labels or {}).items()}

    def over(self, defaults: LabelMap) -> "Labels":
        """These labels, with ``defaults`` for the names that have none."""
        return Labels({**defaults, **self._as_given})

    def cell(self, cell: Cell) -> Cell:
        """The cell with its names labelled. The others stay names, for a later labelling."""
        if isinstance(cell, Text):
            return Text(cell.template, *map(self.cell, cell.parts))
        if isinstance(cell, Name) and (not cell.default or cell.value in self._given):
            return self._label(str(cell.value)) or cell
        return cell

    def term(self, name: str) -> str:
        """The label of a column, or of a level, band, spline, function or product of columns."""
        return self._label(name) or name

    def without_unit(self, name: str) -> str:
        """A column's label, for running text."""
        label = self._as_given.get(name)
        if label is None:
            return self.term(name)
        return _UNIT.sub("", label) if isinstance(label, str) else label[0]

    def phrase(self, text: str) -> str:
        """Label a figure's text that is a term, or opens with one as ``age (AUC 0.71)`` does."""
        for end in (len(text), *(remark.start() for remark in _REMARK.finditer(text))):
            if label := self._label(text[:end]):
                return label + text[end:]
        return text

    def _label(self, name: str) -> str | None:
        if name in self._given:
            return self._given[name]
        if (match := _BAND.fullmatch(name)) and (label := self._label(match["name"])):
            return f"{match['low'] or ''}{label}{match['high']}"
        factors = _FACTOR.findall(name)
        if len(factors) > 1:
            is_known = any(map(self._label, factors))
            return " × ".join(map(self.term, factors)) if is_known else None
        if re.fullmatch("`[^`]+`", name):
            return self.term(name[1:-1])
        if match := _SPLINE.fullmatch(name):
            degree = len(match["primes"])
            return self.term(match["name"]) + (f", spline term {degree + 1}" if degree else "")
        if (match := _LEVEL.fullmatch(name)) and (label := self._label(match["name"])):
            return f"{label}: {self._given.get(match['level'], match['level'])}"
        if match := _CALL.fullmatch(name):
            if match["function"] == "C":
                return self.term(match["name"].partition(",")[0])
            if label := self._label(match["name"]):
                return f"{match['function']}({label})"
        return _OUR_OWN.get(name) or _readable_feature(name)


def in_mid_sentence(label: str) -> str:
    """A label without its capital, unless it opens with an abbreviation or a known eponym.

    Examples
    --------
    >>> in_mid_sentence("Nodule type"), in_mid_sentence("Gleason score")
    ('nodule type', 'Gleason score')
    """
    if not _PLAIN_WORD.match(label) or _PROPER_NOUNS.match(label):
        return label
    return label[0].lower() + label[1:]


def _with_unit(name: object, label: object) -> str:
    match label:
        case str():
            return label
        case (str(text), str(unit)):
            return f"{text} ({unit})"
    raise OptionError(f"The label of {name!r} must be text or a (label, unit) pair, not {label!r}.")


def _readable_feature(name: str) -> str | None:
    """Spell out a pyradiomics name, keeping every part that tells it from another."""
    match = _FEATURE.fullmatch(name)
    if not match:
        return None
    words = [word if word.isupper() else word.lower() for word in _WORD.findall(match["feature"])]
    feature = _FEATURES.get(match["feature"], " ".join(words).replace("non ", "non-"))
    family = _FAMILIES.get(match["family"], match["family"].upper())
    image = re.sub(r"log.sigma.(\d+).(\d+).mm.3D", r"LoG \1.\2 mm", match["image"])
    if image == match["image"]:
        image = re.sub("[-._]", " ", image).replace("lbp", "LBP").replace("root", " root")
    details = ", ".join(filter(None, [image.removeprefix("original"), match["after"]]))
    label = f"{family} {feature}" + (f" ({details})" if details else "")
    return f"{match['before']}: {label}" if match["before"] else label
