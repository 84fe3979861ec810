"""What ComBat learns, by the names of features and batches, and how it extends to a new batch."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from radstats.data.columns import label
from radstats.data.harmonisation.batches import LEAST_PATIENTS, Batched
from radstats.errors import (
    DataError,
    FitError,
    OptionError,
    check_choice,
    did_you_mean,
    listed,
    spelled,
)
from radstats.notes import Note, Sentence, paragraph
from radstats.notes import names as named_columns
from radstats.stats.combat import Moments, Target, batch_effect, estimate, varies
from radstats.stats.power_transform import Logarithm, YeoJohnson

LEAST_TO_ADAPT = 10

_METHODS = {
    "parametric": Sentence("combat_parametric", "parametric empirical Bayes"),
    "nonparametric": Sentence("combat_nonparametric", "non-parametric empirical Bayes"),
    "plain": Sentence("combat_plain", "no empirical Bayes"),
}
_TRANSFORMS = {
    None: None,
    "log": Sentence(
        "combat_log", "Features that were positive throughout were harmonised on the log scale."
    ),
    "yeo-johnson": Sentence(
        "combat_yeo_johnson",
        "Features were harmonised after a Yeo–Johnson transform ({@Yeo and Johnson 2000}), then "
        "returned to their units.",
    ),
}

_MEANS_ONLY = Sentence("combat_means_only", "adjusting means only")
_REFERENCE = Sentence("combat_reference", "{batch} as the reference batch")
_PRESERVING = Sentence("combat_preserving", "preserving the effects of {covariates:* and }")
HARMONISED = Sentence(
    "combat_methods",
    "Features were harmonised across {column:term} by ComBat ({@Johnson et al. 2007}), with "
    "{details:*, }.",
)
_CONSTANT = Sentence(
    "combat_constant",
    "Constant within a batch, so left unchanged by ComBat and kept out of its priors: {features}.",
)
_ONE_FEATURE = Sentence(
    "combat_one_feature", "With one feature, ComBat adjusted it without empirical Bayes."
)
_NOT_POSITIVE = Sentence(
    "combat_not_positive", "Not positive throughout, so harmonised without a logarithm: {features}."
)
_NEGATIVE = Sentence(
    "combat_negative",
    "ComBat gave negative values to {n} of the {total} features that had none ({features}), "
    "usually from skew.",
)
_TRY_LOG = Sentence("combat_try_log", "With transform='log', a positive feature stays positive.")
_COMBAT_NO_PAIR = Sentence("combat_no_pair", "No batch of {column:name} has two patients.")


@dataclass(frozen=True, kw_only=True)
class ComBatOptions:
    """The choices that ``combat``, ``ComBat`` and ``batch_effects`` share."""

    covariates: str | Sequence[str] = ()
    reference: object = None
    method: str = "parametric"
    mean_only: bool = False
    transform: str | None = None

    def __post_init__(self) -> None:
        check_choice("method", self.method, _METHODS)
        check_choice("transform", self.transform, _TRANSFORMS)
        check_choice("mean_only", self.mean_only, [False, True])
        names = [self.covariates] if isinstance(self.covariates, str) else self.covariates
        if not isinstance(names, list | tuple) or not all(isinstance(n, str) for n in names):
            raise OptionError("covariates= takes names of columns, as in ['age', 'sex'].")
        object.__setattr__(self, "covariates", tuple(dict.fromkeys(names)))

    def check_roles(self, batch: str, features: Sequence[str]) -> None:
        if batch in self.covariates:
            raise OptionError(f"{batch!r} is the batch, so take it out of covariates=.")
        if both := [name for name in (batch, *self.covariates) if name in features]:
            raise OptionError(
                f"{listed(both)} cannot be both a feature to harmonise and the batch or a "
                "preserved covariate. Take it out of the features."
            )

    def sentences(self, batch: str) -> list[Note]:
        """Methods text."""
        details = [_METHODS[self.method]()]
        if self.mean_only:
            details.append(_MEANS_ONLY())
        if self.reference is not None:
            details.append(_REFERENCE(batch=label(self.reference)))
        if self.covariates:
            covariates = [named_columns([name], quoted=False) for name in self.covariates]
            details.append(_PRESERVING(covariates=covariates))
        sentences = [HARMONISED(column=batch, details=details)]
        if transformed := _TRANSFORMS[self.transform]:
            sentences.append(transformed())
        return sentences


@dataclass(frozen=True, eq=False)
class Correction:
    """A batch's shift (in SDs) and ratio of SDs, for the features that are ``changed``."""

    patients: int
    changed: np.ndarray
    shift: np.ndarray
    scale: np.ndarray

    @classmethod
    def of(
        cls, patients: int, changed: np.ndarray, effect: tuple[np.ndarray, np.ndarray] | None = None
    ) -> "Correction":
        """Without an ``effect``, the batch stays as it is."""
        shift, variance = np.zeros(len(changed)), np.ones(len(changed))
        if effect is not None:
            shift[changed], variance[changed] = effect
        return cls(patients, changed & (effect is not None), shift, np.sqrt(variance))


