"""Turns result files into a folder of plots."""

import argparse
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from matplotlib.figure import Figure

from . import style
from .heat_map import draw_heat_map, swept_variants
from .ladder import draw_ladder
from .results import Point, ResultError, Run, group, load
from .status import draw_status

REFERENCE_RUN = Path(__file__).resolve().parents[2] / "results" / "h100"


def _distinguishing_keys(problem: Point, all_problems: list[Point]) -> str:
    """What tells a problem from the others of its algorithm, for a file name."""
    return "".join(
        f"-{name}-{value}"
        for name, value in problem.problem.items()
        if any(other.problem.get(name) != value for other in all_problems)
    )


def _figures(run: Run) -> Iterator[tuple[str, Figure]]:
    for algorithm, points in group(run.points, lambda point: point.algorithm).items():
        timed = [
            problem
            for problem in group(points, lambda point: point.problem_label).values()
            if any(point.time_us for point in problem)
        ]
        if not timed or any(point.status not in ("ok", "skipped") for point in points):
            yield f"status-{algorithm}", draw_status(run, points)
        for problem in timed:
            name = algorithm + _distinguishing_keys(problem[0], [each[0] for each in timed])
            yield f"ladder-{name}", draw_ladder(run, problem)
            if variants := swept_variants(problem):
                yield f"heat-map-{name}", draw_heat_map(run, variants)


def _file_name(words: str, taken: set[str]) -> str:
    stem = re.sub(r"[^a-z0-9_]+", "-", words.lower())[:160].strip("-")
    name, number = stem, 1
    while name in taken:
        number += 1
        name = f"{stem}-{number}"
    taken.add(name)
    return f"{name}.png"


def _write_plots(runs: list[Run], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    taken: set[str] = set()
    for run in runs:
        for name, figure in _figures(run):
            path = folder / _file_name(name if len(runs) == 1 else f"{run.name}-{name}", taken)
            figure.savefig(path)
            print(path)


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="warpsweep report")
    parser.add_argument("results", nargs="+", type=Path)
    parser.add_argument("--output", required=True, type=Path)
    options = parser.parse_args(arguments)
    style.apply()
    try:
        runs = [load(path) for path in options.results]
        if not any(run.points for run in runs):
            raise ResultError("there is no point to plot")
        _write_plots(runs, options.output)
    except ResultError as error:
        print(f"warpsweep: {error}", file=sys.stderr)
        return 2
    except OSError as error:
        print(f"warpsweep: cannot write to {options.output}: {error.strerror}", file=sys.stderr)
        return 2
    if not any(run.has_times for run in runs):
        print(
            "These results hold no times. To see those of the reference GPU:\n"
            f"  warpsweep report {REFERENCE_RUN}/*.json -o FOLDER",
            file=sys.stderr,
        )
    return 0
