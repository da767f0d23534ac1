"""The look that all plots share."""

import textwrap

import matplotlib as mpl
from matplotlib.figure import Figure

from .results import Point, Run, spell

# Okabe and Ito's palette, whose colours stay apart for colour-blind readers.
_TECHNIQUE_COLOURS = {
    "naive": "#999999",
    "shared": "#56b4e9",
    "constant": "#e69f00",
    "coarsened": "#009e73",
    "privatized": "#cc79a7",
    "tuned": "#0072b2",
    "vendor": "#222222",
}
STATUS_COLOURS = {
    "ok": "#56b4e9",
    "wrong": "#d55e00",
    "failed": "#cc79a7",
    "timeout": "#e69f00",
    "skipped": "#dddddd",
}
MUTED = "#555555"


def apply() -> None:
    """Also sets aside the user's matplotlibrc, which could send labels through TeX."""
    mpl.rcdefaults()
    mpl.rcParams.update(
        {
            "text.parse_math": False,
            "font.size": 10,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "savefig.dpi": 130,
        }
    )


def colour_of(technique: str) -> str:
    return _TECHNIQUE_COLOURS.get(technique, "#d55e00")


def format_time(microseconds: float) -> str:
    if microseconds >= 1e4:
        return f"{microseconds / 1e3:,.1f} ms"
    return f"{microseconds:,.{2 if microseconds < 10 else 1 if microseconds < 1000 else 0}f} µs"


def titled_figure(width: float, body_height: float, title: str, subtitle: str) -> Figure:
    """A figure, in inches, whose axes lay themselves out below a title and a wrapped subtitle."""
    lines = textwrap.wrap(subtitle, int(width * 13), max_lines=6)
    head = 0.45 + 0.18 * len(lines)
    height = body_height + head
    figure = Figure(figsize=(width, height))
    figure.set_layout_engine("constrained", rect=(0.005, 0, 0.99, body_height / height))
    figure.text(0.12 / width, 1 - 0.1 / height, title, va="top", fontsize=13, fontweight="bold")
    figure.text(0.12 / width, 1 - 0.38 / height, "\n".join(lines), va="top", fontsize=9, color=MUTED)
    return figure


def conditions(run: Run, point: Point) -> str:
    return f"{spell(point.problem)}  ·  {run.device}, {run.cache} cache"
