import pandas as pd
import pytest

import radstats as rs

Y = [0, 0, 0, 0, 1, 1, 1, 1]
SCORES = {"A": [1, 2, 3, 6, 4, 5, 7, 8], "B": [1, 2, 7, 8, 3, 4, 5, 6]}
CALLS = {"A": [0, 0, 0, 1, 1, 1, 1, 1], "B": [0, 0, 1, 1, 0, 0, 0, 1]}


def lines(table):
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
    assert list(table.to_frame())[1:] == headings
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
