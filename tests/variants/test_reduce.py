"""The reference of reduce against NumPy, and its trials."""

import numpy as np
import pytest

from programs import run_points, trials


@pytest.mark.parametrize("n", [1, 2, 2**18 + 3])
@pytest.mark.parametrize("dtype", ["f32", "i32"])
@pytest.mark.parametrize("op", ["sum", "max", "min"])
def test_reduce(op, dtype, n):
    for trial in trials("reduce", n=n, op=op, dtype=dtype):
        values = trial["values"]
        expected = (
            values.astype(np.int32).sum(dtype=np.int32)
            if (op, dtype) == ("sum", "i32")
            else getattr(np, op)(values)
        )
        assert trial["out"].shape == (1,)
        np.testing.assert_allclose(trial["out"], expected, rtol=6e-8 if (op, dtype) == ("sum", "f32") else 0)


def test_float_sums_have_a_bound_and_an_exact_trial():
    bounded, exact = trials("reduce", n=10000)
    np.testing.assert_allclose(
        bounded["tolerance"], 8 * 100 * 2.0**-24 * abs(bounded["values"]).sum(), rtol=1e-6
    )
    assert "tolerance" not in exact
    assert set(exact["values"]) == {-3, -2, -1, 1, 2, 3}


@pytest.mark.parametrize(("op", "sign"), [("max", -1), ("min", 1)])
def test_extremes_are_planted_in_data_of_one_sign(op, sign):
    every = trials("reduce", n=1500, op=op)
    assert not any("tolerance" in trial for trial in every)
    assert all((sign * trial["values"] > 0).all() for trial in every[1:])
    places = [np.flatnonzero(trial["values"] == trial["out"]).tolist() for trial in every[1:]]
    assert sorted(places) == [[0], [1023], [1024], [1499]]


def test_constant_takes_more_partial_results_than_one_copy_holds(backend):
    points = run_points(
        "reduce", "n=100003", "dtype=i32", "variants=constant", "block=3", "--backend", backend
    )
    assert [point["status"] for point in points] == ["ok"]
