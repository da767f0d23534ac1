import json
import re
import subprocess
import sys

from programs import ROOT, warpsweep


def test_the_docs_show_the_reference_run():
    assert (
        subprocess.run([sys.executable, ROOT / "scripts" / "figures.py", "--check"], check=False).returncode
        == 0
    )


def test_the_catalog_page_has_every_key_and_variant():
    sections = dict(
        re.findall(r"^## (\w+)\n(.*?)(?=^## |\Z)", (ROOT / "docs" / "catalog.md").read_text(), re.M | re.S)
    )
    for listed in json.loads(warpsweep("list", "--json").stdout):
        for name in [*listed["problem"], *(variant["name"] for variant in listed["variants"])]:
            assert f"`{name}`" in sections[listed["algorithm"]], (listed["algorithm"], name)
