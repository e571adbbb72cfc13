"""The `julia_parity` fixture. pytest loads this module, which brings in the other hooks."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, Unpack

import pytest

from parity.errors import ParityError
from parity.paths import command_line, relative
from parity.plugin import pairs
from parity.plugin.run import RunTracker, name_in_file
from parity.recordings import locations

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

    from parity.engine.calls import CheckOptions
    from parity.engine.checks import Checker
    from parity.engine.examples import Examples
    from parity.library.audit.cases import AuditOptions
    from parity.report.results import Row

_TRACKER = "julia-parity-run"
pytest_plugins = ["parity.plugin.options"]


def pytest_configure(config: pytest.Config) -> None:
    """Begin to track the run, and the pairs of each test."""
    config.pluginmanager.register(pairs)
    config.pluginmanager.register(RunTracker(config), _TRACKER)


@pytest.fixture
def julia_parity(request: pytest.FixtureRequest) -> Iterator[JuliaParity]:
    """Check a port against a Julia function: `julia_parity.check(reference, port, *args)`."""
    if not hasattr(pytest, "version_tuple"):
        pytest.fail(f"julia_parity needs pytest 7 or later, not {pytest.__version__}", False)
    tracker = request.config.pluginmanager.get_plugin(_TRACKER)
    assert isinstance(tracker, RunTracker)
    open_pairs = pairs.OpenPairs(request.node)
    yield JuliaParity(request.node, tracker, open_pairs)
    open_pairs.finish_all()  # those that the test's own end did not reach


class JuliaParity:
    """What the `julia_parity` fixture gives a test: `check`, `hunt`, `pair` and `audit`.

    They replay Julia's answers from the folder julia_recordings beside the test file, and so need
    no Julia. `pytest --julia=update` records those that are missing or stale.
    """

    def __init__(self, test: pytest.Item, tracker: RunTracker, open_pairs: pairs.OpenPairs) -> None:
        self._test, self._tracker, self._open_pairs = test, tracker, open_pairs
        tracker.checks_begun[test] = 0

    def check(
        self, reference: str, port: Callable[..., Any], *args: Any, **options: Unpack[CheckOptions]
    ) -> None:
        """Fail the test unless `port(*args)` does what a Julia function does.

        The results are compared field by field, and so is each argument that a side changes.

            julia_parity.check("Statistics:median", np.median, [1.0, 5.0, 2.0])

        Args:
            reference: The Julia function, as "file.jl:function" or "Package:function". The path is
                relative to the test file. A final dot broadcasts the function, and an expression
                such as "Base:x -> 2x" may stand for its name.
            port: The Python function.
            *args: The positional arguments, of which each side gets its own copy. With
                `parity.Both`, each side gets a value of its own.
            **options: Any of the following.
            kwargs: A mapping of keyword arguments for both sides.
            digits: The significant digits that every element must share, from 1 to 17. The
                default is 9.
            fields: A `parity.Tolerance`, `Differs` or `UpTo` for each field that may differ, by its
                name. "result" names the whole result.
            raises: Requires both sides to refuse the input. It is a Python exception, the name of a
                Julia one, or a tuple of them. A side with none named may throw any exception but
                those that show broken code, such as NameError.
            oracle: A high-precision Python function of the same arguments, which get mpmath's
                types where it accepts them. It judges both sides, even if they agree.
            arbiter: If true, Julia also runs in BigFloat when the sides agree, and the check fails
                if both are off.
            depends: One or more further files whose change makes the recording stale, relative to
                the test file. It is for those that only C code or a subprocess reads.
            random: For functions that draw random numbers. With "shared", both sides get the same
                uniform, normal and integer draws. With "distribution", many runs are compared.
            setup: A `parity.Both` of Julia source and a Python function of no arguments. Each side
                runs its own before every call.
            rename: Python's name for each of Julia's fields and keywords that has another.

        Raises:
            pytest.fail.Exception: The sides differ, nothing was compared, the recording is missing
                or stale, or Julia could not answer.
            ValueError: `digits` is out of range.
            Exception: Whatever the port raises, unless a refusal was expected.
        """
        __tracebackhide__ = True
        from parity.engine.calls import Call
        from parity.engine.examples import GivenExample

        def make_examples(path: Path) -> Examples:
            return GivenExample(Call.of(str(reference), port, args, **options), path)

        self._judge(str(reference), make_examples)

    def hunt(
        self,
        reference: str,
        port: Callable[..., Any],
        *strategies: SearchStrategy[Any],
        examples: int = 200,
        **options: Unpack[CheckOptions],
    ) -> None:
        """Fail the test if `port` differs from a Julia function on arguments drawn by Hypothesis.

        With live Julia, the worst failing example is simplified, and tried again in every later
        hunt. The message gives it as a `check` to paste. Two sides that both refuse an example
        agree on it.

            julia_parity.hunt("Base:exp", np.exp, st.floats(-5, 5))

        Args:
            reference: The Julia function, as "file.jl:function" or "Package:function", or in
                another of the forms that `check` takes.
            port: The Python function.
            *strategies: One Hypothesis strategy for each positional argument. Use `st.just` for a
                fixed value.
            examples: The most examples to draw, from 1 to 100,000.
            **options: Any of the following, which `check` describes in full.
            kwargs: A mapping of keyword arguments. Each is a fixed value or a strategy.
            digits: The significant digits that must agree, from 1 to 17. The default is 9.
            fields: A `parity.Tolerance`, `Differs` or `UpTo` by field name. Each must apply to at
                least one example.
            raises: The Python exceptions, and names of Julia's, that count as refusing an example.
                No example has to be refused.
            oracle: A high-precision Python function that judges both sides. It has no opinion on
                an example on which it raises.
            arbiter: If true, every example is also held to Julia's run in BigFloat.
            depends: One or more further files whose change makes the recording stale.
            random: "shared" gives both sides the same draws, and "distribution" compares many runs.
            setup: A `parity.Both` of what each side runs before every call.
            rename: Python's name for each of Julia's fields and keywords that has another.

        Raises:
            pytest.fail.Exception: The sides differ on an example, no example compared anything, the
                recording is missing or stale, or Julia could not answer.
            ValueError: `digits` is out of range.
        """
        __tracebackhide__ = True
        from parity.engine.calls import Call
        from parity.engine.hunts import DrawnExamples

        def make_examples(path: Path) -> Examples:
            call = Call.of(str(reference), port, (), **options)
            scope = vars(getattr(self._test, "module", None) or pytest)  # a doctest has no module
            return DrawnExamples(call, path, strategies, examples, scope)

        self._judge(str(reference), make_examples)

    def pair(self, reference: str, library: object, **options: Unpack[CheckOptions]) -> Any:
        """Return a stand-in for a Python library, whose every use is held to a Julia library.

        The test gets Python's results. When it ends, Julia takes the same steps, and the test
        fails at the first that differs in its result, its arguments or any object's fields.
        In a `with` block, that happens when the block ends.

            lib = julia_parity.pair("Filters.jl", filters)
            kalman = lib.Kalman(A, G)  # Kalman(A, G) in both
            kalman.update(y)  # update!(kalman, y) in Julia

        Args:
            reference: The Julia file, relative to the test file, or the name of a package.
            library: The Python module.
            **options: Any of the following, which `check` describes in full.
            digits: The significant digits that must agree, from 1 to 17. The default is 9.
            fields: A `parity.Tolerance`, `Differs` or `UpTo` by Python's name of a function, or of
                a class and its method or field, such as "Kalman.cov".
            rename: Python's name for each of Julia's functions, fields and keywords that differs in
                more than case, underscores and `!`. For a function, it may be a callable.
            setup: A `parity.Both` of what each side runs before the first step.
            random: "shared" gives both sides the same draws, and "distribution" compares many runs
                of all the steps.
            depends: One or more further files whose change makes the recording stale.

        Raises:
            pytest.fail.Exception: A step differs, nothing was compared, the recording is missing
                or stale, or Julia could not take a step.
        """
        __tracebackhide__ = True
        from parity.library.pairs.opening import open_pair

        def judge(is_cut_short: bool) -> None:
            __tracebackhide__ = True
            self._judge(str(reference), lambda path: opened.close(path, is_cut_short))

        finish = functools.partial(self._open_pairs.finish, judge)
        try:
            opened = open_pair(str(reference), library, options, finish)
        except ParityError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        self._open_pairs.judges.append(judge)
        return opened.library

    def audit(self, reference: str, library: ModuleType, **options: Unpack[AuditOptions]) -> None:
        """Fail the test if any function of a Python library differs from its Julia namesake.

        The inputs are the drivers' calls, and variations of them that reach other branches. The
        run's summary lists each function that was not compared.

            julia_parity.audit("Filters", filters, drivers=["examples/track.jl"])

        Args:
            reference: The Julia library: a .jl file, relative to the test file, or a package.
            library: The Python module or package.
            **options: Any of the following.
            drivers: Julia or Python scripts or test files that use the library, relative to the
                test file. The default is the Julia package's own tests.
            functions: Options of `check`, such as `digits` or `fields`, by Julia's function name.
            skip: The reason to leave a function out, by Julia's name.
            seconds: The most time to spend on varying calls. The default is 60, and 0 varies none.
            setup: A `parity.Both` of Julia source and a Python function, which both run first.
            rename: Python's name for a function, struct, field or keyword, by Julia's. A function
                may also map to a callable.
            random: How functions that draw are compared: "shared", the default, or "distribution".

        Raises:
            pytest.fail.Exception: A function differs, nothing was compared, the recording is
                missing or stale, or Julia could not load the library.
        """
        __tracebackhide__ = True
        from parity.library.audit.audits import audit_of, run_audit

        with self._following(str(reference)) as (row, checker, path):
            audited = run_audit(audit_of(str(reference), library, options), checker, path)
            row.fill_from(audited.as_row())
            if self._tracker.reports:
                self._tracker.pending.rows += [
                    replace(own, name=f"{row.name}: {own.name}") for own in audited.rows()
                ]

    def _judge(self, reference: str, make_examples: Callable[[Path], Examples]) -> None:
        """Run the next check, hunt or pair, log what came of it, and fail the test if it fails.

        `make_examples` takes the recording's path. It is called once the check has its row in the
        report, so that a bad option shows there too.
        """
        __tracebackhide__ = True
        with self._following(reference) as (row, checker, path):
            examples = make_examples(path)
            row.fill_from(checker.judge(examples))
            is_timed = self._test.config.option.parity_time and row.is_live
            if is_timed and not examples.call.may_refuse:
                from parity.engine.timing import compare_times

                times = compare_times(checker, examples.call)
                self._tracker.pending.times.append(f"{row.name}: {times}")

    @contextlib.contextmanager
    def _following(self, reference: str) -> Iterator[tuple[Row, Checker, Path]]:
        """Yield a row to fill in, a checker and a recording's path, and then act on that row."""
        __tracebackhide__ = True
        test, tracker = self._test, self._tracker
        tracker.checks_begun[test] += 1
        number = tracker.checks_begun[test]
        label = test.nodeid if number == 1 else f"{test.nodeid} #{number}"
        with tracker.following_check(label, reference) as row:
            try:
                path = locations.path_of(test.path, name_in_file(test), number)
                yield row, self._make_checker(label), path
            except (ParityError, OSError) as error:
                raise pytest.fail.Exception(str(error), pytrace=False) from None
        tracker.pending.left_out += [f"{label}: {part}" for part in row.left_out]
        if row.failure:
            pytest.fail(row.failure, pytrace=False)

    def _make_checker(self, label: str) -> Checker:
        from parity.engine.checks import Checker

        tracker, folder = self._tracker, self._test.path.parent
        return Checker(
            mode=self._test.config.option.julia,
            julia=tracker.julia_for(folder),
            folder=folder,
            project=tracker.project,
            fix=self._update_command(),
            on_recorded=lambda news: tracker.pending.recorded.append(
                (f"{label}: {news.text}", news.has_moved)
            ),
            lists_fields=bool(tracker.reports),
            on_lines=tracker.coverage.count if tracker.coverage else None,
        )

    def _update_command(self) -> str:
        """Return the command that updates the recordings of this test's file."""
        words = ["pytest", "--julia=update"]
        if project := self._test.config.option.julia_project:
            words.append(f"--julia-project={project}")
        return command_line([*words, relative(self._test.path, self._tracker.start)])
