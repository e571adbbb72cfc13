"""Search for data on which a regression is not right."""

from collections.abc import Iterable, Sequence

from parity.report.results import Outcome
from parity.suite.cases import Case
from parity.suite.families import CaseFamily
from parity.suite.glm import LiveGlm
from parity.suite.shrink import FailingCase, shrink
from parity.suite.subjects import Subject

_ENOUGH_FAILURES = 25  # a few give the shrinker a choice of starts
_ROWS_MEASURED = 30


def fixed_cases(family: CaseFamily) -> list[Case]:
    """Return the stored cases and one very long one."""
    # Short random data is never long, incomplete, constant or out of range.
    return [*family.stored(()), Case.from_recipe("longest", family.longest)]


def hunt(
    subject: Subject | LiveGlm, groups: Iterable[Sequence[Case]]
) -> FailingCase | dict[Case, Outcome]:
    """Return a shrunk failure from the first group of cases that has one, or else every outcome."""
    outcomes: dict[Case, Outcome] = {}
    for cases in groups:
        failures = []
        for case in filter(subject.takes, cases):
            outcomes[case] = outcome = subject.run(case)
            if outcome.failures:
                failures.append(FailingCase(case, outcome))
            if len(failures) == _ENOUGH_FAILURES:
                break
        if failures:
            return shrink(subject, min(failures, key=_worst_then_shortest))
    return outcomes


def _worst_then_shortest(failing: FailingCase) -> tuple[int, int, int]:
    """Return a key that sorts by the worst verdict, the fewest rows and the shortest numbers."""
    case, outcome = failing
    numbers = [*case.x[:_ROWS_MEASURED].ravel().data, *case.y[:_ROWS_MEASURED].data]
    return -outcome.verdict, len(case.x), len(str(numbers))
