import json
import os

import pytest

from programs import warpsweep


@pytest.fixture(scope="session", autouse=True)
def _own_compile_cache(tmp_path_factory):
    os.environ["WARPSWEEP_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def machine(_own_compile_cache):
    return json.loads(warpsweep("devices", "--json").stdout)[0]


@pytest.fixture(scope="session")
def gpu(machine):
    if machine["backend"] != "cuda":
        pytest.skip(f"no GPU: {machine['why_no_gpu']}")
    return machine


@pytest.fixture(scope="session", params=["cpu", "cuda"])
def backend(request):
    if request.param == "cuda":
        request.getfixturevalue("gpu")
    return request.param
