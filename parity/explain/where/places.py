"""Find the place at which a port parts from Julia, and put it into words."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from parity.errors import ParityError
from parity.explain.source import PythonFunction
from parity.explain.where.matching import Raised, first_mismatch, is_function
from parity.explain.where.pairings import JuliaTrace, Pairings, Parting
from parity.explain.where.search import ConfirmedParting, Experiment, Gap, Search
from parity.explain.where.sites import Definition, Kind, name_key
from parity.explain.where.tracing import Tracer
from parity.values.kinds import Attributes, Record
from parity.values.plain import result_to_plain
from parity.values.text import brief

_LONGEST_ARGUMENT = 60
_MOST_SHOWN_CELLS = 4  # of two arrays whose shapes differ


class Place(NamedTuple):
    """Where the two part."""

    lines: list[str]  # for the message
    suspects: list[Definition]  # the Python functions that may hold the fault, that one first
    line: int | None  # of the variable that differs, in Python


class Locator:
    """Follows one failing call through both sides' code."""

    def __init__(
        self,
        functions: Sequence[PythonFunction],
        run: Callable[[], Gap],
        julia: JuliaTrace,
        digits: float,
    ) -> None:
        """Prepare to trace those of `functions` that are the user's, or that Julia has too."""
        names = julia.names
        self._tracer = Tracer(
            [
                function
                for function in functions
                if not function.is_installed or name_key(function.code.co_name) in names
            ]
        )
        self._experiment = Experiment(self._tracer, run, julia, 10.0**-digits)
        self._search: Search | None = None
        self._finding: ConfirmedParting | None = None

    def find_place(self) -> Place | None:
        """Return the innermost function in which the two part, or None if that is not certain."""
        gap = self._experiment.run()
        if not gap:
            return None
        with self._tracer.installed():
            search = Search(self._experiment)
            if search.gap != gap:  # the notes, or a random draw, change how the port fails
                return None
            self._search, self._finding = search, search.find()
            return _place_of(search, self._finding) if self._finding else None

    def follows_julia(self) -> bool:
        """Return whether the code, as it is edited now, agrees at the place and spoils nothing.

        An edit may close the gap by another way than Julia's, such as never stopping a loop early.
        """
        if self._search is None:
            return True
        with self._tracer.installed():
            _, now = self._search.observe({})
        before, mended = self._search.pairings, []
        if self._finding:
            site = self._finding.parting.site
            # What agreed at first is the same quantity on both sides, and must agree to the end.
            mended = [site] + [
                other
                for other, pairing in before.by_site.items()
                if other.definition == site.definition and pairing.best.parts_at
            ]
        return not any(map(now.differs_at, mended)) and not now.spoils(before)


def _place_of(search: Search, finding: ConfirmedParting) -> Place:
    pairings, parting = search.pairings, finding.parting
    site, invocation = parting.site, parting.invocation
    unpaired = sorted(callee for callee in invocation.callees if not pairings.julia.has(callee))
    suspects = [site.definition, *unpaired]
    details = list(_details(pairings, parting))
    named = (callee for callee in unpaired if not callee.is_anonymous)
    if names := ", ".join(f"{callee.name} ({callee.file}:{callee.line})" for callee in named):
        details.append(f"that includes its calls of {names}, of which Julia runs no namesake")
    caller = pairings.caller_of(invocation)
    if caller and site.kind == Kind.RESULT and not parting.pairing.differs:
        details.append(f"or, if that is an index from 0, {caller.definition.name} misuses it")
        suspects.append(caller.definition)
    if index := search.find_index_from_one(parting):
        name = _function_and_lines(index)
        details.append(f"or {name} should count from 0: with 1 less from it, the gap closes too")
        suspects.append(index.site.definition)
    if finding.later:
        name = _function_and_lines(finding.later.parting)
        details.append(f"with that mended, they part again in {name}")
    lines = [f"where: {_function_and_lines(parting)}", *(f"  {detail}" for detail in details)]
    line = site.line if site.kind == Kind.VARIABLE else None
    return Place(lines, suspects, line)


