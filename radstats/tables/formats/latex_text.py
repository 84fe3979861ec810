"""Text as LaTeX that prints it literally."""

import re
import unicodedata

_GREEK = (
    "αalpha βbeta γgamma δdelta εvarepsilon ζzeta ηeta θtheta ιiota κkappa λlambda μmu νnu ξxi "  # noqa: RUF001
    "πpi ρrho σsigma τtau υupsilon φphi χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta ΛLambda ΠPi "  # noqa: RUF001
    "ΣSigma ΦPhi ΨPsi ΩOmega"
)
_OPERATORS = "≥geq ≤leq ≠neq ≈approx ×times ±pm ∞infty →rightarrow ←leftarrow √surd ∑Sigma"
_COMMANDS = {
    **{mark: f"\\{mark}" for mark in "&%$#{}"},
    **{entry[0]: rf"\ensuremath{{\{entry[1:]}}}" for entry in f"{_GREEK} {_OPERATORS}".split()},
    # Feature names and formulas are long, and may have no spaces to break at.
    "_": r"\_\allowbreak{}",
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\textquotedbl{}",
    "'": r"\textquotesingle{}",
    "`": r"\textasciigrave{}",
    # After the end of a row, these two would be read as its options.
    "[": "{[}",
    "*": "{*}",
    "−": r"\ensuremath{-}",
    "·": r"\textperiodcentered{}",
    "\N{NARROW NO-BREAK SPACE}": r"\,",
    "\N{THIN SPACE}": r"\,",
    "\N{NO-BREAK SPACE}": "~",
    "\n": " ",
    "\N{PRIME}": r"\ensuremath{'}",
}
# What pdfLaTeX prints from UTF-8 with the T1 encoding.
_BUILT_IN = re.compile("[ -~¡-ĥĨ-ķĹ-ľŁ-ňŊ-ťŨ-ž–—\u2018\u2019“”†‡•…‰€]")
_TIGHT_PLUS = re.compile(r"\+(?=[A-Za-z\\])")
_LIGATURE = re.compile(r"([-,])(?=\1)")

CJK = r"\cjktext"
OTHER_SCRIPT = r"\unicodetext"


def escaped(text: str) -> str:
    """Our own symbols become commands that every engine has. Other scripts change the font."""
    latex = "".join(map(_character, unicodedata.normalize("NFC", text)))
    latex = _TIGHT_PLUS.sub(r"+\\allowbreak{}", latex)
    return _LIGATURE.sub(r"\1\\kern0pt{}", latex)


def _character(character: str) -> str:
    if character in _COMMANDS:
        return _COMMANDS[character]
    kind = unicodedata.decomposition(character).partition(" ")[0]
    if kind in ("<super>", "<sub>"):
        command = "textsuperscript" if kind == "<super>" else "textsubscript"
        return rf"\{command}{{{escaped(unicodedata.normalize('NFKC', character))}}}"
    if _BUILT_IN.match(character):
        return character
    is_wide = unicodedata.east_asian_width(character) in "WFH"
    return f"{CJK if is_wide else OTHER_SCRIPT}{{{character}}}"
