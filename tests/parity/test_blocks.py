"""An array that is worked through in blocks gives what it would give whole."""

import base64
import json

import numpy as np
import pytest

from parity import Tolerance
from parity.compare.fields import compare
from parity.values import codec

SHAPES = [(50_001,), (2, 20_000), (20_000, 2), (3, 101, 103)]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("order", "CF")
def test_a_lazy_tree_is_written_as_any_other(shape, order):
    cells = np.asarray(np.random.default_rng(0).random(shape), order=order)
    value = [cells, "text", np.ma.masked_less(cells, 0.1)]
    text = b"".join(codec.json_pieces(codec.encode(value, is_lazy=True), indent=1))
    assert text.decode() == json.dumps(codec.encode(value), indent=1)
    assert json.loads(text)[0]["base64"] == base64.b64encode(cells.tobytes()).decode()


@pytest.mark.parametrize("shape", SHAPES)
def test_a_difference_is_found_in_any_block(shape):
    rng = np.random.default_rng(0)
    julia = np.asfortranarray(rng.random(shape))
    for position in (0, 2**14 - 1, 2**14, julia.size - 1, *rng.integers(julia.size, size=20)):
        python = np.array(julia, order="C")
        python.flat[position] *= 2
        (field,) = compare(julia, python).failures
        assert (field.differing, field.worst) == (1, np.unravel_index(position, shape))


def test_a_fraction_in_one_block_keeps_the_counts_of_another_exact():
    rules = {"n": Tolerance(digits=3, reason="it is sampled")}
    julia = np.full(50_000, 1e6)
    assert compare({"n": julia}, {"n": julia + 1}, rules=rules).holds
    julia[-1] = 1e6 + 0.5
    assert not compare({"n": julia}, {"n": julia + 1}, rules=rules).holds
