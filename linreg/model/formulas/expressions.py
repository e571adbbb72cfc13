"""Run a factor's code on all the rows, and watch what each step does with missing values.

Each operator and call goes through a method of `_Steps`. That tells a gap, which drops its row,
from a value that is undefined, which is refused.
"""

import operator
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from formulaic.transforms.contrasts import Contrasts

from linreg.errors import DataError
from linreg.model.formulas import gaps, rowwise
from linreg.model.formulas.calls import ColumnCall
from linreg.model.formulas.dates import as_days, column_in_days, in_days_beside_numbers, is_temporal
from linreg.model.formulas.functions import (
    LABELLERS,
    ROW_BY_ROW,
    SKIPPING_GAPS,
    Categories,
    Functions,
    is_among,
    with_state,
)
from linreg.model.formulas.rewriting import STEPS, rewrite
from linreg.model.formulas.rowwise import Mask
from linreg.model.formulas.syntax import Factor


class Program(NamedTuple):
    """A factor with the functions that it can call, and what its transforms have learnt."""

    factor: Factor
    functions: Functions
    states: dict[int, dict[str, Any]]  # by the place of each transform's call in the code
    real_dates: bool = False  # whether its code gets dates, rather than day counts

    def run(self, columns: Mapping[str, Any], count: int) -> "Computed":
        """Compute the factor from its columns, which are pandas' and have `count` rows."""
        return _Steps(self, columns, count, fills_undefined=False).run()


class Computed(NamedTuple):
    """One run of a factor's code: what it was given, what it gave, and what was seen on the way."""

    program: Program
    columns: Mapping[str, Any]
    row_count: int
    value: Any
    may_pool: bool  # whether any step could have looked at other rows
    saw_undefined: bool

    @property
    def cells(self) -> Any:
        """The value, without the mark that `C` puts on it."""
        return self.value.values if isinstance(self.value, Categories) else self.value

    def undefined_rows(self) -> Mask:
        """Return the rows that lack a value only because some step was undefined."""
        filled = _Steps(self.program, self.columns, self.row_count, fills_undefined=True).run()
        return rowwise.missing(self.cells) & ~rowwise.missing(filled.cells)


