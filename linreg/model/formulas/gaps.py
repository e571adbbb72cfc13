"""Call a function on columns that may have gaps, so that a missing value stays missing.

NumPy and pandas say that NaN > 4 is false, and `np.digitize` puts NaN in its last bin. Yet `fillna`
means to give a value there, and `shift` takes one from another row. A function's name doesn't tell
these apart, least of all that of a caller's own. So we call it again with values in the gaps.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from linreg.model.formulas import rowwise, spelling
from linreg.model.formulas.calls import ColumnCall, editable_copy
from linreg.model.formulas.dates import as_days
from linreg.model.formulas.rowwise import Mask

ODD_SHARE = 0.381966  # makes a number that no code is likely to single out
_FAR = 1e30
_FAR_DAYS = 98_003  # from 1970: a Monday and a Sunday that dates in nanoseconds can still hold
_FIRST_TEXT = "\x01"  # and not "", which is a usual label for a gap
_LAST_TEXT = "\U0010ffff"
_GAP_AS_TEXT = re.compile("|".join(map(str, (np.nan, pd.NaT, pd.NA))))


class _StandIn(NamedTuple):
    """A way to fill a column's gaps."""

    choose: Callable[[Any], Any]  # gives the value for a column
    is_made_up: bool  # rather than taken from the data or the code


def run_keeping_gaps(call: ColumnCall) -> Any:
    """Return the call's result, blank in each row where it took a gap for an ordinary value."""
    if not call.gaps.any():
        return call.run()
    if any(_is_undecided(operand, call) for operand in call.operands):
        return _run_where_decided(call)
    try:
        result = call.run()
    except MemoryError:
        raise
    except Exception:  # as x.astype(int) does at a gap; any other fault is raised again
        return np.full(call.count, np.nan) if call.gaps.all() else _run_around_gaps(call)
    if _is_spoilt_by_gaps(call, result):
        return _run_around_gaps(call)
    if not rowwise.has_rows(result, call.count):
        return result
    has_value = ~rowwise.missing(result)
    filled = call.gaps & has_value
    if not filled.any():
        return result
    mistaken = _mistaken_rows(call, result, filled, has_value & ~call.gaps)
    spelt = _rows_that_spell_a_gap(call, result, filled & ~mistaken)
    return rowwise.blanked(result, (filled & mistaken) | spelt)


def undefined_rows(call: ColumnCall, is_missing: Mask) -> Mask:
    """Return the rows where the call's result `is_missing` for no gap, and for no lag's start."""
    undefined = is_missing & ~call.gaps & ~_rows_reached_by_gaps(call, is_missing)
    if undefined.any() and _leaves_gaps_by_position(call, ~is_missing):
        return np.zeros(call.count, bool)
    return undefined


def _rows_reached_by_gaps(call: ColumnCall, is_missing: Mask) -> Mask:
    """Return the rows that lack a result only for a gap in another row, as in a running sum."""
    if call.gaps.any() and not call.gaps.all():
        complete = call.gaps.argmin()
        with suppress(Exception):  # a function need not take a value in another row's place
            filled = _with_gaps_filled(call, lambda column: column.iloc[complete]).run()
            return is_missing & ~rowwise.missing(filled)
    return np.zeros(call.count, bool)


def _leaves_gaps_by_position(call: ColumnCall, has_value: Mask) -> bool:
    """Tell a lag from a logarithm: on the rows that got a value, only the lag leaves gaps again."""
    if has_value.any():
        with suppress(Exception):  # a function need not take fewer rows
            return bool(rowwise.missing(call.on_rows(has_value).run()).any())
    return False


def _is_undecided(operand: Any, call: ColumnCall) -> bool:
    """Tell whether an operand is a condition with gaps, and not the owner of the method called."""
    if call.is_method and operand is call.arguments[0]:  # its own methods know what to do
        return False
    return rowwise.is_boolean(operand) and bool(rowwise.missing(operand).any())


