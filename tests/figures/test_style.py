import warnings

import matplotlib
import pytest
from matplotlib import font_manager
from PIL import Image

from radstats.figures.style import new_figure, styled


@styled
def bars(*names):
    figure = new_figure()
    figure.subplots().barh(names, range(1, len(names) + 1))
    return figure


@pytest.mark.parametrize("suffix", ["png", "tiff"])
def test_bitmaps_are_300_dpi_whatever_the_users_settings(tmp_path, suffix):
    with matplotlib.rc_context({"savefig.dpi": 72}):
        bars("a").savefig(tmp_path / f"f.{suffix}")
        assert matplotlib.rcParams["savefig.dpi"] == 72
    with Image.open(tmp_path / f"f.{suffix}") as image:
        assert image.width == 3.5 * 300
        assert float(image.info["dpi"][0]) == pytest.approx(300, abs=0.01)
    assert (tmp_path / f"f.{suffix}").stat().st_size < 500_000


def test_vector_files_keep_text_literal_and_embed_truetype(tmp_path):
    figure = bars(r"$\nonsense{$", "a_b & 5% <2")
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(tmp_path / "f.svg")
    assert r">$\nonsense{$<" in (tmp_path / "f.svg").read_text(encoding="utf-8")
    figure.savefig(tmp_path / "f.pdf")
    assert b"/FontFile2" in (tmp_path / "f.pdf").read_bytes()


def test_an_axis_made_logarithmic_later_has_plain_ticks_in_house_size():
    figure = bars("a")
    axes = figure.axes[0]
    axes.set(xscale="log", xlim=(0.01, 100))
    figure.draw_without_rendering()
    ticks = axes.get_xticklabels()
    assert {"0.01", "1", "100"} <= {tick.get_text() for tick in ticks}
    assert {tick.get_fontsize() for tick in ticks} == {8}


def test_chinese_labels_find_a_font(tmp_path):
    if not any("CJK" in name or "WenQuanYi" in name for name in font_manager.get_font_names()):
        pytest.skip("no Chinese font is installed")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        bars("肺结节").savefig(tmp_path / "f.png")
    assert not [warning for warning in caught if "missing from" in str(warning.message)]
