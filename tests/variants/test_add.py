"""vector_add and matrix_add: the reference against NumPy, and the variants' limits."""

import numpy as np
import pytest

from programs import run_points, trials


def assert_is_the_exact_float_sum(trial, shape):
    assert trial["a"].shape == trial["b"].shape == trial["out"].shape == shape
    assert "tolerance" not in trial
    assert not np.array_equal(trial["a"], trial["b"])
    np.testing.assert_array_equal(trial["out"], trial["a"].astype(np.float32) + trial["b"].astype(np.float32))


@pytest.mark.parametrize("n", [1, 70001])
def test_vector_add(n):
    (trial,) = trials("vector_add", n=n)
    assert_is_the_exact_float_sum(trial, (n,))


@pytest.mark.parametrize("layout", ["dense", "pitched"])
@pytest.mark.parametrize("depth", [1, 3])
def test_matrix_add(layout, depth):
    (trial,) = trials("matrix_add", rows=5, cols=131, depth=depth, layout=layout)
    assert_is_the_exact_float_sum(trial, (depth, 5, 131))


def test_constant_skips_too_many_chunks_and_counts_the_padding(backend):
    words = ("rows=1280001", "cols=1", "layout=pitched", "variants=constant", "block=128")
    (point,) = run_points("matrix_add", *words, "--backend", backend, status=1)
    assert point["status"] == "skipped"
    assert "20002 steps" in point["reason"]