class _Steps:
    """The steps that rewritten code calls, for one run.

    If it `fills_undefined`, each undefined cell gets some value, so that only true gaps remain.
    """

    def __init__(
        self, program: Program, columns: Mapping[str, Any], count: int, *, fills_undefined: bool
    ) -> None:
        self._program, self._columns, self._count = program, columns, count
        self._fills_undefined = fills_undefined
        self._may_pool = self._saw_undefined = False

    def run(self) -> Computed:
        """Run the factor's code."""
        program = self._program
        rewritten = rewrite(program.factor)
        functions = {
            name: program.functions[name] for name in rewritten.names if name in program.functions
        }
        with np.errstate(all="ignore"):
            value = _finished(eval(rewritten.code, {**functions, **self._columns, STEPS: self}))
        may_pool = rewritten.may_pool or self._may_pool
        return Computed(program, self._columns, self._count, value, may_pool, self._saw_undefined)

    def column(self, name: str) -> Any:
        """Return the column that the code spells `Q('name')`."""
        return self._columns[name]

    def function(self, name: str) -> Any:
        """Return the function that the code calls by this name."""
        return self._program.functions[name]

    def attribute(self, owner: Any, path: str) -> Any:
        """Return `owner.path`. If both are columns, it keeps the owner's gaps."""
        result = operator.attrgetter(path)(owner)
        if isinstance(owner, pd.Series | pd.Index) and rowwise.has_rows(result, len(owner)):
            # At a gap, date.dt.is_month_end is false and g.cat.codes is -1.
            return _with_gaps(result, rowwise.missing(owner))
        return result

    def arithmetic(self, name: str, *operands: Any) -> Any:
        """Apply an arithmetic operator, in float64."""
        if name == "mul":  # pandas multiplies no two dates or durations
            operands = tuple(map(as_days, operands))
        operands = tuple(map(_widened, in_days_beside_numbers(operands)))
        call = ColumnCall(getattr(operator, name), operands, {}, self._count)
        if any(map(rowwise.is_categorical, operands)):
            return call.run()
        result = call.function(*operands)
        if name == "pow" and rowwise.has_rows(result, self._count):  # NaN**0 is 1
            result = _with_gaps(result, call.gaps)
        return self._note_undefined(call, result, is_arithmetic=True)

    def compare(self, name: str, left: Any, right: Any) -> Any:
        """Apply a comparison, which is undecided where a side is missing."""
        sides = in_days_beside_numbers((left, right))
        call = ColumnCall(getattr(operator, name), sides, {}, self._count)
        result = call.run()
        if not rowwise.has_rows(result, self._count):
            return result
        return rowwise.blanked(result, call.gaps | _is_nan(left) | _is_nan(right))

    def logic(self, name: str, *operands: Any) -> Any:
        """Apply &, | or ~ to conditions."""
        return getattr(operator, name)(*map(_as_condition, operands))

    def dot(self, name: str, left: Any, right: Any) -> Any:
        """Apply the operator @, which pools rows."""
        self._may_pool = True
        operands = _widened(left), _widened(right)
        return gaps.run_keeping_gaps(ColumnCall(getattr(operator, name), operands, {}, self._count))

    def loop(self, function: Any, *columns: Any) -> Any:
        """Run a loop over cells, which is given as a function of the columns that it reads."""
        return gaps.run_keeping_gaps(ColumnCall(function, columns, {}, self._count))

    def method(self, place: int, owner: Any, path: str, /, *arguments: Any, **keywords: Any) -> Any:
        """Call `owner.path`, which is call number `place` in the code."""
        find = operator.attrgetter(path)
        if not rowwise.has_rows(owner, self._count):  # a module, or the likes of x.rolling(3)
            return self.call(place, find(owner), *arguments, **keywords)

        def function(column: Any, /, *arguments: Any, **keywords: Any) -> Any:
            return find(column)(*arguments, **keywords)

        self._may_pool = True
        if path == "isin" and arguments and is_temporal(owner):  # which compares, as == does
            owner, _ = in_days_beside_numbers((owner, np.array(list(arguments[0]))))
        elif path == "round":  # which pandas would let pass, and do nothing to dates
            owner = as_days(owner)
        call = ColumnCall(function, (owner, *arguments), keywords, self._count, is_method=True)
        if path in ("where", "mask"):  # which are there to make gaps
            return gaps.run_keeping_gaps(call)
        return self._run_watched(call)

    def call(self, place: int, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        """Call a function, which is call number `place` in the code."""
        if is_among(function, LABELLERS):
            return function(*arguments, **keywords)
        if isinstance(function, np.ufunc) and function.signature is None:
            return self._call_ufunc(function, arguments, keywords)
        if is_among(function, SKIPPING_GAPS):
            self._may_pool = True
            return ColumnCall(function, arguments, keywords, self._count).run()
        if is_among(function, (round, np.round)):
            arguments = tuple(map(as_days, arguments))
        is_row_by_row = is_among(function, ROW_BY_ROW)
        if getattr(function, "__is_stateful_transform__", False):
            function = with_state(function, self._program.states.setdefault(place, {}))
        call = ColumnCall(function, arguments, keywords, self._count)
        result = self._run_watched(call)
        if is_row_by_row and function is not np.where and rowwise.has_rows(result, self._count):
            result = _with_gaps(result, call.gaps)
        self._may_pool |= not (is_row_by_row or isinstance(result, Contrasts))
        return result

    def _call_ufunc(
        self, function: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]
    ) -> Any:
        """Call one of NumPy's functions of each cell."""
        if len(arguments) > function.nin:  # NumPy would write the result into the extra one
            hint = "; for a base, write I(log(x) / log(2))" if function is np.log else ""
            raise DataError(
                f"{self._program.factor.name} gives {function.__name__} {len(arguments)} "
                f"arguments, but it takes {function.nin}{hint}"
            )
        if f"{'d' * function.nin}->d" in function.types:  # float64 in, and float64 out
            arguments = tuple(_widened(as_days(argument)) for argument in arguments)
        call = ColumnCall(function, arguments, keywords, self._count)
        if is_among(function, SKIPPING_GAPS):
            return call.run()
        is_plain = not keywords and not call.gaps.any()
        result = function(*arguments) if is_plain else gaps.run_keeping_gaps(call)
        return self._note_undefined(call, result, is_arithmetic=True)

    def _run_watched(self, call: ColumnCall) -> Any:
        """Run a call that we know nothing of, listening for NumPy's invalid operations."""
        invalid: list[str] = []
        with np.errstate(invalid="call", call=lambda kind, _: invalid.append(kind)):
            result = gaps.run_keeping_gaps(call)
        if not call.operands or _asks_for_gaps([call.arguments, call.keywords]):
            return result
        return self._note_undefined(call, result, is_arithmetic=bool(invalid))

    def _note_undefined(self, call: ColumnCall, result: Any, *, is_arithmetic: bool) -> Any:
        """Note whether the call was undefined in a row with every operand, and return its result.

        Arithmetic makes no gap on purpose. Any other call may, so that takes an experiment.
        """
        if not rowwise.has_rows(result, self._count):
            return result
        is_missing = rowwise.missing(result)
        if not is_missing.any():
            return result
        undefined = is_missing & ~call.gaps
        if undefined.any() and not is_arithmetic:
            undefined = gaps.undefined_rows(call, is_missing)
        if not undefined.any():
            return result
        self._saw_undefined = True
        if not self._fills_undefined:
            return result
        if is_missing.all():
            return np.where(undefined, 1.0, np.nan)
        return rowwise.taken(result, np.where(undefined, is_missing.argmin(), range(self._count)))


