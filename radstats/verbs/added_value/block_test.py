"""The global test of a model's feature block, given its named terms."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from radstats.data.formula.terms import Terms, term_label
from radstats.data.sample import Sample
from radstats.errors import FitError
from radstats.models.chain import Chain
from radstats.models.signature.chain import SignatureChain
from radstats.models.signature.linear_score import flip_test
from radstats.notes import Sentence, ask, names
from radstats.outcomes.findings import Findings
from radstats.outcomes.kinds import kind_of
from radstats.runner.parallel import one_blas_thread
from radstats.stats.splits import child_seed
from radstats.steps.base import Step
from radstats.tables.cells import PValue, Text
from radstats.tables.styles import Written

ADDED_VALUE = "added_value"

_ADDS = Sentence(
    "added_value_adds",
    "Whether the features added to the prespecified terms was tested by a global score test, with "
    "the signs of patients' contributions flipped {n} times ({@Hemerik et al. 2020}).",
)
_ANY_SIGNAL = Sentence(
    "added_value_any_signal",
    "Whether any feature was related to the outcome was tested by a global score test, with the "
    "signs of patients' contributions flipped {n} times ({@Hemerik et al. 2020}).",
)
_STATISTIC = Sentence(
    "added_value_statistic",
    "The global test combined the sum of squares and the maximum of the standardised scores of "
    "the features, each transformed to normal quantiles by rank, after only those steps that do "
    "not use the outcome.",
    detail=True,
)()
_OBSERVED = Sentence(
    "added_value_observed",
    "The test left out {n} {n:#row|#rows} with gaps in {columns}, since features that resemble a "
    "filled-in term would take the credit for it.",
)
_NOT_SHOWN = Sentence("added_value_not_shown", "The global test finds no {what} ({value}).")
_GAIN = Sentence("added_value_gain", "gain from the features over the prespecified terms")()
_SIGNAL = Sentence("added_value_signal", "relation between the features and the outcome")()
_WORTH = Sentence("added_value_worth", "Do the features add anything?")()


def block_test(chain: Chain, sample: Sample, level: float, seed: int) -> Findings:
    """One row, with the p-value. No step that reads the outcome runs, so none can bias it."""
    with one_blas_thread():
        tested, dropped = tested_rows(chain, sample, seed)
        found = flip_test(tested, seed=child_seed(seed, "flips"))
    p_value = found.p_value
    row = {
        "statistic": ADDED_VALUE,
        "p_value": p_value,
        "p_mc_error": np.sqrt(p_value * (1 - p_value) / found.n_flips),
        "n": len(tested),
        "events": int(tested.outcome.events.sum()),
        "n_features": found.n_features,
    }
    adjusted = bool(named_terms(chain.terms))
    quoted = Written.of(Text("p = {}", PValue(p_value)))
    doubt = ask(_NOT_SHOWN(what=_GAIN if adjusted else _SIGNAL, value=quoted), _WORTH)
    methods: list[str] = [(_ADDS if adjusted else _ANY_SIGNAL)(n=found.n_flips), _STATISTIC]
    methods += kind_of(tested.outcome).regression_methods()
    return Findings(
        rows=(row,),
        methods=(*methods, *dropped),
        notes=dropped,
        concerns=(doubt,) if p_value > 1 - level else (),
    )


def tested_rows(chain: Chain, sample: Sample, seed: int) -> tuple[Sample, tuple[str, ...]]:
    """The prepared rows whose named terms are observed, and a note on any others."""
    sample = sample.view(chain.layout.block, chain.terms)
    gaps = {name: np.isnan(values) for name, values in sample.named.items()}
    observed = ~np.any([np.zeros(len(sample), dtype=bool), *gaps.values()], axis=0)
    tested = _prepared(chain, sample, seed).take(observed)
    if not kind_of(tested.outcome).limiting_count(tested.outcome):
        raise FitError(
            "The test of the features needs rows with the event and rows without, among those "
            "whose named terms are all observed. Take the emptiest term out of the formula."
        )
    if observed.all():
        return tested, ()
    lacking = names((name for name, own in gaps.items() if own.any()), quoted=False)
    return tested, (_OBSERVED(n=int((~observed).sum()), columns=lacking),)


def named_terms(terms: Terms) -> tuple[str, ...]:
    """What the features are tested beside, as the formula writes it."""
    return (*map(term_label, terms.products), *(f"strata({name})" for name in terms.strata))


def without_block(chain: Chain) -> Chain:
    """The model of the named terms alone."""
    return Chain(
        layout=replace(chain.layout, block=()),
        terms=chain.terms,
        steps=tuple(step for step in chain.steps if step.imputes),
        learn_final=chain.learn_final,
    )


def _prepared(chain: Chain, sample: Sample, seed: int) -> Sample:
    """The block after the model's steps, and each signature's part after that signature's own."""
    sample = _after(chain.steps, sample, seed)
    if not (isinstance(chain, SignatureChain) and any(each.steps for each in chain.recipes)):
        return sample
    taken = {name for each in chain.recipes for name in each.inputs(sample)}
    parts = [_after(each.steps, sample.keep(each.inputs(sample)), seed) for each in chain.recipes]
    parts.append(sample.keep(name for name in sample.names if name not in taken))
    block = np.unique(np.hstack([part.block for part in parts]), axis=1)
    return sample.with_block(block, tuple(map(str, range(block.shape[1]))))


def _after(steps: Sequence[Step], sample: Sample, seed: int) -> Sample:
    """A filter that follows a skipped step was meant for a few features, and is skipped too."""
    skipped = False
    for position, step in enumerate(steps):
        if step.uses_outcome or step.role == "adds rows":
            skipped = True
        elif step.role == "transforms" or (sample.names and not skipped):
            sample = step.learn(sample, seed=child_seed(seed, position), n_jobs=1).apply(sample)
    return sample
