import numpy as np

from radstats.figures.lasso import lasso_cv_plot, lasso_path_plot
from radstats.figures.selection import selection_frequency_plot


def test_the_most_selected_of_many_long_names_fit_inside_the_figure():
    names = [f"wavelet-LLH_gldm_{'LargeDependence' * 6}_{j}" for j in range(851)]
    figure = selection_frequency_plot(names, np.linspace(0, 1, 851), threshold=0.5)
    figure.draw_without_rendering()
    axes = figure.axes[0]
    labels = axes.get_yticklabels()
    assert [int(label.get_text().rpartition("_")[2]) for label in labels] == [*range(850, 825, -1)]
    assert min(label.get_window_extent().x0 for label in labels) >= 0
    assert axes.get_position().width > 0.35
    assert "top 25" in axes.get_xlabel()


def test_group_frequencies_order_the_bars():
    figure = selection_frequency_plot(["a", "b"], [0.4, 0.3], group_frequencies=[0.4, 0.9])
    assert [bar.get_width() for bar in figure.axes[0].patches] == [0.3, 0.4, 0.9, 0.4]


def test_the_path_names_the_features_of_the_chosen_penalty():
    path = [[0, 0, 0], [0.1, -0.5, 0], [0.2, -0.9, 2]]
    figure = lasso_path_plot([1, 0.1, 0.01], path, ["_a", "$b$", "c"], penalty=0.1)
    assert [text.get_text() for text in figure.axes[0].get_legend().get_texts()] == ["$b$", "_a"]


def test_the_penalty_axis_has_plain_numbers():
    figure = lasso_cv_plot([0.2, 0.1, 0.04], [3, 2, 2.5], [0.1] * 3, penalty=0.1)
    figure.draw_without_rendering()
    assert {"0.2", "0.1", "0.05"} <= {text.get_text() for text in figure.axes[0].get_xticklabels()}
