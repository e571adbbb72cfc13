"""Follow one pytest run: its Julia processes, what it left out, and its report."""

from __future__ import annotations

import contextlib
import sys
import traceback
from collections import defaultdict
from collections.abc import Generator, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from parity.files import write_atomically
from parity.paths import relative
from parity.plugin.capture import uncaptured
from parity.plugin.journal import Journal, Note, begun_note
from parity.recordings import locations

if TYPE_CHECKING:
    from parity.julia.installation import Setup
    from parity.julia.session import Julia

_KEY = "julia_parity"
_MOST_LISTED = 20
_REPORT_KINDS = ("html", "json")


class Run:
    """A plugin. Under pytest-xdist there is one in each worker, and one that gathers."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self.start = config.invocation_params.dir  # a test may change the current folder
        self.reports = reports_wanted(config.option, self.start)
        self.checks_begun: dict[pytest.Item, int] = {}
        self.pending = Journal()  # since the last report of a test
        self._journal = Journal()
        self._julias: dict[Setup, Julia] = {}
        self._collected: dict[Path, list[str]] = defaultdict(list)
        self._checks_made: dict[tuple[Path, str], int] = {}
        self._selected: Sequence[str] = ()
        self._ran: set[str] = set()
        self._running: set[str] = set()  # tests that have the fixture, and haven't yet reported

    @property
    def project(self) -> Path | None:
        config = self._config
        if option := config.option.julia_project:
            return self.start / str(option)
        home = config.inipath.parent if config.inipath else config.rootpath
        return home / str(ini) if (ini := config.getini("julia_project")) else None

    def julia_for(self, folder: Path) -> Julia:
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
    def following_check(self, label: str, reference: str) -> Iterator[Note]:
        """Give a check its note before it starts, so that it has a row however it ends."""
        from parity import early_exit

        note = begun_note(label, reference)
        if self.reports:
            self.pending.notes.append(note)

        def on_exit(message: str) -> None:
            note["status"], note["failure"] = "fails", message
            self._report_before_exit()

        early_exit.listeners.append(on_exit)
        try:
            with early_exit.failing_on_exit(label):
                yield note
        except (KeyboardInterrupt, pytest.exit.Exception):
            raise
        except pytest.skip.Exception as skip:
            note["status"], note["failure"] = "skipped", f"skipped: {skip}"
            note["excuse"] = "pytest.skip was called during the check"
            raise
        except BaseException as error:
            note["status"], note["failure"] = "fails", _described(error)
            raise
        finally:
            early_exit.listeners.remove(on_exit)

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        if hasattr(item, "path"):  # since pytest 7
            self._collected[item.path].append(name_of(item))

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._selected = [item.nodeid for item in session.items]

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: Sequence[str]) -> None:
        self._selected = ids

    def pytest_deselected(self, items: Sequence[pytest.Item]) -> None:
        self.pending.not_run += [
            f"{item.nodeid}: deselected" for item in items if _uses_fixture(item)
        ]

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        self._note_outcome(report)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, None]:
        report = (yield).get_result()
        if _uses_fixture(item) or item in self.checks_begun:
            checks = self.checks_begun.get(item, 0)
            if report.when == "call" and report.passed:
                self._checks_made[item.path, name_of(item)] = checks
                if not checks:
                    self.pending.left_out.append(f"{item.nodeid}: it makes no check")
            setattr(report, _KEY, vars(self.pending))
            self.pending = Journal()

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._ran.add(report.nodeid)
        if not report.failed:
            for note in _notes_of(report):
                _excuse_failure(note, report)
        self._journal.extend(getattr(report, _KEY, {}))
        self._note_lost_checks(report)
        if report.failed or hasattr(report, _KEY):
            self._note_outcome(report)

    def pytest_internalerror(self, excrepr: object) -> None:
        self._journal.failures.append(f"pytest itself failed: {excrepr}")

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self._journal.failures.append(f"the run was stopped: {excinfo.exconly()}")

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        self._journal.extend(getattr(node, "workeroutput", {}).get(_KEY, {}))

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None, Any, None]:
        config = self._config
        is_whole = not any("::" in arg for arg in config.args) and not config.getoption("lf", False)
        unused = locations.unused(self._collected, self._checks_made, is_whole=is_whole)
        self.pending.unused += [relative(path, self.start) for path in unused]
        self._journal.extend(vars(self.pending))
        if is_worker := hasattr(config, "workeroutput"):
            config.workeroutput[_KEY] = vars(self.pending)
        yield  # other plugins may yet change the exit status
        if self.reports and not is_worker:
            are_written = self._write_reports(passed=session.exitstatus == 0)
            if not are_written:
                session.exitstatus = pytest.ExitCode.USAGE_ERROR

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        untimed = ["no check was live; add --julia=live"] if self._config.option.parity_time else []
        sections = {
            "Time in Julia and in the port": self._journal.times or untimed,
            "Recorded from Julia": self._journal.recorded,
            "Not compared with Julia": self._journal.left_out,
            "Julia recordings that no test uses; delete them": self._journal.unused,
        }
        for title, entries in sections.items():
            # What recording again has moved comes before what it hasn't.
            lines = sorted(set(entries), key=lambda line: (" moved, " not in line, line))
            if len(lines) > _MOST_LISTED and self._config.option.verbose < 1:
                lines[_MOST_LISTED:] = [f"and {len(lines) - _MOST_LISTED} more; -v lists all"]
            if lines:
                terminalreporter.section(title, yellow=True)
                terminalreporter.line("\n".join(lines))

    def pytest_unconfigure(self) -> None:
        for julia in self._julias.values():
            julia.close()

    def _write_reports(self, *, passed: bool) -> bool:
        never = (test for test in self._selected if test not in self._ran)
        self._journal.not_run += [f"{test}: never ran" for test in never]
        return write_reports(self.reports, self._journal, passed=passed)

    def _report_before_exit(self) -> None:
        """Do what pytest will have no chance to do, now that the process is ending."""
        if capture := self._config.pluginmanager.get_plugin("capturemanager"):
            capture.suspend(in_=True)  # or the message would end up in a file that nobody reads
        if self.reports and not hasattr(self._config, "workeroutput"):
            self._journal.extend(vars(self.pending))
            self._write_reports(passed=False)

    def _note_lost_checks(self, report: pytest.TestReport) -> None:
        """Give a row to a test whose xdist worker died, and took the test's notes with it."""
        if not hasattr(report, _KEY):
            if report.failed and report.nodeid in self._running:
                note = begun_note(report.nodeid, "the checks of this test")
                note["status"], note["failure"] = "fails", _cause(report)
                self._journal.notes.append(note)
        elif report.when == "setup":
            self._running.add(report.nodeid)
        else:
            self._running.discard(report.nodeid)

    def _note_outcome(self, report: pytest.TestReport | pytest.CollectReport) -> None:
        if not self.reports:
            return
        if report.failed:
            when = "" if report.when == "call" else f" (in {report.when})"
            self._journal.failures.append(f"{report.nodeid}{when}: {_cause(report)}")
        elif any(note["status"] == "expected to fail" for note in _notes_of(report)):
            self._journal.not_run.append(f"{report.nodeid}: all that follows its expected failure")
        elif report.skipped:
            outcome = "expected to fail" if hasattr(report, "wasxfail") else "skipped"
            self._journal.not_run.append(f"{report.nodeid}: {outcome}: {_cause(report)}")


