"""What live Julia said, and where it came from."""

from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from parity.errors import JuliaError
from parity.julia import projects
from parity.julia.digests import Digests, digest
from parity.julia.lines import LinesRun


@dataclass(frozen=True)
class Versions:
    """The versions of Julia and of the packages that the code names, and the options."""

    version: str
    packages: dict[str, str]
    options: dict[str, str]

    def __str__(self) -> str:
        packages = (f"{name} {version}" for name, version in self.packages.items())
        options = (f"{name}={value}" for name, value in self.options.items())
        return ", ".join([f"Julia {self.version}", *packages, *options])


@dataclass(frozen=True, eq=False)
class Origin:
    """All that an answer came from, as this machine names it."""

    versions: Versions
    # The user's code and data that Julia read, and the folders that it listed, by its own paths.
    sources: Digests
    project: Path | None = None
    probed: Digests = field(default_factory=dict)  # files that it only asked about
    packages: frozenset[str] = frozenset()  # all that were loaded
    caches: Digests = field(default_factory=dict)  # files that it found absent, and then wrote
    variables: dict[str, str | None] = field(default_factory=dict)  # that the user's code read

    def joined(self, other: "Origin") -> "Origin":
        """Return the origin of a batch of calls that two Julias shared between them."""
        return replace(
            self,
            sources=self.sources | other.sources,
            probed=self.probed | other.probed,
            packages=self.packages | other.packages,
            caches=self.caches | other.caches,
            variables=self.variables | other.variables,
        )


class Draws(NamedTuple):
    """What one side drew in one call. Only random="shared" tells more than `has_moved`."""

    has_moved: bool = False  # a generator did
    uniform: int = 0  # values, with the integers
    normal: int = 0
    escape: str | None = None  # what drew from a real generator
    has_filled_matrix: bool = False
    uses_given: bool | None = None  # a generator among the arguments, if it has one and draws


@dataclass(frozen=True)
class Answer:
    """What one call returned or one script printed, and where that came from."""

    value: Any
    origin: Origin
    # The arguments that a function changed, or the files that a script wrote, by name.
    effects: dict[str, Any] = field(default_factory=dict)
    is_nothing_an_answer: bool = False  # it gave `nothing`, and might have given a value
    is_outward: bool = False  # it wrote a file, or started a process
    trace: Any = None  # as bridge/traces.jl sends it, if one was asked for
    draws: Draws = field(default_factory=Draws)
    lines: LinesRun | None = None  # if the call was covered


def origin_of(reply: Mapping[str, Any], options: dict[str, str], known: Digests) -> Origin:
    """Read what provenance.jl reports. `known` has the files that an earlier call loaded."""
    provenance = reply["provenance"]
    stages = (reply["shared"], provenance["own"])
    sources, probed, caches = {}, {}, {}
    for path, modified in _paths(stages, "opened"):
        if modified and not path.exists():  # the code removed it again
            continue
        sources[path] = digest(path)
        if path.is_file() and sources[path] != known.get(path) and _has_moved(path, modified):
            raise JuliaError(
                f"{path} changed while Julia ran, after it was read. Run it again, and if the "
                "Julia code itself writes that file, have it write another"
            )
    for path, modified in _paths(stages, "probed"):
        # One that has changed since is the code's own output.
        if path not in sources and not path.is_dir() and not _has_moved(path, modified):
            probed[path] = digest(path)
        elif not modified and path.is_file():
            caches[path] = digest(path)
    project = Path(provenance["project"]).parent if provenance["project"] else None
    versions = Versions(provenance["version"], dict(sorted(provenance["named"].items())), options)
    variables = reply["shared"]["variables"] | provenance["own"]["variables"]
    packages = frozenset(provenance["loaded"])
    return Origin(versions, sources, project, probed, packages, caches, variables)


def digests_of_stage(stage: Mapping[str, Any], origin: Origin) -> Digests:
    """Return those of the origin's paths that one stage of the work looked at."""
    every = ChainMap(origin.sources, origin.probed)
    paths = map(Path, stage["opened"] | stage["probed"])
    return {path: every[path] for path in paths if path in every}


def _paths(stages: Iterable[Mapping[str, Any]], kind: str) -> Iterator[tuple[Path, float]]:
    """Yield the paths of one kind, and when each was last modified as Julia saw it."""
    for stage in stages:
        for name, modified in stage[kind].items():
            path = Path(name)
            if not projects.is_project_file(path):  # a recording watches the versions in those
                yield path, modified


def _has_moved(path: Path, modified: float) -> bool:
    """Return whether a file was modified, made or removed after Julia saw it."""
    return abs((path.stat().st_mtime if path.exists() else 0) - modified) > 1e-6
