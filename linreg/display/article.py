"""The layouts that the article's scripts print, byte for byte, slips included."""

from typing import Protocol

from linreg.data.columns import Floats
from linreg.data.converting import complete_rows
from linreg.display.protocol import Quantities

_TOTALS = """\
n          = {n:4d}
∑x (total) = {x_sum:z7.2f}
∑y (total) = {y_sum:z7.2f}
x̄ (mean)   = {x_mean:z7.2f}
ȳ (mean)   = {y_mean:z7.2f}

"""
_DEVIATIONS = """\
∑(xᵢ-x̄)    = {x_deviations:z9.2f}
∑(yᵢ-ȳ)    = {y_deviations:z9.2f}
∑(xᵢ-x̄)²   = {sxx:z9.2f}
∑(yᵢ-ȳ)²   = {syy:z9.2f}
∑(xᵢ-x̄)(yᵢ-ȳ)  = {sxy:z9.2f}
"""
_LINE = """\
m (slope)      = {slope:z9.2f}
b (intercept)  = {intercept:z9.2f}

Equation     y = {intercept:z.2f} + {slope:z.2f}.x

"""
_SPREAD = """\
sₓ² (variance) = {x_var:z9.2f}
sy² (variance) = {y_var:z9.2f}
covariance     = {cov:z9.2f}
sₓ (std dev)   = {x_std:z9.2f}
sy (std dev)   = {y_std:z9.2f}
r (pearson)    = {r:z9.2f}
R²             = {r_squared:z9.2f}

"""
_RESIDUALS = """\
SSR = ∑ϵ²           = {ssr:z9.2f}
MSE = ∑ϵ²/(n-2)     = {mse:z9.2f}
"""
_SXX = "∑(xᵢ-x̄)²            = {sxx:z9.2f}\n"
# The label's sₓ stands for sxx.
_TEST = """\
SE(β₁)  = √(MSE/sₓ) = {slope_se:z9.2f}
t-value = β̅₁/SE(β₁) = {slope_t:z9.2f}

"""
LAYOUTS = {
    "manual": _TOTALS + _DEVIATIONS + _LINE + _SPREAD + _RESIDUALS + _TEST,
    "scipy": _TOTALS + _LINE + _SPREAD + _RESIDUALS + _SXX + _TEST,
    "unicode": _TOTALS + _SPREAD.replace("\nsy", "\nsʸ") + _LINE + _RESIDUALS + _TEST,
}
# The label says max first, but the script prints min first.
_DESCRIPTION = """\
x (max, min, range) = ({x[min]:z7.2f}, {x[max]:z7.2f}, {x[range]:z7.2f})
y (max, min, range) = ({y[min]:z7.2f}, {y[max]:z7.2f}, {y[range]:z7.2f})

x median         = {x[median]:z9.2f}
y median         = {y[median]:z9.2f}
x mode           = {x[mode]:z9.2f}
y mode           = {y[mode]:z9.2f}

"""


class MirrorFit(Quantities, Protocol):
    """A line from one of the variants that mirror the article's scripts."""

    @property
    def variant(self) -> str:
        """Return the variant's name, which is a key of `LAYOUTS`."""


def of_fit(fit: MirrorFit, x: Floats, y: Floats) -> str:
    """Return what the script that the fit's variant mirrors would print for these rows."""
    x, y = complete_rows(x, y)
    quantities = fit.as_dict()
    return LAYOUTS[fit.variant].format(
        **quantities,
        x_deviations=(x - quantities["x_mean"]).sum(),
        y_deviations=(y - quantities["y_mean"]).sum(),
    )


def of_descriptions(x: Quantities, y: Quantities) -> str:
    """Return what the article's script of further statistics would print for two columns."""
    return _DESCRIPTION.format(x=x.as_dict(), y=y.as_dict())
