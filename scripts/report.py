"""What `warpsweep report` runs."""

import sys

try:
    from warpsweep_report.main import main
except ModuleNotFoundError as missing:
    sys.exit(
        f"warpsweep: the plots need the Python package {missing.name}, which {sys.executable} lacks. "
        "Run scripts/setup, or set WARPSWEEP_PYTHON to a Python that has matplotlib."
    )

if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
