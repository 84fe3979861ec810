import numpy as np
import pandas as pd
import pytest

import radstats as rs
from tests.simulated import study

Y = [0, 0, 0, 0, 1, 1, 1, 1]
SCORES = {"A": [1, 2, 3, 6, 4, 5, 7, 8], "B": [1, 2, 7, 8, 3, 4, 5, 6]}
CALLS = {"A": [0, 0, 0, 1, 1, 1, 1, 1], "B": [0, 0, 1, 1, 0, 0, 0, 1]}


def lines(result):
    table = result.table()
    return [[cell.strip() for cell in row] for row in table.to_frame().to_numpy().tolist()]


def test_results_of_one_name_share_their_rows():
    both = [rs.delong(Y, SCORES), rs.mcnemar(Y, CALLS)]
    heading, a, b = lines(rs.tabulate({"Leeds": both}, ["auc", "accuracy"], caption="Both"))
    assert heading[0] == "Leeds"
    assert [cell.split()[0] for cell in a] == ["A", "0.875", "87.5%"]
    assert [cell.split()[0] for cell in b] == ["B", "0.500", "37.5%"]


def test_a_difference_has_its_p_value():
    table = rs.tabulate({"Leeds": rs.mcnemar(Y, CALLS)}, "accuracy_difference", caption="Gain")
    pair, gain, p_value = lines(table)[1]
    # Four discordant rows, all one way: 2 / 2⁴.
    assert (pair, gain.split()[0], p_value) == ("A − B", "50.0%", "0.125")


def test_confusion_gives_the_four_counts():
    table = rs.tabulate({"Leeds": rs.mcnemar(Y, CALLS)}, "confusion", caption="Counts")
    headings = ["True positive", "False negative", "True negative", "False positive"]
    assert list(table.table().to_frame())[1:] == headings
    assert lines(table)[1:] == [["A", "4", "0", "3", "1"], ["B", "1", "3", "2", "2"]]


def test_simulated_data_are_called_so():
    y = pd.Series(Y)
    y.attrs["simulated"] = True
    table = rs.tabulate({"Trial": rs.auc(y, pd.Series(SCORES["A"]))}, "auc", caption="AUC")
    assert "simulated" in repr(table)


def test_nothing_is_overwritten_or_mislabelled():
    first, second = (rs.auc(Y, each) for each in SCORES.values())
    with pytest.raises(rs.OptionError, match="several values"):
        rs.tabulate({"Leeds": [first, second]}, "auc", caption="")
    with pytest.raises(rs.OptionError, match="level="):
        rs.tabulate({"A": first, "B": rs.auc(Y, SCORES["B"], level=0.9)}, "auc", caption="")
    with pytest.raises(rs.OptionError, match="auc"):
        rs.tabulate({"A": first}, "acu", caption="")
    with pytest.raises(rs.OptionError, match="by name"):
        rs.tabulate([first], "auc", caption="")


def test_a_difference_shares_the_column_of_its_statistic():
    both = [rs.delong(Y, SCORES), rs.mcnemar(Y, CALLS)]
    result = rs.tabulate({"Leeds": both}, ["auc", "accuracy", "auc_difference"], caption="Both")
    assert list(result.table().to_frame()) == ["Model", "AUC", "p", "Accuracy"]
    assert lines(result)[-1][1].startswith("0.375")
    assert result.get("auc", model="B", cohort="Leeds").estimate == 0.5


def text_of(*items):
    return " ".join(repr(rs.Report(*items)).split())


def test_its_sentences_cite_it_and_claim_only_what_is_shown():
    few = rs.delong(Y, SCORES)
    many = rs.delong(Y * 20, {name: scores * 20 for name, scores in SCORES.items()})
    assert few["auc_difference"].lower < 0 < many["auc_difference"].lower
    first = rs.Table("First", ["a"], [["b"]])
    gains = rs.tabulate({"the pilot": few, "the trial": many}, "auc_difference", caption="Gains")
    pilot, trial = text_of(first, gains).split("For the pilot")[1].split("For the trial")
    assert "Table 2" in pilot
    assert "higher" not in pilot
    assert "higher for the A model" in trial


def test_its_results_give_their_methods_where_it_stands():
    gains = rs.tabulate({"Leeds": rs.delong(Y, SCORES)}, "auc", caption="AUC")
    assert "DeLong" in text_of(gains).partition("Supplement")[0]
    main, _, supplement = repr(rs.Report().add(gains, to="supplement")).partition("Supplement")
    assert "DeLong" not in main
    assert "DeLong" in supplement
    assert "Table S1" in supplement


def test_each_comparison_has_its_row_of_curves_and_its_dropped_rows():
    data = study(240, 2, signal=1.5)
    fits = {name: rs.Logistic(f"y ~ {name}").fit(data[:80]) for name in ("x0", "x1")}
    north, south = data[80:160], data[160:].assign(x0=data["x0"].mask(data.index < 163))
    results = {"north": rs.compare(fits, north), "south": rs.compare(fits, south)}
    result = rs.tabulate(results, "auc", caption="AUC")
    assert "South: 3 of 80 rows were dropped" in " ".join(repr(result).split())
    assert "D–F: south" in result.plots()["curves"].caption


def test_a_lone_comparison_is_told_by_subgroup():
    data = study(240, 2, signal=1.5).assign(site=["a", "b"] * 120)
    data["x1"] = np.sin(data.index)
    fits = {name: rs.Logistic(f"y ~ {name}").fit(data[:80]) for name in ("x0", "x1")}
    found = rs.compare(fits, data[80:], by="site", reference="x0")
    result = rs.tabulate(found, ["auc", "auc_difference"], caption="AUC")
    labels = [line[0] for line in lines(result)]
    events = data[80:].query("site == 'a'")["y"].sum()
    assert labels[:5] == ["Overall", "x0", "x1", "x1 − x0", f"a (n = 80; events, {events})"]
    gaps = found.tidy().query("statistic == 'auc_difference' and group.notna()")
    assert text_of(result).count("In the subgroup") == (gaps["p_value"] < 0.05).sum() == 2
    twins = rs.compare({"x0": fits["x0"], "Itself": "x0"}, data[80:], by="site")
    assert "was shown by the 2 comparisons within" in text_of(
        rs.tabulate(twins, "auc_difference", caption="Gain")
    )


def test_many_pairs_that_do_not_differ_take_one_sentence():
    three = rs.mcnemar(Y, CALLS | {"C": [0, 1, 0, 1, 1, 1, 0, 1]})
    text = text_of(rs.tabulate(three, "accuracy_difference", caption="Gains"))
    assert "None of the 3 pairwise comparisons showed a difference in accuracy (Table" in text
