"""Runs other programs. Those in C and Lua find libzset through the variables that
scripts/lib/common.sh sets: ZSET_PREFIX, PKG_CONFIG_PATH and LUA_CPATH_5_4."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

from platforms import skip_on_windows

ROOT = Path(__file__).parents[2]
COMPILER = ("cc", "-Wall", "-Wextra", "-Wshadow", "-Werror")


def run(*command, **options):
    """The output of a command, which must succeed."""
    if command[0] != sys.executable:
        skip_on_windows(f"{command[0]}")
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, **options)
    assert done.returncode == 0, f"{command}:\n{done.stdout}{done.stderr}"
    return done.stdout


def pkg_config(*arguments):
    return shlex.split(run("pkg-config", *arguments))


def c_program(source, folder):
    flags = pkg_config("--cflags", "--libs", "zset")
    program, libraries = folder / source.stem, Path(os.environ["ZSET_PREFIX"], "lib")
    run(*COMPILER, source, "-o", program, *flags, "-lm", f"-Wl,-rpath,{libraries}")
    return program
