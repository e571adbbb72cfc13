"""A find is rebuilt from its stored values as the object that the port had, or not at all."""

import dataclasses
import datetime
import enum
import json
import math
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from hypothesis.extra.pandas import column, data_frames, indexes, series

from parity import Both
from parity.engine.search import drawing
from parity.engine.search.rebuilding import NotRebuiltError, builder_like
from parity.values import codec
from parity.values.plain import to_plain

FLOATS = st.floats(-9, 9)
Colour = enum.Enum("Colour", "RED GREEN")
LEVELS = pd.CategoricalDtype(["low", "high"])


class Point(NamedTuple):
    x: float
    tags: list


@dataclasses.dataclass
class Circle:
    radius: float
    area: float = dataclasses.field(init=False)

    def __post_init__(self):
        self.area = math.pi * self.radius**2


def rebuilt(strategy, value):
    samples = [example.args[0] for example in drawing.draw([strategy], 40)]
    stored = codec.decode(json.loads(json.dumps(codec.encode(to_plain(value)))))
    return builder_like(samples)(stored)


@pytest.mark.parametrize(
    ("strategy", "value"),
    [
        (st.floats(), -0.0),
        (st.floats(width=32).map(np.float32), np.float32(0.1)),
        (st.floats() | st.integers() | st.none(), 2**70),
        (st.text(), "naïve"),
        (st.complex_numbers(), 1 - 2j),
        (st.lists(FLOATS | st.none()), [1.25, None]),
        (st.lists(st.lists(st.integers(0, 9))), [[1, 2], [], [3]]),
        (st.lists(st.tuples(FLOATS, st.booleans())), [(1.25, True)]),
        (st.lists(FLOATS).map(tuple), (1.25,) * 60),
        (st.fixed_dictionaries({"b": FLOATS, "a": st.lists(FLOATS)}), {"b": 1.25, "a": [2.5]}),
        (st.dictionaries(st.text("abc"), FLOATS), {"cabbac": 1.25}),
        (arrays(float, (2, 2), elements=FLOATS), np.array([[1.25, 2], [3, 4]])),
        (st.dates(), datetime.date(2024, 2, 29)),
        (st.datetimes(), datetime.datetime(2024, 2, 29, 1, 2, 3, 4000)),
        (st.timedeltas(datetime.timedelta(0), datetime.timedelta(9)), datetime.timedelta(1, 5)),
        (st.sampled_from(Colour), Colour.GREEN),
        (st.sampled_from([Both("abs", abs), Both("exp", math.exp)]), Both("exp", math.exp)),
        (st.builds(Point, FLOATS, st.lists(st.text())), Point(1.25, ["a"])),
        (st.builds(Circle, FLOATS), Circle(1.25)),
        (series(elements=st.floats(), dtype=float), pd.Series([1.25, math.nan])),
        (
            st.lists(st.sampled_from(["low", "high"]), min_size=1).map(
                lambda labels: pd.Series(labels, dtype=LEVELS)
            ),
            pd.Series(["high"] * 30, dtype=LEVELS),
        ),
        (
            data_frames([column("x", FLOATS, float), column("n", st.integers(0, 9), int)]),
            pd.DataFrame({"x": [1.25], "n": [7]}),
        ),
    ],
    ids=lambda parameter: type(parameter).__name__,
)
def test_it_is_the_same_object(strategy, value):
    result = rebuilt(strategy, value)
    assert (type(result), repr(result)) == (type(value), repr(value))


@pytest.mark.parametrize(
    ("strategy", "value"),
    [
        (st.floats(), "of another type"),
        (st.lists(FLOATS, min_size=2) | arrays(float, 2, elements=FLOATS), [1.25, 2.5]),
        (st.lists(FLOATS | st.integers(0, 9)), [1, 2.5]),
        (FLOATS.map(lambda x: Both(f"Circle({x})", Circle(x))), Both("Circle(1.2)", Circle(1.2))),
        (
            st.datetimes(timezones=st.just(datetime.UTC)),
            datetime.datetime(2024, 2, 29, tzinfo=datetime.UTC),
        ),
        (
            series(elements=FLOATS, dtype=float, index=indexes(elements=st.integers(5, 99))),
            pd.Series([1.25], [7]),
        ),
    ],
    ids=["type", "list or array", "int or float", "Both", "zone", "index"],
)
def test_it_is_refused_if_its_values_leave_the_object_open(strategy, value):
    with pytest.raises(NotRebuiltError):
        rebuilt(strategy, value)
