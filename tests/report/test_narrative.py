import re

import numpy as np
import pytest

import radstats as rs
from radstats.report.formulas import Predictors
from radstats.report.narrative import methods_sections
from radstats.report.ratio_statements import associated
from tests.simulated import study

DEV, NEW = study(120, 3), study(120, 3, seed=5)
PLAIN = rs.Logistic("y ~ cols('x*')")
PRUNED = rs.Logistic("y ~ cols('x*')", steps=[rs.DropCorrelated(0.9)])
FINAL = " was a logistic regression"


def paragraphs(*results):
    return [" ".join(each) for own in methods_sections(results).values() for each in own]


def search(statistic="auc"):
    learners = ["logistic", "naive_bayes"]
    selectors = {"one": rs.MRMR(top=1), "two": rs.MRMR(top=2)}
    models = rs.cross_models("y ~ cols('x*')", selectors=selectors, learners=learners)
    return rs.BestOf(models, statistic=statistic)


def test_what_models_share_is_said_once_and_the_rest_with_its_models():
    result = rs.compare({"Pruned": PRUNED, "Plain": PLAIN}, DEV, n_resamples=2, n_jobs=1)
    sections = methods_sections([PRUNED.fit(DEV), result])
    assert list(sections) == ["Model development", "Internal validation"]
    openings, steps = (" ".join(each) for each in sections["Model development"])
    assert "The Plain model was based on the candidate features." in openings
    assert "The Pruned model was developed on 120 rows" in openings
    assert steps.startswith("For the Pruned model, features were clustered")
    assert f"Each model{FINAL}" in steps
    assert steps.count("clustered") == steps.count(FINAL) == 1


def test_a_fit_is_described_once_and_each_assessment_names_its_model():
    pruned, plain = PRUNED.fit(DEV), PLAIN.fit(DEV)
    alone = paragraphs(pruned, rs.evaluate(pruned, NEW))
    assert alone[0].startswith("The model was based on 3 candidate features. It was developed")
    assert alone[0].endswith(" ".join(pruned._model_methods.steps))
    both = rs.compare({"Pruned": pruned, "Plain": plain}, NEW)
    text = " ".join(paragraphs(rs.evaluate(pruned, NEW), rs.evaluate(plain, NEW[:90]), both))
    assert "For the Pruned model, frozen predictions were evaluated on 120 rows" in text
    assert "For the Plain model, frozen predictions were evaluated on 90 rows" in text
    assert text.count(FINAL) == text.lower().count("calibration was assessed") == 1


def test_details_are_in_the_supplement_alone(tmp_path):
    fit = PLAIN.fit(DEV)
    report = rs.Report(fit, rs.evaluate(fit, NEW))
    for part in ("main", "supplement"):
        report.save(tmp_path / f"{part}.md", part=part)
    main, supplement = ((tmp_path / f"{p}.md").read_text("utf-8") for p in ("main", "supplement"))
    detail, reference = "had t intervals from a one-step jackknife", "Mancl LA, DeRouen TA"
    assert "The supplement has further methods and Tables S1" in main
    assert detail not in main
    assert reference not in main
    assert supplement.count(detail) == supplement.count(reference) == 1
    assert "Calibration was assessed" not in supplement
    assert detail in rs.evaluate(fit, NEW).methods()


def test_a_ratio_between_classes_is_quoted_with_its_variable():
    data = DEV.assign(kind=np.where(DEV.x0 + np.sin(DEV.index) > 0.5, "c", DEV.y.map(str)))
    result = rs.associations(rs.Multinomial("kind ~ x0"), data)
    assert "x0, c against " in next(associated(result))


def test_each_search_keeps_its_own_winner_and_calls_no_candidate_final():
    fits = [search(statistic).fit(DEV, n_jobs=1) for statistic in ("auc", "accuracy")]
    text = " ".join(paragraphs(*fits))
    for selector, learner in (fit.winner.lower().split(" / ") for fit in fits):
        assert f"the search chose {learner} with {selector}." in text.lower()
    assert text.startswith("Both models had 3 candidate features.")
    assert "learner was" not in text
    details, _ = map(" ".join, methods_sections(fits, details=True)["Model development"])
    assert details.count("ne learner was") == details.count("nother learner was") == 1
    assert "final model" not in text + details


def test_the_methods_of_a_moved_result_follow_it_and_two_tables_share_a_paragraph():
    fit, screened = PLAIN.fit(DEV), rs.screen("y ~ cols('x*')", DEV)
    tables = [rs.table_one(f"y ~ {x}", DEV) for x in ("x0", "x1")]
    report = rs.Report(*tables, fit, screened).move(screened, to="supplement")
    main, _, supplement = str(report).partition("\nSupplement\n")
    assert main.count("Characteristics were summarised") == 1
    assert "Each of 3 features" not in main
    assert "Each of 3 features" in supplement


def test_a_table_that_no_finding_cites_is_cited_unless_the_author_has():
    screened = rs.screen("y ~ cols('x*')", DEV)
    assert "Table 1 shows " in str(rs.Report().add(screened, only=next(iter(screened.tables()))))
    assert "Table 1 shows " not in str(rs.Report("See Table 1.", screened))


def test_models_that_differ_in_their_candidates_alone_are_told_apart():
    def compared(columns):
        return rs.compare({"Radiomic": PLAIN.fit(DEV[["y", *columns]]), "Size": "x0"}, NEW)

    text = paragraphs(compared(["x0", "x1", "x2"]), compared(["x1", "x2"]))[0]
    assert "The Radiomic model was based on 3 candidate features." in text
    assert "The Radiomic (2) model was based on 2 candidate features." in text


def test_each_validation_says_whether_it_kept_patients_together():
    data = DEV.assign(person=DEV.index // 2)
    models = [
        rs.Logistic(f"y ~ {x}", cluster=cluster)
        for x, cluster in zip(DEV.filter(like="x"), ["person", False, "person"], strict=True)
    ]
    text = paragraphs(*(rs.validate(each, data, n_resamples=2, n_jobs=1) for each in models))[-1]
    assert re.findall(r"For ([^,]+), patients were the unit", text) == ["Model 1 and Model 3"]
    assert "For Model 2, every resample repeated" in text
    assert text.count("LeDell") == 1


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("y ~ age + log(volume)", "age and volume (log-transformed)"),
        ("y ~ a * `b c`", "a, b c and the interaction of a with b c"),
        ("y ~ rcs(a, 3) + . - id", "a (as a restricted cubic spline) and the candidate features"),
        ("y ~ log(a / b)", "a term derived from a and b"),
        ("Surv(t, y) ~ a + strata(site)", "a, within strata of site"),
        ("y ~ 1", "no predictor"),
    ],
)
def test_a_formula_is_put_into_words(formula, words):
    assert Predictors.of(formula).in_words() == words
