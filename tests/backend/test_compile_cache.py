import shutil
from pathlib import Path

from programs import ROOT, SMALL_CONV, SMALL_SCAN, run_points, warpsweep


def test_a_second_run_compiles_nothing_and_a_damaged_entry_is_replaced(backend):
    def run():
        points = run_points(*SMALL_SCAN, "--force", "--backend", backend, env={"WARPSWEEP_CACHE": "cache"})
        assert {point["status"] for point in points} == {"ok"}
        return {path: path.stat().st_ino for path in Path("cache").iterdir()}

    entries = run()
    assert len(entries) >= 4
    assert run() == entries
    for path in entries:
        path.write_bytes(path.read_bytes()[:-100])
    assert all(inode != entries[path] for path, inode in run().items())


def test_a_cache_that_cannot_be_written_costs_one_warning():
    done = warpsweep("run", *SMALL_SCAN, env={"WARPSWEEP_CACHE": "/dev/null/cache"})
    assert done.stderr.count("kernels are not cached") == 1


def test_a_missing_compiler_is_named():
    done = warpsweep("run", *SMALL_SCAN, "--backend=cpu", env={"WARPSWEEP_CXX": "no-such-c++"}, status=1)
    assert "cannot start no-such-c++" in done.stderr


def test_a_source_that_changes_during_its_compile_is_not_cached():
    for name in ("planted.cuh", "hazards.cuh"):
        shutil.copy(ROOT / "tests" / "tools" / name, name)
    editor = Path("edit-and-compile").resolve()
    editor.write_text(
        f'#!/bin/sh\n[ "$1" = --version ] || echo >> "{Path("hazards.cuh").resolve()}"\nexec g++ "$@"\n'
    )
    editor.chmod(0o755)
    environment = {
        "PLANTED_SOURCE": str(Path("planted.cuh").resolve()),
        "WARPSWEEP_CXX": str(editor),
        "WARPSWEEP_CACHE": "cache",
    }
    done = warpsweep(
        "run",
        *SMALL_CONV,
        "variants=none",
        "--backend=cpu",
        program="warpsweep_planted",
        env=environment,
        status=1,
    )
    assert "changed during the run" in done.stderr
    assert not Path("cache").exists()
