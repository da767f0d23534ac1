"""venv_files.py PACKAGE: prints what this venv holds of a package and of all that it requires.

The output is a CMake list: the tag of this Python's version, and then files and folders.
"""

import re
import sys
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path


def paths_of(package: str, seen: set[str]) -> set[Path]:
    if package in seen:
        return set()
    seen.add(package)
    try:
        found = distribution(package)
    except PackageNotFoundError:  # Only other versions of Python require it.
        return set()
    tops = {file.parts[0] for file in found.files or []} - {"..", "__pycache__"}
    paths = {Path(str(found.locate_file(top))) for top in tops}
    for requirement in found.requires or []:
        if not re.search(r"\bextra\s*==", requirement):
            paths |= paths_of(re.split(r"[^\w.-]", requirement)[0], seen)
    return paths


if __name__ == "__main__":
    own = [path for path in paths_of(sys.argv[1], set()) if path.is_relative_to(sys.prefix)]
    print(sys.implementation.cache_tag, *sorted(own), sep=";", end="")