def _function_and_lines(parting: Parting) -> str:
    julia, python = parting.reading.site.definition, parting.site.definition
    name = f"an anonymous function in {julia.name}" if julia.is_anonymous else julia.name
    return f"{name} ({julia.file}:{julia.line}, {python.file}:{python.line})"


def _details(pairings: Pairings, parting: Parting) -> Iterator[str]:
    """Yield the call that differs with both results, and then the variable with both values."""
    site, counterpart = parting.site, parting.reading.site
    if output := _first_output(pairings, parting):
        yield f"called with {_arguments_of(pairings, output)}"
        yield _both_values(output, pairings.tolerance)
    if site.kind == Kind.ARGUMENT:
        yield f"their defaults differ for {_both_values(parting, pairings.tolerance)}"
    if site.kind == Kind.VARIABLE:
        julia, python = counterpart.definition.file, site.definition.file
        lines = f"{julia}:{counterpart.line}, {python}:{site.line}"
        count = f", at its value number {parting.index + 1} there" if parting.index else ""
        yield f"the first variable to differ is {counterpart.name} ({lines}){count}"
        yield _both_values(parting, pairings.tolerance)


def _first_output(pairings: Pairings, parting: Parting) -> Parting | None:
    """Return the function's first result that differs, or else an argument that it spoils."""
    if parting.site.kind == Kind.RESULT:
        return parting
    outputs = [
        output
        for output in pairings.partings
        if output.site.definition == parting.site.definition and output.is_wrong_output
    ]
    of_this_call = [output for output in outputs if output.invocation is parting.invocation]
    return min(
        of_this_call or outputs, key=lambda output: output.site.kind != Kind.RESULT, default=None
    )


def _arguments_of(pairings: Pairings, output: Parting) -> str:
    arguments = [
        f"{site.name}={_shortened(_shown(pairings.trace.values[site][index]))}"
        for site, index in output.invocation.indices.items()
        if site.kind == Kind.ARGUMENT
    ]
    return ", ".join(arguments) or "no arguments"


def _both_values(parting: Parting, tolerance: float) -> str:
    """Return both sides' values, at the first part in which they differ."""
    site, reading, python = parting.site, parting.reading, parting.pairing.values[parting.index]
    when = " after the call" if site.kind == Kind.EFFECT else ""
    if parting.index >= len(reading.values):
        return f"{site.name}{when}: Julia has no further value, Python {_shown(python)}"
    mismatch = first_mismatch(reading.values[parting.index], python, tolerance)
    assert mismatch
    path, julia, python = mismatch
    shown = _shown(julia), _shown(python)
    if _holds_text(julia):  # of which the recording has only a digest
        shown = "has other text" if isinstance(python, str) else "has a value with text", shown[1]
    elif isinstance(julia, np.dtype):
        shown = f"has {julia}", str(python)
    elif isinstance(julia, np.ndarray) and getattr(python, "size", 0) > _MOST_SHOWN_CELLS:
        shown = f"has shape {julia.shape}", f"shape {python.shape}"
    side = "Julia's less 1 is" if reading.is_lowered and type(julia) is int else "Julia"
    return f"{site.name}{path}{when}: {side} {shown[0]}, Python {shown[1]}"


def _holds_text(value: Any) -> bool:
    if isinstance(value, dict):
        value = list(value.values() if isinstance(value, Record) else value.items())
    return any(map(_holds_text, value)) if type(value) in (list, tuple) else isinstance(value, str)


def _shown(value: Any) -> str:
    if is_function(value):
        return str(getattr(value, "__name__", type(value).__name__))
    if isinstance(value, Raised):
        return repr(value)
    try:
        plain = result_to_plain(value)
    except ParityError:
        plain = Attributes(value)
    return f"a {type(value).__name__}" if isinstance(plain, Attributes) else brief(plain)


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_ARGUMENT else text[: _LONGEST_ARGUMENT - 1] + "…"
