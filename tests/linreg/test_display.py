import io

import numpy as np
import pytest
from matplotlib.figure import Figure

import linreg

from commands import run
from samples import ARTICLE, X, Y


@pytest.mark.parametrize(
    ("suffix", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("PDF", b"%PDF")]
)
def test_plot_writes_each_format(tmp_path, suffix, start):
    assert run("linreg", "fit", ARTICLE, "--plot", tmp_path / f"out.{suffix}").code == 0
    assert (tmp_path / f"out.{suffix}").read_bytes().startswith(start)


@pytest.mark.parametrize(
    "place", [Figure.add_subplot, lambda figure: figure.add_axes((0.2, 0.2, 0.7, 0.7))]
)
def test_draws_on_the_callers_axes_with_names_as_text(place):
    name, figure = r"cost $\nonsense{ $", Figure()
    fit, ax = linreg.fit(name, "y", data={name: X, "y": Y}), place(figure)
    assert fit.plot(X, Y, ax) is ax
    figure.savefig(io.BytesIO())  # as mathematics, the name would raise here
    below = figure.axes[1]
    assert figure.bbox.contains(*below.xaxis.label.get_window_extent().min)
    assert below.get_xlabel() == name
    np.testing.assert_array_equal(below.collections[0].get_offsets()[:, 1], Y - (40 * X - 61))
    assert len(ax.get_legend().get_texts()) == 3


def test_many_points_become_a_density_that_counts_them_all():
    x, y = np.random.default_rng(0).normal(size=(2, 50_000))
    ax = linreg.fit(x, y).plot(x, y, Figure().add_subplot())
    assert ax.images[0].get_array().sum() == 50_000


def test_jupyter_shows_tables_with_names_as_text():
    page = linreg.fit("<b>", "y", data={"<b>": X, "y": Y})._repr_html_()
    assert "<td>13.3333</td>" in page
    assert "<b>" not in page
    assert "<th>median</th><td>137</td>" in linreg.describe(Y)._repr_html_()
