"""The `julia_parity` fixture. A run that doesn't use it imports nothing heavy."""

from __future__ import annotations

import os
import shlex
from collections import defaultdict
from collections.abc import Callable, Generator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from parity.errors import ParityError
from parity.porting import naming

if TYPE_CHECKING:
    from parity.compare.fields import Rules
    from parity.julia.session import Julia


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("julia-parity")
    group.addoption(
        "--julia", choices=("replay", "record", "live"), default="replay",
        help="replay the recordings (default), record them from Julia, or ask Julia",
    )  # fmt: skip
    group.addoption("--julia-project", metavar="DIR", help="a Julia project with your packages")
    group.addoption("--parity-html", metavar="OUT", help="write a page for a reviewer")


def pytest_configure(config: pytest.Config) -> None:
    config.stash[_RUN] = run = _Run(config)
    config.pluginmanager.register(run, "julia-parity-run")


@pytest.fixture
def julia_parity(request: pytest.FixtureRequest) -> JuliaParity:
    """Check a port against a Julia function: `julia_parity.check(reference, port, *args)`."""
    return JuliaParity(request.node, request.config.stash[_RUN])


class JuliaParity:
    def __init__(self, test: pytest.Item, run: _Run) -> None:
        self._test, self._run = test, run
        run.checks_begun[test] = 0

    def check(
        self,
        reference: str,
        port: Callable[..., Any],
        *args: Any,
        kwargs: Mapping[str, Any] | None = None,
        digits: float = 9,
        fields: Rules | None = None,
        arbiter: bool = False,
        depends: Sequence[str | Path] | str | Path = (),
    ) -> None:
        """Fail unless `port(*args, **kwargs)` gives what "file.jl:function" gives.

        Paths are relative to the test file. `fields` gives a `parity.Tolerance` or a
        `parity.Differs` by field name. `arbiter` also runs Julia on BigFloat inputs, to say who
        is right. `depends` names further files whose change makes the recording stale.
        """
        __tracebackhide__ = True
        from parity.porting.functions import Call, Checker

        test, run = self._test, self._run
        run.checks_begun[test] = number = run.checks_begun[test] + 1
        files = [depends] if isinstance(depends, str | Path) else depends
        call = Call(reference, port, args, kwargs or {}, digits, fields or {}, arbiter, files)
        target = f"{os.path.relpath(test.path, run.start)}::{_name(test)}"
        project = test.config.option.julia_project
        fix = shlex.join(
            ["pytest", "--julia=record", *[f"--julia-project={project}"] * bool(project), target]
        )
        checker = Checker(test.config.option.julia, run.julia(), test.path.parent, fix)
        outcome: Any = "the check raised an error"
        try:
            outcome = checker.check(call, naming.path_of(test.path, _name(test), number))
        except (ParityError, OSError) as error:
            outcome = str(error)
        finally:
            if test.config.option.parity_html:
                from parity.porting.review import note_of

                label = test.nodeid + (f" #{number}" if number > 1 else "")
                run.notes.append(note_of(label, call, outcome))
        if failure := outcome if isinstance(outcome, str) else outcome.failure:
            pytest.fail(failure, pytrace=False)


class _Run:
    """One pytest process's Julia, and what its checks left to report."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self.start = config.invocation_params.dir  # a test may change the current folder
        self._julia: Julia | None = None
        self._collected: dict[Path, list[str]] = defaultdict(list)
        self._checks_made: dict[tuple[Path, str], int] = {}
        self.checks_begun: dict[pytest.Item, int] = {}
        self.notes: list[Any] = []
        self._not_run: list[str] = []
        self._unused: list[str] = []

    def julia(self) -> Julia:
        from parity.julia.session import Julia

        if self._julia is None:
            project = self._config.option.julia_project
            self._julia = Julia(project=self.start / project if project else None)
        return self._julia

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        self._collected[item.path].append(_name(item))

    def pytest_deselected(self, items: Sequence[pytest.Item]) -> None:
        self._not_run += [f"{item.nodeid}: deselected" for item in items if _uses_fixture(item)]

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        checks = self.checks_begun.get(item, 0)
        if report.when == "call" and report.passed:
            self._checks_made[item.path, _name(item)] = checks
        elif not report.passed and not checks and _uses_fixture(item):
            self._not_run.append(f"{item.nodeid}: {report.outcome} before any check")
        return report

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        """pytest-xdist's controller gathers what each worker found."""
        found = getattr(node, "workeroutput", {}).get("julia_parity", ([], [], []))
        for ours, theirs in zip((self.notes, self._not_run, self._unused), found, strict=True):
            ours += theirs

    def pytest_sessionfinish(self) -> None:
        config = self._config
        is_whole = not any("::" in arg for arg in config.args) and not config.getoption("lf", False)
        unused = naming.unused(self._collected, self._checks_made, is_whole=is_whole)
        self._unused = sorted(
            {
                *self._unused,
                *(os.path.relpath(path, self.start) for path in unused),
            }
        )
        if hasattr(config, "workeroutput"):
            config.workeroutput["julia_parity"] = (self.notes, self._not_run, self._unused)
        elif config.option.parity_html:
            from parity.porting.review import page_of

            page = page_of(self.notes, sorted(set(self._not_run)), self._unused)
            try:
                page.write(self.start / config.option.parity_html)
            except OSError as error:
                pytest.exit(f"--parity-html: {error}", pytest.ExitCode.USAGE_ERROR)

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._unused:
            terminalreporter.section("Julia recordings that no test uses; delete them", yellow=True)
            terminalreporter.line("\n".join(self._unused))

    def pytest_unconfigure(self) -> None:
        if self._julia:
            self._julia.close()


def _name(item: pytest.Item) -> str:
    """Within its file. The node id won't do: the root folder and xdist's groups change it."""
    classes = [node.name for node in item.listchain() if isinstance(node, pytest.Class)]
    return "::".join([*classes, item.name])


def _uses_fixture(item: pytest.Item) -> bool:
    return "julia_parity" in getattr(item, "fixturenames", ())


_RUN = pytest.StashKey[_Run]()
