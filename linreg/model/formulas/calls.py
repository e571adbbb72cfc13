"""Call a function on columns that may have gaps, so that a missing value stays missing.

NumPy and pandas say that NaN > 4 is false, and `np.digitize` puts NaN in its last bin. Yet `fillna`
means to give a value there, and `shift` takes one from another row. A function's name doesn't tell
these apart, least of all that of a caller's own. So we call it again with values in the gaps.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from linreg.model.formulas import rowwise
from linreg.model.formulas.dates import as_days
from linreg.model.formulas.rowwise import Mask

_FAR = 1e30
_FAR_DAYS = 98_003  # from 1970: a Monday and a Sunday that dates in nanoseconds can still hold
_ODD_SHARE = 0.381966


@dataclass(frozen=True)
class Call:
    """A function with its arguments. Its operands are those that have a cell for each row."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    keywords: dict[str, Any]
    count: int  # of rows
    is_method: bool = False  # of the first argument

    @cached_property
    def operands(self) -> list[Any]:
        found: list[Any] = []
        self.with_operands(found.append)
        return found

    @cached_property
    def gaps(self) -> Mask:
        """The rows in which an operand is missing."""
        gaps = np.zeros(self.count, bool)
        for operand in self.operands:
            gaps |= rowwise.missing(operand)
        return gaps

    def with_operands(self, change: Callable[[Any], Any]) -> "Call":
        def visit(value: Any) -> Any:
            if type(value) in (list, tuple):
                return type(value)(map(visit, value))
            return change(value) if rowwise.has_rows(value, self.count) else value

        keywords = {name: visit(value) for name, value in self.keywords.items()}
        return replace(self, arguments=visit(self.arguments), keywords=keywords)

    def on_rows(self, rows: Mask) -> "Call":
        chosen = self.with_operands(lambda operand: rowwise.taken(operand, rows))
        return replace(chosen, count=int(rows.sum()))

    def run(self) -> Any:
        """Call the function on copies, since it may edit its arguments."""
        try:
            result = self._run_on(lambda array: array.copy())
        except TypeError:
            if not any(map(_is_unordered, self.operands)):
                raise
            # Text is held as categories, which take no new value, as in g.fillna("none").
            result = self._run_on(_as_text)
        if isinstance(result, list) and self.operands and len(result) == self.count:
            return pd.Series(result)
        if not isinstance(result, pd.Series) or len(result) != self.count:
            return result
        if self._maps_text_to_numbers(result):
            result = result.astype(np.float64)
        return _in_row_order(result)

    def _run_on(self, copy: Callable[[Any], Any]) -> Any:
        call = self.with_operands(lambda operand: rowwise.for_arrays(copy, operand))
        return self.function(*call.arguments, **call.keywords)

    def _maps_text_to_numbers(self, result: Any) -> bool:
        """pandas keeps `g.map({"a": 1, "b": 5})` as categories, which would make a factor."""

        def kinds(values: list[Any]) -> set[bool]:
            held = filter(rowwise.is_categorical, values)
            return {value.dtype.categories.dtype.kind in "biuf" for value in held}

        return kinds([result]) == {True} and kinds(self.operands) == {False}


def keeping_gaps(call: Call) -> Any:
    """Return the call's result, blank in each row where it took a gap for an ordinary value."""
    if not call.gaps.any():
        return call.run()
    if any(_is_undecided(operand, call) for operand in call.operands):
        return _where_decided(call)
    try:
        result = call.run()
    except MemoryError:
        raise
    except Exception:  # as x.astype(int) does at a gap; any other fault is raised again
        if call.gaps.all():
            return np.full(call.count, np.nan)
        return _around_gaps(call)
    if not rowwise.has_rows(result, call.count):
        is_spoilt = isinstance(result, float | np.ndarray) and np.all(pd.isna(result))
        return _around_gaps(call) if is_spoilt and not call.gaps.all() else result
    is_missing = rowwise.missing(result)
    if is_missing.all() and not call.gaps.all() and not call.is_method:
        return _around_gaps(call)  # one gap has spoilt a total, and so every row
    filled = call.gaps & ~is_missing
    if not filled.any():
        return result
    mistaken = _mistaken_rows(call, result, filled, ~is_missing & ~call.gaps)
    return rowwise.blanked(result, filled & (mistaken | _spells_nan(result)))


def spread_by_gaps(call: Call, is_missing: Mask) -> Mask:
    """Return the rows that lack a result only for a gap in another row, as in a running sum."""
    if call.gaps.any() and not call.gaps.all():
        complete = call.gaps.argmin()
        with suppress(Exception):  # a function need not take a value in another row's place
            filled = _with_gaps_filled(call, lambda column: column.iloc[complete]).run()
            return is_missing & ~rowwise.missing(filled)
    return np.zeros(call.count, bool)


def _is_undecided(operand: Any, call: Call) -> bool:
    """Tell whether it is a condition with gaps. Its own methods know what to do with those."""
    if call.is_method and operand is call.arguments[0]:
        return False
    return rowwise.is_boolean(operand) and bool(rowwise.missing(operand).any())


