"""How many patients it takes to develop a risk model, or to validate one precisely."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from radstats.data.arrays import align
from radstats.errors import DataError, OptionError, check_count, check_fraction
from radstats.notes import Note, Sentence
from radstats.result import Result, tidy_frame
from radstats.stats.wald import quantile
from radstats.tables.cells import Count
from radstats.tables.table import Row, Table

_CAPTION = Sentence("size_caption", "Sample size for {purpose}")
_DEVELOPMENT_ASSUMES = Sentence(
    "size_development_assumes",
    "{parameters} candidate parameters, a prevalence of {percent:g}% and a Cox–Snell R² of "
    "{r_squared:.3g}",
)
_FROM_AUC = Sentence("size_from_auc", "{assumptions}, from an AUC of {auc:g}")
_DEVELOPMENT = Sentence("size_development", "model development")
_DEVELOPMENT_PAPER = Sentence("size_development_paper", "{@Riley et al. 2019}")
_BINORMAL = Sentence("size_binormal", "log odds that are normal within each class")
_GIVEN_RISKS = Sentence("size_given_risks", "risks distributed as {n} given predictions")
_VALIDATION_ASSUMES = Sentence(
    "size_validation_assumes",
    "{level:g}% intervals, a calibrated model, a prevalence of {percent:g}%, an AUC of {auc:g} "
    "and {shape}",
)
_VALIDATION = Sentence("size_validation", "external validation")
_VALIDATION_PAPER = Sentence("size_validation_paper", "{@Riley et al. 2021}")
_ASSUMES = Sentence("size_assumes", "This assumes {assumptions}, with one observation per patient.")
_METHODS = Sentence(
    "size_methods",
    "The minimum sample size for {purpose} was {n} patients ({paper}), assuming {assumptions}.",
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SampleSize(Result):
    """``sample_size`` and ``events`` by criterion (``method``); overall, the largest."""

    purpose: Note
    description: Note

    def _tables(self) -> dict[str, Table]:
        sizes = self.estimates.fillna({"method": "Required"})
        rows = [
            Row([row.method, Count(int(row.estimate)), Count(row.events)])
            for row in sizes.itertuples()
        ]
        columns = ["Criterion", "Patients", "Events"]
        caption = _CAPTION(purpose=self.purpose)
        return {"sample_size": Table(caption, columns, rows)}

    def _methods(self) -> list[Note]:
        return [self.description]


def development_sample_size(
    *,
    parameters: int,
    prevalence: float,
    auc: float | None = None,
    r_squared: float | None = None,
    shrinkage: float = 0.9,
) -> SampleSize:
    """The fewest patients for a logistic model that overfits little (Riley et al. 2019).

    Parameters
    ----------
    parameters
        Every candidate coefficient, before any selection.
    prevalence
        The anticipated share of events.
    auc, r_squared
        One of them: the anticipated AUC in new patients, or the Cox-Snell R².
    shrinkage
        The lowest acceptable expected calibration slope.

    Returns
    -------
    SampleSize
        The patients and events that each criterion needs, and the largest of those.

    See Also
    --------
    validation_sample_size, auc_sample_size

    References
    ----------
    Riley RD, Snell KIE, Ensor J, et al. Minimum sample size for developing a multivariable
    prediction model: Part II – binary and time-to-event outcomes. Stat Med 2019;38:1276–1296.

    Examples
    --------
    >>> size = development_sample_size(parameters=24, prevalence=0.174, r_squared=0.288)
    >>> size["sample_size"].estimate
    662.0
    """
    check_count("parameters", parameters)
    check_fraction("prevalence", prevalence)
    check_fraction("shrinkage", shrinkage)
    if (auc is None) == (r_squared is None):
        raise OptionError("Give the anticipated performance as either auc= or r_squared=.")
    if r_squared is None:
        log_odds, weights = _binormal_log_odds(auc, prevalence)
        gain = _entropy(prevalence) - weights @ _entropy(special.expit(log_odds))
        r_squared = -math.expm1(-2 * gain)
    check_fraction("r_squared", r_squared)
    most = -math.expm1(-2 * _entropy(prevalence))
    if r_squared >= min(most, shrinkage):
        raise OptionError(
            f"A Cox-Snell R² of {r_squared:.3g} is too high: it must be below {most:.3g} at this "
            f"prevalence, and below shrinkage={shrinkage}. Is it Nagelkerke's?"
        )

    def size_for(slope: float) -> float:
        return parameters / ((slope - 1) * math.log(1 - r_squared / slope))

    sizes = {
        f"Expected shrinkage ≥ {shrinkage:g}": size_for(shrinkage),
        "Optimism of Nagelkerke's R² ≤ 0.05": size_for(r_squared / (r_squared + 0.05 * most)),
        "Overall risk within ± 0.05": (1.96 / 0.05) ** 2 * prevalence * (1 - prevalence),
    }
    assumptions = _DEVELOPMENT_ASSUMES(
        parameters=parameters, percent=prevalence * 100, r_squared=r_squared
    )
    if auc is not None:
        assumptions = _FROM_AUC(assumptions=assumptions, auc=auc)
    return _sample_size(sizes, prevalence, _DEVELOPMENT(), assumptions, _DEVELOPMENT_PAPER())


def validation_sample_size(
    *,
    prevalence: float,
    auc: float,
    risk: ArrayLike | None = None,
    auc_width: float = 0.1,
    slope_width: float = 0.2,
    ratio_width: float = 0.2,
    level: float = 0.95,
) -> SampleSize:
    """The fewest independent patients for a precise external validation (Riley et al. 2021).

    The model is assumed to be calibrated.

    Parameters
    ----------
    prevalence, auc
        What is anticipated in the new cohort.
    risk
        Predicted risks like those expected there, which set the precision of the calibration
        slope. Without them the log odds are taken as normal in each class, with equal variance.
    auc_width, slope_width, ratio_width
        The full width wanted for the interval of the AUC, the calibration slope and the ratio of
        observed to expected events.
    level
        The confidence level.

    Returns
    -------
    SampleSize
        The patients and events that each criterion needs, and the largest of those.

    See Also
    --------
    development_sample_size, auc_sample_size

    References
    ----------
    Riley RD, Debray TPA, Collins GS, et al. Minimum sample size for external validation of a
    clinical prediction model with a binary outcome. Stat Med 2021;40:4230–4251.

    Examples
    --------
    >>> size = validation_sample_size(prevalence=0.3, auc=0.8)
    >>> size.get("sample_size", method="AUC interval ≤ 0.1 wide").estimate
    359.0
    """
    widths = {"auc_width": auc_width, "slope_width": slope_width, "ratio_width": ratio_width}
    for option, value in {"prevalence": prevalence, "level": level, **widths}.items():
        check_fraction(option, value, allow_one=option in widths)
    log_odds, weights = _binormal_log_odds(auc, prevalence)
    shape = _BINORMAL()
    if risk is not None:
        given = align({"risk": risk})
        log_odds, weights = (
            special.logit(given.numbers("risk")),
            np.ones(len(given.columns["risk"])),
        )
        if given.notes or not np.isfinite(log_odds).all() or np.ptp(log_odds) == 0:
            raise DataError("risk must vary and lie strictly between 0 and 1, with none missing.")
        shape = _GIVEN_RISKS(n=len(log_odds))
    information = weights / weights.sum() * special.expit(log_odds) * special.expit(-log_odds)
    slope_information = information @ (log_odds - np.average(log_odds, weights=information)) ** 2
    z, balance = quantile(level), prevalence * (1 - prevalence)
    # Newcombe's variance of the AUC, set to its target, is a quadratic in n.
    spread = (1 - auc) / (2 - auc) + auc / (1 + auc)
    factor = auc * (1 - auc) / (balance * (auc_width / (2 * z)) ** 2)
    half = factor * spread / 4
    sizes = {
        f"Observed/expected interval ≤ {ratio_width:g} wide": (1 - prevalence)
        / (prevalence * (math.asinh(ratio_width / 2) / z) ** 2),
        f"Calibration slope interval ≤ {slope_width:g} wide": (2 * z / slope_width) ** 2
        / slope_information,
        f"AUC interval ≤ {auc_width:g} wide": half + math.sqrt(half**2 + factor * (1 - spread)),
    }
    assumptions = _VALIDATION_ASSUMES(
        level=level * 100, percent=prevalence * 100, auc=auc, shape=shape
    )
    return _sample_size(sizes, prevalence, _VALIDATION(), assumptions, _VALIDATION_PAPER())


def _sample_size(
    sizes: dict[str, float], prevalence: float, purpose: Note, assumptions: Note, paper: Note
) -> SampleSize:
    patients = {criterion: math.ceil(size) for criterion, size in sizes.items()}
    required = max(patients.values())
    rows = [
        {
            "statistic": "sample_size",
            "method": criterion,
            "estimate": n,
            "events": math.ceil(round(n * prevalence, 6)),
        }
        for criterion, n in [*patients.items(), (None, required)]
    ]
    return SampleSize(
        estimates=tidy_frame(rows),
        notes=(_ASSUMES(assumptions=assumptions),),
        purpose=purpose,
        description=_METHODS(purpose=purpose, n=required, paper=paper, assumptions=assumptions),
    )


def _binormal_log_odds(auc: float | None, prevalence: float) -> tuple[np.ndarray, np.ndarray]:
    """Quadrature points and weights for the calibrated log odds of a binormal score."""
    check_fraction("auc", auc)
    shift = math.sqrt(2) * special.ndtri(auc)
    if shift <= 0:
        raise OptionError(f"auc={auc!r} must be above 0.5: no sample helps a useless model.")
    points, weights = special.roots_hermitenorm(100)
    score = np.concatenate([points, points + shift])
    weights = np.concatenate([weights * (1 - prevalence), weights * prevalence]) / weights.sum()
    return special.logit(prevalence) + shift * (score - shift / 2), weights


def _entropy(risk: ArrayLike) -> np.ndarray:
    return special.entr(risk) + special.entr(np.subtract(1, risk))
