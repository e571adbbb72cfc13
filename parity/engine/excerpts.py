"""Cut large inputs down to the rows in question, on which an experiment takes next to no time."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from parity.compare.fields import LinedUp, Outputs, Rules
from parity.compare.walking import count_cells
from parity.engine.other_inputs import longest_axis, take_rows
from parity.engine.outputs import recorded_outputs
from parity.engine.port_runs import plain_inputs
from parity.recordings.input_changes import is_same
from parity.recordings.store import Recording
from parity.referee.probes import Element
from parity.values.kinds import Record

_MOST_CELLS = 100_000  # of inputs that are never cut down
_WITNESS_ROWS = 500  # they show whether a row's result depends on the rows that were left out


class ProbedCall(NamedTuple):
    """The inputs that an experiment runs on, Julia's answer to them, and where runs are read."""

    given: Record
    recording: Recording
    elements: Sequence[Element]

    def excerpt(self) -> "ProbedCall | None":
        """Return the rows of the elements and a sample of others, or None if that is no saving.

        An excerpt stands for the whole only on a side that `is_repeated_by` its run on it.
        """
        if count_cells(self.recording.inputs) <= _MOST_CELLS:
            return None
        length, wanted = longest_axis(self.given), []
        for field, at, _ in self.elements:
            if field.pair.positions is not None or field.pair.left.shape.count(length) != 1:
                return None
            wanted.append(at[field.pair.left.shape.index(length)])
        rows = np.union1d(wanted, np.random.default_rng(0).integers(length, size=_WITNESS_ROWS))
        if len(rows) > length / 2:
            return None
        elements = []
        for (field, at, _), rank in zip(self.elements, rows.searchsorted(wanted), strict=True):
            left, right = take_rows((field.pair.left, field.pair.right), length, rows)
            axis = field.pair.left.shape.index(length)
            cut = replace(field, pair=field.pair._replace(left=left, right=right))
            elements.append(Element(cut, (*at[:axis], int(rank), *at[axis + 1 :]), named_at=at))
        whole = (self.given, self.recording.result, self.recording.effects)
        given, result, effects = take_rows(whole, length, rows)
        cut_answer = dict(inputs=plain_inputs(given), result=result, effects=effects)
        return ProbedCall(given, replace(self.recording, **cut_answer), elements)

    def is_repeated_by(self, outputs: Outputs, rules: Rules, *, is_julias: bool) -> bool:
        """Return whether a run has, to the bit, its side's values in all the elements' fields."""
        run = LinedUp(recorded_outputs(self.recording), outputs, rules)
        pairs = (element.field.pair for element in self.elements)
        return all(
            is_same(pair.left if is_julias else pair.right, run.numbers_for(pair)) for pair in pairs
        )