def _run_where_decided(call: ColumnCall) -> Any:
    """Return the result where it is the same whether the undecided conditions are true or false."""

    def supposing(truth: bool) -> Any:
        def decide(operand: Any) -> Any:
            return operand.fillna(truth).astype(bool) if _is_undecided(operand, call) else operand

        return run_keeping_gaps(call.with_operands(decide))

    if_false, if_true = supposing(False), supposing(True)
    if not rowwise.has_rows(if_false, call.count):
        return if_false
    return rowwise.blanked(if_false, rowwise.differing(if_false, if_true))


def _is_spoilt_by_gaps(call: ColumnCall, result: Any) -> bool:
    """Tell whether some gaps have made a total missing, and with it the whole result."""
    if call.gaps.all():
        return False
    if rowwise.has_rows(result, call.count):
        return not call.is_method and bool(rowwise.missing(result).all())
    return isinstance(result, float | np.ndarray) and bool(np.all(pd.isna(result)))


def _run_around_gaps(call: ColumnCall) -> Any:
    """Call the function on the complete rows alone, and leave the others blank."""
    complete = call.on_rows(~call.gaps)
    result = complete.run()
    if not rowwise.has_rows(result, complete.count):
        return result
    places = np.maximum(np.cumsum(~call.gaps) - 1, 0)
    return rowwise.blanked(rowwise.taken(result, places), call.gaps)


def _mistaken_rows(call: ColumnCall, result: Any, filled: Mask, is_complete: Mask) -> Mask:
    """Return the `filled` rows where the missing cell matters, and yet is treated like a number.

    Where the result is the same for every stand-in, the cell doesn't matter. Where it is the same
    for none that we make up, the function tells a gap from a value, and fills it on purpose.
    """
    matters, is_like_a_value = np.zeros((2, call.count), bool)
    for stand_in in _stand_ins(call, result, is_complete):
        with suppress(Exception):  # a function need not take a value that we make up
            differs = rowwise.differing(result, _with_gaps_filled(call, stand_in.choose).run())
            matters |= differs
            if stand_in.is_made_up:
                is_like_a_value |= ~differs
        may_change = filled & ~(matters & is_like_a_value)
        if not stand_in.is_made_up:  # the made-up ones come first
            may_change &= is_like_a_value
        if not may_change.any():
            break
    return matters & is_like_a_value


def _rows_that_spell_a_gap(call: ColumnCall, result: Any, filled: Mask) -> Mask:
    """Return the `filled` rows where a gap was only made into text, as by str(v) or f"k{v}"."""
    spelt = np.zeros(call.count, bool)
    if rowwise.kind_of(result) not in "OU" or np.ndim(result) != 1 or not filled.any():
        return spelt
    texts = np.asarray(result, object)[filled]
    spelt[filled] = spelling.copies_a_gap(call, texts, filled)
    unsettled = filled & ~spelt
    spelt[unsettled] = _spells_a_computed_gap(call, texts[~spelt[filled]], unsettled)
    return spelt


def _spells_a_computed_gap(call: ColumnCall, texts: Any, rows: Mask) -> Mask:
    """Tell which texts spell a gap that can't be respelt, such as NaT or the NaN of `v % 3`."""
    given = [value for value in (*call.arguments, *call.keywords.values()) if type(value) is str]
    suspects = {text for text in map(str, texts) if _GAP_AS_TEXT.search(text)}.difference(given)
    if not suspects:
        return np.zeros(len(texts), bool)
    is_spelt = np.isin(texts, list(filter(_GAP_AS_TEXT.fullmatch, suspects)))
    with suppress(Exception):  # a function need not take a value that we make up
        lows, highs = (_texts_with(call, choose)[rows] for choose in (_lowest, _highest))
        is_spelt |= [
            text in suspects and _shows_the_cell(text, low, high)
            for text, low, high in zip(texts, lows, highs, strict=True)
        ]
    return is_spelt


