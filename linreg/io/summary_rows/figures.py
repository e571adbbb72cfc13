"""The figures that a summary row may repeat: sums, means, extremes and the like."""

from typing import Literal, NamedTuple

import numpy as np

from linreg.data.columns import Floats

Statistic = Literal["sum", "mean", "min", "max", "count", "median", "sd"]
MOST_KEPT_ROWS = 10_000


class Figures(NamedTuple):
    """What is known about some rows. Each array has an entry for each column."""

    counts: Floats
    sums: Floats
    least: Floats
    most: Floats
    kept: Floats | None  # the values themselves, while they are few

    @classmethod
    def of(cls, values: Floats) -> "Figures":
        """Summarise an array with a line for each column, in which NaN is missing."""
        rows = values.shape[1]
        counts, sums = np.full(len(values), float(rows)), values.sum(axis=1)
        if np.isnan(sums).any():
            is_present = ~np.isnan(values)
            counts, sums = is_present.sum(axis=1, dtype=float), values.sum(axis=1, where=is_present)
        least = np.fmin.reduce(values, axis=1, initial=np.inf)
        most = np.fmax.reduce(values, axis=1, initial=-np.inf)
        return cls(counts, sums, least, most, values if rows <= MOST_KEPT_ROWS else None)

    def joined(self, other: "Figures") -> "Figures":
        """Return the figures of these rows and the other rows together."""
        kept = None
        if self.kept is not None and other.kept is not None:
            kept = np.concatenate([self.kept, other.kept], axis=1)
        return Figures(
            self.counts + other.counts,
            self.sums + other.sums,
            np.minimum(self.least, other.least),
            np.maximum(self.most, other.most),
            None if kept is None or kept.shape[1] > MOST_KEPT_ROWS else kept,
        )

    @property
    def largest(self) -> Floats:
        """Return each column's greatest magnitude."""
        return np.maximum(0, np.maximum(self.most, -self.least))

    def is_series(self, column: int) -> bool:
        """Return whether ordinary data goes on with the column's sum, as after 1, 2, 4, 8."""
        if self.kept is None:
            return False
        sizes = np.abs(self.kept[column])
        sizes = np.sort(sizes[sizes > 0])
        if len(sizes) < 3:
            return True
        top_shares = sizes[-2:] / sizes.sum()
        # If two rows dwarf the others, it is as if there were only those two.
        return top_shares.sum() > 0.99 or np.allclose(top_shares, [1 / 4, 1 / 2], rtol=0.02)

    def are_proportional(self, column: int, other: int) -> bool:
        """Return whether one column is about a multiple of the other."""
        if self.kept is None:
            return False
        shares = self.kept[column] / self.sums[column], self.kept[other] / self.sums[other]
        return bool(np.nansum(np.abs(np.subtract(*shares))) < 0.03)

    def gap(self, statistic: Statistic, column: int, value: float) -> float:
        """Return how far `value` is from the statistic of a column with at least two values."""
        least, most, count = self.least[column], self.most[column], self.counts[column]
        total = self.sums[column]
        running = {"sum": total, "mean": total / count, "min": least, "max": most, "count": count}
        if statistic in running:
            return float(abs(value - running[statistic]))
        if self.kept is None:  # of a long file, only the bounds on these two are known
            low, high = (least, most) if statistic == "median" else (0, most - least)
            return float(max(0, low - value, value - high))
        values = self.kept[column][~np.isnan(self.kept[column])]
        if statistic == "median":
            return float(abs(value - np.median(values)))
        return float(min(abs(value - values.std(ddof=ddof)) for ddof in (0, 1)))
