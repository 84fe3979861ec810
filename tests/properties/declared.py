"""One small simulated study, and a model for every step, learner and kind of model."""

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectFromModel
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import StandardScaler

import radstats as rs
from radstats.models.learners.named import LEARNERS

FEATURES = [f"x{j}" for j in range(6)]
BINARY = "y ~ size + cols('x*')"
SURVIVAL = "Surv(time, y) ~ size + cols('x*')"
PATIENT = {"cluster": "patient"}
# The tree is tuned, and slow learners skip the inner folds, which are the same code for all.
_CHEAP = {
    "decision_tree": {"grid": {"min_samples_leaf": [10, 5]}},
    "neural_network": {"calibrate": False},
    "random_forest": {"grid": {"n_estimators": [5]}, "calibrate": False},
    "ripper": {"calibrate": False},
}


def cohort(n=90, seed=0):
    """x0 and x1 carry signal, x2 nearly copies x0, and every fifth patient has two lesions.

    The columns ``again_x0``, ... are a second measurement, which is poor for x4.
    """
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n, 6))
    x[:, 2] = x[:, 0] + 0.2 * x[:, 2]
    risk = 2 * x[:, 0] + 1.5 * x[:, 1]
    again = x + rng.normal(size=x.shape) * [0.1, 0.1, 0.1, 0.1, 2, 0.1]
    return pd.DataFrame(
        np.c_[x, again], columns=FEATURES + [f"again_{f}" for f in FEATURES]
    ).assign(
        lesion=np.arange(n),
        patient=[f"P{i * 5 // 6:03}" for i in range(n)],
        scanner=rng.choice(["a", "b"], n),
        size=rng.choice([4, 4, 13, 26], n) + rng.uniform(-1, 1, n),
        lobe=rng.choice(["upper", "lower"], n),
        texture=np.where(risk + rng.normal(size=n) > 0, "solid", "hazy"),
        gappy=np.where(rng.random(n) < 0.2, np.nan, rng.normal(size=n)),
        y=(rng.random(n) < expit(risk - 0.7)).astype(int),
        time=np.ceil(10 * rng.exponential(np.exp(-risk / 2))),
        cause=lambda rows: rows.y.mask((rows.y == 0) & (rows.lobe == "upper"), 2),
    )


def declared(data):
    """The models by name. They are made from ``data`` because ``KeepReliable`` holds a table."""
    retest = data.set_index("lesion").filter(like="again_").set_axis(FEATURES, axis=1).reset_index()
    for_any_outcome = {
        "ComBat": [rs.ComBat("scanner", covariates=["size"])],
        "DropCollinear": [rs.DropCollinear()],
        "DropCorrelated": [rs.DropCorrelated()],
        "KeepAssociated": [rs.KeepAssociated("texture")],
        "KeepFrequent": [rs.KeepFrequent([rs.KeepPredictive(top=2)], top=2, n_folds=3)],
        "KeepPredictive": [rs.KeepPredictive(top=3)],
        "KeepReliable": [rs.KeepReliable(retest, on="lesion")],
        "Lasso": [rs.Lasso()],
        "Signature": [rs.Signature()],
        "StabilityLasso": [rs.StabilityLasso(n_resamples=20)],
        "Standardize": [rs.Standardize()],
    }
    for_classes = {
        "CFS": [rs.CFS()],
        "ComBat, transformed": [rs.ComBat("scanner", transform="yeo-johnson")],
        "DropCorrelated by AUC": [rs.DropCorrelated(score="auc")],
        "MRMR": [rs.MRMR(top=3)],
        "ReliefF": [rs.ReliefF(top=3)],
        "SMOTE": [rs.SMOTE()],
        "SymmetricUncertainty": [rs.SymmetricUncertainty(top=3)],
        "scikit-learn selector": [rs.Standardize(), SelectFromModel(RandomForestClassifier(2))],
        "scikit-learn transformer": [StandardScaler(), PCA(2)],
    }
    models = {
        name: rs.Logistic(BINARY, steps=steps, **PATIENT)
        for name, steps in (for_any_outcome | for_classes).items()
    }
    for name in ("KeepPredictive", "Signature", "StabilityLasso"):
        models[f"Cox, {name}"] = rs.Cox(SURVIVAL, steps=for_any_outcome[name], **PATIENT)
    for name, step in {"Impute": rs.Impute(), "scikit-learn imputer": SimpleImputer()}.items():
        models[name] = rs.Logistic("y ~ cols('x*', 'gappy')", steps=[step], **PATIENT)
    multiple = rs.Impute(method="multiple", n_imputations=3)
    models["Impute, multiple"] = rs.Logistic(
        "y ~ lobe + cols('x*', 'gappy')", steps=[multiple], **PATIENT
    )
    for name, learner in LEARNERS.items():
        grid = {option: [values[-1]] for option, values in learner.grid.items()}
        options = {"grid": grid or None} | _CHEAP.get(name, {})
        models[name] = rs.Classifier(BINARY, name, **options, **PATIENT)
    two = [
        rs.Signature("first", features="cols('x0', 'x2')", penalty="ridge"),
        rs.Signature("rest", steps=[rs.KeepPredictive(top=2)], learner="naive_bayes"),
    ]
    models["Signatures after steps"] = rs.Logistic(
        BINARY, steps=[rs.Impute(), rs.ComBat("scanner"), *two], **PATIENT
    )
    simple = rs.Logistic("y ~ x0", **PATIENT)
    splines = "rcs(x0, 3) + scale(x1) + lobe"
    return models | {
        "Logistic": rs.Logistic(f"y ~ {splines}", cutoffs=rs.Youden(), **PATIENT),
        "Logistic, ridge": rs.Logistic(BINARY, penalty="ridge", **PATIENT),
        "Cox": rs.Cox(
            f"Surv(time, y) ~ {splines} + strata(scanner)",
            cutoffs=rs.Sensitivity(0.8, time=5),
            **PATIENT,
        ),
        "Cox, lasso": rs.Cox(SURVIVAL, penalty="lasso", **PATIENT),
        "Cox, competing": rs.Cox(
            "Surv(time, cause) ~ x0 + x1 + strata(scanner)",
            competing=2,
            cutoffs=rs.Sensitivity(0.8, time=5),
            **PATIENT,
        ),
        "FineGray, competing": rs.FineGray(
            "Surv(time, cause) ~ cols('x*')", competing=2, steps=[rs.Lasso()], **PATIENT
        ),
        "Multinomial": rs.Multinomial("cause ~ size + cols('x*')", penalty="lasso", **PATIENT),
        "Ordinal": rs.Ordinal("cause ~ x0 + x1", order=[2, 0, 1], **PATIENT),
        "SurvivalForest": rs.SurvivalForest(SURVIVAL, n_trees=5, **PATIENT),
        "scikit-learn classifier": rs.Classifier(
            BINARY, RandomForestClassifier(3), steps=[rs.Standardize()], calibrate=False, **PATIENT
        ),
        "Stratified": rs.Stratified(simple, on="size"),
        "BestOf": rs.BestOf([rs.Logistic("y ~ x5", **PATIENT), simple]),
    }


NAMES = list(declared(cohort()))
