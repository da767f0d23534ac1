"""The ladder: each variant's best time for one problem."""

from matplotlib.figure import Figure

from . import style
from .results import Point, Run, group, representative, spell


def _caption(best: Point, naive_us: float | None) -> str:
    if best.time_us is None:
        return best.status
    caption = style.format_time(best.time_us)
    if naive_us is not None and best.variant != "naive":
        speed_up = naive_us / best.time_us
        caption += f"   {speed_up:.{2 if speed_up < 10 else 1}f}× naive"
    return caption + (" *" if best.note else "")


def draw_ladder(run: Run, points: list[Point]) -> Figure:
    """`points` are one problem's, and at least one has a time. Longer bars are faster."""
    rungs = [representative(variant) for variant in group(points, lambda point: point.variant).values()]
    fastest = representative(rungs)
    naive_us = next((rung.time_us for rung in rungs if rung.variant == "naive"), None)
    scale_us = fastest.ceiling_us or fastest.time_us or 1.0
    shares = [100 * scale_us / rung.time_us if rung.time_us else 0.0 for rung in rungs]

    subtitle = style.conditions(run, fastest) + (f"  ·  * {fastest.note}" if fastest.note else "")
    figure = style.titled_figure(
        10, 0.9 + 0.42 * len(rungs), f"{fastest.algorithm}: each variant at its best", subtitle
    )
    axes = figure.subplots()
    rows = range(len(rungs))
    axes.barh(rows, shares, height=0.68, color=[style.colour_of(rung.technique) for rung in rungs])
    for row, rung, share in zip(rows, rungs, shares, strict=True):
        axes.annotate(
            _caption(rung, naive_us),
            (share, row),
            xytext=(5, 0),
            textcoords="offset points",
            va="center",
            bbox={"facecolor": "white", "edgecolor": "none", "pad": 1},
        )
    axes.set_yticks(
        rows,
        [f"{rung.variant}\n{spell(rung.params)}".strip() if rung.time_us else rung.variant for rung in rungs],
        fontsize=8.5,
    )
    axes.set_ylim(len(rungs) - 0.4, -1.0)
    axes.set_xlim(0, max(112.0, max(shares) * 1.36))
    axes.set_xticks(range(0, 101, 20))
    if fastest.ceiling_us is None:
        axes.set_xlabel("speed, as % of the fastest")
        return figure
    axes.set_xlabel("speed, as % of the ceiling")
    axes.vlines(100, -0.5, len(rungs), color=style.MUTED, linestyle="--", linewidth=1, zorder=0)
    axes.text(
        100,
        -0.6,
        f"{fastest.ceiling_set_by} ceiling: {style.format_time(scale_us)}",
        ha="center",
        color=style.MUTED,
    )
    return figure
