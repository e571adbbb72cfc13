"""The `julia_parity` fixture. A run that doesn't use it imports nothing heavy.

It loads into every pytest run, so it uses nothing at import that an old pytest lacks.
"""

from __future__ import annotations

from collections.abc import Callable, Generator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import pytest

from parity.errors import ParityError
from parity.files import clear_report
from parity.paths import command_line, relative
from parity.plugin.journal import Journal
from parity.plugin.run import Run, name_of, reports_wanted, write_reports
from parity.recordings import locations

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

    from parity.engine.calls import Call, Checked, Options
    from parity.engine.checks import Checker

_RUN = "julia-parity-run"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("julia-parity")
    group.addoption(
        "--julia", choices=("replay", "update", "record", "live"), default="replay",
        help="replay the recordings (default), update those that are missing or stale, "
        "record them all, or ask Julia and leave them alone",
    )  # fmt: skip
    group.addoption("--julia-project", metavar="DIR", help="the Julia project with your packages")
    group.addoption("--parity-html", metavar="OUT", help="write a page for a reviewer")
    group.addoption("--parity-json", metavar="OUT", help="write the same report as JSON")
    group.addoption(
        "--parity-time", action="store_true", help="time Julia and the port in each live check"
    )
    parser.addini("julia_project", "the default for --julia-project, relative to this file")


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None, Any, None]:
    reports = reports_wanted(early_config.known_args_namespace, early_config.invocation_params.dir)
    try:
        for kind, path in reports.items():
            clear_report(path, kind, f"--parity-{kind}")
    except ParityError as error:
        raise pytest.UsageError(str(error)) from None
    outcome = yield
    if reports and outcome.excinfo:
        write_reports(reports, Journal(failures=[str(outcome.excinfo[1])]), passed=False)


def pytest_configure(config: pytest.Config) -> None:
    config.pluginmanager.register(Run(config), _RUN)


@pytest.fixture
def julia_parity(request: pytest.FixtureRequest) -> JuliaParity:
    """Check a port against a Julia function: `julia_parity.check(reference, port, *args)`."""
    if not hasattr(pytest, "version_tuple"):
        pytest.fail(f"julia_parity needs pytest 7 or later, not {pytest.__version__}", False)
    run = request.config.pluginmanager.get_plugin(_RUN)
    assert isinstance(run, Run)
    return JuliaParity(request.node, run)


class JuliaParity:
    def __init__(self, test: pytest.Item, run: Run) -> None:
        self._test, self._run = test, run
        run.checks_begun[test] = 0

    def check(
        self, reference: str, port: Callable[..., Any], *args: Any, **options: Unpack[Options]
    ) -> None:
        """Fail unless `port(*args)` does what "file.jl:function" or "Package:function" does."""
        __tracebackhide__ = True
        self._judge(reference, port, args, options, lambda checker, *rest: checker.check(*rest))

    def hunt(
        self, reference: str, port: Callable[..., Any], *strategies: SearchStrategy[Any],
        examples: int = 200, **options: Unpack[Options],
    ) -> None:  # fmt: skip
        """Like `check`, on arguments drawn from Hypothesis strategies. It shrinks what it finds."""
        __tracebackhide__ = True
        from parity.engine.hunts import Hunt

        def search(checker: Checker, call: Call, path: Path) -> Checked:
            scope = vars(getattr(self._test, "module", None) or pytest)
            hunting = replace(call, is_hunt=True)
            return Hunt(checker, hunting, strategies, examples, scope, path).run()

        self._judge(reference, port, (), options, search, is_hunt=True)

    def _judge(
        self, reference: str, port: Callable[..., Any], args: tuple[Any, ...], options: Options,
        judge: Callable[[Checker, Call, Path], Checked], *, is_hunt: bool = False,
    ) -> None:  # fmt: skip
        __tracebackhide__ = True
        from parity.engine.calls import Call
        from parity.engine.checks import Checker

        test, run, settings = self._test, self._run, self._test.config.option
        run.checks_begun[test] = number = run.checks_begun[test] + 1
        label, folder = test.nodeid + (f" #{number}" if number > 1 else ""), test.path.parent
        with run.following_check(label, str(reference)) as note:
            try:
                checker = Checker(
                    settings.julia, run.julia_for(folder), folder, run.project, self._fix(),
                    on_recorded=lambda moved: run.pending.recorded.append(f"{label}: {moved}"),
                )  # fmt: skip
                call = Call.of(str(reference), port, args, **options)
                checked = judge(checker, call, locations.path_of(test.path, name_of(test), number))
                if run.reports:
                    from parity.plugin.review import note_of

                    note.update(note_of(label, call, checked))
                if (
                    settings.parity_time
                    and checked.source.startswith("live")
                    and not (call.raises or is_hunt)
                ):
                    from parity.engine.timing import timed

                    run.pending.times.append(f"{label}: {timed(checker, call)}")
            except (ParityError, OSError) as error:
                raise pytest.fail.Exception(str(error), pytrace=False) from None
        run.pending.left_out += [f"{label}: {part}" for part in checked.left_out]
        if checked.failure:
            pytest.fail(checked.failure, pytrace=False)

    def _fix(self) -> str:
        project = self._test.config.option.julia_project
        words = ["pytest", "--julia=update"]
        if project:
            words.append(f"--julia-project={project}")
        return command_line([*words, relative(self._test.path, self._run.start)])
