"""Run a rewritten copy of the Julia library, which says what each call does on its way."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

from parity.errors import JuliaCodeError, JuliaError, JuliaStoppedError
from parity.julia import hosts, installation, processes
from parity.julia.channel import Channel
from parity.library.audit.cases import Case, Method, Parameter, Survey
from parity.values import codec

_SERVING = hosts.BRIDGE_FOLDER / "audit" / "serving.jl"
_SECONDS_FOR_A_BATCH = 30.0
# A tick is one call, branch or turn of a loop. Python must be able to follow in good time.
_VARIED_LIMITS = {"most_ticks": 30_000, "most_bytes": 6_000}
_DRIVEN_LIMITS = {"most_ticks": 10**9, "most_bytes": 200_000}
# To describe a call takes longer. A guess is described too, but leaves no trace in the search.
Purpose = Literal["search", "describe", "guess"]


class Sighting(NamedTuple):
    """What the rewritten code saw of one call."""

    ending: str  # "returns", "throws", or else why the call is of no use
    is_new: bool = False  # it took a branch, or came beside a comparison, as no kept call has
    gaps: dict[int, float] = {}  # noqa: RUF012 - between the operands of those that lack such a call
    objects: Sequence[Any] = ()  # the structs that it made or changed
    case: Case | None = None  # with its parameters' names and defaults, if that was asked for
    unthrown: str = ""  # where it built an exception, if it then returned
    sets_state: bool = False  # it returned nothing, and changed the globals of a fresh library
    draws: bool = False  # from the default random generator
    gives_special: bool = False  # its result rests on an Inf or a NaN that the library writes out

    @property
    def is_usable(self) -> bool:
        """Whether the call is one that a user might make."""
        return self.ending in ("returns", "throws")


class Scout:
    """One Julia process with the rewritten library. It starts again if a call ends it."""

    def __init__(self, host: hosts.Host, source: Path | str, setup: str, scratch: Path) -> None:
        command = [word for word in host.command if not word.startswith("--eval")]
        command += [f"--load={_SERVING}", "--eval=ParityAudit.serve()"]
        self._host, self._scratch = host._replace(command=command), scratch
        self._loading = {"source": str(source), "is_file": isinstance(source, Path), "setup": setup}
        self._channel: Channel | None = Channel(self._host, scratch)
        self._is_loaded = False
        self._kept: list[Case] = []
        self.obstacles: dict[str, str] = {}  # why a function's calls can't be kept, by its path
        self.outward: set[str] = set()  # the functions that wrote a file or started a process
        self.entry_file = Path()

    def survey(self) -> Survey:
        """Load the library, and return what it defines."""
        self._is_loaded = True
        reply = self._ask("load", self._loading, processes.timeout())
        self.entry_file = Path(reply["file"])
        methods: dict[str, list[Method]] = {}
        for path, file, line, parameters in reply["functions"]:
            method = Method(Path(file).name, line, tuple(Parameter(*parts) for parts in parameters))
            methods.setdefault(path, []).append(method)
        structs = {path: parts for path, is_enum, parts in reply["types"] if not is_enum}
        enums = {path: parts for path, is_enum, parts in reply["types"] if is_enum}
        return Survey(methods, structs, enums, codec.decode(reply["choices"]))

    def drive(self, driver: Path, folder: Path) -> tuple[list[Path], str]:
        """Run a Julia driver, and return the files that it read and its first error, if any."""
        request = {"file": str(driver), "folder": str(folder)}
        try:
            reply = self._ask("drive", request, processes.timeout())
        except JuliaError as error:
            return [], str(error)
        return [Path(name) for name in reply["read"]], next(iter(reply["errors"]), "")

    def take_kept(self, *, is_driven: bool) -> list[Case]:
        """Return the calls that Julia has caught since this was last called."""
        kept, self._kept = self._kept, []
        return [replace(case, is_driven=is_driven) for case in kept]

    def try_each(self, cases: Sequence[Case], purpose: Purpose = "search") -> list[Sighting]:
        """Make the calls. One that hangs or ends Julia has that for its outcome."""
        if not cases:
            return []
        calls = [_tree_of(case) | {"purpose": purpose} for case in cases]
        try:
            reply = self._ask("try_calls", {"calls": calls}, _SECONDS_FOR_A_BATCH)
        except JuliaCodeError:
            raise
        except JuliaError as error:
            stopped = len(cases) - error.calls_left if isinstance(error, JuliaStoppedError) else 0
            return [
                *self.try_each(cases[:stopped], purpose),
                Sighting("a hang or a crash"),
                *self.try_each(cases[stopped + 1 :], purpose),
            ]
        return [_outcome_of(*pair) for pair in zip(reply["outcomes"], cases, strict=True)]

    def _ask(self, kind: str, request: dict[str, Any], seconds: float) -> dict[str, Any]:
        if not self._is_loaded:
            self.survey()
        self._channel = self._channel or Channel(self._host, self._scratch)
        seconds = min(seconds, processes.timeout())
        try:
            reply, _ = self._channel.exchange({"kind": kind, "function": "it", **request}, seconds)
        except BaseException:
            self.close()
            raise
        if "error" in reply:
            raise JuliaCodeError(f"Julia failed: {installation.explained(reply['error'])}")
        self._kept += [_case_of(call, map(_case_of, call["state"])) for call in reply["kept"]]
        self.obstacles |= reply["obstacles"]
        self.outward.update(reply["outward"])
        return reply

    def close(self) -> None:
        """Stop Julia."""
        if self._channel:
            self._channel.stop()
        self._channel, self._is_loaded = None, False


def _tree_of(case: Case) -> dict[str, Any]:
    return {
        "path": case.path,
        "args": [codec.encode(value, for_julia=True) for value in case.args],
        "kwargs": [
            [name, codec.encode(item, for_julia=True)] for name, item in case.kwargs.items()
        ],
        "state": [_tree_of(setting) for setting in case.state],
        "is_driven": case.is_driven,
        **(_DRIVEN_LIMITS if case.is_driven else _VARIED_LIMITS),
    }


def _case_of(call: dict[str, Any], state: Any = ()) -> Case:
    """Return a caught call, with the values that were not passed set apart."""
    defaults = set(call.get("defaults", ()))
    args = tuple(codec.decode(call["args"]))
    keywords = {name: codec.decode(tree) for name, tree in call["kwargs"]}
    passed = len(args) - len(defaults - keywords.keys())
    return Case(
        call["path"],
        args[:passed],
        {name: value for name, value in keywords.items() if name not in defaults},
        tuple(state),
        names=tuple(name for name in call.get("names", ()) if name not in keywords),
        default_args=args[passed:],
        default_kwargs={name: value for name, value in keywords.items() if name in defaults},
    )


def _outcome_of(reply: dict[str, Any], case: Case) -> Sighting:
    described = None
    if reply["call"]:
        described = replace(_case_of(reply["call"], case.state), is_driven=case.is_driven)
    gaps, objects = dict(reply["gaps"]), codec.decode(reply["objects"])
    signs = (reply["unthrown"], reply["sets_state"], reply["draws"], reply["gives_special"])
    return Sighting(reply["ending"], reply["is_new"], gaps, objects, described, *signs)
