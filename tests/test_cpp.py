"""Runs each GoogleTest case as a test of its own, so that one run reports everything."""

import pytest

from programs import warpsweep


def cases():
    suite = ""
    for line in warpsweep("--gtest_list_tests", program="warpsweep_tests").stdout.splitlines()[1:]:
        name = line.split("#")[0].strip()
        if line.startswith(" "):
            yield suite + name
        else:
            suite = name


@pytest.mark.parametrize("case", list(cases()))
def test_cpp(case):
    output = warpsweep(f"--gtest_filter={case}", program="warpsweep_tests").stdout
    if "[  SKIPPED ]" in output:
        pytest.skip(output.split("Skipped\n")[1].splitlines()[0])
    assert "[  PASSED  ] 1 test" in output
