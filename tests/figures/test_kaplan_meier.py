import numpy as np
import pytest
from matplotlib.colors import rgb_to_hsv, to_rgb
from scipy.stats import norm

from radstats.figures.kaplan_meier import group_colours, kaplan_meier_plot


def test_curve_and_limits_match_survfit(reference):
    r = reference("time_to_event")["tied"]
    rows = np.array(r["data"]["time"], float), np.array(r["data"]["status"], float)
    axes = kaplan_meier_plot({"All": rows}, reach=norm.ppf(0.975)).axes[0]
    curve = dict(axes.lines[0].get_xydata())
    assert [curve[t] for t in (3, 12, 20)] == pytest.approx(r["curve"]["surv"], abs=1e-12)
    outline = axes.collections[0].get_paths()[0].vertices
    for t, lower, upper in zip((3, 12, 20), r["curve"]["lower"], r["curve"]["upper"], strict=True):
        heights = outline[outline[:, 0] == t, 1]
        assert all(np.abs(heights - limit).min() < 1e-10 for limit in (lower, upper))


def test_numbers_at_risk_with_an_empty_group():
    groups = {
        "_low $1$": (np.array([6.0, 2, 2, 4]), np.array([0.0, 1, 0, 1])),
        "Middle": (np.array([]), np.array([])),
    }
    axes, table = kaplan_meier_plot(groups, cumulative=True).axes
    assert axes.lines[0].get_ydata() == pytest.approx([0, 1 / 4, 5 / 8, 5 / 8])
    assert [text.get_text() for text in table.texts] == [*"4442211", *"0000000"]
    assert [text.get_text() for text in axes.get_legend().get_texts()] == ["_low $1$"]


@pytest.mark.parametrize("n_groups", range(2, 11))
def test_no_group_is_green_and_the_last_is_red(n_groups):
    hues = 360 * rgb_to_hsv([to_rgb(colour) for colour in group_colours(n_groups)])[:, 0]
    assert len(set(group_colours(n_groups))) == n_groups
    assert not ((hues > 70) & (hues < 180)).any()
    assert hues[-1] > 340
