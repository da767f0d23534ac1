"""The pass/fail picture: how each variant's points ended."""

from collections import Counter

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from . import style
from .results import STATUSES, Point, Run, group


def draw_status(run: Run, points: list[Point]) -> Figure:
    """`points` are one algorithm's."""
    variants = group(points, lambda point: point.variant)
    counts = [Counter(point.status for point in variant) for variant in variants.values()]
    subtitle = run.device
    if run.device == "cpu":
        subtitle = "The cpu backend reports no times. For those, plot the reference run in results/h100/."
    figure = style.titled_figure(
        9, 1.1 + 0.32 * len(variants), f"{points[0].algorithm}: how the points ended", subtitle
    )
    axes = figure.subplots()
    rows = range(len(variants))
    starts = [0] * len(variants)
    for status in STATUSES:
        widths = [count[status] for count in counts]
        if any(widths):
            axes.barh(rows, widths, left=starts, height=0.7, color=style.STATUS_COLOURS[status], label=status)
        starts = [start + width for start, width in zip(starts, widths, strict=True)]
    for row, count, end in zip(rows, counts, starts, strict=True):
        text = ", ".join(f"{count[status]} {status}" for status in STATUSES if count[status])
        axes.annotate(text, (end, row), xytext=(5, 0), textcoords="offset points", va="center", fontsize=9)
    axes.set_yticks(rows, list(variants))
    axes.set_ylim(len(variants) - 0.4, -0.6)
    axes.set_xlim(0, max(starts) * 1.35)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set_xlabel("points")
    figure.legend(loc="outside lower center", ncols=len(STATUSES), frameon=False)
    return figure
