"""Have the engine check an audit's calls in Python, against answers that Julia has given."""

import contextlib
import copy
import functools
import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from parity.engine.calls import Call, CheckOptions
from parity.engine.time_limits import time_limit
from parity.engine.trials import run_trial
from parity.errors import ParityError, TimedOutError
from parity.explain import sandbox
from parity.julia import processes
from parity.library.audit.cases import Audit, Case, in_one_line
from parity.library.audit.objects import UnfitError
from parity.library.audit.pairing import Globals, PythonLibrary, signature_of
from parity.library.audit.settings import julia_source
from parity.library.audit.verdicts import Kind, Verdict, verdict_on
from parity.recordings.store import Recording
from parity.values.both import Both
from parity.values.names import spellings

_SECONDS_FOR_A_VARIATION = 20.0


class Entry(NamedTuple):
    """One call, with Julia's answer."""

    case: Case
    answer: Recording


class Examiner:
    """Holds the verdict on each call that has been checked."""

    def __init__(self, audit: Audit, library: PythonLibrary, scratch: Path) -> None:
        self.audit, self.library, self._scratch = audit, library, scratch
        self._globals = Globals(library.modules)
        self._after_setup: dict[object, Globals] = {}
        self._last_setup: object = None
        self._calls: dict[tuple[object, ...], Call] = {}
        self._start = Path.cwd()
        self.verdicts: dict[str, Verdict] = {}  # by the key of the case
        self.outward: set[str] = set()  # the functions that Python was seen to write in
        self.specials: set[str] = set()  # the keys of the calls with a Sighting's gives_special
        self._hanging: set[str] = set()

    def options_for(self, path: str) -> CheckOptions:
        """Return what the user has declared for one function."""
        functions = self.audit.functions
        return functions.get(path) or functions.get(self.library.survey.name_of(path)) or {}

    def reason_to_skip(self, path: str) -> str | None:
        """Return the user's reason, if they have asked to skip a function."""
        return self.audit.skip.get(path) or self.audit.skip.get(self.library.survey.name_of(path))

    def call_for(self, case: Case, *, draws: bool = False) -> Call:
        """Return the engine's call for a case, or raise UnfitError if Python has no function."""
        port = self.library.port_of(case)
        key = (case.path, case.state_key, port.target.name, draws)
        if key not in self._calls:
            options: Any = {"rename": spellings(self.audit.rename), **self.options_for(case.path)}
            random = options.get("random") or self.audit.random or "shared"
            options["random"] = random if draws else None
            options["setup"] = self._setup_for(case, options.get("setup") or self.audit.setup)
            call = Call.of(f"{self.audit.julia}:{case.path}", port, (), **options)
            self._calls[key] = replace(call, is_hunt=True)
        return self._calls[key]

    def _setup_for(self, case: Case, declared: Both | None) -> Both:
        """Return what puts each side in the state that the call was made in."""
        settings = [(self.library.port_of(setting), setting) for setting in case.state]

        key = (case.state_key, id(declared))

        def set_up() -> None:
            if self._last_setup == key and self._after_setup[key].are_current():
                return
            self._last_setup = None
            self._globals.restore()
            if declared:
                declared.python()
            for port, setting in settings:
                port(*setting.args, **setting.kwargs)
            # A setting may replace functions by new ones, which numba would compile again.
            self._after_setup.setdefault(key, Globals(self.library.modules)).restore()
            self._last_setup = key

        statements = [declared.julia] if declared else []
        statements += map(julia_source, case.state)
        return Both("\n".join(statements) or "nothing", set_up)

    def folder_for(self, case: Case) -> Path:
        """Return where a call runs: in the scratch folder, unless it names a file that is here."""
        names = [value for value in (*case.args, *case.kwargs.values()) if isinstance(value, str)]
        with contextlib.suppress(OSError, ValueError):  # it is no name that a file could have
            if case.is_driven and any((self._start / name).is_file() for name in names):
                return self._start
        return self._scratch

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """Run Python quietly in the scratch folder, and put the library's globals back after."""
        with (
            contextlib.chdir(self._scratch),
            contextlib.redirect_stdout(io.StringIO()),
            warnings.catch_warnings(action="ignore"),
        ):
            try:
                yield
            finally:
                self._globals.restore()

    def examine(self, entries: Sequence[Entry]) -> list[Verdict]:
        """Check the calls, once a copy of this process has shown which of them are safe to make."""
        # Constructors lead, since what they make shows how to build the other calls' objects.
        structs = self.library.survey.structs
        entries = sorted(
            entries, key=lambda entry: (entry.case.path not in structs, entry.case.state_key)
        )
        stops = self._rehearse([case for case, _ in entries])
        verdicts = []
        for entry in entries:
            if entry.case.path not in self.outward or entry.case.is_driven:
                verdicts.append(stops.get(entry.case.key) or self.judge(entry))
        self.verdicts |= {verdict.case.key: verdict for verdict in verdicts}
        return verdicts

    def judge(self, entry: Entry) -> Verdict:
        """Run Python on one call, and return the verdict."""
        case, answer = entry
        try:
            call = self.call_for(case, draws="seed" in (answer.draws or ()))
            self._require_fit(case)
            with contextlib.chdir(self.folder_for(case)):
                trial = run_trial(call, case.inputs, answer)
            error = trial.run.result
            if trial.run.has_raised and self.library.objects.is_unset(error):
                raise UnfitError(f"Python's object needs {error.name}, which Julia's struct lacks")
            if isinstance(error, UnfitError):
                raise error
            return verdict_on(case, trial, gives_special=case.key in self.specials)
        except TimedOutError as error:
            return Verdict(case, Kind.STOPS, reason=str(error))
        except SystemExit:
            return Verdict(case, Kind.STOPS, reason="Python exits")
        except (UnfitError, ParityError) as error:
            return Verdict(case, Kind.UNFIT, reason=in_one_line(error))

    def _require_fit(self, case: Case) -> None:
        port = self.library.port_of(case)
        args, kwargs = port.arguments(case.args, case.kwargs)
        if signature := signature_of(port.target.function):
            try:
                signature.bind(*args, **kwargs)
            except TypeError as error:
                raise UnfitError(f"{port.target.name} takes other arguments: {error}") from None

    def _rehearse(self, cases: Sequence[Case]) -> Mapping[str, Verdict]:
        """Return a verdict on each call that hangs or crashes, and note which functions write."""
        stops = {}
        for case, ending in zip(cases, self.endings_of(cases), strict=True):
            if ending == "writes":
                self.outward.add(case.path)
            elif ending == "is not run":
                reason = "they were not run, since Python hangs on another"
                stops[case.key] = Verdict(case, Kind.UNFIT, reason=reason)
            elif not ending.startswith(("returns", "raises")):
                stops[case.key] = Verdict(case, Kind.STOPS, reason=f"Python {ending}")
        return stops

    def endings_of(self, cases: Sequence[Case]) -> list[str]:
        """Return how each call ends in Python, in a copy of this process that can spoil nothing."""
        endings: list[str] = []
        while left := cases[len(endings) :]:
            found = sandbox.gather(functools.partial(self._endings, left), 1e6)
            if not found:  # this system can't fork
                return ["returns"] * len(cases)
            endings += [*found[1:], "crashes"][: len(left)]
        return endings

    def _endings(self, cases: Sequence[Case]) -> Iterator[str]:
        """Yield "begun", and then how each call ends in Python."""
        yield "begun"
        for case in cases:
            seconds = processes.timeout()
            seconds = seconds if case.is_driven else min(seconds, _SECONDS_FOR_A_VARIATION)
            ending = "is not run" if case.path in self._hanging else "returns"
            try:
                if ending == "returns":
                    call = self.call_for(case)
                    with time_limit("Python", seconds), contextlib.chdir(self.folder_for(case)):
                        call.set_up_python()
                        call.port(*copy.deepcopy(case.args), **copy.deepcopy(case.kwargs))
            except TimedOutError:
                ending = f"gives no answer in {seconds:g} s"
                self._hanging.add(case.path)
            except PermissionError:
                ending = "writes"
            except (Exception, SystemExit) as error:
                ending = f"raises {error!r:.200}"
            yield ending
