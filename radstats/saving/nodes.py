"""The schema: the only nodes that a saved fit may hold. docs/file-format.md lists them.

A node's type and the names of its params are the format. The class behind it may move, and its
attributes may be renamed, with a change here alone.
"""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Node:
    """A ``type`` in the file, and the class at ``place`` that it is read into.

    ``params`` are names, with ``name=attribute`` where the two differ. They go to the class, or to
    its ``from_saved`` if it has one. Each of ``upgrades`` takes the params of one version, as JSON,
    to those of the next: add one to change a released node.
    """

    type: str
    place: str
    params: str
    upgrades: tuple[Callable[[Json], Json], ...] = ()

    @property
    def version(self) -> int:
        return 1 + len(self.upgrades)

    @property
    def attributes(self) -> dict[str, str]:
        """By the name in the file."""
        pairs = (each.split("=") for each in self.params.split())
        return {pair[0]: pair[-1] for pair in pairs}

    @property
    def kind(self) -> Any:
        module, _, name = self.place.rpartition(".")
        return getattr(importlib.import_module(f"radstats.{module}"), name)


_FORMULA = "formula steps cluster event cutoffs"
_SUMMARY = (
    "title description estimates notes methods=_model_methods counts=_counts case_mix=_case_mix "
    "observed_risk=_observed_risk spans=_spans collinear=_collinear"
)
_REGRESSION = (
    f"{_SUMMARY} coefficients=_coefficients after_selection=_after_selection level=_level "
    "footer=_footer spreads=_spreads"
)
_COX = (
    "cutoffs design features intercept coefficients aliased penalty weak_prior lasso baselines "
    "monotone"
)
_NODES = (
    # Declared models, steps and cutoffs
    Node(
        "model.best_of",
        "models.compose.best_of.BestOf",
        "models statistic steps cluster event cutoffs",
    ),
    Node(
        "model.classifier",
        "models.learners.classifier.Classifier",
        f"{_FORMULA} learner grid refine calibrate order",
    ),
    Node("model.cox", "models.regression.cox.Cox", f"{_FORMULA} competing penalty rule robust"),
    Node(
        "model.fine_gray",
        "models.regression.fine_gray.FineGray",
        f"{_FORMULA} competing penalty rule",
    ),
    Node("model.logistic", "models.regression.logistic.Logistic", f"{_FORMULA} penalty rule"),
    Node(
        "model.multinomial",
        "models.classes.multinomial.Multinomial",
        f"{_FORMULA} penalty rule order reference",
    ),
    Node("model.ordinal", "models.classes.ordinal.Ordinal", f"{_FORMULA} penalty rule order"),
    Node(
        "model.stratified",
        "models.compose.stratified.Stratified",
        "model on at steps cluster event cutoffs",
    ),
    Node(
        "model.survival_forest",
        "models.forest.survival_forest.SurvivalForest",
        f"{_FORMULA} competing n_trees min_leaf max_features",
    ),
    Node("step.cfs", "steps.cfs.CFS", "top"),
    Node(
        "step.combat",
        "steps.combat.ComBat",
        "covariates reference method mean_only transform batch",
    ),
    Node("step.drop_collinear", "steps.drop_collinear.DropCollinear", "threshold"),
    Node("step.drop_correlated", "steps.drop_correlated.DropCorrelated", "threshold score linkage"),
    Node("step.impute", "steps.impute.Impute", "method n_imputations"),
    Node("step.keep_associated", "steps.keep_associated.KeepAssociated", "phenotypes alpha"),
    Node("step.keep_frequent", "steps.keep_frequent.KeepFrequent", "steps top n_folds"),
    Node(
        "step.keep_predictive",
        "steps.keep_predictive.KeepPredictive",
        "top min_auc throughout times",
    ),
    Node(
        "step.keep_reliable", "steps.keep_reliable.KeepReliable", "retest on threshold method first"
    ),
    Node("step.lasso", "steps.lasso.Lasso", "rule"),
    Node("step.mrmr", "steps.mrmr.MRMR", "top"),
    Node("step.relieff", "steps.relieff.ReliefF", "top neighbours"),
    Node(
        "step.signature",
        "models.signature.step.Signature",
        "name features steps penalty learner adjust",
    ),
    Node("step.smote", "steps.smote.SMOTE", "neighbours ratio"),
    Node(
        "step.stability_lasso",
        "steps.stability_lasso.StabilityLasso",
        "method threshold n_resamples rule tune near_copies max_false",
    ),
    Node("step.standardize", "steps.standardize.Standardize", ""),
    Node("step.symmetric_uncertainty", "steps.symmetric_uncertainty.SymmetricUncertainty", "top"),
    Node("step.transformer", "steps.transformer.Transformer", "estimator"),
    Node("step.selector", "steps.transformer.Selector", "estimator"),
    Node("step.imputer", "steps.transformer.Imputer", "estimator"),
    Node("cutoff.sensitivity", "models.cutoffs.Sensitivity", "time target"),
    Node("cutoff.specificity", "models.cutoffs.Specificity", "time target"),
    Node("cutoff.youden", "models.cutoffs.Youden", "time"),
    Node("cutoff.quantile", "models.cutoffs._Quantile", "time share"),
    Node("cutoff.fixed", "models.cutoffs._Fixed", "time value"),
    # Summaries
    Node("fit", "models.fit.Fit", _SUMMARY),
    Node(
        "logistic_fit",
        "models.regression.logistic.LogisticFit",
        _REGRESSION,
    ),
    Node(
        "cox_fit",
        "models.regression.cox_fit.CoxFit",
        f"{_REGRESSION} robust=_robust",
    ),
    Node(
        "cause_specific_fit",
        "models.regression.cause_specific.CauseSpecificFit",
        f"{_REGRESSION} robust=_robust competing_coefficients=_competing_coefficients "
        "competing_events=_competing_events",
    ),
    Node("fine_gray_fit", "models.regression.fine_gray.FineGrayFit", _REGRESSION),
    Node(
        "survival_forest_fit",
        "models.forest.survival_forest.ForestFit",
        f"{_SUMMARY} after_selection=_after_selection",
    ),
    Node("model_methods", "notes.ModelMethods", "opening steps"),
    Node("source", "result.Source", "simulated fingerprint labels"),
    Node("counts", "data.layout.Counts", "rows events patients event"),
    Node("case_mix", "models.training_data.case_mix.Moments", "name level n mean sd"),
    Node(
        "observed_risk",
        "models.training_data.case_mix.ObservedRisk",
        "times risk variance last median_follow_up",
    ),
    Node("span", "models.training_data.spans.Span", "name low high is_whole"),
    Node("spread", "models.display.spreads.Spread", "name sd iqr"),
    Node("row_filter", "models.training_data.row_filter.RowFilter", "columns bits twins"),
    # Columns and formulas
    Node(
        "layout",
        "data.layout.Layout",
        "cluster block named levels side may_be_missing cluster_origin",
    ),
    Node("response", "data.layout.Response", "coding time"),
    Node("event_coding", "data.outcome.EventCoding", "column event other"),
    Node("competing_coding", "data.competing.CompetingCoding", "column event other competing"),
    Node("terms", "data.formula.terms.Terms", "products levels strata"),
    Node("design", "data.formula.terms.Design", "terms state columns owners"),
    # Predictors
    Node("chain", "models.chain.TrainedChain", "cutoffs block stages final"),
    Node("stage", "models.chain.Stage", "title learnt n_features"),
    Node("cutoff", "outcomes.prediction.FrozenCutoff", "label value time lowered_from"),
    Node(
        "logistic",
        "models.regression.logistic.LogisticFinal",
        "cutoffs design features intercept coefficients aliased penalty weak_prior lasso "
        "separated oversampled",
    ),
    Node(
        "cox",
        "models.regression.cox_fit.CoxFinal",
        _COX,
    ),
    Node(
        "cause_specific",
        "models.regression.cause_specific.CauseSpecificFinal",
        f"{_COX} competing score_time centre unmodelled",
    ),
    Node("fine_gray", "models.regression.fine_gray.FineGrayFinal", _COX),
    Node(
        "baseline_hazards", "models.regression.baseline_hazard.BaselineHazards", "curves follow_up"
    ),
    Node(
        "baseline_hazard", "models.regression.baseline_hazard.Baseline", "stratum times log_hazard"
    ),
    Node(
        "survival_forest",
        "models.forest.survival_forest.ForestFinal",
        "cutoffs design features trees seed follow_up",
    ),
    Node(
        "survival_trees",
        "models.forest.trees.Trees",
        "grid cuts roots column last_left_bin to_right n_steps step_at step_size",
    ),
    Node("recalibrated", "models.recalibration.Recalibrated", "cutoffs original intercept slope"),
    Node(
        "classifier",
        "models.learners.final.ClassifierFinal",
        "cutoffs design features estimator centres scales prevalence shift converged link search",
    ),
    Node("grid_search", "models.learners.final.GridSearch", "labels aucs chosen"),
    Node("link", "models.learners.link.Link", "intercept slope is_flat"),
    Node(
        "ripper",
        "models.learners.ripper.Ripper",
        "n_bins n_optimisations random_state classes=classes_ lower=lower_ "
        "upper=upper_ risks=risks_",
    ),
    # Signatures
    Node("scored_chain", "models.signature.learnt.ScoredChain", "cutoffs block stages final"),
    Node("signatures", "models.signature.learnt.Scores", "scores passed"),
    Node("signature", "models.signature.learnt.Score", "name chain centre scale weight span"),
    Node(
        "linear_score",
        "models.signature.linear_score.LinearScoreFit",
        "cutoffs design features lower upper centres scales coefficients lasso",
    ),
    # Three or more classes
    Node("class_fit", "models.classes.fit.ClassFit", _SUMMARY),
    Node("multinomial_fit", "models.classes.regression_fit.ClassRegressionFit", _REGRESSION),
    Node("ordinal_fit", "models.classes.regression_fit.OrdinalFit", _REGRESSION),
    Node("class_response", "data.classes.ClassResponse", "coding time"),
    Node("class_coding", "data.classes.ClassCoding", "column event other levels ordered"),
    Node("class_counts", "data.classes.ClassCounts", "rows events patients event rarest"),
    Node(
        "class_regression",
        "models.classes.final.ClassLinearFit",
        "cutoffs design features intercept coefficients aliased penalty weak_prior lasso labels "
        "reference intercepts separated",
    ),
    Node(
        "class_learner",
        "models.learners.final.ClassLearnerFinal",
        "cutoffs design features estimator centres scales prevalence shift converged link search "
        "shares mean_scores",
    ),
    Node("class_link", "models.learners.classes.ClassLink", "intercepts slope is_flat"),
    # Models made of other models
    Node(
        "stratified_fit",
        "models.compose.stratified.StratifiedFit",
        f"{_SUMMARY} bands=_bands selected_by_stratum thin_strata=_thin_strata winners",
    ),
    Node("strata", "models.compose.strata.TrainedStrata", "cutoffs bands parts learnt_cuts"),
    Node("stratum", "models.compose.strata.Stratum", "description predictor counts"),
    Node("bands", "models.compose.strata.Bands", "column cuts"),
    Node("best_of_fit", "models.compose.best_of.BestOfFit", f"{_SUMMARY} winner"),
    Node(
        "model_search", "models.compose.search_scores.TrainedSearch", "cutoffs inner_scores winner"
    ),
    Node(
        "inner_scores",
        "models.compose.search_scores.InnerScores",
        "statistic candidates values n_folds failures",
    ),
    Node("candidate", "models.compose.search_scores.Candidate", "name features selector learner"),
    # What steps learn
    Node("selection", "steps.base.Selection", "kept frequencies"),
    Node(
        "filtered", "steps.filtered.Filtered", "kept frequencies judged measures remarks happened"
    ),
    Node("ranking", "steps.class_ranker.Ranking", "kept frequencies measure values"),
    Node("frequent_selection", "steps.keep_frequent.FrequentSelection", "kept frequencies n_folds"),
    Node("lasso_selection", "steps.lasso.LassoSelection", "kept frequencies tuning entered path"),
    Node("lasso_tuning", "steps.lasso.Tuning", "penalties loss loss_se chosen n_folds separated"),
    Node(
        "stable_selection",
        "steps.stable_selection.StableSelection",
        "kept frequencies threshold n_runs correlation group_frequencies near_copies tuning "
        "shared_penalty bound n_untuned",
    ),
    Node(
        "false_selection_bound", "steps.stable_selection.Bound", "per_run n_groups expected_false"
    ),
    Node(
        "imputation",
        "steps.impute.Imputation",
        "fills labels missing unobserved n_rows n_incomplete",
    ),
    Node(
        "multiple_imputation",
        "steps.impute.MultipleImputation",
        "fills labels missing unobserved n_rows n_incomplete expected n_imputations seed unpaired",
    ),
    Node(
        "expected_values",
        "steps.expected_values.ExpectedValues",
        "names levels lows highs logged per_patient centres scales model",
    ),
    Node("factor_model", "stats.imputation.factor_model.FactorModel", "means loadings noise"),
    Node("scaling", "steps.standardize.Scaling", "names centres scales"),
    Node("oversampling", "steps.smote.Oversampling", "n_added neighbours fewer_than_asked seed"),
    Node("transformation", "steps.transformer.Transformation", "estimator inputs outputs"),
    Node("combat", "steps.combat.Harmonisation", "harmoniser levels remarks events"),
    Node(
        "combat_parameters",
        "data.harmonisation.harmoniser.Harmoniser",
        "column names usable target transform mean_only reference corrections",
    ),
    Node(
        "combat_batch", "data.harmonisation.harmoniser.Correction", "patients changed shift scale"
    ),
    Node("combat_target", "stats.combat.Target", "mean sd slopes"),
    Node("logarithm", "stats.power_transform.Logarithm", "positive"),
    Node("yeo_johnson", "stats.power_transform.YeoJohnson", "centre spread power"),
)
NODES = {node.type: node for node in _NODES}
_BY_PLACE = {f"radstats.{node.place}": node for node in _NODES}
# The params of the provenance that are attributes of the fit.
PROVENANCE = {
    "source": "source",
    "recalibration_sources": "_recalibration_sources",
    "row_filters": "_row_filters",
    "seed": "_seed",
}


def node_of(value: object) -> Node | None:
    """None for a subclass too, which may behave in ways that no file can hold."""
    return _BY_PLACE.get(f"{type(value).__module__}.{type(value).__qualname__}")


def written(type_: str, /, **params: Any) -> Json:
    """A node as it stands in the file. Those that hold plain values have one version."""
    version = NODES[type_].version if type_ in NODES else 1
    return {"type": type_, "version": version, "params": params}
