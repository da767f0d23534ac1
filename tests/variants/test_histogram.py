"""The reference of histogram against NumPy, and its generated data."""

import numpy as np
import pytest

from programs import trials, warpsweep


@pytest.mark.parametrize("data", ["uniform", "letters", "one_value", "skewed"])
@pytest.mark.parametrize(
    ("low", "high", "bin_width"), [(0, 256, 1), (97, 123, 4), (255, 256, 9), (0, 200, 50)]
)
def test_histogram(data, low, high, bin_width):
    n = 2**18 + 3 if bin_width == 4 else 3001
    for trial in trials("histogram", n=n, low=low, high=high, bin_width=bin_width, data=data):
        # NumPy's last bin includes its upper edge.
        below_high = trial["bytes"][trial["bytes"] < high]
        counts, _ = np.histogram(below_high, [*range(low, high, bin_width), high])
        np.testing.assert_array_equal(trial["out"], counts)


def test_each_kind_of_data_is_what_its_name_says():
    def counts(data):
        return trials("histogram", n=50000, data=data)[0]["out"]

    assert counts("uniform").min() > 100
    assert bytes(np.flatnonzero(counts("letters")).tolist()) == b"abcdefghijklmnopqrstuvwxyz"
    assert counts("one_value").max() == 50000
    assert 20000 < counts("skewed")[0] < 30000
    assert counts("skewed").min() > 0


@pytest.mark.parametrize(
    ("words", "message"), [(("low=9", "high=9"), "below high"), (("n=2^32",), "4294967295")]
)
def test_impossible_problems_are_refused(words, message):
    assert message in warpsweep("run", "histogram", *words, status=2).stderr
