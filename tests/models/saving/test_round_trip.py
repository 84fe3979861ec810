import json
import re
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.ensemble import GradientBoostingClassifier, HistGradientBoostingClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, QuantileTransformer

import radstats as rs
from radstats.models.saving.codec import decode, encode
from tests.portable import cohort

DEV, NEW = cohort(150), cohort(40, seed=1)
BINARY, SURVIVAL = "y ~ size + cols('f*')", "Surv(months, status) ~ size + cols('f*')"


def with_steps(*steps):
    return rs.Logistic(BINARY, steps=list(steps), cluster="patient")


def learner(declared, **options):
    return rs.Classifier(BINARY, declared, **{"grid": {}} | options)


# Each model, and what saving it must warn of.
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
}


def reloaded(fit, path, warned=""):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", rs.RadstatsWarning)
        fit.save(path)
    messages = [str(each.message) for each in caught if each.category is rs.RadstatsWarning]
    assert [warned in message for message in messages] == [True] * bool(warned), messages
    return rs.load(path)


def assert_same(loaded, fit, data):
    assert type(loaded) is type(fit)
    for time in [None, *[12] * bool(fit.layout.response.time)]:
        assert loaded.predict(data, time=time).equals(fit.predict(data, time=time))
    assert repr(loaded) == repr(fit)
    assert repr(loaded.tables()) == repr(fit.tables())
    assert (loaded.methods(), loaded.concerns()) == (fit.methods(), fit.concerns())
    assert (loaded.cutoffs, list(loaded.plots())) == (fit.cutoffs, list(fit.plots()))
    pd.testing.assert_frame_equal(loaded.tidy(), fit.tidy(), check_exact=True, check_dtype=False)


@pytest.mark.parametrize("name", MODELS)
def test_a_loaded_fit_predicts_and_prints_exactly_as_before(name, tmp_path):
    model, warned = MODELS[name]
    fit = model.fit(DEV, n_jobs=1)
    assert_same(reloaded(fit, tmp_path / "model.json", warned), fit, NEW)
    assert "MRN-0-" not in (tmp_path / "model.json").read_text(encoding="utf-8")


def test_a_reviewers_questions_survive_without_the_training_rows(tmp_path):
    fit = learner("naive_bayes", calibrate=False).fit(DEV.assign(f4=DEV.f0 + DEV.f1))
    assert "collinear" in " ".join(reloaded(fit, tmp_path / "model.json").concerns())


@pytest.mark.parametrize(
    "kind", [rs.Logistic, lambda *a, **k: rs.Classifier(*a, "naive_bayes", **k)]
)
def test_a_loaded_fit_can_be_adapted_recalibrated_and_saved_again(kind, tmp_path):
    fit = kind(BINARY, steps=[rs.ComBat("scanner")], cutoffs=0.4).fit(DEV, n_jobs=1)
    site, path = cohort(seed=2, scanners=["C"]), tmp_path / "model.json"
    there = reloaded(fit, path).adapt(site).recalibrate(site, method="slope")
    assert_same(reloaded(there, path), fit.adapt(site).recalibrate(site, method="slope"), site)


def test_a_report_of_a_loaded_fit_is_the_same(tmp_path):
    # With no column for size, since a report's questions on size read the training rows.
    model = rs.Logistic("y ~ age + cols('f*')", steps=[rs.StabilityLasso(n_resamples=20)])
    fit = model.fit(DEV.drop(columns="size"), n_jobs=1)
    loaded = reloaded(fit, tmp_path / "model.json")
    assert rs.Report(loaded)._repr_html_() == rs.Report(fit)._repr_html_()
    with pytest.raises(rs.OptionError, match="needs the training rows"):
        loaded.anova()


def test_a_regression_is_strict_json_that_holds_no_patient(tmp_path):
    data, site = DEV.set_index(DEV.patient.rename(None)), cohort(seed=2)
    data.loc[data.index[:3], "y"] = None
    data.loc[data.index[3:6], "f1"] = None
    steps = [rs.Impute(), rs.ComBat("scanner"), rs.Standardize(), rs.Lasso(), rs.SMOTE()]
    model = rs.Logistic("y ~ rcs(size, 3) + bmi + cols('f*')", steps=steps, cluster="patient")
    model.fit(data, n_jobs=1).recalibrate(site).save(tmp_path / "model.json")
    text = (tmp_path / "model.json").read_text(encoding="utf-8")
    json.loads(text, parse_constant=pytest.fail)
    assert "MRN" not in text
    assert "base64" not in text
    numbers = np.array(re.findall(r"-?\d+\.\d+(?:e-?\d+)?", text), dtype=float)
    for name in ("size", "bmi", "f0", "f1", "f2", "f3"):
        values = pd.concat([data[name], site[name]])
        found = values[np.isclose(values.to_numpy()[:, None], numbers, rtol=1e-9).any(axis=1)]
        # The median of an odd number of rows, as a knot or a fill, is one patient's value.
        assert set(found) <= {data.loc[data.y.notna(), name].median()}


def test_ids_used_as_levels_are_warned_of(tmp_path):
    fit = rs.Logistic("y ~ size + lobe", cluster="lobe").fit(DEV)
    reloaded(fit, tmp_path / "model.json", "the ids in 'lobe'")


@pytest.mark.parametrize(
    "array",
    [
        np.array([[np.nan, np.inf], [-np.inf, 0.1 + 0.2], [5e-324, -0.0]]),
        np.empty((0, 3)),
        np.array([True, False]),
        np.array([2**63 - 1, -1]),
        np.array([0.1, np.nan], dtype=np.float32),
        np.arange(60_000, dtype=np.int32).reshape(3, -1).T,
    ],
)
def test_arrays_keep_every_bit(array):
    back = decode(json.loads(json.dumps(encode(array), allow_nan=False)))
    assert (back.shape, back.dtype, back.tobytes()) == (array.shape, array.dtype, array.tobytes())


def test_users_names_are_not_mistaken_for_tags(tmp_path):
    names = {"size": "$", "f0": "f肺结节", "sex": "items"}
    data = DEV.assign(sex=DEV.sex.map({"F": "nan", "M": "$"}), y=DEV.y.map({0: "no", 1: "sí"}))
    data = data.rename(columns=names)
    fit = rs.Logistic("y ~ `$` + items + cols('f*')", steps=[rs.Impute()], event="sí").fit(data)
    assert_same(reloaded(fit, tmp_path / "model.json"), fit, data)
