"""The block-size heat map: for one problem, a panel for each variant whose params were swept."""

import math

from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import NullLocator

from . import style
from .results import Point, Run, Value, group, representative

_SLOWEST_SHOWN = 4.0
_COLOUR_MAP = "viridis_r"
_MOST_TICKS = 12
_PANELS_ACROSS = 3


def _values_of(points: list[Point], name: str) -> list[Value]:
    distinct = {point.params.get(name, "") for point in points}
    return sorted(distinct, key=lambda value: (0, value, "") if isinstance(value, int) else (1, 0, value))


def _swept(points: list[Point]) -> list[str]:
    return [name for name in points[0].params if len(_values_of(points, name)) > 1]


def swept_variants(points: list[Point]) -> list[list[Point]]:
    """The variants that get a panel."""
    variants = group(points, lambda point: point.variant).values()
    return [variant for variant in variants if _swept(variant) and representative(variant).time_us]


def _ticks(values: list[Value]) -> tuple[range, list[str]]:
    step = math.ceil(len(values) / _MOST_TICKS)
    return range(0, len(values), step), [str(value) for value in values[::step]]


def _draw_panel(axes: Axes, points: list[Point], scale: LogNorm) -> None:
    """The first two swept params are the axes. A cell shows the best over any others."""
    across, *others = _swept(points)
    down = others.pop(0) if others else ""
    columns, rows = _values_of(points, across), _values_of(points, down)
    best = representative(points)
    best_us = best.time_us or 1.0
    cells = group(
        points,
        lambda point: (columns.index(point.params.get(across, "")), rows.index(point.params.get(down, ""))),
    )

    ratios = [[math.nan] * len(columns) for _ in rows]
    for (column, row), candidates in cells.items():
        cell = representative(candidates)
        if cell.time_us is None:
            colour = style.STATUS_COLOURS[cell.status]
            axes.add_patch(
                Rectangle((column - 0.5, row - 0.5), 1, 1, facecolor=colour, hatch="//", edgecolor="white")
            )
            text = cell.status
        else:
            ratios[row][column] = cell.time_us / best_us
            text = "\n".join(
                [style.format_time(cell.time_us), *(f"{name} {cell.params[name]}" for name in others)]
            )
        if cell is best:
            axes.add_patch(
                Rectangle((column - 0.5, row - 0.5), 1, 1, fill=False, linewidth=2.5, zorder=3, clip_on=False)
            )
        if max(len(columns), len(rows)) <= 8:
            ink = "white" if ratios[row][column] > 1.8 else "black"
            axes.text(column, row, text, ha="center", va="center", fontsize=8, color=ink)

    axes.imshow(ratios, cmap=_COLOUR_MAP, norm=scale, origin="lower", aspect="auto")
    axes.set_xticks(*_ticks(columns))
    axes.set_yticks(*_ticks(rows))
    axes.set(title=best.variant, xlabel=across, ylabel=down)


def draw_heat_map(run: Run, variants: list[list[Point]]) -> Figure:
    across = min(len(variants), _PANELS_ACROSS)
    down = math.ceil(len(variants) / across)
    widest = max(len(_values_of(variant, _swept(variant)[0])) for variant in variants)
    panel_width = min(max(3.6, 0.9 * widest + 0.8), 8)
    first = variants[0][0]
    figure = style.titled_figure(
        max(7.5, panel_width * across + 1),
        (4.2 if len(variants) == 1 else 2.7) * down,
        f"{first.algorithm}: time by block size",
        style.conditions(run, first),
    )
    scale = LogNorm(1, _SLOWEST_SHOWN)
    for number, variant in enumerate(variants, start=1):
        _draw_panel(figure.add_subplot(down, across, number), variant, scale)

    colours = ScalarMappable(scale, _COLOUR_MAP)
    bar = figure.colorbar(
        colours, ax=figure.axes, label="time over the variant's best", extend="max", aspect=15 * down
    )
    marks = [1, 1.25, 1.5, 2, 3, 4]
    bar.set_ticks(marks, labels=[f"{mark:g}×" for mark in marks])
    bar.ax.yaxis.set_minor_locator(NullLocator())
    return figure
