"""What an editor would mark in the text of a report."""

import re
from dataclasses import replace

import pandas as pd
import pytest
from scipy import stats

import radstats as rs
from radstats.report.narrative import methods_sections
from tests.analyses.test_scripts import blank_picture
from tests.simulated import study

DEV, NEW = study(120, 3, signal=1.5), study(120, 3, signal=1.5, seed=5)
MODELS = {f"M{k}": rs.Logistic(f"y ~ x{k}") for k in range(3)}
FITS = {name: model.fit(DEV) for name, model in MODELS.items()}


@pytest.fixture(autouse=True)
def _no_rendering(monkeypatch):
    monkeypatch.setattr("radstats.report.manuscript.picture_of", blank_picture)


def text(report):
    return " ".join(repr(report).split())


def methods(*results, details=False):
    sections = methods_sections(results, details=details)
    return {heading: " ".join(map(" ".join, own)) for heading, own in sections.items()}


def cited_for(written, finding):
    """The caption of the table that a note for the authors cites."""
    notes = written.partition("Notes for the authors")[2]
    number = re.search(rf"{finding}.*?\((Tables? [^)]+)\)", notes)[1]
    return written.partition(f"{number}. ")[2][:90]


def test_a_finding_cites_the_table_that_has_its_number():
    rows = pd.concat([NEW.assign(site="A"), DEV.assign(site="B", y=1 - DEV.y)], ignore_index=True)
    fit = MODELS["M0"].fit(study(120, 3, signal=1.5, seed=7))
    written = text(rs.Report(rs.evaluate(fit, rows, by="site")))
    assert cited_for(written, "AUC differs between").startswith("Tests of a difference")


def test_of_several_merged_tables_a_finding_cites_one_and_else_none():
    tie = rs.compare({"A": FITS["M2"], "B": rs.Logistic("y ~ I(x2 + x1 / 20)").fit(DEV)}, NEW)
    slopes = rs.tabulate(tie, "calibration", caption="Slopes")
    gains = rs.tabulate(tie, "auc_difference", caption="Gains")
    assert cited_for(text(rs.Report(slopes, gains)), "told apart").startswith("Gains")
    assert re.search(r"told apart[^()]+\([^()]+\)\. (?!\(Table)", text(rs.Report(slopes)))


def test_a_tie_in_one_class_is_in_the_table_of_differences():
    rows = DEV.assign(grade=pd.qcut(DEV.x0 + NEW.x0, 3, list("ABC")).astype(str))
    models = {name: rs.Multinomial(f"grade ~ {name}") for name in ("x1", "x2")}
    written = text(rs.Report(rs.study(models, rows, n_resamples=2, n_jobs=1)))
    assert "less that of" in cited_for(written, "by their AUC for B")


def test_a_detail_that_two_models_have_in_different_places_is_said_once():
    rows, impute = (
        DEV.assign(x0=DEV.x0.mask(DEV.index < 9)),
        rs.Impute(method="multiple", n_imputations=2),
    )
    fits = [
        rs.Logistic("y ~ x0", steps=[impute]),
        rs.Logistic("y ~ cols('x[12]')", steps=[rs.Signature(penalty="ridge")]),
        rs.Logistic("y ~ x0 + cols('x[12]')", steps=[impute, rs.Signature(penalty="ridge")]),
    ]
    fits = [model.fit(rows, n_jobs=1) for model in fits]
    written = text(rs.Report(*fits))
    assert written.count("Bayesian bootstrap") == written.count("fewer folds") == 1
    assert "(fewer folds if events were few)" in fits[1].methods()
    assert "radscore" not in written


def test_measures_are_defined_once_before_both_validations():
    inside = rs.compare(MODELS, DEV, n_resamples=2, n_jobs=1)
    sections = methods(inside, rs.compare(FITS, NEW), rs.evaluate(FITS["M0"], NEW))
    assert list(sections)[1:3] == ["Performance measures", "Internal validation"]
    assert "Calibration was assessed" in sections["Performance measures"]
    whole = " ".join(sections.values())
    assert whole.count("Calibration was assessed") == whole.count("nonparametric variance") == 1
    assert "folds of 2-fold cross-validation" in whole


