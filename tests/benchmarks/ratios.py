"""Print a run's ratios as Markdown, and draw speed against accuracy: ratios.py RUN.json OUT.png"""

import json
import sys
from collections import defaultdict
from pathlib import Path

from matplotlib.figure import Figure

OURS, PICTURED = "linreg precise", "10,000,000 rows"


def duration(seconds):
    scale, unit = next(
        (each for each in ((1, "s"), (1e-3, "ms")) if seconds >= each[0]), (1e-6, "µs")
    )
    return f"{seconds / scale:.3g} {unit}"


def print_table(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(row)} |")
    print()


def draw(times, digits, path):
    figure = Figure(figsize=(7.5, 4.2), layout="constrained")
    ax = figure.add_subplot(
        xscale="log",
        ylim=(-1, 18),
        xlabel=f"milliseconds for {PICTURED}",
        ylabel="correct digits, worst case",
    )
    for name in sorted(times.keys() & digits.keys(), key=times.get):
        point = (times[name] * 1e3, int(min(digits[name].values())))
        ax.scatter(*point, color="#c2410c" if name.startswith("linreg") else "#1f5fa8")
        is_twin = name == "linreg unicode"  # it sits on the manual variant
        ax.annotate(
            name,
            point,
            (4, -12 if is_twin else 5),
            textcoords="offset points",
            rotation=0 if is_twin else 50,
            fontsize="small",
        )
    ax.set_yticks(range(0, 17, 4))
    ax.margins(x=0.12)
    figure.savefig(path, dpi=110)


def main(run, picture):
    groups, digits, peaks = defaultdict(dict), {}, []
    for each in json.loads(Path(run).read_text())["benchmarks"]:
        name = each["extra_info"]["name"]
        groups[each["group"]][name] = each["stats"]["median"]
        if "digits" in each["extra_info"]:
            digits[name] = each["extra_info"]["digits"]
        for process, megabytes in each["extra_info"].get("peak_megabytes", {}).items():
            peaks.append([each["group"], name, process, f"{megabytes} MB"])
    sizes = {group: times for group, times in groups.items() if OURS in times}
    names = dict.fromkeys(name for times in sizes.values() for name in times)
    print_table(
        ["", *sizes],
        [
            [
                name,
                *(
                    f"{duration(times[name])} ({times[name] / times[OURS]:.1f}×)"
                    if name in times
                    else ""
                    for times in sizes.values()
                ),
            ]
            for name in names
        ],
    )
    if digits:
        cases = list(next(iter(digits.values())))
        print_table(
            ["", *cases],
            [[name, *(str(int(found[case])) for case in cases)] for name, found in digits.items()],
        )
    rows = [
        [group, name, duration(seconds), f"{seconds / next(iter(times.values())):.2f}"]
        for group, times in groups.items()
        if group not in sizes
        for name, seconds in times.items()
    ]
    print_table(["Work", "", "Time", "Share of the first"], rows)
    if peaks:
        print_table(["Work", "", "Process", "Peak memory"], peaks)
    if digits and PICTURED in groups:
        draw(groups[PICTURED], digits, picture)


if __name__ == "__main__":
    main(*sys.argv[1:])
