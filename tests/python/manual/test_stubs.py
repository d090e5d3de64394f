"""The stubs agree with the extension, and catch a wrong type."""

import sys
from pathlib import Path

from programs import run


def test_the_stubs_match_the_extension(tmp_path):
    assert "Success" in run(sys.executable, "-m", "mypy.stubtest", "zset._zset", cwd=tmp_path)


def test_right_programs_pass_and_wrong_ones_do_not(tmp_path):
    programs = Path(__file__).parent.glob("typed_*program.py")
    assert "Success" in run(sys.executable, "-m", "mypy", "--strict", *programs, cwd=tmp_path)