def _finished(value: Any) -> Any:
    """Return what code gave, with a list as a column, and with dates and durations as days."""
    if isinstance(value, Categories):
        return value._replace(values=_finished(value.values))
    if isinstance(value, list):
        value = pd.Series(value)
    return rowwise.for_arrays(column_in_days, value)


def _with_gaps(result: Any, rows: Mask) -> Any:
    """Return the result with these rows missing. It is not copied if they are so already."""
    return rowwise.blanked(result, rows & ~rowwise.missing(result))


def _asks_for_gaps(value: Any) -> bool:
    """Tell whether NaN is among some arguments, as in x.replace(-99, np.nan)."""
    if isinstance(value, dict):
        value = list(value.values())
    return any(map(_asks_for_gaps, value)) if isinstance(value, list | tuple) else _is_nan(value)


def _is_nan(value: Any) -> bool:
    return isinstance(value, float) and value != value


def _widened(value: Any) -> Any:
    """Return a column of booleans or integers as float64, and anything else as it is."""
    # Integers overflow silently. NumPy adds booleans as `or`, and takes their exp in float16.
    if not isinstance(value, np.ndarray | pd.Series | pd.Index) or value.dtype.kind not in "biu":
        return value
    floats = rowwise.as_floats(value)
    return pd.Series(floats, value.index) if isinstance(value, pd.Series) else floats


def _as_condition(value: Any) -> Any:
    """Return 0s and 1s, which is how a column of booleans comes, as false and true."""
    if not isinstance(value, np.ndarray | pd.Series) or value.dtype.kind != "f":
        return value
    is_missing = rowwise.missing(value)
    if not ((value == 0) | (value == 1) | is_missing).all():
        raise TypeError("&, | and ~ take conditions, each in brackets, as in (x > 1) & (x < 5)")
    return rowwise.blanked(value == 1, is_missing)
