"""linreg's printed summaries against the article's, and its descriptions against StatsBase.jl."""

from typing import Any

import linreg
from linreg.display import article
from linreg.line.variants import Variant
from parity.compare.fields import compare
from parity.compare.printed import compare_text
from parity.explain.failures import describe
from parity.rules import Tolerance
from parity.suite.cases import FIXTURES, Case

_SCRIPTS: dict[str, Variant] = {
    "manual.txt": "manual",
    "built-in.txt": "scipy",
    "unicode.txt": "unicode",
}
_SHAPE = Tolerance(absolute=1e-12, reason="it is rounding noise where the data is symmetric")
DESCRIPTION_RULES = {"skewness": _SHAPE, "kurtosis": _SHAPE}


def printed_differences(case: Case) -> list[str]:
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


def describes_alike(case: Case) -> bool:
    """StatsBase.jl sees only complete rows, and its shape needs a spread that it can square."""
    sample = case.truth.sample
    has_shape = sample.n > 2 and sample.syy > 0 and not case.truth.has_extreme_squares
    return has_shape and not sample.n_dropped


def description_differences(case: Case, result: Any) -> list[str]:
    ours = linreg.describe(case.y).as_dict()
    comparison = compare(
        result["y"], {name: ours.get(name) for name in result["y"]}, rules=DESCRIPTION_RULES
    )
    return [
        f"{case.name}: describe(y) differs from StatsBase.jl in {describe(failure)}"
        for failure in comparison.failures
    ]
