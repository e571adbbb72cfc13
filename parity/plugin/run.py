"""Follow one pytest run: its Julia processes, what it left out, and its report."""

from __future__ import annotations

import contextlib
import traceback
from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from parity.paths import relative
from parity.plugin.coverage import CoverageFollower
from parity.plugin.reports import RunLog, reports_wanted, write_reports
from parity.recordings import locations
from parity.report.results import Row

if TYPE_CHECKING:
    from parity.julia.installation import Setup
    from parity.julia.session import Julia

_LOG_KEY = "julia_parity"  # under which a log rides on a test's report, or on a worker's output
_MOST_LISTED = 20
_LONGEST_MESSAGE = 4_000


class RunTracker:
    """A plugin that logs the run's checks, and reports on them at its end.

    Under pytest-xdist there is one in each worker, and one that gathers. So a check first goes to
    `pending`, which is attached to its test's report, and is logged where that report arrives.
    """

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self.start = config.invocation_params.dir  # a test may change the current folder
        self.reports = reports_wanted(config.option, self.start)
        self.coverage = CoverageFollower.if_wanted(config.option)
        self.checks_begun: dict[pytest.Item, int] = {}
        self.pending = RunLog()  # since the last report of a test
        self._log = RunLog()
        self._julias: dict[Setup, Julia] = {}
        self._julia_by_folder: dict[Path, Julia] = {}
        self._collected: dict[Path, list[str]] = defaultdict(list)
        self._checks_made: dict[tuple[Path, str], int] = {}  # by each test that passed
        self._selected: Sequence[str] = ()
        self._ran: set[str] = set()
        self._running: set[str] = set()  # tests that have the fixture, and haven't yet reported

    @property
    def project(self) -> Path | None:
        """The Julia project that the command line or the ini file names, if either does."""
        config = self._config
        if option := config.option.julia_project:
            return self.start / str(option)
        if setting := config.getini("julia_project"):
            home = config.inipath.parent if config.inipath else config.rootpath
            return home / str(setting)
        return None

    def julia_for(self, folder: Path) -> Julia:
        """Return the Julia for the tests in `folder`. It starts only when it is first called."""
        if folder not in self._julia_by_folder:
            self._julia_by_folder[folder] = self._find_julia(folder)
        return self._julia_by_folder[folder]

    def _find_julia(self, folder: Path) -> Julia:
        from parity.julia import hosts
        from parity.julia.installation import Setup, nearest_requirements
        from parity.julia.warm import WarmJulia

        requirements = nearest_requirements(folder, [self._config.rootpath, self.start])
        setup = Setup(self.project, requirements)

        def find_host() -> hosts.Host:
            with uncaptured(self._config):  # an install takes minutes, and shows its progress
                return hosts.plain(setup)

        return self._julias.setdefault(setup, WarmJulia(find_host, self.start))

    @contextlib.contextmanager
    def following_check(self, label: str, reference: str) -> Iterator[Row]:
        """Log a row for a check to fill in, and note on it whatever cuts the block short."""
        from parity import early_exit

        row = Row.uncompared(
            label, reference, "unfinished", "the run was stopped during this check"
        )
        if self.reports:
            self.pending.rows.append(row)

        def on_exit(message: str) -> None:
            row.end_with("fails", message)
            self._report_before_exit()

        early_exit.listeners.append(on_exit)
        try:
            with early_exit.failing_on_exit(label):
                yield row
        except (KeyboardInterrupt, pytest.exit.Exception):
            raise
        except pytest.skip.Exception as skip:
            row.end_with("skipped", f"skipped: {skip}")
            row.excuse = "pytest.skip was called during the check"
            raise
        except BaseException as error:
            row.end_with("fails", _describe_exception(error))
            raise
        finally:
            early_exit.listeners.remove(on_exit)
            if self.coverage:
                self.coverage.end_check(label, reference, self.pending)

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        """Note the test's name, so that its recordings don't count as unused."""
        if hasattr(item, "path"):  # since pytest 7
            self._collected[item.path].append(name_in_file(item))

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        """Note which tests are meant to run."""
        self._selected = [item.nodeid for item in session.items]

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: Sequence[str]) -> None:
        """Note which tests are meant to run, where only pytest-xdist's workers collect them."""
        self._selected = ids

    def pytest_deselected(self, items: Sequence[pytest.Item]) -> None:
        """Log the deselected tests that use the fixture."""
        self.pending.not_run += [
            f"{item.nodeid}: deselected" for item in items if _uses_fixture(item)
        ]

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        """Log a file that was skipped, or could not be collected."""
        self._log_outcome(report, rows=[])

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, None]:
        """Attach the pending log to the report of a test that uses the fixture."""
        report = (yield).get_result()
        if not (_uses_fixture(item) or item in self.checks_begun):
            return
        if report.when == "call" and report.passed:
            count = self.checks_begun.get(item, 0)
            self._checks_made[item.path, name_in_file(item)] = count
            if not count:
                self.pending.left_out.append(f"{item.nodeid}: it makes no check")
        setattr(report, _LOG_KEY, self.pending.to_plain())
        self.pending = RunLog()

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        """Log what a test's report carries, and how the test ended."""
        self._ran.add(report.nodeid)
        if hasattr(report, _LOG_KEY):
            self._log_checks(report)
        elif report.failed:
            if report.nodeid in self._running:  # its xdist worker died, and took its log along
                about = "the checks of this test"
                self._log.rows.append(Row.uncompared(report.nodeid, about, "fails", _cause(report)))
                self._log.not_covered.append(f"{report.nodeid}: its process died")
            self._log_outcome(report, rows=[])

    def pytest_internalerror(self, excrepr: object) -> None:
        """Log an error in pytest itself."""
        self._log.failures.append(f"pytest itself failed: {excrepr}")

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        """Log that the run was stopped."""
        self._log.failures.append(f"the run was stopped: {excinfo.exconly()}")

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        """Log what an xdist worker still had pending at its end."""
        output = getattr(node, "workeroutput", {})
        self._log.extend(RunLog.from_plain(output.get(_LOG_KEY, {})))

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None, Any, None]:
        """Find the unused recordings. Then write the reports, or in a worker pass the log on."""
        config = self._config
        is_whole = not any("::" in arg for arg in config.args) and not config.getoption("lf", False)
        unused = locations.unused(self._collected, self._checks_made, is_whole=is_whole)
        self.pending.unused_recordings += [relative(path, self.start) for path in unused]
        self._log.extend(self.pending)
        if hasattr(config, "workeroutput"):
            config.workeroutput[_LOG_KEY] = self.pending.to_plain()
        yield  # other plugins may yet change the exit status
        if self._writes_reports and not self._write_reports(passed=session.exitstatus == 0):
            session.exitstatus = pytest.ExitCode.USAGE_ERROR

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        """Print the times, what was recorded or not compared, unused recordings, and coverage."""
        times = self._log.times
        if self._config.option.parity_time and not times:
            times = ["no check was live; add --julia=live"]
        moved_first = sorted((not has_moved, line) for line, has_moved in set(self._log.recorded))
        unused = self._log.unused_recordings
        sections = {
            "Time in Julia and in Python": sorted(set(times)),
            "Recorded from Julia": [line for _, line in moved_first],
            "Not compared with Julia": sorted(set(self._log.left_out)),
            "Julia recordings that no test uses; delete them": sorted(set(unused)),
        }
        for title, lines in sections.items():
            if len(lines) > _MOST_LISTED and self._config.option.verbose < 1:
                lines[_MOST_LISTED:] = [f"and {len(lines) - _MOST_LISTED} more; -v lists all"]
            if lines:
                terminalreporter.section(title, yellow=True)
                terminalreporter.line("\n".join(lines))
        if self.coverage:
            terminalreporter.section("Julia lines", yellow=True)
            terminalreporter.line(self._log.coverage(self.start).as_text())

    def pytest_unconfigure(self) -> None:
        """End the run's Julia processes."""
        for julia in self._julias.values():
            julia.close()

    @property
    def _writes_reports(self) -> bool:
        """Whether reports are wanted, and this process is no xdist worker."""
        return bool(self.reports) and not hasattr(self._config, "workeroutput")

    def _write_reports(self, *, passed: bool) -> bool:
        never_ran = [test for test in self._selected if test not in self._ran]
        self._log.not_run += [f"{test}: never ran" for test in never_ran]
        coverage = self._log.coverage(self.start) if self.coverage else None
        return write_reports(self.reports, self._log, passed=passed, coverage=coverage)

    def _report_before_exit(self) -> None:
        """Write the reports now, since the process is ending and pytest will have no chance to."""
        if capture := self._config.pluginmanager.get_plugin("capturemanager"):
            capture.suspend(in_=True)  # or the message would end up in a file that nobody reads
        if self._writes_reports:
            self._log.extend(self.pending)
            self._write_reports(passed=False)

    def _log_checks(self, report: pytest.TestReport) -> None:
        """Take in the log that is attached to the report of one phase of a test."""
        attached = RunLog.from_plain(getattr(report, _LOG_KEY))
        for row in attached.rows:
            if row.status == "fails" and not report.failed:
                _excuse_failure(row, report)
        self._log.extend(attached)
        if report.when == "setup":
            self._running.add(report.nodeid)
        else:
            self._running.discard(report.nodeid)
        self._log_outcome(report, attached.rows)

    def _log_outcome(
        self, report: pytest.TestReport | pytest.CollectReport, rows: Sequence[Row]
    ) -> None:
        """Log why a test or a file failed or was cut short. `rows` are its checks."""
        if not self.reports:
            return
        if report.failed:
            when = "" if report.when == "call" else f" (in {report.when})"
            self._log.failures.append(f"{report.nodeid}{when}: {_cause(report)}")
        elif any(row.status == "expected to fail" for row in rows):
            self._log.not_run.append(f"{report.nodeid}: all that follows its expected failure")
        elif report.skipped:
            outcome = "expected to fail" if hasattr(report, "wasxfail") else "skipped"
            self._log.not_run.append(f"{report.nodeid}: {outcome}: {_cause(report)}")