def test_a_bare_column_is_not_called_a_model():
    written = text(rs.Report(rs.compare({"Shape": FITS["M0"], "Size": "x1"}, NEW)))
    assert "for Size alone" in written
    assert "the Shape model and Size alone" in written
    assert "Size model" not in written


def test_a_winner_is_named_in_words():
    selectors = {"No selection": None, "mRMR": rs.MRMR(top=1)}
    grid = rs.cross_models(
        "y ~ cols('x*')", selectors=selectors, learners=["logistic", "naive_bayes"]
    )
    told = rs.BestOf(grid).fit(DEV, n_jobs=1).methods()
    assert "(no selection or mRMR) and a learner (logistic regression or naive Bayes)" in told
    assert re.search(r"chose (logistic regression|naive Bayes) with (no selection|mRMR)\.", told)


def test_a_variant_in_the_supplement_is_told_by_what_it_changes():
    def fit(threshold):
        steps = [rs.Standardize(), rs.DropCorrelated(threshold)]
        return rs.Logistic("y ~ cols('x*')", steps=steps).fit(DEV)

    written = text(rs.Report(fit(0.9)).add(fit(0.7), to="supplement"))
    assert "those of Model 1, except as follows. Features were clustered" in written
    assert written.count("was a logistic regression") == 1


def test_a_table_of_univariable_ratios_is_called_so():
    rows = DEV.rename(columns={"y": "Target"})
    models = {"Own": rs.Logistic("Target ~ x0 + cols('x[12]')", steps=[rs.MRMR(top=1)])}
    result = rs.study(models | {"Plain": rs.Logistic("Target ~ x0")}, rows, n_resamples=2, n_jobs=1)
    assert "Univariable logistic regression of Target" in text(rs.Report(result))


def test_a_clustered_test_prints_the_statistic_that_gives_its_p_value():
    twice = pd.concat([DEV.assign(id=range(120))] * 2, ignore_index=True)
    tests = rs.Logistic("y ~ x0", cluster="id").fit(twice).anova()
    shown = tests.table().to_frame().iloc[0]
    assert float(shown["Corrected χ²"]) < float(shown["χ²"])
    p_value = stats.chi2.sf(float(shown["Corrected χ²"]), 1)
    assert p_value == pytest.approx(tests["likelihood_ratio"].p_value, rel=0.05, abs=0)
    assert "Corrected χ²" not in FITS["M2"].anova().table().to_frame()


def test_the_text_does_not_read_a_table_of_many_models_aloud():
    result = rs.compare(FITS | {"All": rs.Logistic("y ~ cols('x*')").fit(DEV)}, NEW)
    written = text(rs.Report(rs.tabulate(result, "calibration", caption="Calibration of each")))
    assert "Table 1 shows the calibration of each." in written
    assert "intercept was" not in written


def test_pairs_that_differ_in_nothing_take_one_sentence():
    scores = {name: NEW.x1 + k * NEW.x2 / 50 for k, name in enumerate("ABC")}
    calls = {name: 1 * (score > 0) for name, score in scores.items()}
    both = [rs.delong(NEW.y, scores), rs.mcnemar(NEW.y, calls)]
    written = text(rs.Report(rs.tabulate({"Leeds": both}, "gains", caption="Gains")))
    assert "showed a difference in AUC or in accuracy." in written


def test_every_method_of_a_validation_is_quoted():
    result = rs.validate(MODELS["M0"], DEV, method=["cv", "harrell"], n_resamples=5, n_jobs=1)
    row = result.get("auc", method="harrell")
    expected = f"The apparent AUC of {row.apparent:.3f} was corrected to {row.estimate:.3f}"
    assert expected in text(rs.Report(result))


