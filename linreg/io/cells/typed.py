"""Read an x that a user typed. Each error is a clause that names its cause."""

import math
import re

from linreg.data.columns import Column
from linreg.errors import DataError
from linreg.io.cells.dates import Dates, day_part
from linreg.io.cells.numbers import Numbers, looks_like_number, reads, unit_of, without_unit

_SEVERAL = "it holds several values; give one at a time"
_NOT_FINITE = "it is not a finite number"


def typed_number(text: str, name: str, column: Numbers) -> Column:
    """Return the typed number as one row of a column. It may have no thousands mark."""
    bare = without_unit(text)
    if looks_like_number(text) and unit_of(text) not in ("", column.unit):
        raise DataError(f"{name} is not in {unit_of(text)}")
    has_decimal_commas = column.decimal == "," and not column.doubtful_marks
    decimal = "," if has_decimal_commas and "," in bare else "."
    is_grouped = has_decimal_commas and "." in bare and reads(bare, ",", ".")
    if reads(bare, decimal) and not is_grouped and not re.search(r"[\s'’]", bare):
        typed, _ = Numbers({"decimal": decimal}).read(name, [bare])
        if math.isnan(typed.values[0]):
            raise DataError(_NOT_FINITE)
        return typed
    if reads(bare, ".", ",") or reads(bare, ",", "."):
        mark = "comma" if has_decimal_commas else "point"
        raise DataError(f"it is ambiguous; write it with a decimal {mark} and no thousands mark")
    if re.fullmatch(r"[-+]?(inf|infinity|nan|∞)", bare, re.I):
        raise DataError(_NOT_FINITE)
    if day_part(text):
        raise DataError(f"it is a date, but {name} holds numbers")
    raise DataError(_SEVERAL if _is_several(text) else "it is not a number such as 4.5")


def typed_date(text: str, name: str, column: Dates) -> Column:
    """Return the typed date as one row of a column. It may have the file's form, or ISO's."""
    for reader in (column, Dates({})):
        typed, unread = reader.read(name, [text])
        if unread is None and not math.isnan(typed.values[0]):
            return typed
    example = "such as 2030-01-31"
    if _is_several(text):
        raise DataError(_SEVERAL)
    if column.is_ambiguous(text):
        raise DataError(f"its day and month are ambiguous; write a date {example}")
    if day_part(text):
        raise DataError(f"there is no such date in the form {column.form}; write one {example}")
    if looks_like_number(text):
        raise DataError(f"it is a number, but {name} needs a date {example}")
    raise DataError(f"it is not a date {example}")


def _is_several(text: str) -> bool:
    parts = re.split(r"[\s,;]+", text)
    return len(parts) > 1 and all(looks_like_number(part) or day_part(part) for part in parts)