@dataclass(frozen=True, eq=False)
class Harmoniser:
    """Plain data that map any row of a known batch onto the common scale.

    ``usable`` marks the features that varied within every batch; the others stay as they are.
    """

    column: str
    names: tuple[str, ...]
    usable: np.ndarray
    target: Target
    transform: Logarithm | YeoJohnson | None
    mean_only: bool
    reference: str | None
    corrections: dict[str, Correction]

    @classmethod
    def learn(cls, rows: Batched, column: str, options: ComBatOptions) -> "Harmoniser":
        """A batch of one patient, as resamples have, takes no part and stays as it is."""
        sizes = rows.sizes()
        learnt = [batch for batch, size in sizes.items() if size >= LEAST_PATIENTS]
        if not learnt:
            raise FitError(_COMBAT_NO_PAIR(column=column))
        if len(learnt) < len(sizes):
            rows = rows.take(np.isin(rows.batches, learnt))
        codes = np.searchsorted(learnt, rows.batches)
        reference = None if options.reference is None else label(options.reference)
        if reference not in learnt:
            reference = learnt[0] if len(learnt) == 1 else None
        transform: Logarithm | YeoJohnson | None = None
        x = rows.block
        if options.transform is not None:
            log = options.transform == "log"
            transform = Logarithm.learn(x) if log else YeoJohnson.learn(x, codes)
            x = transform.forward(x, np.arange(x.shape[1]))
        position = None if reference is None else learnt.index(reference)
        target, moments, usable = estimate(x, codes, rows.design, position)
        corrections = {batch: Correction.of(size, usable) for batch, size in sizes.items()}
        for batch, own in zip(learnt, moments, strict=True):
            if batch != reference:
                standardised = own.standardised(target, usable)
                effect = batch_effect(standardised, options.method, options.mean_only)
                corrections[batch] = Correction.of(sizes[batch], usable, effect)
        return cls(
            column, rows.names, usable, target, transform, options.mean_only, reference, corrections
        )

    def apply(self, rows: Batched) -> np.ndarray:
        """The harmonised block, which may hold any of the features. Each row is done on its own."""
        block, held = rows.block.copy(), self._positions(rows)
        batches = np.unique(rows.batches).tolist()
        if unseen := [batch for batch in batches if batch not in self.corrections]:
            raise DataError(
                f"The model never saw {listed(unseen)} in {self.column!r}; it knows "
                f"{listed(self.corrections, most=10)}.{did_you_mean(unseen[0], self.corrections)} "
                "To map a new batch onto the training scale, use "
                f"{spelled('adapt', python='fit.adapt(data)')}."
            )
        for batch in batches:
            correction = self.corrections[batch]
            changed = correction.changed[held]
            cells, columns = np.ix_(rows.batches == batch, changed), held[changed]
            x = block[cells]
            expected = self.target.mean[columns] + self.target.explained(
                rows.design[rows.batches == batch], columns
            )
            shift = correction.shift[columns] * self.target.sd[columns]
            y = (self._forward(x, columns) - expected - shift) / correction.scale[
                columns
            ] + expected
            if self.transform is not None:
                y = self.transform.back(y, columns)
            # A value with no logarithm stays, which keeps the order and maps 0 to 0.
            block[cells] = np.where(np.isnan(y), x, y)
        return block

    def adapt(self, rows: Batched) -> "Harmoniser":
        """Add the batches never seen. One of under ``LEAST_TO_ADAPT`` patients stays as it is.

        Each feature is matched on its own, without empirical Bayes, so that its values do not
        depend on which other features a model kept or a partner site sent.
        """
        held, added = self._positions(rows), {}
        for batch, size in rows.sizes().items():
            if batch in self.corrections:
                continue
            own = rows.take(rows.batches == batch)
            x = np.full((len(own.block), len(self.names)), np.nan)
            x[:, held] = self._forward(own.block, held)
            moments = Moments.of(x - self.target.explained(own.design, np.arange(x.shape[1])))
            changed = self.usable & varies(x, Moments.of(x)) & varies(x, moments)
            changed &= moments.n >= LEAST_TO_ADAPT
            effect = batch_effect(
                moments.standardised(self.target, changed), "plain", self.mean_only
            )
            added[batch] = Correction.of(size, changed, effect if size >= LEAST_TO_ADAPT else None)
        return replace(self, corrections=self.corrections | added) if added else self

    def named(self, mask: np.ndarray) -> list[str]:
        return [self.names[j] for j in np.flatnonzero(mask)]

    def notes(self) -> list[Note]:
        """What ComBat could not do in the ordinary way."""
        notes = []
        if not self.usable.all():
            notes.append(_CONSTANT(features=named_columns(self.named(~self.usable))))
        if self.usable.sum() == 1 and len(self.corrections) > 1:
            notes.append(_ONE_FEATURE())
        if isinstance(self.transform, Logarithm):
            linear = self.named(self.usable & ~self.transform.positive)
            if linear:
                notes.append(_NOT_POSITIVE(features=named_columns(linear)))
        return notes

    def _positions(self, rows: Batched) -> np.ndarray:
        position = {name: j for j, name in enumerate(self.names)}
        return np.array([position[name] for name in rows.names], dtype=int)

    def _forward(self, x: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return x if self.transform is None else self.transform.forward(x, columns)


def turned_negative(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Which features had no negative value, and now have one."""
    return ((before < 0).sum(axis=0) == 0) & ((after < 0).sum(axis=0) > 0)


def negative_notes(rows: Batched, after: np.ndarray, transform: str | None) -> list[Note]:
    turned = [rows.names[j] for j in np.flatnonzero(turned_negative(rows.block, after))]
    if not turned:
        return []
    note = _NEGATIVE(
        n=len(turned), total=(~(rows.block < 0).any(axis=0)).sum(), features=named_columns(turned)
    )
    return [note if transform == "log" else paragraph([note, _TRY_LOG()])]
