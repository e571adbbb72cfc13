"""Each variant turns x and y into the quantities that need no t distribution."""

from importlib import import_module
from typing import Literal, get_args

from linreg.data.columns import Column
from linreg.line.variants import mirroring, precise

Variant = Literal["precise", "manual", "scipy", "unicode"]
VARIANTS: tuple[Variant, ...] = get_args(Variant)

_MIRROR_MODULES = {"manual": "manual", "scipy": "scipy_backed", "unicode": "unicode"}


def require_variant(variant: str) -> None:
    if variant not in VARIANTS:
        raise ValueError(f"variant must be one of {', '.join(VARIANTS)}, but it is {variant!r}")


def quantities(variant: Variant, x: Column, y: Column) -> dict[str, float]:
    require_variant(variant)
    if variant == "precise":
        return precise.of_columns(x, y)
    # Imported on demand, because scipy.stats takes a second to load.
    mirror = import_module(f"{__name__}.{_MIRROR_MODULES[variant]}")
    return mirroring.run(mirror.quantities, x, y)
