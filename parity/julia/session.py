"""Call Julia functions in a process of their own, so that nothing they do can take ours down."""

import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Self, TypedDict, Unpack

from parity.errors import JuliaError
from parity.julia import installation, processes
from parity.julia.answers import Answer, Origin, are_current, digest, origin_of
from parity.julia.channel import Channel, Loaded
from parity.julia.hosts import Host
from parity.values import codec
from parity.values.kinds import Record, Thrown
from parity.values.plain import argument_names

Arguments = tuple[Sequence[Any], Mapping[str, Any]]
Widen = Literal["nothing", "floats", "numbers", "all"]


class Options(TypedDict, total=False):
    depends: Sequence[Path]
    widen: Widen  # what becomes BigFloat: "numbers" adds integer arrays, and "all" any integer
    bits: int  # of a BigFloat
    seconds: float
    is_quiet: bool
    is_timed: bool  # then a file with state is not loaded afresh, which would compile again
    folder: Path  # to run in


class Julia:
    """Starts at the first call, and again after a crash. Close it, or use it in `with`."""

    def __init__(
        self, find_host: Callable[[], Host], show: Callable[[str], object] | None = None
    ) -> None:
        """`show` gets what Julia prints, in place of stderr."""
        self._show = show
        self.origin: Origin | None = None  # of the last exchange
        self._find_host = find_host
        self._host: Host | JuliaError | None = None
        self._bridge: Channel | None = None

    def host(self) -> Host:
        if self._host is None:
            try:
                self._host = self._find_host()
            except JuliaError as error:
                self._host = error  # don't try an install for every test
        if isinstance(self._host, JuliaError):
            raise self._host
        return self._host

    def start(self) -> Channel:
        """Begin the start-up without waiting for it."""
        self._bridge = self._bridge or Channel(self.host())
        return self._bridge

    @property
    def is_running(self) -> bool:
        return self._bridge is not None

    @property
    def shared_files(self) -> set[Path]:
        """Those of packages, and those that were loaded into Main."""
        return set(self._bridge.shared if self._bridge else ())

    def forget_modules(self) -> None:
        if self._bridge:
            self._bridge.loaded.clear()

    def call(
        self, source: Path | str, function: str, args: Sequence[Any] = (),
        kwargs: Mapping[str, Any] | None = None, **options: Unpack[Options],
    ) -> Answer:  # fmt: skip
        """Call a function of a source file, or of the package so named, on plain values."""
        (answer,) = self.call_each(source, function, [(args, kwargs or {})], **options)
        if isinstance(answer.value, Thrown):
            raise JuliaError(answer.value.message)
        return answer

    def call_each(
        self, source: Path | str, function: str, calls: Sequence[Arguments],
        **options: Unpack[Options],
    ) -> list[Answer]:  # fmt: skip
        """In one exchange. What the function throws is its answer; any other error is raised."""
        if isinstance(source, Path) and not source.is_file():
            raise JuliaError(f"there is no Julia file {source}")
        label = f"{source.name if isinstance(source, Path) else source}:{function}"
        request = {
            "function": function,
            "calls": [
                {
                    "args": [codec.encode(each, for_julia=True) for each in args],
                    "kwargs": codec.encode(Record(kwargs), for_julia=True),
                }
                for args, kwargs in calls
            ],
            "widen": options.get("widen", "nothing"),
            "is_timed": options.get("is_timed", False),
            "bits": options.get("bits", 256),
        }
        reply, origin = self._ask(source, request, options)
        if "error" in reply:
            raise JuliaError(_message(label, reply))
        try:
            return [
                _answer(each, origin, label, argument_names(*arguments))
                for each, arguments in zip(reply["answers"], calls, strict=True)
            ]
        except ValueError as error:
            raise JuliaError(f"the result of {label} holds {error}") from None

    def _ask(
        self, source: Path | str, request: dict[str, Any], options: Options
    ) -> tuple[dict[str, Any], Origin]:
        key = str(source.resolve() if isinstance(source, Path) else source)
        seconds = options.get("seconds") or processes.timeout()
        if self._bridge and not are_current(self._bridge.shared):
            self.close()  # a package, or code in Main, can't be unloaded
        bridge = self.start()
        # A file may read its data when it loads.
        data = {file: digest(file) for file in options.get("depends", ()) if file.is_file()}
        old, now = (
            bridge.loaded.pop(key, None),
            Loaded({}, options.get("folder") or Path.cwd(), data),
        )
        is_fresh = old and are_current(old.sources) and old._replace(sources={}) == now
        request |= {"source": key, "is_file": isinstance(source, Path)}
        request |= {"folder": str(now.folder), "reload": not is_fresh}
        try:
            reply, printed = bridge.exchange(request, seconds)
            known = bridge.shared | (old.sources if old else {})
            mentions = (
                request["function"] if isinstance(source, Path) else f"{key} {request['function']}"
            )
            origin = origin_of(reply["provenance"], bridge.host.options, known, mentions)
        except BaseException:  # Ctrl-C too: Julia may be anywhere in its work
            self.close()
            raise
        if not options.get("is_quiet"):
            (self._show or sys.stderr.write)(printed)
        self.origin = origin
        shared = set(map(Path, reply["provenance"]["shared"]))
        bridge.shared = {file: known for file, known in origin.sources.items() if file in shared}
        if "error" not in reply:
            bridge.loaded[key] = now._replace(sources=origin.sources)
        return reply, origin

    def close(self) -> None:
        if self._bridge:
            self._bridge.stop()
        self._bridge = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _answer(reply: dict[str, Any], origin: Origin, label: str, names: list[str]) -> Answer:
    if "error" in reply:
        return Answer(Thrown(reply["kind"], reply["is_refusal"], _message(label, reply)), origin)
    changed = {names[position]: codec.decode(tree) for position, tree in reply["changed"]}
    return Answer(codec.decode(reply["value"]), origin, changed, reply["seconds"])


def _message(label: str, reply: dict[str, Any]) -> str:
    place = f" at {reply['place']}" if reply["place"] else ""
    message = f"Julia failed in {label}{place}: {installation.explained(reply['error'])}"
    wants_source = reply.get("is_mismatch") or "expected Symbol" in message
    return message + "\nFor a Symbol, a function or a struct, pass parity.Both" * bool(wants_source)
