"""Take the values that differ in the order of time, until Julia's in their place close the gap."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from parity.explain.where.matching import Raised
from parity.explain.where.pairings import OUTPUTS, JuliaTrace, Pairings, Parting
from parity.explain.where.readings import first_difference
from parity.explain.where.sites import Definition, Kind, Site
from parity.explain.where.tracing import Invocation, Substitutes, Trace, Tracer

Gap = tuple[str, ...]  # says how a run of the port fails, and is empty if it agrees with Julia
_MOST_FAULTS = 3


@dataclass(frozen=True)
class Experiment:
    """A port whose functions are rewritten, and Julia's trace of the same call."""

    tracer: Tracer
    run: Callable[[], Gap]
    julia: JuliaTrace
    tolerance: float


class ConfirmedParting(NamedTuple):
    """A parting that an experiment has confirmed."""

    parting: Parting
    later: "ConfirmedParting | None" = None  # a further fault, if the gap closes only without both


class Search:
    """Looks for the place at which one run of a port parts from Julia's."""

    def __init__(self, experiment: Experiment, mended: tuple[Substitutes, ...] = ()) -> None:
        """Run the port once. `mended` has Julia's values for each earlier fault, in every run."""
        self._experiment, self._mended = experiment, mended
        self.gap, self.pairings = self.observe({})

    def find(self) -> ConfirmedParting | None:
        """Return the first value at which they part, or None if no experiment confirms one."""
        pairings = self.pairings
        passed_on_at = math.inf  # when a function that is right first got a wrong argument
        for parting in pairings.partings:
            if self._has_same_inputs(parting) and self._confirm(parting):
                best = self._explaining_most(parting)
                owner = pairings.owner_of(best)
                if owner is best.invocation:
                    return ConfirmedParting(best)
                return self._first_in(owner, best)
            if self._ends_the_run(parting) and self._has_same_inputs(parting):
                return ConfirmedParting(parting)
            if not parting.is_wrong_output or self._is_harmless(parting):
                continue
            # Whatever comes after this function might be blamed for its fault, so we stop here.
            if self._has_same_inputs(parting):
                return self._with_later_fault(parting)
            if parting.invocation.start > passed_on_at:  # it is downstream of that wrong value
                continue
            if not self._is_right_on_julias_arguments(parting.site.definition):
                return None
            passed_on_at = min(passed_on_at, parting.invocation.start)
        return None

    def find_index_from_one(self, before: Parting) -> Parting | None:
        """Return an earlier result that is Julia's, but with which less 1 the gap closes too."""
        for site, pairing in self.pairings.by_site.items():
            if site.kind == Kind.RESULT and not pairing.differs and not pairing.best.is_lowered:
                for reading in pairing.counted_otherwise:
                    parting = self.pairings.parting(pairing, reading)
                    if parting.time < before.time and self._confirm(parting):
                        return parting
        return None

    def _ends_the_run(self, parting: Parting) -> bool:
        """Return whether it is the exception that ends the port, where Julia has a result."""
        value = parting.pairing.values[parting.index]
        is_last = isinstance(value, Raised) and value.error is self.pairings.trace.error
        return is_last and parting.index < len(parting.reading.values)

    def _has_same_inputs(self, parting: Parting) -> bool:
        """Return whether the call that computed the value got what Julia's did."""
        owner = self.pairings.owner_of(parting)
        return bool(owner and self.pairings.has_julias_arguments(owner, but=parting.site))

    def _confirm(self, parting: Parting) -> Pairings | None:
        """Return the run with Julia's values there, if that closes the gap and spoils nothing."""
        substitutes = self._substitutes_for(parting)
        if self._gap_with(substitutes):
            return None
        # A second fault can make up for the first, as a further round does for a low count.
        _, after = self.observe(substitutes)
        return None if after.spoils(self.pairings) else after

    def _explaining_most(self, confirmed: Parting) -> Parting:
        """Return the confirmed parting that leaves the fewest differences behind."""
        # A value may close the gap by chance, as a shift of all dates does for their differences.
        left = self._confirm(confirmed)
        assert left
        for other in self.pairings.partings:
            is_rival = left.differs_at(other.site) or confirmed.reading.is_lowered
            after = self._confirm(other) if is_rival and self._has_same_inputs(other) else None
            if after and after.distance < left.distance:
                confirmed, left = other, after
        return confirmed

    def _first_in(self, owner: Invocation | None, start: Parting) -> ConfirmedParting | None:
        """Return the first confirmed parting in a function that passes a wrong value on."""
        for parting in self.pairings.partings:
            is_own = owner is not None and parting.site.definition == owner.definition
            is_next = parting.time > start.time and parting.site.kind != Kind.ARGUMENT
            if is_own and is_next and self._confirm(parting):
                return ConfirmedParting(parting)
        return None

    def _with_later_fault(self, parting: Parting) -> ConfirmedParting | None:
        """Return the parting if the gap closes without it and a later fault, and needs both."""
        if len(self._mended) + 1 == _MOST_FAULTS:
            return None
        further = Search(self._experiment, (*self._mended, self._substitutes_for(parting)))
        later = None if further.pairings.spoils(self.pairings) else further.find()
        # A value that closes the gap alone lies downstream, and may only undo our own substitute.
        if later is None or not self._gap_with(further._substitutes_for(later.parting)):
            return None
        return ConfirmedParting(parting, later)

    def _substitutes_for(self, parting: Parting) -> dict[Site, list[Any]]:
        """Return Julia's values for the site. Arguments are replaced together, as outputs are."""
        site = parting.site
        kinds = {Kind.ARGUMENT: (Kind.ARGUMENT,), Kind.VARIABLE: ()}.get(site.kind, OUTPUTS)
        return self.pairings.differing(site.definition, *kinds) | {site: parting.reading.values}

    def _is_harmless(self, parting: Parting) -> bool:
        """Return whether the port fails in just the same way with Julia's values there."""
        if len(parting.reading.values) <= parting.index:  # there is none to put in
            return False
        gap = self._gap_with({parting.site: parting.reading.values})
        return gap == self.gap

    def _is_right_on_julias_arguments(self, definition: Definition) -> bool:
        """Return whether a function gives Julia's results once it gets Julia's arguments."""
        outputs = self.pairings.differing(definition, *OUTPUTS)
        _, trace = self._run(
            self.pairings.differing(definition, Kind.ARGUMENT), outputs.__contains__
        )
        for site in outputs:
            pairing = self.pairings.by_site[site]
            # Later calls may be more or fewer, if the wrong value also steers the caller.
            calls = (pairing.best.parts_at or 0) + 1
            values, tolerance = trace.values.get(site, [])[:calls], self.pairings.tolerance
            if len(values) < calls or all(
                first_difference(reading.values, values, tolerance, is_cut=False) is not None
                for reading in pairing.readings
            ):
                return False
        return True

    def observe(self, substitutes: Substitutes) -> tuple[Gap, Pairings]:
        """Run the port with these substitutes, and pair all that it notes with Julia's."""
        julia = self._experiment.julia
        gap, trace = self._run(substitutes, lambda site: julia.has(site.definition))
        return gap, Pairings(julia, trace, self._experiment.tolerance)

    def _gap_with(self, substitutes: Substitutes) -> Gap:
        gap, _ = self._run(substitutes, lambda _: False)
        return gap

    def _run(self, substitutes: Substitutes, is_noted: Callable[[Site], bool]) -> tuple[Gap, Trace]:
        every = {
            site: values for more in (*self._mended, substitutes) for site, values in more.items()
        }
        return self._experiment.tracer.run(self._experiment.run, every, is_noted)
