"""A sweep that stops halfway, until the test lets it go on."""

import json
import re
import shutil
import time
from pathlib import Path

from programs import ROOT


def write_held_sweep(name="held.json"):
    """Two problems of three points each. The second point of each waits while the file "hold" exists."""
    shutil.copy(ROOT / "tests" / "tools" / "held.cu", Path(name).parent)
    Path("hold").touch()
    launch = {
        "kernel": "add",
        "grid": ["ceil_div(n, BLOCK)"],
        "block": ["BLOCK"],
        "args": [*"ab", "out", "n"],
    }

    def sweep(n):
        params = [{"BLOCK": n, "HELD": 0}, {"BLOCK": n, "HELD": 1}, {"BLOCK": 96, "HELD": 0}]
        variant = {"name": "held", "source": "held.cu", "params": params, "launches": [launch]}
        return {"algorithm": "vector_add", "problem": {"n": n}, "variants": [variant]}

    Path(name).write_text(json.dumps({"backend": "cpu", "timeout_s": 300, "sweeps": [sweep(32), sweep(64)]}))
    return name


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)


def both_are_held():
    return Path("held-32").exists() and Path("held-64").exists()


def labels_run(log):
    return re.findall(r"^\[[\d/]+\] (.*?): ", log, flags=re.MULTILINE)
