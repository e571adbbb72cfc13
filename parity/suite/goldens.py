"""Compare linreg's printed summaries with the article's, and `describe` with StatsBase.jl."""

from collections.abc import Mapping, Sequence
from typing import Any

import linreg
from linreg.display import article
from linreg.line.variants import Variant
from parity.compare.fields import compare
from parity.compare.printed import compare_text
from parity.explain.failures import describe
from parity.rules import Tolerance
from parity.suite import FIXTURES
from parity.suite.cases import Case

_SCRIPTS: dict[str, Variant] = {
    "manual.txt": "manual",
    "built-in.txt": "scipy",
    "unicode.txt": "unicode",
}
_SHAPE = Tolerance(absolute=1e-12, reason="it is rounding noise where the data is symmetric")
DESCRIPTION_RULES = {"skewness": _SHAPE, "kurtosis": _SHAPE}


def compare_all(
    cases: Sequence[Case], glm_results: Mapping[Case, Any]
) -> tuple[list[str], list[str]]:
    """Return the names of the comparisons that ran and passed, and the differences found."""
    comparisons = {
        "the article's 4 printed summaries": [
            _printed_differences(case) for case in cases if case.name == "article"
        ],
        "describe against StatsBase.jl": [
            _description_differences(case, result)
            for case, result in glm_results.items()
            if _is_described_alike(case)
        ],
    }
    passed, all_differences = [], []
    for name, by_case in comparisons.items():
        if by_case and not any(by_case):
            passed.append(name)
        for differences in by_case:
            all_differences += differences
    return passed, all_differences


def _printed_differences(case: Case) -> list[str]:
    """Return a message for each of the article's summaries that linreg prints otherwise."""
    printed = {
        name: article.of_fit(linreg.fit(case.x, case.y, variant=variant), case.x, case.y)
        for name, variant in _SCRIPTS.items()
    }
    printed["additional.txt"] = article.of_descriptions(
        linreg.describe(case.x), linreg.describe(case.y)
    )
    differences = []
    for name, ours in printed.items():
        theirs = (FIXTURES / "article" / name).read_text("utf-8")
        if ours != theirs:
            details = compare_text(theirs, ours).differences or ["the spacing or the digits differ"]
            differences.append("\n  ".join([f"the summary is not the article's {name}", *details]))
    return differences


def _is_described_alike(case: Case) -> bool:
    """Tell whether StatsBase.jl and linreg should describe this case's y alike."""
    # StatsBase.jl sees only complete rows, and its shape needs a spread that it can square.
    sample = case.line_truth.sample
    has_shape = sample.n > 2 and sample.syy > 0 and not case.line_truth.has_extreme_squares
    return has_shape and not sample.n_dropped


def _description_differences(case: Case, result: Any) -> list[str]:
    """Return a message for each statistic of y on which linreg and StatsBase.jl differ."""
    ours = linreg.describe(case.y).as_dict()
    comparison = compare(
        result["y"], {name: ours.get(name) for name in result["y"]}, rules=DESCRIPTION_RULES
    )
    return [
        f"{case.name}: describe(y) differs from StatsBase.jl in {describe(failure)}"
        for failure in comparison.failures
    ]
