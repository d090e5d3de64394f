"""What the tests leave out on Windows."""

import sys

IS_WINDOWS = sys.platform == "win32"


def skip_on_windows(lacking):
    if IS_WINDOWS:
        import pytest  # the benchmarks share this folder, and run without it

        pytest.skip(f"Windows has no {lacking}")