@contextlib.contextmanager
def uncaptured(config: pytest.Config) -> Iterator[None]:
    """Let what the block prints reach the terminal at once, as `capsys.disabled()` does."""
    manager = config.pluginmanager.get_plugin("capturemanager")
    if manager is None:  # under `-p no:capture`
        yield
        return
    with manager.global_and_fixture_disabled():
        yield


def name_in_file(item: pytest.Item) -> str:
    """Return the test's name within its file, with its classes and parameters."""
    # The node id won't do: the root folder and xdist's groups change it.
    classes = [node.name for node in item.listchain() if isinstance(node, pytest.Class)]
    return "::".join([*classes, item.name])


def _uses_fixture(item: pytest.Item) -> bool:
    return "julia_parity" in getattr(item, "fixturenames", ())


def _excuse_failure(row: Row, report: pytest.TestReport) -> None:
    """Note on the row of a failed check why its test did not fail."""
    if report.skipped and hasattr(report, "wasxfail"):
        reason = report.wasxfail.removeprefix("reason: ") or "no reason is given"
        row.status, row.excuse = "expected to fail", f"the test is marked xfail: {reason}"
    else:
        row.status, row.excuse = "caught", "the check failed, but its test did not"


def _describe_exception(error: BaseException) -> str:
    """Return our own message as it is, and any other exception with the place that raised it."""
    if isinstance(error, pytest.fail.Exception):
        return str(error)
    place = traceback.extract_tb(error.__traceback__)[-1]
    text = "".join(traceback.format_exception_only(error)).strip()[:_LONGEST_MESSAGE]
    return f"{text}\nraised in {place.name} ({Path(place.filename).name}:{place.lineno})"


def _cause(report: pytest.TestReport | pytest.CollectReport) -> str:
    """Return why a test failed or was skipped, without the traceback."""
    if isinstance(report.longrepr, tuple | list):  # of a skip
        *_, reason = report.longrepr
        return str(reason).removeprefix("Skipped: ")
    if crash := getattr(report.longrepr, "reprcrash", None):
        return str(crash.message).removeprefix("Failed: ")[:_LONGEST_MESSAGE]
    lines = report.longreprtext.splitlines()
    error_lines = [line.removeprefix("E").strip() for line in lines if line.startswith("E ")]
    return "\n".join(error_lines or lines[-20:])