def _texts_with(call: ColumnCall, choose: Callable[[Any], Any]) -> Any:
    """Return the call's result as objects, with the value that `choose` gives in every gap."""
    result = _with_gaps_filled(call, choose, conditions_too=True).run()
    return np.asarray(result, object)


def _shows_the_cell(text: str, low: str, high: str) -> bool:
    """Tell "knan" from "banana": two stand-ins put different texts where it spells a gap."""
    pattern = ".*".join(map(re.escape, _GAP_AS_TEXT.split(text)))
    return low != high and any(re.fullmatch(pattern, other) for other in (low, high))


def _stand_ins(call: ColumnCall, result: Any, is_complete: Mask) -> Iterator[_StandIn]:
    """Yield the ways to fill gaps that may show whether they matter."""
    for choose in (_lowest, _highest, _odd):
        yield _StandIn(choose, is_made_up=True)
    # The cells of two rows with different results show what no guess could, as for x == 3.
    if is_complete.any():
        first = is_complete.argmax()
        everywhere = rowwise.taken(result, np.full(len(is_complete), first))
        other = (is_complete & rowwise.differing(result, everywhere)).argmax()
        yield _StandIn(lambda column: column.iloc[first], is_made_up=False)
        yield _StandIn(lambda column: column.iloc[other], is_made_up=False)
    # No row need pass a test such as x.between(3, 6), but its first argument does.
    if call.is_method and len(call.arguments) > 1 and rowwise.is_boolean(result):
        yield _StandIn(lambda column: _as_cell(call.arguments[1], column), is_made_up=False)


def _lowest(column: Any) -> Any:
    return _made_up(column, -_FAR, _FIRST_TEXT)


def _highest(column: Any) -> Any:
    return _made_up(column, _FAR, _LAST_TEXT)


def _odd(column: Any) -> Any:
    return _made_up(column, _odd_value_within(column), _FIRST_TEXT)


def _made_up(column: Any, number: float, text: str) -> Any:
    """Return the number, its sign, the text, or that number of days, as suits the column."""
    if column.dtype.kind == "b":
        return number > 0
    if column.dtype.kind not in "mM":
        return number if column.dtype.kind == "f" else text
    duration = pd.Timedelta(seconds=round(np.clip(number, -_FAR_DAYS, _FAR_DAYS) * 86_400))
    return duration if column.dtype.kind == "m" else pd.Timestamp(0, tz=column.dt.tz) + duration


def _odd_value_within(column: Any) -> float:
    """Return an unremarkable number in the range of a column's numbers or days."""
    if column.dtype.kind not in "fmM":
        return 0.0
    numbers = as_days(column)
    low, high = np.nan_to_num([numbers.min(), numbers.max()])
    return float(low + ODD_SHARE * ((high - low) or 1))


def _as_cell(argument: Any, column: Any) -> Any:
    """Return an argument, or the first item of a list, in the column's type."""
    return pd.Series(np.ravel(argument)[:1], dtype=column.dtype).iloc[0]


def _with_gaps_filled(
    call: ColumnCall, choose: Callable[[Any], Any], *, conditions_too: bool = False
) -> ColumnCall:
    """Return the call with the value that `choose` gives for each column in that column's gaps."""

    def fill(array: Any) -> Any:
        if array.ndim != 1 or (rowwise.is_boolean(array) and not conditions_too):
            return array
        if not (is_missing := rowwise.missing(array)).any():
            return array
        column = pd.Series(array, copy=False)
        if column.dtype == np.float64:  # which NumPy fills several times as quickly
            cells = np.where(is_missing, choose(column), column.to_numpy())
            column = pd.Series(cells, column.index, name=column.name, copy=False)
        else:
            column = editable_copy(column)
            column[is_missing] = choose(column)
        return column.to_numpy() if isinstance(array, np.ndarray) else column

    return call.with_operands(lambda operand: rowwise.for_arrays(fill, operand))
