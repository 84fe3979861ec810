"""A model for everything that a saved file can hold, on simulated patients."""

from dataclasses import replace
from functools import cache

import numpy as np
from sklearn import ensemble, linear_model, preprocessing
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.ensemble import GradientBoostingClassifier, HistGradientBoostingClassifier
from sklearn.feature_selection import RFE, SelectFromModel, SelectKBest, VarianceThreshold
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, QuantileTransformer
from sklearn.svm import LinearSVC

import radstats as rs
from tests.portable import cohort

DEV, NEW = cohort(150), cohort(40, seed=1)
BINARY, SURVIVAL = "y ~ size + cols('f*')", "Surv(months, status) ~ size + cols('f*')"


def with_steps(*steps):
    return rs.Logistic(BINARY, steps=list(steps), cluster="patient")


def learner(declared, **options):
    return rs.Classifier(BINARY, declared, **{"grid": {}} | options)


# Each model, and what saving it must say of patients.
MODELS = {
    "terms": (rs.Logistic("y ~ rcs(size, 4) * sex + scale(age) + lobe", cutoffs=rs.Youden()), ""),
    "empty": (rs.Logistic("y ~ 1"), ""),
    "ridge": (rs.Logistic(BINARY, penalty="ridge"), ""),
    "log": (with_steps(rs.Impute(), rs.ComBat("scanner", covariates="sex", transform="log")), ""),
    "power": (with_steps(rs.ComBat("scanner", transform="yeo-johnson"), rs.Standardize()), ""),
    "filters": (
        with_steps(rs.DropCorrelated(0.9), rs.DropCollinear(), rs.KeepPredictive(top=3)),
        "",
    ),
    "associated": (with_steps(rs.KeepAssociated("size")), ""),
    "rankers": (
        with_steps(rs.ReliefF(top=3), rs.SymmetricUncertainty(), rs.MRMR(top=2), rs.CFS()),
        "",
    ),
    "lassos": (with_steps(rs.StabilityLasso(n_resamples=20), rs.Lasso(), rs.SMOTE()), ""),
    "frequent": (with_steps(rs.KeepFrequent([rs.KeepPredictive(top=2)])), ""),
    "transformers": (with_steps(SimpleImputer(), make_pipeline(SelectKBest(k=3), PCA(2))), ""),
    "multiple imputation": (with_steps(rs.Impute(method="multiple", n_imputations=3)), ""),
    "ufunc": (with_steps(FunctionTransformer(np.log1p)), ""),
    "neighbour imputer": (with_steps(KNNImputer()), "training rows"),
    "quantiles": (with_steps(QuantileTransformer(n_quantiles=150)), "every training value"),
    "bayes": (learner("naive_bayes", cutoffs=0.5), ""),
    "ripper": (learner("ripper", calibrate=False), ""),
    "network": (learner("neural_network", calibrate=False), ""),
    "tree": (learner("decision_tree", grid={"min_samples_leaf": [20, 5]}), "trees"),
    "forest": (learner("random_forest", grid={"n_estimators": [3]}, calibrate=False), "trees"),
    "linear svm": (learner("linear_svm"), "support vectors"),
    "rbf svm": (learner("rbf_svm"), "support vectors"),
    "neighbours": (learner(KNeighborsClassifier(), calibrate=False), "neighbours"),
    "boosting": (learner(GradientBoostingClassifier(n_estimators=2), calibrate=False), "trees"),
    "binned": (learner(HistGradientBoostingClassifier(max_iter=2), calibrate=False), "trees"),
    "sklearn logistic": (learner(LogisticRegression(), calibrate=False), ""),
    "reliable": (with_steps(rs.KeepReliable(DEV.round(1), on="patient")), ""),
    "strata": (rs.Stratified(rs.Logistic(BINARY), on="age", at=60, cutoffs=0.5), ""),
    "search": (rs.BestOf([rs.Logistic("y ~ age"), rs.Logistic(BINARY)]), ""),
    "strata of trees": (
        rs.Stratified(learner("decision_tree", calibrate=False), on="age", at=60),
        "trees",
    ),
    "cox": (rs.Cox(f"{SURVIVAL} + strata(sex)", cutoffs=0.2), "time of each training event"),
    "survival forest": (rs.SurvivalForest(SURVIVAL, n_trees=5), "single training patients"),
    "everything": (
        rs.Logistic(
            "y ~ rcs(size, 4) + scale(age) + sex + cols('f*')",
            steps=[rs.Impute(), rs.ComBat("scanner", covariates="age"), rs.Standardize()],
            cluster="patient",
            cutoffs=[rs.Sensitivity(0.9), rs.Specificity(0.9)],
        ),
        "",
    ),
    "quartiles": (rs.Logistic("y ~ age + size", cutoffs=rs.Quantiles(4)), ""),
    "crossed cutoffs": (
        rs.Logistic(BINARY, cutoffs=[rs.Sensitivity(0.3), rs.Specificity(0.3)]),
        "",
    ),
    "lasso": (rs.Logistic(BINARY, penalty="lasso"), ""),
    "separated": (rs.Logistic("status ~ size + I(months < 5)"), ""),
    "pairs": (
        with_steps(rs.StabilityLasso(method="complementary_pairs", n_resamples=20, max_false=2)),
        "",
    ),
    "searched strata": (
        rs.Stratified(rs.BestOf([rs.Logistic("y ~ age"), rs.Logistic(BINARY)]), on="age", at=60),
        "",
    ),
    "cox splines": (
        rs.Cox(
            "Surv(months, status) ~ rcs(size, 3) + sex * age",
            cluster="patient",
            cutoffs=rs.Sensitivity(0.9, time=12),
        ),
        "time of each training event",
    ),
    "cox lasso": (rs.Cox(SURVIVAL, penalty="lasso"), "time of each training event"),
    "cause-specific": (
        rs.Cox(
            "Surv(months, lobe) ~ size + cols('f*')",
            event="upper",
            competing="middle",
            penalty="lasso",
        ),
        "time of each training event",
    ),
    "fine-gray": (
        rs.FineGray(
            "Surv(months, lobe) ~ size + f0", event="upper", competing=["middle"], cutoffs=0.2
        ),
        "time of each training event",
    ),
    "scalers": (
        with_steps(
            VarianceThreshold(),
            preprocessing.RobustScaler(),
            preprocessing.MinMaxScaler(),
            preprocessing.PowerTransformer(),
            preprocessing.StandardScaler(),
        ),
        "",
    ),
    "wrappers": (
        with_steps(RFE(LogisticRegression(), n_features_to_select=3), SelectFromModel(LinearSVC())),
        "",
    ),
    "extra trees": (learner(ensemble.ExtraTreesClassifier(2), calibrate=False), "trees"),
    "adaboost": (learner(ensemble.AdaBoostClassifier(n_estimators=2), calibrate=False), "trees"),
    "bagging": (learner(ensemble.BaggingClassifier(n_estimators=2), calibrate=False), "trees"),
    "lda": (learner(LinearDiscriminantAnalysis(), calibrate=False), ""),
    "qda": (learner(QuadraticDiscriminantAnalysis(), calibrate=False), ""),
    "ridge classifier": (learner(linear_model.RidgeClassifier()), ""),
    "sgd": (learner(linear_model.SGDClassifier()), ""),
    "adam": (learner(MLPClassifier((3,), max_iter=20), calibrate=False), ""),
    "crossed search": (
        rs.BestOf(
            rs.cross_models(
                {"All": [BINARY, rs.Standardize()]},
                selectors=[None, rs.MRMR(top=2)],
                learners=["logistic", "naive_bayes"],
            ),
            cutoffs=rs.Youden(),
        ),
        "",
    ),
    "failed candidate": (
        rs.BestOf([rs.Logistic("y ~ age"), rs.Logistic("y ~ rcs(status, 3)")]),
        "",
    ),
    "three strata": (rs.Stratified(rs.Logistic("y ~ f0"), on="age", at=[55, 65]), ""),
    "relieff ann": (replace(rs.relieff_ann(BINARY), grid={}, refine=False, calibrate=False), ""),
    "svm lasso": (replace(rs.svm_lasso(BINARY), grid={"C": np.array([0.1, 1])}), "support vectors"),
    "pipeline": (learner(make_pipeline(preprocessing.StandardScaler(), LinearSVC())), ""),
    "signature": (with_steps(rs.Impute(), rs.Signature()), ""),
    "signatures": (
        with_steps(
            rs.Signature("net", features="cols('f0', 'f1')", penalty="elastic_net", adjust=False),
            rs.Signature("refit", steps=[rs.KeepPredictive(top=2)], penalty=None),
            rs.Signature("trees", learner=ensemble.RandomForestClassifier(3)),
        ),
        "trees",
    ),
    "multinomial": (rs.Multinomial("lobe ~ cols('f*')", reference="upper", penalty="lasso"), ""),
    "ordinal": (rs.Ordinal("lobe ~ size + sex", order=["lower", "middle", "upper"]), ""),
    "classifier of classes": (rs.Classifier("lobe ~ size + f0", "naive_bayes"), ""),
    "cox signature": (
        rs.Cox(SURVIVAL, steps=[rs.Signature(penalty="lasso")]),
        "time of each training event",
    ),
}


@cache
def fitted(name):
    return MODELS[name][0].fit(DEV, n_jobs=1)


def contents(fit, patients):
    """What a fit predicts and says, as JSON values."""
    predictions = {"score": fit.predict(patients).to_numpy().ravel().tolist()}
    if getattr(fit.predict(patients), "name", None) == "score":
        predictions["risk_at_12"] = fit.predict(patients, time=12).tolist()
    return {
        "predictions": predictions,
        "classes": fit.classify(patients).astype(str).tolist() if fit.cutoffs else None,
        "selected": fit.selected,
        "tidy": fit.tidy().to_dict("list"),
        "tables": {name: repr(table) for name, table in fit.tables().items()},
        "plots": list(fit.plots()),
        "methods": fit.methods(),
        "concerns": fit.concerns(),
    }
