"""The tensor-core path of matmul: its accuracy, and the inputs that FP16 pieces cannot hold."""

import numpy as np
import pytest

from programs import run_points, warpsweep

M, N, K = 1500, 1400, 1100


@pytest.fixture(autouse=True)
def _hopper(gpu):
    if gpu["properties"]["architecture"] != 90:
        pytest.skip("only sm_90 has this path")


def normal_inputs():
    random = np.random.default_rng(5)
    return random.standard_normal((M, K)).astype("f4"), random.standard_normal((K, N)).astype("f4")


def product(a, b, variant="tuned"):
    np.save("a.npy", a)
    np.save("b.npy", b)
    warpsweep("apply", "matmul", "a.npy", "b.npy", "-o", f"{variant}.npy", "--variant", variant)
    return np.load(f"{variant}.npy")


def test_on_a_gpu_its_error_is_no_larger_than_that_of_cublas():
    words = (f"m={M}", f"n={N}", f"k={K}", "data=signed,positive", "b_layout=row,column")
    points = run_points("matmul", *words, "variants=tuned,vendor")
    for ours, vendor in zip(points[::2], points[1::2], strict=True):
        assert "tensor cores" in ours["method"]
        assert ours["error"]["relative"] <= vendor["error"]["relative"], ours["problem"]


@pytest.mark.parametrize("side", [800, 1400, 1536])
def test_on_a_gpu_both_paths_are_right_however_each_cuts_k(side):
    points = run_points("matmul", f"m={side}", f"n={side}", f"k={side}", "data=signed,wide", "variants=tuned")
    assert [(point["status"], "tensor cores" in point["method"]) for point in points] == [("ok", True)] * 2


@pytest.mark.parametrize("shape", [np.positive, np.abs, np.exp, lambda values: np.maximum(values, 0)])
def test_on_a_gpu_that_holds_for_other_distributions_too(shape):
    a, b = map(shape, normal_inputs())
    expected = a.astype("f8") @ b.astype("f8")
    ours, vendor = (np.linalg.norm(product(a, b, variant) - expected) for variant in ("tuned", "vendor"))
    assert ours <= vendor


def test_on_a_gpu_integers_multiply_exactly():
    random = np.random.default_rng(6)
    a, b = random.integers(1, 120, (M, K)), random.integers(1, 120, (K, N))
    np.testing.assert_array_equal(product(a, b), a.astype("f8") @ b.astype("f8"))


def test_on_a_gpu_the_identity_changes_the_last_bit_at_most():
    a, _ = normal_inputs()
    got = product(a, np.eye(K, N, dtype="f4"))[:, :K]
    assert abs(got.view("i4") - a.view("i4")).max() <= 1


def spoil(a, b, rows):
    """Special values in those rows of a. Row 0 of b is tiny, so that the huge values do not hide the rest."""
    b[0] *= 2.0**-70
    kinds = [
        lambda row: row.put(3, np.inf),
        lambda row: row.put(K - 1, np.nan),
        lambda row: row.put([5, 700], [np.inf, -np.inf]),
        lambda row: np.multiply(row, 1e-41, out=row),
        lambda row: row.fill(0),
        lambda row: row.put(0, 2.0**70),
        lambda row: np.multiply(row, 2.0**100, out=row),
    ]
    for number, row in enumerate(rows):
        kinds[number % len(kinds)](a[row])


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("spoilt", ["one_value", "many_rows"])
def test_on_a_gpu_special_values_give_what_fp32_gives(spoilt, turned):
    """One value is mended within its panel, and many rows send the whole product to the plain kernel."""
    a, b = normal_inputs()
    if spoilt == "one_value":
        a[M - 1, K - 1], a[7] = np.inf, 0
        b[K - 1, 9] = 0
    else:
        spoil(a, b, range(0, M, 50))
    if turned:
        a, b = b.T, a.T
    with np.errstate(invalid="ignore"):
        expected, magnitudes = a.astype("f8") @ b.astype("f8"), abs(a).astype("f8") @ abs(b).astype("f8")
    got = product(a, b)
    finite = np.isfinite(expected)
    assert not finite.all()
    np.testing.assert_array_equal(got[~finite], expected[~finite])
    assert np.all(abs(got[finite] - expected[finite]) <= 2.0**-21 * magnitudes[finite] + K * 2.0**-149)


def test_on_a_gpu_lines_of_any_scale_keep_their_accuracy():
    a, b = normal_inputs()
    random = np.random.default_rng(7)
    row_scales, column_scales = 2.0 ** random.integers(-45, 45, (M, 1)), 2.0 ** random.integers(-45, 45, N)
    scaled = product((a * row_scales).astype("f4"), (b * column_scales).astype("f4"))
    np.testing.assert_array_equal(scaled / row_scales / column_scales, product(a, b))
