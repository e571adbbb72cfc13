"""Compare a test's pairs when their `with` block ends, or the test, or else its fixture."""

from __future__ import annotations

from collections.abc import Callable, Generator
from typing import Any

import pytest

_NO_FAILURES = (pytest.skip.Exception, pytest.xfail.Exception)
_ATTRIBUTE = "julia_parity_pairs"  # of a test
Judge = Callable[[bool], None]  # is told whether the test was cut short, and may fail it


class OpenPairs:
    """The pairs of one test that have not been compared yet."""

    def __init__(self, test: pytest.Item) -> None:
        self.judges: list[Judge] = []
        self.stop: BaseException | None = None  # what has ended the test early
        setattr(test, _ATTRIBUTE, self)

    def finish(self, judge: Judge, error: BaseException | None) -> None:
        """Compare a pair if it is still open. If `error` fails the test, it gets the failure."""
        __tracebackhide__ = True
        if judge not in self.judges:
            return
        self.judges.remove(judge)
        if isinstance(error, KeyboardInterrupt | pytest.exit.Exception):
            return
        try:
            judge(error is not None)
        except pytest.fail.Exception as failure:
            if error is None or isinstance(error, _NO_FAILURES):
                raise
            error.add_note(str(failure))

    def finish_all(self) -> None:
        """Compare each pair that is still open."""
        __tracebackhide__ = True
        for judge in list(self.judges):
            self.finish(judge, self.stop)


@pytest.hookimpl(trylast=True)
def pytest_runtest_call(item: pytest.Item) -> None:
    """Compare the pairs of a test that has run to its end."""
    __tracebackhide__ = True
    if pairs := getattr(item, _ATTRIBUTE, None):
        pairs.finish_all()


@pytest.hookimpl(hookwrapper=True, specname="pytest_runtest_call")
def pytest_runtest_call_that_fails(item: pytest.Item) -> Generator[None, Any, None]:
    """Compare the pairs of a test that has failed by itself, since a step may be the cause."""
    outcome = yield
    if outcome.excinfo and (pairs := getattr(item, _ATTRIBUTE, None)):
        pairs.stop = outcome.excinfo[1]
        if not isinstance(pairs.stop, _NO_FAILURES):  # else the fixture's end can still fail it
            pairs.finish_all()
