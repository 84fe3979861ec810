"""What someone at a notebook sees, and what they are told after a wrong guess."""

import io
import re

import numpy as np
import pytest
from PIL import Image

import radstats as rs
from radstats.errors import DataError, OptionError
from tests.simulated import study

DATA = study(120, 3)


@pytest.fixture(scope="module")
def fit():
    return rs.Logistic("y ~ x0 + x1").fit(DATA)


def test_table_rules_outrank_the_two_classes_of_jupyters(fit):
    rules = re.search("<style>(.*?)</style>", fit.table()._repr_html_(), re.DOTALL)[1]
    selectors = [one for group in re.findall(r"([^{}]+)\{", rules) for one in group.split(",")]
    assert selectors
    assert all(selector.count(".") > 2 for selector in selectors)


def test_a_plot_shows_as_its_figure_and_prints_as_its_caption(fit):
    assert Image.open(io.BytesIO(fit.nomogram()._repr_png_())).format == "PNG"
    assert repr(rs.auc([0, 1, 0, 1], [1, 2, 3, 4]).plots()) == "{'roc': <Plot: ROC curve>}"


def test_show_says_how_to_see_a_figure(fit):
    with pytest.raises(OptionError, match=r"display\(figure\).*savefig"):
        fit.plot("nomogram").show()


def test_an_error_shows_its_message_and_cause_without_frames():
    error = DataError("No such column.")
    assert error._render_traceback_() == ["DataError: No such column."]
    error.__cause__ = KeyError("age")
    assert error._render_traceback_()[1] == "Caused by KeyError('age')"


def test_names_from_other_packages_point_to_ours(fit):
    for name in ("summary", "coef"):
        with pytest.raises(AttributeError, match=r"print\(fit\).*fit\.tidy\(\)"):
            getattr(fit, name)
    assert not hasattr(fit, "anything_else")
    with pytest.raises(OptionError, match="adjust='fdr'"):
        rs.screen("y ~ x0 + x1", DATA, adjust="BH")


def test_a_lasso_fit_draws_its_tuning_also_after_saving(tmp_path):
    fit = rs.Logistic("y ~ cols('x*')", penalty="lasso").fit(DATA, n_jobs=1)
    fit.save(tmp_path / "fit.json")
    for each in (fit, rs.load(tmp_path / "fit.json")):
        assert list(each.plots()) == ["lasso_path", "lasso_cv"]
        chosen = each.plot("lasso_cv").axes[0].lines[-1]
        assert chosen.get_xdata()[0] == fit._final.penalty


@pytest.mark.parametrize(("style", "letter"), [("plain", "p"), ("jama", "P")])
def test_p_values_have_one_spelling_in_a_report(fit, style, letter):
    results = [rs.table_one("y ~ x0", DATA), rs.screen("y ~ x0 + x1", DATA), fit, fit.anova()]
    text = repr(rs.Report(*(result.table() for result in results), style=style))
    assert set(re.findall(r"\b[pP]\b(?:[- ]value)?", text)) == {letter, f"{letter}-value"}


def test_methods_say_how_an_exact_test_was_corrected_for_clusters():
    data = DATA.assign(id=np.arange(120) // 2, high=DATA.x0 > 0)
    text = rs.table_one("y ~ high", data, cluster="id").methods()
    assert "Fisher's exact test" in text
    assert "corrected, on the χ² scale, by the design effect" in text
    assert "converted" not in rs.table_one("y ~ high", data, cluster=False).methods()


def test_an_interval_that_is_not_delongs_is_noted():
    assert "as if they were independent" in " ".join(rs.delong(DATA.y, DATA.x0, 2 * DATA.x0).notes)
    assert "as if they were independent" not in " ".join(rs.delong(DATA.y, DATA.x0, DATA.x1).notes)


def test_the_table_of_filters_explains_icc():
    from radstats.steps.filtered import Filtered, measures_tables

    learnt = Filtered(("a",), ("a",), {"icc": np.array([0.9])})
    text = repr(rs.Report(measures_tables([learnt], ("a",))["filters"]))
    assert "ICC, intraclass correlation coefficient" in " ".join(text.split())
    assert "CCC" not in text
