"""Mirrors the article's two UTF-8 scripts: the code reads like the equations.

Python rejects ∑, √, ² and ₁ in names and folds the rest by NFKC: `sₓ` and `sˣ` are one name.
"""

from numpy import sqrt
from numpy import sum as Σ

from linreg.data.columns import Floats


def quantities(x: Floats, y: Floats) -> dict[str, float]:
    """Return the line's quantities for complete rows, in the textbook's notation."""
    n, xᵢ, yᵢ = len(x), x, y
    Σx, Σy = Σ(xᵢ), Σ(yᵢ)
    x̄, ȳ = Σx / n, Σy / n

    Sₓₓ = Σ((xᵢ - x̄) ** 2)
    Sʸʸ = Σ((yᵢ - ȳ) ** 2)
    Sₓʸ = Σ((xᵢ - x̄) * (yᵢ - ȳ))
    Vₓ, Vʸ, Cₓʸ = Sₓₓ / (n - 1), Sʸʸ / (n - 1), Sₓʸ / (n - 1)
    sₓ, sʸ = sqrt(Vₓ), sqrt(Vʸ)
    r = Cₓʸ / (sₓ * sʸ)

    β = Cₓʸ / Vₓ
    α = ȳ - β * x̄

    ŷᵢ = α + β * xᵢ
    ϵᵢ = yᵢ - ŷᵢ
    SSR = Σ(ϵᵢ**2)
    MSE = SSR / (n - 2)
    SEᵦ = sqrt(MSE) / sqrt(Sₓₓ)

    return dict(
        x_sum=Σx,
        y_sum=Σy,
        x_mean=x̄,
        y_mean=ȳ,
        sxx=Sₓₓ,
        syy=Sʸʸ,
        sxy=Sₓʸ,
        slope=β,
        intercept=α,
        x_var=Vₓ,
        y_var=Vʸ,
        cov=Cₓʸ,
        x_std=sₓ,
        y_std=sʸ,
        r=r,
        r_squared=r**2,
        ssr=SSR,
        mse=MSE,
        slope_se=SEᵦ,
        slope_t=β / SEᵦ,
    )
