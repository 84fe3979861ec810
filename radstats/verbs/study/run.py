"""Fit named models, validate them on shared folds, and test them on each external cohort."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

import pandas as pd

from radstats.data.columns import as_frame, require_columns
from radstats.data.layout import Layout
from radstats.errors import OptionError, RadstatsError, check_fraction
from radstats.models.chain import Chain
from radstats.models.display.units import Per, Step, check_per
from radstats.models.fit import Fit
from radstats.models.model import Model
from radstats.models.procedure import Procedure
from radstats.models.regression.fit import RegressionFit
from radstats.outcomes.findings import Findings
from radstats.outcomes.metric_set import DEFAULT_THRESHOLDS
from radstats.resampling.plans import DEFAULT_FOLDS
from radstats.resampling.sharing import sharing
from radstats.runner.checkpoint import Checkpoint, Folder
from radstats.runner.progress import working
from radstats.stats.splits import DEFAULT_SEED
from radstats.steps.combat import REMOVES_SIGNAL
from radstats.verbs.added_value.block_test import block_test
from radstats.verbs.compare.entries import Entries
from radstats.verbs.evaluate.run import evaluate
from radstats.verbs.performance.breakdown import Breakdown
from radstats.verbs.performance.shared_folds import Folding
from radstats.verbs.study.cohort import DEVELOPMENT, LONE_EXTERNAL, Cohort
from radstats.verbs.study.principal import principal_of, with_risk_groups
from radstats.verbs.study.result import Study


@working("Running the study")
def study(
    models: Mapping[str, Model | str],
    data: pd.DataFrame,
    *,
    external: Mapping[str, pd.DataFrame] | pd.DataFrame | None = None,
    reference: str | None = None,
    times: float | Sequence[float] | None = None,
    thresholds: float | Sequence[float] = DEFAULT_THRESHOLDS,
    per: Per = None,
    ids_reused: bool = False,
    n_resamples: int | None = None,
    n_folds: int = DEFAULT_FOLDS,
    level: float = 0.95,
    seed: int = DEFAULT_SEED,
    n_jobs: int | None = None,
    checkpoint: Folder | None = None,
) -> Study:
    """Develop, validate and compare named models: the whole design of a radiomics paper.

    Every model is fitted to the same rows of ``data``, cross-validated on the same folds, and
    tested frozen on each external cohort, where a ``ComBat`` step adapts to any new batch without
    its outcomes. Each is compared with the reference only. A model that has the reference's terms
    and a feature block also gets the test of ``added_value``. The model that reads the most columns
    gets ``associations`` and, with a ``Surv()`` outcome, ``risk_groups`` in each cohort.

    Parameters
    ----------
    models
        Unfitted models by name. As in ``compare``, one may be the name of a column.
    external
        Cohorts of new patients by name. A lone frame is called "External".
    reference
        The name of the model that the others are compared with; by default the first.
    times
        Horizons, which a ``Surv()`` outcome needs for AUC(t), calibration and net benefit.
    thresholds, ids_reused
        As in ``evaluate``.
    per
        What the tables' ratios are per: ``"sd"``, ``"iqr"`` or a step, as in ``fit.table``. A
        variable that it names need not be in every model.
    n_resamples, n_folds, checkpoint
        As in ``validate``.

    Returns
    -------
    Study
        ``.fits[name]``, and ``.get("auc", model=, cohort=)``, where the cohort "Development" is
        cross-validated. ``"auc_difference"`` is the model's less the reference's.

    See Also
    --------
    compare, evaluate, added_value : The verbs that it runs.

    Examples
    --------
    >>> import radstats as rs
    >>> nodules = rs.datasets.lidc()
    >>> here = nodules["vendor"] == "GE"
    >>> formulas = {"Type": "malignant ~ nodule_type", "Size": "malignant ~ diameter"}
    >>> models = {name: rs.Logistic(text, cluster="patient") for name, text in formulas.items()}
    >>> result = study(models, nodules[here], external=nodules[~here], n_resamples=5)
    >>> round(result.get("auc", model="Size", cohort="External").estimate, 2)
    0.93
    """
    by_name, data, frames = _checked(models), as_frame(data), _cohorts(external)
    check_fraction("level", level)
    check_per(per)
    Checkpoint.at(checkpoint)
    folding = Folding(n_folds, n_resamples, seed, n_jobs, checkpoint)
    reference = next(iter(by_name)) if reference is None else reference
    entries = Entries(by_name, data, times, thresholds, level, reference)
    unfitted = {name: model for name, model in by_name.items() if isinstance(model, Model)}
    procedures, fits = {}, {}
    for name, model in unfitted.items():
        with _about(name):
            procedures[name] = model.resolve(data)
    used = entries.prepare(Layout.union([each.layout for each in procedures.values()]))[1].used
    with sharing():
        for name, model in unfitted.items():
            with _about(name):
                own = procedures[name].layout.prepare(data).used
                rows = data if (own == used).all() else data[used]
                fits[name] = model.fit(rows, seed=seed, n_jobs=n_jobs, level=level)
    fits = _in_units(fits, per)

    # These are quick, so a cohort that will not do is refused before the long resampling.
    principal = principal_of(fits, n_jobs)
    tested, grouped = {}, {DEVELOPMENT: (fits[principal.name], data[used])}
    for name, frame in frames.items():
        with _about(name):
            tested[name] = own_cohort = _tested(replace(entries, data=frame), fits, ids_reused)
        scored = frame[own_cohort.comparison.rows_used.to_numpy()]
        grouped[name] = own_cohort.evaluations[principal.name].fit, scored
    tests: dict[str, Findings] = {}
    for name, fit in fits.items():
        training = fit._require_training("study")
        chain = training.procedure
        if isinstance(chain, Chain) and _extends(chain, (by_name | procedures)[reference]):
            with _about(name):
                tests[name] = block_test(chain, training.sample, level, seed)
    comparison = entries.on_shared_folds(folding, fits)
    cohorts = {DEVELOPMENT: Cohort(comparison, {}, scrutiny=comparison.scrutiny), **tested}
    principal = with_risk_groups(
        principal,
        grouped,
        times=times,
        ids_reused=ids_reused,
        level=level,
        seed=seed,
        n_jobs=n_jobs,
    )
    return Study.of(fits, cohorts, tests, principal, reference)


def _in_units(fits: Mapping[str, Fit], per: Per) -> dict[str, Fit]:
    """Each regression takes those of the named steps that suit its own terms."""
    if per is None:
        return dict(fits)
    regressions = {name: fit for name, fit in fits.items() if isinstance(fit, RegressionFit)}
    if not regressions:
        raise OptionError("per= is for the ratios of a regression, and no model here is one.")
    if not isinstance(per, Mapping):
        return {**fits, **{name: replace(fit, _per=per) for name, fit in regressions.items()}}
    steps: dict[str, dict[str, Step]] = {name: {} for name in regressions}
    for term, step in per.items():
        refusals = []
        for name, fit in sorted(regressions.items(), key=lambda f: len(f[1]._layout.predictors)):
            try:
                _ = replace(fit, _per={term: step})._units
                steps[name][term] = step
            except OptionError as error:
                if term in fit._layout.predictors:
                    raise OptionError(f"{name}: {error}") from error
                refusals.append(error)
        if len(refusals) == len(regressions):
            raise refusals[-1]
    return {**fits, **{name: replace(fit, _per=steps[name]) for name, fit in regressions.items()}}


def _tested(entries: Entries, fits: Mapping[str, Fit], ids_reused: bool) -> Cohort:
    adapted = {name: _adapted(fit, entries.data) for name, fit in fits.items()}
    entries = replace(entries, by_name={**entries.by_name, **adapted})
    comparison = entries.on_new_patients(None, None, ids_reused)
    rows = entries.data[comparison.rows_used.to_numpy()]
    evaluations = {
        name: evaluate(
            fit,
            rows,
            times=entries.times,
            thresholds=entries.thresholds,
            ids_reused=ids_reused,
            level=entries.level,
        )
        for name, fit in adapted.items()
    }
    added = (
        sentence
        for name, fit in fits.items()
        for sentence in adapted[name]._model_methods.steps[len(fit._model_methods.steps) :]
    )
    found = {**comparison.scrutiny, **{name: own.scrutiny for name, own in evaluations.items()}}
    scrutiny = {name: _beyond_development(own) for name, own in found.items()}
    return Cohort(comparison, evaluations, tuple(dict.fromkeys(added)), scrutiny)


def _beyond_development(found: Breakdown) -> Breakdown:
    """What was found in a further cohort, without what development has said of the model."""
    notes, concerns = (
        tuple(text for text in texts if not REMOVES_SIGNAL.within([text]))
        for texts in (found.notes, found.concerns)
    )
    return replace(found, notes=notes, concerns=concerns)


def _adapted(fit: Fit, data: pd.DataFrame) -> Fit:
    """A new centre is a new batch, which is harmonised without its outcomes, as in ``validate``."""
    require_columns(data, fit.needed.predictors)
    rows = data.dropna(subset=list(fit.needed.complete_predictors))
    sample = fit.needed.read_predictors(rows)
    return fit if fit._predictor.adapt(sample) is fit._predictor else fit.adapt(rows)


def _extends(chain: Chain, reference: Procedure | Model | str) -> bool:
    """Whether the chain has a block, beside terms that include all of the reference."""
    if not chain.layout.block:
        return False
    if isinstance(reference, str):
        return reference in chain.terms.variables
    if not isinstance(reference, Chain) or reference.layout.block:
        return False
    own, other = (
        {*map(frozenset, terms.products), *terms.strata} for terms in (chain.terms, reference.terms)
    )
    return own >= other


@contextmanager
def _about(name: str) -> Iterator[None]:
    """Say which model or cohort an error is about."""
    try:
        yield
    except RadstatsError as error:
        raise type(error)(f"{name}: {error}") from error


def _checked(models: Mapping[str, Model | str]) -> dict[str, Model | str]:
    by_name = {str(n): each for n, each in models.items()} if isinstance(models, Mapping) else {}
    if any(isinstance(each, Fit) for each in by_name.values()):
        raise OptionError(
            "study takes the models, not their fits, because it repeats every step. To compare "
            "fits on new patients, use rs.compare."
        )
    known = all(isinstance(each, Model | str) for each in by_name.values())
    if not (known and any(isinstance(each, Model) for each in by_name.values())):
        raise OptionError(
            "study takes a dict of unfitted models first, such as {'Clinical': "
            "rs.Logistic('y ~ age'), 'Combined': ...}, then the development data."
        )
    return by_name


def _cohorts(external: object) -> dict[str, pd.DataFrame]:
    if external is None:
        return {}
    if isinstance(external, list | tuple | str):
        raise OptionError("external= takes cohorts by name, as in external={'Centre B': frame}.")
    named = external if isinstance(external, Mapping) else {LONE_EXTERNAL: external}
    frames = {}
    for name, frame in named.items():
        with _about(str(name)):
            frames[str(name)] = as_frame(frame)
    if DEVELOPMENT in frames:
        raise OptionError(f"{DEVELOPMENT!r} names the first cohort. Rename the external one.")
    return frames
