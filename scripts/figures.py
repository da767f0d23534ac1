"""figures.py [--check]: rewrites the tables of measured times in README.md and docs/ from results/h100/.

A table follows a comment that says what it shows:

    <!-- ladder: ALGORITHM KEY=V... -->   every variant on the problem of all.json that has these values
    <!-- scoreboard: ALGORITHM... -->     ours against the vendor, on their problems in scoreboard.json

A ladder's last column is prose, and is kept. With --check nothing is written, and a stale table is an error.
"""

import re
import sys
from pathlib import Path

from warpsweep_report.results import Point, group, load, representative, spell
from warpsweep_report.style import format_time

ROOT = Path(__file__).resolve().parents[1]
BLOCK = re.compile(r"<!-- (ladder|scoreboard): (.*?) -->\n((?:.+\n)*)")


def row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |\n"


def time_of(point: Point) -> str:
    return format_time(point.time_us) if point.time_us else point.status


def share_of(point: Point) -> str:
    return f"{point.ceiling_us / point.time_us:.0%}" if point.time_us and point.ceiling_us else ""


def ladder(points: list[Point], words: list[str], old_table: str) -> str:
    matching = (point for point in points if set(words) <= set(point.problem_label.split()))
    (problem,) = group(matching, lambda point: point.problem_label).values()
    reasons = dict(re.findall(r"^\| `(\w+)` \|.*?([^|]*) \|$", old_table, re.MULTILINE))
    table = (
        row("variant", "best params", "time", "of the ceiling", "why it wins or loses")
        + "|---|---|--:|--:|---|\n"
    )
    for name, variant in group(problem, lambda point: point.variant).items():
        best = representative(variant)
        params = spell(best.params) if best.time_us else ""
        table += row(f"`{name}`", params, time_of(best), share_of(best), reasons[name].strip())
    return f"At `{spell(problem[0].problem)}`:\n<!-- -->\n{table}"


def scoreboard(points: list[Point], algorithms: list[str]) -> str:
    table = (
        row("algorithm", "problem", "ours", "vendor", "speed-up", "of the ceiling")
        + "|---|---|--:|--:|--:|--:|\n"
    )
    for algorithm in algorithms:
        chosen = (point for point in points if point.algorithm == algorithm)
        problems = list(group(chosen, lambda point: point.problem_label).values())
        for problem in problems:
            ours = representative(point for point in problem if point.technique != "vendor")
            vendor = representative(point for point in problem if point.technique == "vendor")
            keys = {
                name: value
                for name, value in ours.problem.items()
                if name != "filter_height" and any(other[0].problem[name] != value for other in problems)
            }
            speed_up = f"{vendor.time_us / ours.time_us:.2f}×" if vendor.time_us and ours.time_us else ""
            table += row(algorithm, spell(keys), time_of(ours), time_of(vendor), speed_up, share_of(ours))
    return table


def main(check: bool) -> int:
    runs = {name: load(ROOT / "results" / "h100" / f"{name}.json").points for name in ("all", "scoreboard")}

    def rewrite(match: re.Match[str]) -> str:
        kind, words = match[1], match[2].split()
        table = ladder(runs["all"], words, match[3]) if kind == "ladder" else scoreboard(runs[kind], words)
        return f"<!-- {kind}: {match[2]} -->\n{table}"

    status = 0
    for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        text = path.read_text(encoding="utf-8")
        fresh = BLOCK.sub(rewrite, text)
        if fresh != text and check:
            print(f"{path} is stale: run scripts/figures.py", file=sys.stderr)
            status = 1
        elif fresh != text:
            path.write_text(fresh, encoding="utf-8")
    return status


if __name__ == "__main__":
    sys.exit(main("--check" in sys.argv))
