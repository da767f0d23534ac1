"""Result files as typed values."""

import json
import math
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

SCHEMA_VERSION = 1
STATUSES = ("ok", "wrong", "failed", "timeout", "skipped")

Value = bool | int | str
Key = TypeVar("Key", bound=Hashable)


class ResultError(Exception):
    """A file that cannot be plotted. The message names it."""


@dataclass(frozen=True)
class Point:
    algorithm: str
    variant: str
    technique: str
    problem: Mapping[str, Value]
    """The problem's keys, and then its input files."""
    params: Mapping[str, Value]
    status: str
    time_us: float | None
    ceiling_us: float | None
    ceiling_set_by: str
    note: str

    @property
    def problem_label(self) -> str:
        return f"{self.algorithm} {spell(self.problem)}"


@dataclass(frozen=True)
class Run:
    name: str
    device: str
    cache: str
    points: list[Point]

    @property
    def has_times(self) -> bool:
        return any(point.time_us is not None for point in self.points)


def spell(values: Mapping[str, Value]) -> str:
    """As the command line takes them."""
    return " ".join(
        f"{name}={str(value).lower() if isinstance(value, bool) else value}" for name, value in values.items()
    )


def group(points: Iterable[Point], key: Callable[[Point], Key]) -> dict[Key, list[Point]]:
    """In order of first appearance."""
    groups: dict[Key, list[Point]] = {}
    for point in points:
        groups.setdefault(key(point), []).append(point)
    return groups


def representative(points: Iterable[Point]) -> Point:
    """The fastest point. Without any time, a failure says more than a pass, and a pass more than a skip."""
    order = ("wrong", "failed", "timeout", "ok", "skipped")
    return min(points, key=lambda point: (point.time_us or math.inf, order.index(point.status)))


def _time(number: object) -> float:
    if not isinstance(number, int | float) or not 0 < number < math.inf:
        raise ValueError(f"{number!r} is not a time")
    return float(number)


def _values(entries: Mapping[str, object]) -> dict[str, Value]:
    return {name: value if isinstance(value, int) else str(value) for name, value in entries.items()}


def _point(entry: Mapping[str, Any]) -> Point:
    if entry["status"] not in STATUSES:
        raise ValueError(f"unknown status {entry['status']!r}")
    ceiling = entry.get("ceiling")
    return Point(
        algorithm=str(entry["algorithm"]),
        variant=str(entry["variant"]),
        technique=str(entry["technique"]),
        problem=_values({**entry["problem"], **entry.get("inputs", {})}),
        params=_values(entry["params"]),
        status=entry["status"],
        time_us=_time(entry["time_us"]["median"]) if "time_us" in entry else None,
        ceiling_us=_time(ceiling["time_us"]) if ceiling else None,
        ceiling_set_by=str(ceiling["set_by"]) if ceiling else "",
        note=str(entry.get("note", "")),
    )


def load(path: Path) -> Run:
    try:
        document = json.loads(path.read_bytes())
    except OSError as error:
        raise ResultError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise ResultError(f"{path} is not JSON, or is cut short: {error}") from error

    if not isinstance(document, dict) or "schema_version" not in document:
        raise ResultError(f"{path} is not a result of warpsweep, since it has no schema_version")
    if document["schema_version"] != SCHEMA_VERSION:
        raise ResultError(
            f"{path} has schema_version {document['schema_version']!r}, "
            f"and this warpsweep reads {SCHEMA_VERSION}"
        )
    try:
        context = document["context"]
        points = [_point(entry) for entry in document["points"]]
        return Run(path.stem, str(context["device"]), str(context.get("cache", "cold")), points)
    except KeyError as error:
        raise ResultError(f"{path} is damaged: the key {error} is missing") from error
    except (TypeError, ValueError, AttributeError) as error:
        raise ResultError(f"{path} is damaged: {error}") from error