def _where_decided(call: Call) -> Any:
    """Keep the rows that come out alike whether the undecided conditions are true or false."""

    def supposing(truth: bool) -> Any:
        def decide(operand: Any) -> Any:
            return operand.fillna(truth).astype(bool) if _is_undecided(operand, call) else operand

        return keeping_gaps(call.with_operands(decide))

    if_false, if_true = supposing(False), supposing(True)
    if not rowwise.has_rows(if_false, call.count):
        return if_false
    return rowwise.blanked(if_false, rowwise.differing(if_false, if_true))


def _around_gaps(call: Call) -> Any:
    """Call the function on the complete rows alone."""
    complete = call.on_rows(~call.gaps)
    result = complete.run()
    if not rowwise.has_rows(result, complete.count):
        return result
    places = np.maximum(np.cumsum(~call.gaps) - 1, 0)
    return rowwise.blanked(rowwise.taken(result, places), call.gaps)


def _mistaken_rows(call: Call, result: Any, filled: Mask, is_complete: Mask) -> Mask:
    """Return the `filled` rows where the missing cell matters, and yet is treated like a number.

    Where the result is the same for every stand-in, the cell doesn't matter. Where it is the same
    for none that we make up, the function tells a gap from a value, and fills it on purpose.
    """
    matters, is_like_a_value = np.zeros((2, call.count), bool)
    for is_made_up, choose in _stand_ins(call, result, is_complete):
        with suppress(Exception):  # a function need not take a value that we make up
            differs = rowwise.differing(result, _with_gaps_filled(call, choose).run())
            matters |= differs
            if is_made_up:
                is_like_a_value |= ~differs
        undecided = filled & ~(matters & is_like_a_value)
        if not (undecided if is_made_up else undecided & is_like_a_value).any():
            break
    return matters & is_like_a_value


def _spells_nan(result: Any) -> Mask | bool:
    """Return the rows where a gap was only made into text, as str() does."""
    is_text = isinstance(result, pd.Series | np.ndarray) and result.dtype.kind in "OU"
    return is_text and result.ndim == 1 and pd.Series(result).isin(["nan"]).to_numpy()


def _stand_ins(
    call: Call, result: Any, is_complete: Mask
) -> Iterator[tuple[bool, Callable[[Any], Any]]]:
    """Yield ways to choose a value for a column's gaps, each with whether it is made up."""
    yield True, lambda column: _made_up(column, -_FAR, "")
    yield True, lambda column: _made_up(column, _FAR, "\U0010ffff")
    yield True, lambda column: _made_up(column, _odd_value_within(column), "")
    # The cells of two rows with different results show what no guess could, as for x == 3.
    if is_complete.any():
        first = is_complete.argmax()
        everywhere = rowwise.taken(result, np.full(len(is_complete), first))
        other = (is_complete & rowwise.differing(result, everywhere)).argmax()
        yield False, lambda column: column.iloc[first]
        yield False, lambda column: column.iloc[other]
    # No row need pass a test such as x.between(3, 6), but its first argument does.
    if call.is_method and len(call.arguments) > 1 and rowwise.is_boolean(result):
        yield (
            False,
            lambda column: pd.Series(np.ravel(call.arguments[1])[:1], dtype=column.dtype)[0],
        )


def _made_up(column: Any, number: float, text: str) -> Any:
    """Return the number, the text, or that number of days, as suits the column's type."""
    if column.dtype.kind not in "mM":
        return number if column.dtype.kind == "f" else text
    duration = pd.Timedelta(seconds=round(np.clip(number, -_FAR_DAYS, _FAR_DAYS) * 86_400))
    return duration if column.dtype.kind == "m" else pd.Timestamp(0, tz=column.dt.tz) + duration


def _odd_value_within(column: Any) -> float:
    if column.dtype.kind not in "fmM":
        return 0.0
    column = as_days(column)
    low, high = np.nan_to_num([column.min(), column.max()])
    return float(low + _ODD_SHARE * ((high - low) or 1))


def _with_gaps_filled(call: Call, choose: Callable[[Any], Any]) -> Call:
    def fill(array: Any) -> Any:
        if array.ndim != 1 or rowwise.is_boolean(array):
            return array
        if not (is_missing := rowwise.missing(array)).any():
            return array
        column = pd.Series(array, copy=False)
        if column.dtype == np.float64:  # which NumPy fills several times as quickly
            cells = np.where(is_missing, choose(column), column.to_numpy())
            column = pd.Series(cells, column.index, name=column.name, copy=False)
        else:
            column = _as_text(column)
            column[is_missing] = choose(column)
        return column.to_numpy() if isinstance(array, np.ndarray) else column

    return call.with_operands(lambda operand: rowwise.for_arrays(fill, operand))


def _is_unordered(value: Any) -> bool:
    return rowwise.is_categorical(value) and not value.dtype.ordered


def _as_text(array: Any) -> Any:
    return array.astype(object) if _is_unordered(array) else array.copy()


def _in_row_order(column: Any) -> Any:
    """Undo the reordering of a computation by groups, whose index still names each row."""
    rows, places = pd.RangeIndex(len(column)), column.index.get_level_values(-1)
    if column.index.equals(rows):
        return column
    if places.dtype.kind == "i" and places.sort_values().equals(rows):
        column = column.iloc[places.argsort()]
    return column.reset_index(drop=True)
