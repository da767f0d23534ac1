"""sobel's reference against SciPy, and the rounding that its kernels rely on."""

import numpy as np
import pytest
from scipy import ndimage

from programs import trials

STEEPEST_SQUARED = 1020**2 + 510**2


@pytest.mark.parametrize(("width", "height"), [(1, 1), (1, 9), (9, 1), (2, 2), (301, 223)])
def test_the_reference(width, height):
    for trial in trials("sobel", width=width, height=height):
        gy, gx = (ndimage.sobel(trial["image"], axis, mode="nearest") for axis in (0, 1))
        np.testing.assert_array_equal(trial["out"], np.rint(np.hypot(gx, gy)))


def test_the_black_and_white_trial_reaches_the_steepest_gradient():
    assert trials("sobel", width=64, height=64)[1]["out"].max() == round(STEEPEST_SQUARED**0.5)


def test_a_float_root_rounds_every_magnitude_exactly():
    squares = np.arange(STEEPEST_SQUARED + 1)
    roots = np.rint(np.sqrt(squares.astype(np.float32))).astype(np.int64)
    assert np.all((4 * squares < (2 * roots + 1) ** 2) & (4 * squares >= np.maximum(2 * roots - 1, 0) ** 2))


@pytest.mark.parametrize("error", [-(2.0**-23), 2.0**-23])
def test_a_scaled_approximate_root_rounds_every_magnitude_exactly(error):
    roots = np.sqrt(np.arange(STEEPEST_SQUARED + 1))
    np.testing.assert_array_equal(np.rint(roots * (1 + error) * (1 - 2.0**-23)), np.rint(roots))
