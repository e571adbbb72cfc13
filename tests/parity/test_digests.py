"""A large computed input is known again after drift, but never after an edit."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from parity.recordings import input_changes
from parity.values import codec
from parity.values.input_columns import InputColumns
from parity.values.kinds import Problem
from parity.values.plain import to_plain
from parity.values.replace import with_numbers

ROWS = 3_000


@st.composite
def computed(draw):
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    cells = rng.normal(size=ROWS)
    cells = draw(st.sampled_from([cells, cells + 1e9, np.exp(20 * cells), cells * (cells > 0)]))
    cells[:3] = 2.0 ** rng.integers(-3, 3), np.nan, np.inf
    return rng, cells * draw(st.sampled_from([1, 2.0**-600, 2.0**600]))


def stored(value, **options):
    return json.dumps(codec.encode(value, **options))


def change(old, new):
    return next(
        input_changes.changes(codec.decode(json.loads(stored(input_changes.abridged(old)))), new),
        None,
    )


@given(computed())
def test_last_bits_may_drift(drawn):
    rng, cells = drawn
    assert len(stored(input_changes.abridged(cells))) < 1_000
    assert change(cells, cells.copy()) is None
    moved, is_number = cells.copy(), np.isfinite(cells) & (cells != 0)
    moved.view(np.int64)[is_number] += rng.integers(-3, 4, is_number.sum())
    assert change(cells, moved).could_be_drift


@given(computed(), st.sampled_from([-1, 1]))
def test_an_edit_to_one_cell_is_no_drift(drawn, sign):
    rng, cells = drawn
    row = rng.choice(np.flatnonzero(np.isfinite(cells) & (cells != 0)))
    finite = cells[np.isfinite(cells)]
    step = min(
        abs(cells[row]) * 1e-5, 4e-11 * np.ptp(finite) + 1200 * np.spacing(abs(finite).max())
    )
    for value in (cells[row] + sign * step, -cells[row], 0, np.nan, np.inf):
        edited = cells.copy()
        edited[row] = value
        assert not change(cells, edited).could_be_drift


def test_another_shape_order_type_gap_or_sign_of_zero_is_no_drift():
    cells = np.r_[np.random.default_rng(0).normal(size=ROWS - 1), 0]
    gap, negative_zero = np.ma.masked_equal(cells, 0), np.r_[cells[:-1], -0.0]
    for other in (
        cells[:99],
        cells.reshape(2, -1),
        cells[::-1],
        np.float32(cells),
        gap,
        negative_zero,
        1,
    ):
        assert not change(cells, other).could_be_drift


def test_a_matrix_with_a_column_of_ones_may_drift():
    for rows in range(900, 1500, 37):
        x, ones = np.exp(np.linspace(0.1, 2, rows)), np.ones(rows)
        assert change(np.c_[ones, x], np.c_[ones, np.nextafter(x, 9)]).could_be_drift


def test_whole_numbers_never_drift():
    seconds = 1.7e9 + np.arange(ROWS) // 2
    for count in (9, ROWS):
        assert not change(seconds[:count], np.nextafter(seconds[:count], 0)).could_be_drift


SHAPES = {
    "rows": lambda cells: cells.reshape(-1, 3).tolist(),
    "short columns": lambda cells: pd.DataFrame(cells.reshape(300, -1)).add_prefix("x"),
    "sparse": lambda cells: sparse.csr_array(cells.reshape(300, -1)),
    "beside many levels": lambda cells: (cells, pd.Categorical(np.arange(ROWS).astype(str))),
    "beside gaps": lambda cells: (cells, pd.Series([None] * ROWS)),
}


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_any_large_input_is_abridged(shape):
    cells = np.random.default_rng(0).normal(size=10 * ROWS)
    old, drifted = to_plain(shape(cells)), shape(np.nextafter(cells, 9))
    assert len(stored(input_changes.abridged(old))) < 40_000
    assert change(old, old) is None
    assert change(old, to_plain(drifted)).could_be_drift
    assert not change(old, to_plain(shape(cells * (1 + 1e-9)))).could_be_drift
    assert input_changes.is_same(
        to_plain(with_numbers(drifted, input_changes.abridged(old))), to_plain(drifted)
    )


def test_rows_are_not_their_matrix():
    matrix = np.random.default_rng(0).normal(size=(ROWS, 2))
    assert not change(matrix, list(matrix)).could_be_drift
    assert not change(list(matrix), matrix).could_be_drift


def test_a_sum_may_drift_by_the_ulps_of_its_terms():
    terms = np.random.default_rng(0).normal(size=(ROWS, 5))
    assert change(terms.sum(axis=1), terms[:, ::-1].sum(axis=1)).could_be_drift


@pytest.mark.parametrize("has_gaps", [False, True])
def test_a_models_problem_names_the_columns_that_are_inputs(has_gaps):
    x, y = np.random.default_rng(0).normal(size=(2, ROWS))
    counts, used = np.arange(ROWS), np.arange(ROWS) >= 5 * has_gaps
    table = to_plain(
        {
            "x": np.ma.array(x, mask=~used),
            "y": y,
            "unused": np.ma.masked_less(x, -2),
            "both": np.c_[counts, counts],
        }
    )
    ones = np.ones(used.sum())
    matrix = np.c_[ones, x[used], counts[used], x[used] > 0]
    problem = Problem("Normal", "Identity", matrix, y[used], ones, ones, 0 * ones, True)
    text = stored(problem, inputs=InputColumns(table))
    assert len(text) < 3_000
    assert stored(codec.decode(json.loads(text), inputs=InputColumns(table))) == stored(problem)
    assert codec.decode(json.loads(text)) is None