def reports_wanted(options: object, start: Path) -> dict[str, Path]:
    """By kind."""
    names = {kind: getattr(options, f"parity_{kind}", None) for kind in _REPORT_KINDS}
    return {kind: start / name for kind, name in names.items() if name}


def write_reports(paths: Mapping[str, Path], journal: Journal, *, passed: bool) -> bool:
    from parity.plugin.review import report_of
    from parity.report.json_form import as_json
    from parity.report.page import write_page

    report, are_written = report_of(journal, passed=passed), True
    for kind, path in paths.items():
        try:
            if kind == "html":
                write_page(report, path)
            else:
                write_atomically(path, f"{as_json(report)}\n".encode())
        except OSError as error:
            print(f"--parity-{kind}: {error}", file=sys.stderr)
            are_written = False
    return are_written


def name_of(item: pytest.Item) -> str:
    """Within its file. The node id won't do: the root folder and xdist's groups change it."""
    classes = [node.name for node in item.listchain() if isinstance(node, pytest.Class)]
    return "::".join([*classes, item.name])


def _uses_fixture(item: pytest.Item) -> bool:
    return "julia_parity" in getattr(item, "fixturenames", ())


def _notes_of(report: pytest.TestReport | pytest.CollectReport) -> list[Note]:
    return list(getattr(report, _KEY, {}).get("notes", ()))


def _excuse_failure(note: Note, report: pytest.TestReport) -> None:
    """Say why the test did not fail, if this check of it did."""
    if note["status"] != "fails":
        return
    if report.skipped and hasattr(report, "wasxfail"):
        reason = report.wasxfail.removeprefix("reason: ") or "no reason is given"
        note["status"], note["excuse"] = "expected to fail", f"the test is marked xfail: {reason}"
    else:
        note["status"], note["excuse"] = "caught", "the check failed, but its test did not"


def _described(error: BaseException) -> str:
    """Return our own message as it is, and any other exception with the place that raised it."""
    if isinstance(error, pytest.fail.Exception):
        return str(error)
    place = traceback.extract_tb(error.__traceback__)[-1]
    text = "".join(traceback.format_exception_only(error)).strip()[:4_000]
    return f"{text}\nraised in {place.name} ({Path(place.filename).name}:{place.lineno})"


def _cause(report: pytest.TestReport | pytest.CollectReport) -> str:
    if isinstance(report.longrepr, tuple | list):  # of a skip
        return str(report.longrepr[-1]).removeprefix("Skipped: ")
    if crash := getattr(report.longrepr, "reprcrash", None):
        return str(crash.message).removeprefix("Failed: ")[:4_000]
    lines = report.longreprtext.splitlines()
    return "\n".join([line[1:].strip() for line in lines if line.startswith("E ")] or lines[-20:])
