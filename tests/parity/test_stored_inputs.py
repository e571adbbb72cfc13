"""The codec keeps every input, and tells a drift of its last bits from an edit."""

import contextlib
import dataclasses
import json
import math
from collections import namedtuple

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from parity.julia import wire
from parity.recordings import input_changes, store
from parity.values import codec
from parity.values.kinds import Record
from parity.values.plain import to_plain
from parity.values.replace import with_numbers

from samples import ROOT
from values import VALUES

V = np.array([1 / 3, 2.5, math.nan])
Point = namedtuple("Point", "x label")


@dataclasses.dataclass(frozen=True)
class Box:
    x: object


@given(VALUES)
def test_any_value_survives_json_and_the_wire(value):
    plain = to_plain(value)
    text = json.dumps(codec.encode(plain), allow_nan=False)
    assert json.dumps(codec.encode(codec.decode(json.loads(text)))) == text
    assert input_changes.is_same(codec.decode(json.loads(text)), plain)
    sent = wire.pack(codec.encode(plain, for_julia=True))
    assert input_changes.is_same(codec.decode(wire.unpack(sent)), plain)


def test_a_large_array_is_compact_and_keeps_its_bits_and_gaps():
    values = np.ma.masked_equal(
        np.r_[-0.0, math.nan, math.inf, 7, np.arange(2000) / 3].reshape(2, -1), 7
    )
    text = json.dumps(codec.encode(to_plain(values)))
    back = codec.decode(json.loads(text))
    assert back.filled(1).tobytes() == values.filled(1).tobytes()
    assert len(text) < 1.5 * values.nbytes


@given(
    st.recursive(
        st.sampled_from(
            [None, 1, -1, "array", "float64", "str", "dict", "record", "complex", "tuple"]
        ),
        lambda inner: (
            st.lists(inner, max_size=3)
            | st.dictionaries(
                st.sampled_from(
                    ["type", "dtype", "shape", "values", "base64", "items", "parts", "fields"]
                ),
                inner,
            )
        ),
    )
)
def test_a_damaged_tree_raises_only_what_the_reader_catches(tree):
    with contextlib.suppress(ValueError, TypeError):
        again = codec.encode(codec.decode(tree))
        assert codec.encode(codec.decode(again)) == again


@pytest.mark.parametrize(
    "holder",
    [
        lambda v: v,
        lambda v: v.tolist(),
        lambda v: {"a": (v[0], 3), "b": Point(v, "p"), "c": Box(v)},
        lambda v: pd.DataFrame(
            {"v": v, "kind": pd.Categorical(list("aba")), 5: [1, 2, 3]}, index=[7, 7, 9]
        ),
        lambda v: pd.Series(v, dtype="Float64"),
        lambda v: pl.DataFrame({"v": v, "n": [1, None, 3]}),
        lambda v: pa.table({"v": v, "s": list("abc")}),
    ],
)
def test_inputs_that_drifted_are_replaced_by_the_recorded_ones(holder):
    recorded = codec.decode(codec.encode(to_plain(holder(V))))
    near = holder(V + 4 * np.spacing(V))
    assert could_be_drift(recorded, near)
    assert not could_be_drift(recorded, holder(V * (1 + 1e-9)))
    rebuilt = with_numbers(near, recorded)
    assert type(rebuilt) is type(near)
    assert input_changes.is_same(recorded, to_plain(rebuilt))
    assert could_be_drift(recorded, near)


def could_be_drift(old, new):
    changes = list(input_changes.changes(to_plain(old), to_plain(new)))
    assert changes
    return all(change.could_be_drift for change in changes)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (10.0, 10),
        (1, True),
        (np.float64(8), np.float32(8)),
        ([1, 2], [np.int8(1), np.int8(2)]),
        (pl.Series([0.5]), pl.Series([0.5], dtype=pl.Float32)),
        (pa.array([0.5]), pa.array([0.5], pa.float32())),
        ([1 / 3, 1e-20], [1 / 3, 2e-20]),
        (0.0, -0.0),
        (0.0, 5e-324),
        (1j, complex(-0.0, 1)),
        (0.3, 0.1 + 0.2),
        (0.1, math.nextafter(0.1, 1)),
        ([0.3, 1.5], [0.1 + 0.2, 1.5]),
        (math.inf, 1.7976931348623157e308),
        (None, pd.NA),
        ([1.0, math.nan], [1.0, None]),
        (np.array([1, 2], np.int32), np.array([1, 2])),
        (np.array([0.5]), np.array([0.5], np.float32)),
        (np.array([1, 2]), np.array([1, 3])),
        (np.ones((2, 1)), [[1.0], [1.0]]),
        ((1.0, 2.0), [1.0, 2.0]),
        ({1: 2}, {1.0: 2}),
        (Record(a=1, b=2), Record(b=2, a=1)),
        (Record(a=1), {"a": 1}),
        (pd.Categorical(["a"], ["a", "b"]), pd.Categorical(["a"], ["b", "a"])),
    ],
)
def test_an_edit_is_not_drift_on_any_processor(old, new):
    assert not could_be_drift(old, new)
    assert not could_be_drift(new, old)


def test_a_sum_that_nearly_cancels_may_drift_as_far_as_its_terms():
    assert could_be_drift([10 / 3, 1 / 300], [10 / 3, 1 / 300 + 4e-16])


def test_an_integer_of_any_length_is_stored():
    huge = -math.factorial(2000)
    assert codec.decode(json.loads(json.dumps(codec.encode(huge)))) == huge


def test_the_powers_of_ten_from_logspace_may_drift():
    assert could_be_drift([1e-5, 1e-4], [9.999999999999999e-06, 1e-4])


@pytest.mark.parametrize("cells", [np.arange(5000), np.arange(5000) / 4, np.full(5000, "text")])
def test_a_large_input_that_cannot_drift_is_stored_as_a_digest(cells):
    text = json.dumps(codec.encode(input_changes.abridged(to_plain({"a": cells}))))
    assert len(text) < 200
    assert input_changes.is_same(codec.decode(json.loads(text)), to_plain({"a": cells.copy()}))
    for other in (np.r_[cells[:-1], np.zeros(1, cells.dtype)], cells.reshape(-1, 1)):
        assert not input_changes.is_same(codec.decode(json.loads(text)), to_plain({"a": other}))


def test_a_recording_of_format_1_opens_whole():
    path = ROOT / "tests/support/recording-format-1.json"
    content, recording = json.loads(path.read_bytes()), store.read(path)
    assert codec.encode(recording.result) == content["result"]
    assert codec.encode(recording.inputs) == content["inputs"]
    assert recording.sources.sources == content["sources"]
    assert recording.arbiter["result"]["skewness"] == pytest.approx(recording.result["skewness"])
