import numpy as np
import pytest

from radstats.figures.calibration import calibration_plot
from radstats.figures.decision_curve import decision_curve_plot

X = np.linspace(0.1, 0.9, 5)


@pytest.mark.parametrize(("names", "bands_by_panel"), [("AB", [2]), ("ABCD", [1, 1, 1, 1])])
def test_bands_that_would_hide_each_other_get_a_panel_each(names, bands_by_panel):
    bands = dict.fromkeys(names, (X - 0.1, X + 0.1))
    for figure in (
        calibration_plot(dict.fromkeys(names, (X, X)), bands=bands),
        decision_curve_plot(X, dict.fromkeys(names, X), X, bands=bands),
    ):
        assert [len(axes.collections) for axes in figure.axes] == bands_by_panel
        assert all({*names} <= {line.get_label() for line in axes.lines} for axes in figure.axes)
