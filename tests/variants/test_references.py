"""The CPU references against SciPy and NumPy, and the variants against the references."""

import itertools
import json

import numpy as np
import pytest
from scipy import signal

from programs import ROOT, read_result, trials, warpsweep


def scipy_conv2d(image, weights, mode, border, flip):
    method = signal.convolve if flip else signal.correlate
    if border == "zero":
        return method(image, weights, mode=mode, method="direct")
    pads = {"same": lambda side: (side // 2, (side - 1) // 2), "full": lambda side: (side - 1,) * 2}
    padded = image if mode == "valid" else np.pad(image, [pads[mode](side) for side in weights.shape], "edge")
    return method(padded, weights, mode="valid", method="direct")


@pytest.mark.parametrize(
    ("mode", "border", "flip"),
    list(itertools.product(["same", "valid", "full"], ["zero", "clamp"], [False, True])),
)
def test_conv2d(mode, border, flip):
    shapes = [(9, 7, 3, 3), (530, 5, 4, 2), (6, 8, 1, 5)] + ([] if mode == "valid" else [(2, 3, 5, 6)])
    for (width, height, filter_width, filter_height), dtype in zip(shapes, itertools.cycle(["f32", "f64"])):
        keys = {
            "width": width,
            "height": height,
            "filter_width": filter_width,
            "filter_height": filter_height,
        }
        for trial in trials("conv2d", **keys, mode=mode, border=border, flip=flip, dtype=dtype):
            expected = scipy_conv2d(trial["image"], trial["filter"], mode, border, flip)
            np.testing.assert_allclose(trial["out"], expected, rtol=6e-8 if dtype == "f32" else 0, atol=1e-14)


def test_the_bound_of_conv2d_follows_the_terms():
    trial = trials("conv2d", width=9, height=7, filter_width=3)[0]
    magnitudes = signal.correlate(abs(trial["image"]), abs(trial["filter"]), mode="same", method="direct")
    np.testing.assert_allclose(trial["tolerance"], 8 * 3 * 2.0**-24 * magnitudes, rtol=1e-6)


@pytest.mark.parametrize("kind", ["inclusive", "exclusive"])
@pytest.mark.parametrize("dtype", ["i32", "f32"])
def test_scan(kind, dtype):
    for trial in trials("scan", n=2**19 + 3, kind=kind, dtype=dtype):
        values = trial["values"] if kind == "inclusive" else np.append(0, trial["values"][:-1])
        if dtype == "i32":
            np.testing.assert_array_equal(trial["out"], np.cumsum(values.astype(np.int32), dtype=np.int32))
        else:
            np.testing.assert_allclose(trial["out"], np.cumsum(values), rtol=6e-8, atol=1e-9)


def test_generated_data_is_signed_and_follows_the_seed():
    first, again, other = (trials("scan", n=1000, dtype="f32", seed=seed) for seed in (1, 1, 2))
    np.testing.assert_array_equal(first[0]["values"], again[0]["values"])
    assert not np.array_equal(first[0]["values"], other[0]["values"])
    assert 400 < (first[0]["values"] < 0).sum() < 600
    assert set(first[1]["values"]) == {-3, -2, -1, 1, 2, 3}


@pytest.mark.parametrize(
    "listed", json.loads(warpsweep("list", "--json").stdout), ids=lambda each: each["algorithm"]
)
def test_check_passes_every_variant(listed, backend):
    warpsweep("check", listed["algorithm"], "--backend", backend, "-o", "out.json")
    passed = {point["variant"] for point in read_result("out.json")["points"] if point["status"] == "ok"}
    assert passed >= {variant["name"] for variant in listed["variants"] if variant["technique"] != "vendor"}


def test_tuned_scan_exchanges_totals_over_three_levels(backend):
    words = ("n=200003", "dtype=i32,f32", "variants=tuned", "block=32", "coarsen=1")
    assert "2 points: 2 ok" in warpsweep("run", "scan", *words, "--backend", backend).stdout


def test_the_quick_sweep_runs_every_variant_of_ours(backend):
    warpsweep("run", ROOT / "configs" / "quick.json", "--backend", backend, "-o", "out.json")
    ours = [point for point in read_result("out.json")["points"] if point["technique"] != "vendor"]
    passed = {(point["algorithm"], point["variant"]) for point in ours if point["status"] == "ok"}
    assert passed == {(point["algorithm"], point["variant"]) for point in ours}
