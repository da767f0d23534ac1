"""The reference of matvec against NumPy."""

import numpy as np
import pytest

from programs import trials


@pytest.mark.parametrize(("m", "k"), [(1, 1), (1, 50), (9, 1), (260, 257)])
def test_the_reference_and_its_bound_equal_numpy(m, k):
    timed, *exact = trials("matvec", m=m, k=k)
    np.testing.assert_allclose(timed["out"], timed["a"] @ timed["x"], rtol=6e-8, atol=1e-13)
    magnitudes = abs(timed["a"]) @ abs(timed["x"])
    np.testing.assert_allclose(timed["tolerance"], 8 * np.sqrt(k) * 2.0**-24 * magnitudes, rtol=1e-6)
    for trial in exact:
        np.testing.assert_array_equal(trial["out"], trial["a"] @ trial["x"])


def test_each_input_in_turn_passes_16_bits_through_one_term():
    left, right = trials("matvec", m=7, k=11)[2:]
    assert set(abs(left["out"])) <= set(abs(left["a"]).flat)
    assert set(abs(right["out"])) <= set(abs(right["x"]))
    assert np.all(abs(np.append(left["out"], right["out"])) > 2**15)
