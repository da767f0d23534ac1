import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from programs import BUILD, ROOT, SMALL_CONV, SMALL_SCAN, command, read_result, warpsweep

COMPARE_PY = Path("/usr/share/benchmark/compare.py")
SUFFIX = "/iterations:1/manual_time"
PROBLEM = "n=1000 kind=inclusive dtype=i32"

needs_library = pytest.mark.skipif(
    not (BUILD / "lib" / "google_benchmark.so").exists(), reason="built without Google Benchmark"
)


def repetitions(path):
    return [entry for entry in read_result(path)["benchmarks"] if entry["run_type"] == "iteration"]


def test_without_the_library_bench_says_so():
    Path("kernels").symlink_to(ROOT / "kernels")
    Path("build").mkdir()
    alone = Path(shutil.copy(BUILD / "warpsweep", "build")).resolve()
    done = warpsweep("bench", "scan", program=alone, status=2)
    assert "needs Google Benchmark" in done.stderr


@needs_library
def test_points_are_timed_on_a_gpu_and_the_reference_anywhere(backend):
    flags = ("--benchmark_repetitions=2", "--benchmark_out=out.json", "--benchmark_filter=-shared")
    done = warpsweep("bench", *flags, *SMALL_SCAN, "--backend", backend)
    assert "2 points: 2 ok" in done.stderr
    assert f"scan/cpu-reference {PROBLEM}{SUFFIX}_median" in done.stdout
    names = [f"scan/cpu-reference {PROBLEM}"]
    if backend == "cuda":
        names += [f"scan/naive {PROBLEM} block={block}" for block in (64, 128)]
    entries = repetitions("out.json")
    assert [entry["name"] for entry in entries] == [name + SUFFIX for name in names for _ in range(2)]
    for entry in entries:
        assert entry["bytes_per_second"] * entry["real_time"] / 1e6 == pytest.approx(8000)
    assert read_result("out.json")["context"]["warpsweep_backend"] == backend


@needs_library
def test_a_wrong_point_is_reported_and_left_out(backend):
    words = (*SMALL_CONV, "variants=none,zeros", "--backend", backend, "--benchmark_format=json")
    done = warpsweep("bench", *words, program="warpsweep_planted", status=1)
    assert "wrong: conv2d/zeros" in done.stderr
    variants = [entry["name"].split()[0] for entry in json.loads(done.stdout)["benchmarks"]]
    assert variants == ["conv2d/cpu-reference"] + ["conv2d/none"] * (backend == "cuda")


@needs_library
def test_listing_starts_no_worker():
    words = ("bench", *SMALL_SCAN, "--backend", "cuda", "--benchmark_filter=shared.*=64/iter")
    for flags, variables in ((["--benchmark_list_tests"], {}), ([], {"BENCHMARK_LIST_TESTS": "true"})):
        done = warpsweep(*words, *flags, env={"CUDA_VISIBLE_DEVICES": "", **variables})
        assert done.stdout == f"scan/shared {PROBLEM} block=64{SUFFIX}\n"
    warpsweep(*words, "--benchmark_list_tests=false", env={"CUDA_VISIBLE_DEVICES": ""}, status=2)


@needs_library
@pytest.mark.parametrize(("style", "mark"), [("csv", "name,iterations,"), ("console", "UserCounters")])
def test_the_file_has_the_format_that_was_asked_for(style, mark):
    flags = ("--benchmark_filter=reference", "--benchmark_out=out", f"--benchmark_out_format={style}")
    warpsweep("bench", *SMALL_SCAN, *flags)
    assert mark in Path("out").read_text()


@needs_library
@pytest.mark.parametrize(
    ("word", "status", "cause"),
    [
        ("--benchmark_fliter=a", 2, "--benchmark_fliter"),
        ("--benchmark_repetitions=many", 2, "--benchmark_repetitions"),
        ("--benchmark_format=xml", 2, "refuses the value"),
        ("--benchmark_filter=(", 2, "--benchmark_filter"),
        ("--benchmark_out=missing/out.json", 2, "cannot write missing/out.json"),
        ("blok=1", 2, 'did you mean "block"'),
        ("--benchmark_filter=nothing", 1, "no point ran"),
        ("--benchmark_filter=naive", 1, "nothing was timed"),
    ],
)
def test_a_run_that_can_time_nothing_says_why(word, status, cause):
    done = warpsweep("bench", *SMALL_SCAN, "--backend", "cpu", word, status=status)
    assert cause in done.stderr
    assert done.stdout == ""


@needs_library
def test_a_hostile_file_name_stays_text():
    name = "=<script>$x\"'%s\n\udcff.txt"
    Path(name).write_text("1 2 3\n")
    flags = ("--benchmark_filter=reference", "--benchmark_out=out.json")
    warpsweep("bench", "vector_add", f"a=./{name}", *flags)
    assert "=<script>$x\"'%s \ufffd.txt" in repetitions("out.json")[0]["name"]


@needs_library
def test_ctrl_c_stops_a_reference():
    flags = ("--benchmark_filter=reference", "--benchmark_repetitions=9999", "--benchmark_out=out.json")
    words = command("bench", "scan", "n=1e6", *flags)
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        try:
            next(line for line in process.stderr if line.startswith("warpsweep_device"))
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 128 + signal.SIGINT
        finally:
            process.kill()
    assert read_result("out.json")["benchmarks"] == []


@needs_library
@pytest.mark.skipif(not COMPARE_PY.exists(), reason="libbenchmark-tools is not installed")
def test_compare_py_reads_the_output():
    cases = ("EachRepetitionHasFreshSamples", "PointsThatFailEarlyOrLateAreLeftOut")
    for case in cases:
        warpsweep(f"--gtest_filter=Bench.{case}", program="warpsweep_tests", env={"TEST_TMPDIR": "./"})
    files = [f"{case}.json" for case in cases]
    words = [sys.executable, "-B", COMPARE_PY, "--dump_to_json", "diff.json", "benchmarks", *files]
    subprocess.run(words, check=True, capture_output=True)
    differences = {entry["name"]: entry for entry in json.loads(Path("diff.json").read_text())}
    survivor = differences[f"vector_add/naive n=1000 block=256{SUFFIX}"]
    assert [measured["time"] for measured in survivor["measurements"]] == [0, 0, 0]
    assert not any("block=64" in name or "block=128" in name for name in differences)
