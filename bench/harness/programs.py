"""The commands that run each benchmark program, built on first use."""

import os
import subprocess
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path

BENCH = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("BUILD", BENCH.parent / "build")).resolve()
WORK = BUILD / "bench"

# The two contenders of most sections: this tree's library, and release 1.0.
CURRENT, RELEASE = "libzset", "1.0"
PREFIXES = {
    CURRENT: Path(os.environ.get("ZSET_PREFIX", BUILD / "prefix")).resolve(),
    RELEASE: Path(os.environ.get("RELEASE_PREFIX", BUILD / "release-1.0/prefix")).resolve(),
}

Command = Sequence[str | Path]


def _build(name: str, *command: str | Path) -> Path:
    WORK.mkdir(parents=True, exist_ok=True)
    subprocess.run([*command, "-o", WORK / name], check=True)
    return WORK / name


@cache
def c_program(source: str, version: str = CURRENT, option: str = "") -> Command:
    prefix = PREFIXES[version]
    flags = ["-O2", f"-DOPTION={option}", f"-I{prefix}/include", f"-L{prefix}/lib"]
    # Both versions have one soname. An RPATH, unlike a RUNPATH, wins over $LD_LIBRARY_PATH.
    flags.append(f"-Wl,--disable-new-dtags,-rpath,{prefix}/lib")
    name = f"{Path(source).stem}-{version}{option}"
    return [_build(name, "cc", BENCH / source, *flags, "-lzset", "-lm")]


def python_program(source: str, version: str = CURRENT) -> Command:
    path = [f"PYTHONPATH={PREFIXES[RELEASE]}/python"] if version == RELEASE else []
    return ["env", *path, sys.executable, BENCH / source]


def lua_program(source: str, interpreter: str = "lua5.4", version: str = CURRENT) -> Command:
    modules = PREFIXES[version] / "lib/lua" / ("5.1" if interpreter == "luajit" else "5.4")
    # Each of these would win over the paths below.
    unset = ["-u", "LUA_PATH_5_4", "-u", "LUA_CPATH_5_4", "-u", "LD_LIBRARY_PATH"]
    paths = [f"LUA_PATH={BENCH}/lua/?.lua", f"LUA_CPATH={modules}/?.so"]
    return ["env", *unset, *paths, interpreter, BENCH / source]


def both_versions(source: str, *arguments: str) -> dict[str, Command]:
    program = python_program if source.endswith(".py") else c_program
    return {version: [*program(source, version), *arguments] for version in PREFIXES}


@cache
def boost_workload() -> Command:
    return [_build("boost", "c++", "-std=c++17", "-O3", "-DNDEBUG", BENCH / "workload/boost.cpp")]


@cache
def redis_workload() -> Command:
    module = _build("redis.so", "cc", "-O2", "-shared", "-fPIC", BENCH / "workload/redis.c")
    private = ["--port", "0", "--unixsocket", "socket", "--dir", str(WORK), "--save", ""]
    server = os.environ.get("REDIS_SERVER", "redis-server")
    return [server, *private, "--logfile", os.devnull, "--loadmodule", module]
