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


@pytest.mark.parametrize(
    ("x", "label"),
    [
        (np.array(["2024-01-01", "2024-06-01", "2025-01-01"], "M8[D]"), "x"),
        (np.array(["2024-01-01", "2025-01-01", "9999-12-31"], "M8[D]"), "x (year)"),
        (np.array(["0001-01-01", "0001-01-02", "0001-01-04"], "M8[D]"), "x (year)"),
        (np.datetime64("2024-01-01", "ns") + np.array([0, 1, 3]), "x (seconds from 2024-01-01)"),
        (10**18 + np.array([1, 2, 4]), "x (from 1000000000000000001)"),
    ],
)
def test_any_dates_are_drawn_apart(x, label):
    figure = Figure()
    ax = linreg.fit(x, [1, 3, 2]).plot(x, [1, 3, 2], figure.add_subplot())
    figure.savefig(io.BytesIO())
    assert figure.axes[1].get_xlabel() == label
    assert (np.diff(ax.collections[0].get_offsets()[:, 0]) > 0).all()


def test_long_names_leave_the_whole_equation_in_the_picture():
    x, y, figure = "W" * 200, "M" * 200, Figure(figsize=(7.5, 6), layout="constrained")
    ax = linreg.fit(x, y, data={x: X, y: -Y / 7e9}).plot(X, -Y / 7e9, figure.add_subplot())
    figure.savefig(io.BytesIO())
    assert "8.71429e-09 - 5.71429e-09 * W" in ax.get_title()
    for text in (ax.title, ax.yaxis.label, figure.axes[1].xaxis.label):
        assert figure.bbox.count_contains(text.get_window_extent().corners()) == 4
