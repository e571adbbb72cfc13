"""Pair the sites of one run of Python with Julia's, and tell where their values first differ."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from parity.explain.where.matching import first_mismatch
from parity.explain.where.readings import Reading, readings_of
from parity.explain.where.sites import Definition, Kind, Site, name_key
from parity.explain.where.tracing import Invocation, Trace

OUTPUTS = (Kind.RESULT, Kind.EFFECT)
_MOST_READINGS = 12  # that are tried at one site


@dataclass(eq=False)
class Pairing:
    """One of Python's sites, and the readings of Julia's that may be its counterpart."""

    site: Site
    values: list[Any]
    readings: list[Reading]  # those that agree longest come first
    is_last_step: bool  # it is a variable, which no later line of the function changes

    @property
    def best(self) -> Reading:
        """The reading that agrees longest."""
        return self.readings[0]

    @property
    def differs(self) -> bool:
        """Whether no reading agrees throughout."""
        return self.best.parts_at is not None

    @property
    def to_try(self) -> list[Reading]:
        """The readings that are worth putting in the place of Python's values."""
        if self.differs:
            return self.readings[:_MOST_READINGS]
        # One less than Julia's is right for an index, and wrong for a count.
        readings = self.counted_otherwise if self.best.is_lowered else []
        if self.is_last_step:  # Julia may take a further step, which Python lacks
            later = [reading for reading in self._rivals if reading.site.line > self.best.site.line]
            readings += [reading for reading in later if reading.is_lowered == self.best.is_lowered]
        return readings

    @property
    def counted_otherwise(self) -> list[Reading]:
        """The readings that differ from the best in whether they count from 0."""
        return [reading for reading in self._rivals if reading.site is self.best.site]

    @property
    def _rivals(self) -> list[Reading]:
        differing = (reading for reading in self.readings if reading.parts_at is not None)
        return [reading for reading in differing if len(reading.values) == len(self.best.values)]


@dataclass(frozen=True)
class Parting:
    """The first value that differs at one site, under one reading."""

    pairing: Pairing
    reading: Reading
    index: int  # among the site's values
    time: int
    invocation: Invocation

    @property
    def site(self) -> Site:
        """Python's site."""
        return self.pairing.site

    @property
    def is_wrong_output(self) -> bool:
        """Whether a call gives something else than Julia's, even under the best reading."""
        return self.site.kind in OUTPUTS and self.reading is self.pairing.best


class JuliaTrace:
    """Julia's sites, by function."""

    def __init__(self, sites: Sequence[Site], rename: Mapping[str, str]) -> None:
        """Take the sites, and Python's name for each of Julia's that has another."""
        self._rename = rename
        self._sites: dict[tuple[str, bool], list[Site]] = defaultdict(list)
        for site in sites:
            own = site.definition
            # The entry may be meant for a field of the same name, so its own name counts too.
            for key in {own.key, own._replace(name=self._in_python(own.name)).key}:
                self._sites[key].append(site)

    @property
    def names(self) -> set[str]:
        """The `name_key` of each Python function that may have a counterpart."""
        return {name for name, _ in self._sites}

    def has(self, definition: Definition) -> bool:
        """Return whether Julia ran a function of this name."""
        return definition.key in self._sites

    def counterparts_of(self, site: Site, kind: Kind) -> list[Site]:
        """Return the sites of a kind that have this name, or for an argument else its position."""
        sites = [other for other in self._sites[site.definition.key] if other.kind == kind]
        key = name_key(site.name)
        renamed = [other for other in sites if name_key(self._in_python(other.name)) == key]
        exact = [other for other in renamed if self._in_python(other.name) == site.name]
        named = exact or renamed or [other for other in sites if name_key(other.name) == key]
        if named or kind in (Kind.VARIABLE, Kind.DEFAULT):
            return named
        return [other for other in sites if other.position == site.position or site.name == "self"]

    def _in_python(self, name: str) -> str:
        owner, dot, last = name.rpartition(".")
        return owner + dot + self._rename.get(last, last)


