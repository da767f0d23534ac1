"""grayscale: the reference against Pillow."""

import numpy as np
import pytest
from PIL import Image

from programs import trials


@pytest.mark.parametrize(("width", "height"), [(1, 1), (7, 3), (331, 257)])
def test_grayscale(width, height):
    (trial,) = trials("grayscale", width=width, height=height)
    assert trial["image"].shape == (height, width, 3)
    expected = Image.fromarray(trial["image"].astype(np.uint8)).convert("L")
    np.testing.assert_array_equal(trial["out"], np.asarray(expected))
