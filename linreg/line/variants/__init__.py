"""The ways to compute a line. Each turns x and y into the quantities that need no t distribution.

`precise` is exact. The others, the mirrors, each repeat the arithmetic of one of the article's
scripts. A mirror is a module with a function like `manual.quantities`, which `mirroring` wraps. To
add a variant, even one that mirrors no script, write such a module and name it in `Variant` and
`_MIRROR_MODULES`. `--article` also needs its layout in `linreg.display.article`.
"""

from importlib import import_module
from typing import Literal, get_args

from linreg.data.columns import Column
from linreg.line.variants import mirroring, precise

Variant = Literal["precise", "manual", "scipy", "unicode"]
VARIANTS: tuple[Variant, ...] = get_args(Variant)

_MIRROR_MODULES = {"manual": "manual", "scipy": "scipy_backed", "unicode": "unicode"}


def require_variant(variant: str) -> None:
    """Raise ValueError unless a variant has this name."""
    if variant not in VARIANTS:
        raise ValueError(f"variant must be one of {', '.join(VARIANTS)}, but it is {variant!r}")


def quantities(variant: Variant, x: Column, y: Column) -> dict[str, float]:
    """Return the line's quantities by name, as this variant computes them."""
    require_variant(variant)
    if variant == "precise":
        return precise.of_columns(x, y)
    # Imported on demand, because scipy.stats takes a second to load.
    mirror = import_module(f"{__name__}.{_MIRROR_MODULES[variant]}")
    return mirroring.run(mirror.quantities, x, y)
