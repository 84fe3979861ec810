import numpy as np

from radstats.figures.forest import ForestRow, forest_plot


def test_a_log_axis_holds_the_finite_limits_and_points_to_the_others():
    rows = [ForestRow("Heading"), ForestRow("a", 2, 0.5, 8), ForestRow("b", 3, 0, np.inf)]
    axes = forest_plot(rows, label="Odds ratio", reference=1, log=True).axes[0]
    low, high = axes.get_xlim()
    assert axes.get_xscale() == "log"
    assert 0.3 < low < 0.5 < 8 < high < 12
    arrows = {line.get_marker(): line.get_xydata().tolist() for line in axes.lines}
    assert (arrows["<"], arrows[">"]) == ([[low, 2]], [[high, 2]])
