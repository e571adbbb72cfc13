import doctest
import inspect
import io
import operator
import pydoc
import re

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


@pytest.mark.parametrize("options", [[], ["--degree", 2]])
def test_a_point_given_twice_is_warned_of_once(options):
    printed = run("linreg", "fit", ARTICLE, *options, "--predict", 15, 15, 16).out
    assert printed.count("15 is an extrapolation") == printed.count("16 is an extrapolation") == 1


def test_help_lists_every_public_name():
    page = pydoc.plaintext.document(linreg)
    for name in set(linreg.__all__) - {"VARIANTS"}:
        assert f"    {name}(" in page or f"class {name}(" in page, name


@pytest.mark.parametrize(
    "name",
    [
        *("fit", "fit_file", "lm", "describe", "Moments", "ModelMoments"),
        *(
            f"{result}.{method}"
            for result in ("Fit", "Model")
            for method in ("confint", "predict", "residuals", "summary", "plot")
        ),
    ],
)
def test_help_names_each_parameter_and_its_examples_run(name):
    function = operator.attrgetter(name)(linreg)
    _, _, arguments = inspect.getdoc(function).partition("Args:")
    for parameter in inspect.signature(function).parameters.keys() - {"self"}:
        assert re.search(rf"^    [\w*, ]*\b{parameter}\b[\w, ]*:", arguments, re.M), parameter
    names = {public: getattr(linreg, public) for public in linreg.__all__}
    examples = doctest.DocTestParser().get_doctest(arguments, names, name, None, None)
    assert not doctest.DocTestRunner().run(examples).failed
