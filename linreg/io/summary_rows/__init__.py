"""Refuse totals, means, extremes and other rows that summarise the data.

They hold numbers, so nothing else would keep them out of a fit. There is one rule: a row is a
summary if its label is a plain "Total", or if it repeats a statistic of other rows more closely
than chance explains. Any other label only says which statistic to try, and lowers the bar.

    search.py    where to look: the first and last rows, and the end of the first group
    labels.py    which statistics a row's label suggests
    figures.py   the statistics of the other rows
    evidence.py  whether a row repeats them, and every threshold of chance
    means.py     the stricter arithmetic for means, near which ordinary data lies too
    refusal.py   the error, and the `--lines` that it advises

To recognise a new word, add it to `_WORDS` in labels.py. A new statistic also needs its name in
`Statistic` and its formula in `Figures.gap`.
"""

from linreg.io.summary_rows.search import MOST_COLUMNS, SummarySearch

__all__ = ["MOST_COLUMNS", "SummarySearch"]