class Pairings:
    """Every site of one run of Python that Julia has a counterpart of."""

    def __init__(self, julia: JuliaTrace, trace: Trace, tolerance: float) -> None:
        self.julia, self.trace, self.tolerance = julia, trace, tolerance
        self.by_site = {site: found for site in trace.values if (found := self._pairing_of(site))}

    @cached_property
    def partings(self) -> list[Parting]:
        """The first value that differs under each reading worth trying, in the order of time."""
        pairings = self.by_site.values()
        found = [
            self.parting(pairing, reading) for pairing in pairings for reading in pairing.to_try
        ]
        # A wrong output may end the search, so its other readings come before it.
        return sorted(found, key=lambda parting: (parting.time, parting.is_wrong_output))

    def parting(self, pairing: Pairing, reading: Reading) -> Parting:
        """Return the first value at which a reading differs."""
        assert reading.parts_at is not None
        time, invocation = self.trace.events[pairing.site][reading.parts_at]
        return Parting(pairing, reading, reading.parts_at, time, invocation)

    @property
    def distance(self) -> tuple[int, int]:
        """The number of sites that differ, and then of those that agree only if lowered by one."""
        pairings = self.by_site.values()
        return (
            sum(pairing.differs for pairing in pairings),
            sum(pairing.best.is_lowered for pairing in pairings),
        )

    def differs_at(self, site: Site) -> bool:
        """Return whether the run reached the site, and no reading agrees with it."""
        return site in self.by_site and self.by_site[site].differs

    def spoils(self, earlier: "Pairings") -> bool:
        """Return whether this run differs from Julia at a site where an earlier one agreed."""
        return any(
            self.differs_at(site) and not earlier.differs_at(site) for site in earlier.by_site
        )

    def differing(self, definition: Definition, *kinds: Kind) -> dict[Site, list[Any]]:
        """Return Julia's values for each of a function's sites of these kinds that differs."""
        return {
            site: pairing.best.values
            for site, pairing in self.by_site.items()
            if site.definition == definition and site.kind in kinds and pairing.differs
        }

    def owner_of(self, parting: Parting) -> Invocation | None:
        """Return the call that computed the value. For an argument, that is the caller."""
        is_passed = parting.site.kind == Kind.ARGUMENT and not self.is_default(parting)
        return self.caller_of(parting.invocation) if is_passed else parting.invocation

    def caller_of(self, invocation: Invocation) -> Invocation | None:
        """Return the nearest caller whose function Julia has too."""
        caller = invocation.caller
        while caller and not self.julia.has(caller.definition):
            caller = caller.caller
        return caller

    def is_default(self, parting: Parting) -> bool:
        """Return whether it is an argument for which each side has used its own default."""
        site, index = parting.site, parting.index
        if site.kind != Kind.ARGUMENT or not site.values or index >= len(parting.reading.values):
            return False
        julia, python = parting.reading.values[index], parting.pairing.values[index]
        return not first_mismatch(site.values[0], python, 0) and any(
            not first_mismatch(default.values[0], julia, 0)
            for default in self.julia.counterparts_of(parting.reading.site, Kind.DEFAULT)
        )

    def has_julias_arguments(self, invocation: Invocation, but: Site | None = None) -> bool:
        """Return whether this call, and each earlier one of its function, got what Julia's did."""
        if invocation.caller is None:  # it is the port, which the check gave the same inputs
            return True
        for site, index in invocation.indices.items():
            if site.kind != Kind.ARGUMENT or site is but:
                continue
            if site not in self.by_site:
                return False
            best = self.by_site[site].best
            if index >= (len(best.values) if best.parts_at is None else best.parts_at):
                return False
        return not self._runs_unpaired_callback(invocation)

    def _runs_unpaired_callback(self, invocation: Invocation) -> bool:
        """Return whether the call may have run a function of its caller's that Julia lacks."""
        if all(map(self.julia.has, invocation.callees)):
            return False
        outermost = invocation
        while outermost.caller:
            outermost = outermost.caller
        given = list(map(id, outermost.callbacks))  # by the test, and so to both sides
        return any(id(callback) not in given for callback in invocation.callbacks)

    def _pairing_of(self, site: Site) -> Pairing | None:
        values = self.trace.values[site]
        counterparts = self.julia.counterparts_of(site, site.kind)
        is_read_only = all(other.is_unchanged for other in counterparts)
        if site.kind == Kind.EFFECT and is_read_only and site not in self.trace.changed:
            return None
        readings = [
            reading
            for counterpart in counterparts
            for reading in readings_of(counterpart, values, self.tolerance)
        ]

        def rank(reading: Reading) -> tuple[int, bool, int]:
            agreeing = len(values) if reading.parts_at is None else reading.parts_at
            return -agreeing, reading.is_lowered, abs(len(reading.values) - len(values))

        is_last_step = site.kind == Kind.VARIABLE and not any(
            (other.definition, other.name) == (site.definition, site.name)
            and other.line > site.line
            for other in self.trace.values
        )
        return Pairing(site, values, sorted(readings, key=rank), is_last_step) if readings else None