def test_a_slope_that_is_one_by_construction_is_noted_and_not_quoted():
    study = rs.study({"A": MODELS["M0"], "B": MODELS["M1"]}, DEV, n_resamples=2, n_jobs=1)
    for result in (study, rs.validate(MODELS["M0"], DEV, n_resamples=2, n_jobs=1)):
        written = text(rs.Report(result))
        assert "near 1 by construction" in written
        assert "intercept was" in written
        assert "slope was" not in written


def test_a_table_by_outcome_uses_the_word_for_the_event():
    report = rs.Report(rs.table_one("y ~ x0", DEV), FITS["M0"], words={"event": "relapse"})
    assert "study population, with and without relapse" in text(report)


def test_a_schedule_uses_the_word_for_the_event():
    rows = NEW.assign(months=range(1, 121), dead=[1, 0] * 60)
    fit = rs.Cox("Surv(months, dead) ~ x0", cutoffs=rs.Quantiles(3)).fit(rows.assign(x0=DEV.x0))
    schedule = rs.Schedule(fit, low="annual", middle="3 months", high="work-up")
    result = rs.benchmark({"Own": schedule}, rows, unit="months", times=[12])
    report = rs.Report(
        schedule.table(), rs.risk_groups(fit, rows), result, words={"event": "death"}
    )
    written = text(report)
    assert "Delayed, for death by 12 months" in written.partition("Supplement")[0]
    assert "diagnos" not in written.lower()


def test_a_fit_that_left_rows_out_keeps_its_models_name():
    gaps = DEV.assign(x0=DEV.x0.mask(DEV.index < 5))
    written = text(rs.Report(MODELS["M0"].fit(gaps), rs.compare(MODELS, gaps, n_resamples=2)))
    assert "Model 1" not in written
    assert "any one model needed were left out for all" in written


def test_a_study_of_one_cohort_defines_its_measures_once():
    rows = DEV.assign(months=1 + DEV.x2.abs())
    models = {"Own": rs.Cox("Surv(months, y) ~ x0"), "Bare": "x1"}
    for external in (None, NEW.assign(months=1 + NEW.x2.abs())):
        result = rs.study(models, rows, external=external, times=1.5, n_resamples=2)
        told = " ".join(methods(result).values())
        assert [told.count(each) for each in ("Harrell et al.", "Graf et al.")] == [1, 1]


def test_a_table_of_coefficients_stands_alone():
    rows = DEV.assign(smoker=["Never", "Former", "Current"] * 40, **{"size (mm)": 3 + DEV.x0.abs()})
    written = text(rs.Logistic("y ~ C(smoker, ref='Never') + log(`size (mm)`)").fit(rows).table())
    assert "Logistic regression: coefficients and odds ratios" in written
    assert "size (mm), per doubling" in written
    assert "The reference level is Never for smoker." in written


def test_a_unit_that_the_name_of_the_times_contradicts_is_refused():
    rows = DEV.assign(months=1 + DEV.x2.abs(), advice="annual")
    fit = rs.Cox("Surv(months, y) ~ x0").fit(rows)
    with pytest.raises(rs.OptionError, match="said to be in days"):
        repr(rs.Report(fit, words={"time": "days"}))
    with pytest.raises(rs.OptionError, match="said to be in days"):
        rs.benchmark({"Usual": "advice"}, rows, outcome="Surv(months, y)", unit="days")
    with pytest.raises(rs.OptionError, match="said to be in days"):
        rs.risk_groups("Surv(months, y) ~ advice", rows, words={"time": "days"})
    capped = rs.Cox("Surv(os_5_years, y) ~ x0").fit(rows.assign(os_5_years=rows.months))
    assert "Times have no unit" in text(rs.Report(capped))


def test_risk_groups_differ_only_where_the_test_and_the_interval_agree():
    rows = DEV.assign(months=1 + 20 * (DEV.x0 < 0) + DEV.x2.abs(), high=DEV.x0 > 0)
    groups = rs.risk_groups("Surv(months, y) ~ high", rows)
    assert "The incidence of the event differed between" in text(rs.Report(groups))
    wide = replace(groups, estimates=groups.estimates.assign(lower=0.9))
    assert "The test and the interval disagreed" in text(rs.Report(wide))
