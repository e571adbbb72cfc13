"""A model pairs each row, and each part, only with what belongs to it."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import linreg

FRAME = pd.DataFrame({"a": [1, 2, 3, 4, 5], "b": [1, 0, 3, 1, 7], "y": [2, 4, 5, 4, 9]})
A, B, Y = FRAME.a, FRAME.b, FRAME.y


@pytest.mark.parametrize(
    "call",
    [
        lambda: linreg.lm({"a": A, "b": B[::-1]}, Y),
        lambda: linreg.lm(A, list(Y), weights=B[::-1]),
        lambda: linreg.lm("y ~ a", {"a": A, "y": Y}, weights=B[::-1]),
        lambda: linreg.lm(FRAME[["a", "b"]], Y).predict({"a": A, "b": B[::-1]}),
        lambda: linreg.lm(A, Y).residuals({"a": A[::-1]}, Y),
        lambda: linreg.lm("y ~ a", FRAME).residuals({"a": A[::-1], "y": Y}),
    ],
    ids=["X", "weights", "a formula's weights", "predict", "residuals", "a formula's residuals"],
)
def test_series_with_different_indexes_are_refused(call):
    with pytest.raises(linreg.DataError, match="different indexes"):
        call()


def test_the_index_of_an_unused_column_does_not_matter():
    data = {"a": A, "b": B[::-1], "y": Y}
    model = linreg.lm("y ~ a", data, weights=A)
    assert model == linreg.lm("y ~ a", FRAME, weights="a")
    assert list(model.residuals(data)) == list(model.residuals(FRAME))


def test_residuals_run_a_lazy_frame_once():
    frame = pl.DataFrame(FRAME.to_dict("list"))
    orders = iter([frame, frame.reverse()])
    lazy = frame.lazy().map_batches(lambda _: next(orders), projection_pushdown=False)
    model = linreg.lm("y ~ a", frame)
    assert list(model.residuals(lazy)) == list(model.residuals(frame))


@pytest.mark.parametrize("fit", [linreg.lm, linreg.ModelMoments])
def test_data_is_not_taken_in_place_of_y(fit):
    with pytest.raises(linreg.DataError, match="not both"):
        fit(A, Y, data=B)


@pytest.mark.parametrize("other", ["b ~ a", "log(y) ~ a"])
def test_parts_with_different_responses_are_refused(other):
    with pytest.raises(linreg.DataError, match="different terms"):
        linreg.ModelMoments("y ~ a", FRAME) + linreg.ModelMoments(other, FRAME)


def test_residuals_keep_the_digits_of_long_integers():
    far = FRAME.assign(y=Y + 2**60)
    expected = pytest.approx(linreg.lm(A, Y, degree=2).residuals(A, Y), rel=1e-11)
    assert linreg.lm(A, far.y, degree=2).residuals(A, far.y) == expected
    assert linreg.lm("y ~ a + I(a**2)", far).residuals(far) == expected


def test_durations_among_objects_are_refused():
    durations = [np.timedelta64(1, "s"), None, np.timedelta64(2, "m"), np.timedelta64(3, "h")]
    with pytest.raises(linreg.DataError, match="timedelta64 at index 0"):
        linreg.fit(durations, [1, 2, 3, 4])
