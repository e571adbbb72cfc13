"""Catch the calls that Python code makes of the library, as calls that Julia can make too.

Run as a module, it does that to one driver, in a process of its own.
"""

import contextlib
import copy
import importlib
import inspect
import pickle
import runpy
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

from parity.compare.forms import TAG_KEY, TAGGED_VALUE_KEY
from parity.errors import ParityError
from parity.julia import processes
from parity.library.audit.cases import Case, Method
from parity.library.audit.objects import UnfitError, partner, type_of
from parity.library.audit.pairing import Globals, PythonLibrary, Target, signature_of
from parity.values.names import spellings
from parity.values.plain import to_plain

_MOST_CALLS = 60  # of one function in one state
_MOST_SETTINGS = 4  # a function that changes the globals in more ways is filling a cache


class Catcher:
    """Collects the calls of every function that pairs with one of Julia's."""

    def __init__(self, library: PythonLibrary) -> None:
        self._library = library
        self._paired: dict[CodeType, tuple[str, Target]] = {}
        for path in library.survey.methods:
            with contextlib.suppress(UnfitError):
                for target in library.namesakes(path):
                    if code := code_of(target):
                        self._paired.setdefault(code, (path, target))
        self._symbols = {
            choice[TAGGED_VALUE_KEY]: choice for choice in library.survey.choices if type_of(choice)
        }

    @contextlib.contextmanager
    def catching(self, state: tuple[Case, ...] = (), depth: int | None = None) -> Iterator[None]:
        """Fill `cases` and `paths` from the block's calls, or from those at one depth."""
        self.cases: dict[str, Case] = {}
        self.paths: set[str] = set()  # also of the calls that Julia can't make
        self._state, self._depth = state, depth
        self._running: list[Case | None] = []
        self._counts: Counter[tuple[str, str]] = Counter()
        self._settings: dict[str, set[str]] = {}
        self._globals = Globals(self._library.modules)
        usual = sys.getprofile()
        sys.setprofile(self._on_event)
        try:
            yield
        finally:
            sys.setprofile(usual if callable(usual) else None)  # cProfile's can't be put back

    def _on_event(self, frame: FrameType, event: str, _: object) -> None:
        if frame.f_code not in self._paired:
            return
        if event == "call":
            is_wanted = self._depth in (None, len(self._running))
            self._running.append(self._catch(frame) if is_wanted else None)
        elif event == "return" and self._running:
            case = self._running.pop()
            if case and not self._running:
                self._follow_state(case)

    def _catch(self, frame: FrameType) -> Case | None:
        path, target = self._paired[frame.f_code]
        self.paths.add(path)
        counted = (path, "".join(setting.key for setting in self._state))
        if self._counts[counted] >= _MOST_CALLS:
            return None
        try:
            case = self._case_of(path, target, frame.f_locals)
        except (UnfitError, ParityError, KeyError):
            return None
        self._counts[counted] += case.key not in self.cases
        return self.cases.setdefault(case.key, case)

    def _follow_state(self, case: Case) -> None:
        """If a call has changed the library's globals, have it run before those that follow."""
        if self._globals.are_current():
            return
        self._globals = Globals(self._library.modules)
        setting = replace(case, state=())
        ways = self._settings.setdefault(case.path, set())
        ways.add(setting.key)
        if len(ways) <= _MOST_SETTINGS:
            others = (earlier for earlier in self._state if earlier.path != case.path)
            self._state = (*others, setting)

    def _case_of(self, path: str, target: Target, values: Any) -> Case:
        """Return the call in the form of the first Julia method that it fits."""
        signature = signature_of(target.function)
        parameters = list(signature.parameters.values()) if signature else []
        for method in sorted(self._library.survey.methods[path], key=_count_keywords):
            keywords = [known.name for known in method.parameters if known.is_keyword]
            back = {python: julia for julia, python in spellings(self._library.rename).items()}
            args, passed = [], 0
            kwargs: dict[str, Any] = {}
            for parameter in parameters:
                value = values[parameter.name]
                is_default = value is parameter.default
                if keyword := partner(parameter.name, keywords, back):
                    kwargs |= {} if is_default else {keyword: value}
                elif parameter.kind == parameter.VAR_POSITIONAL:
                    args += value
                    passed = len(args)
                elif parameter.kind != parameter.VAR_KEYWORD:
                    args.append(value)
                    passed = passed if is_default else len(args)
            needed = sum(not known.has_default for known in method.positional)
            if max(passed, needed) <= min(len(method.positional), len(args)):
                plain_args = tuple(map(self._plain, args[: max(passed, needed)]))
                plain_kwargs = {name: self._plain(value) for name, value in kwargs.items()}
                return Case(path, plain_args, plain_kwargs, self._state, is_driven=True)
        raise UnfitError("no Julia method takes these arguments")

    def _plain(self, value: Any) -> Any:
        if isinstance(value, str) and value in self._symbols:
            return {TAG_KEY: "Symbol", TAGGED_VALUE_KEY: value}
        return copy.deepcopy(to_plain(self._library.objects.tagged(value)))


def _count_keywords(method: Method) -> int:
    return sum(
        parameter.is_keyword and not parameter.has_default for parameter in method.parameters
    )


def code_of(target: Target) -> CodeType | None:
    """Return the code that runs first when the target is called, if it is Python's own."""
    function: Any = getattr(target.function, "py_func", target.function)  # as numba wraps it
    function = (
        inspect.getattr_static(function, "__init__")
        if isinstance(function, type)
        else inspect.unwrap(function)
    )
    return getattr(function, "__code__", None)


def calls_of_driver(library: PythonLibrary, driver: Path, folder: Path) -> tuple[list[Case], str]:
    """Run a Python script or pytest file, and return its calls and how it failed, if it did."""
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile() as log:
        exchange = Path(scratch, "calls.pickle")
        job = (library.modules[0].__name__, library.survey, spellings(library.rename), driver)
        exchange.write_bytes(pickle.dumps((sys.path, job)))
        command = [sys.executable, "-m", __name__, str(exchange)]
        child = processes.Child(
            command, cwd=folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log
        )
        try:
            child.process.wait(processes.timeout())
        except subprocess.TimeoutExpired:
            raise ParityError(processes.out_of_time(driver.name, processes.timeout())) from None
        finally:
            child.stop()
        if not exchange.with_suffix(".done").exists():
            return [], f"it {processes.ending(child.process.returncode)}"
        found: tuple[list[Case], str] = pickle.loads(exchange.with_suffix(".done").read_bytes())
        return found


def _run_driver(exchange: Path) -> None:
    """Run the driver that the file names, and write its calls beside that file."""
    sys.path[:], (module, survey, rename, driver) = pickle.loads(exchange.read_bytes())
    sys.path.insert(0, str(driver.parent))
    catcher = Catcher(PythonLibrary(importlib.import_module(module), survey, rename))
    sys.argv, problem = [str(driver)], ""
    with catcher.catching():
        try:
            if driver.stem.startswith("test") or driver.stem.endswith("_test"):
                import pytest

                status = pytest.main([str(driver), "-q", "-p", "no:cacheprovider"])
                has_run = status in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED)
                problem = "" if has_run else f"pytest exited with status {int(status)}"
            else:
                runpy.run_path(str(driver), run_name="__main__")
        except SystemExit as ending:
            problem = f"it exited with {ending.code}" if ending.code else ""
        except Exception as error:
            problem = f"{error!r:.200}"
    exchange.with_suffix(".done").write_bytes(pickle.dumps((list(catcher.cases.values()), problem)))


if __name__ == "__main__":
    _run_driver(Path(sys.argv[1]))
