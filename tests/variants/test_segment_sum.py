"""segment_sum: the reference against NumPy, and the variants' limits."""

import numpy as np
import pytest

from programs import run_points, trials


def numpy_segment_sum(terms, count, stride):
    whole_groups = np.pad(terms, (0, -len(terms) % (count * stride)))
    return whole_groups.reshape(-1, count, stride).sum(axis=1).ravel()


@pytest.mark.parametrize(
    ("n", "count", "stride"),
    [(1, 1, 1), (8, 2, 1), (12, 2, 2), (70001, 64, 1), (1000, 7, 5), (62, 3, 10), (5, 100, 7)],
)
def test_segment_sum(n, count, stride):
    rounded, exact = trials("segment_sum", n=n, count=count, stride=stride)
    expected = numpy_segment_sum(rounded["a"] + rounded["b"], count, stride)
    np.testing.assert_allclose(rounded["out"], expected, rtol=6e-8, atol=1e-13)
    np.testing.assert_array_equal(exact["out"], numpy_segment_sum(exact["a"] + exact["b"], count, stride))
    assert "tolerance" not in exact


def test_the_bound_follows_the_terms_that_exist():
    trial = trials("segment_sum", n=62, count=3, stride=10)[0]
    terms = numpy_segment_sum(np.full(62, 2), 3, 10)
    magnitudes = numpy_segment_sum(abs(trial["a"]) + abs(trial["b"]), 3, 10)
    np.testing.assert_allclose(trial["tolerance"], 8 * np.sqrt(terms) * 2.0**-24 * magnitudes, rtol=1e-6)


def test_constant_takes_as_many_offsets_as_fit(backend):
    words = ("n=20000", "count=8192,8193", "variants=constant", "block=32", "--backend", backend)
    assert [point["status"] for point in run_points("segment_sum", *words)] == ["ok", "skipped"]
