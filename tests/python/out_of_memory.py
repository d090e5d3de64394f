"""Ways to run out of memory."""

import sys
from contextlib import contextmanager
from pathlib import Path

import pytest


def failing_once(allocation, call):
    hooks = pytest.importorskip("_testcapi", reason="this Python has no allocation hooks")
    # What comes from a free list cannot fail. Lists are left some, since a free-threaded
    # PyList_New frees an unset pointer when it cannot fill in an object that is brand new.
    free_list_fill = [(n + 0.5, (n, n), (n, n, n)) for n in range(2100)]
    [[] for _ in range(10)]
    hooks.set_nomemory(allocation, allocation + 1)
    try:
        return call()
    except MemoryError:
        return MemoryError
    finally:
        hooks.remove_mem_hooks()
        free_list_fill.clear()


@contextmanager
def room_for(megabytes):
    if sys.platform != "linux":
        pytest.skip("only Linux limits and reports the address space")
    import resource

    pages = int(Path("/proc/self/statm").read_text().split()[0])
    limits = resource.getrlimit(resource.RLIMIT_AS)
    room = pages * resource.getpagesize() + (megabytes << 20)
    resource.setrlimit(resource.RLIMIT_AS, (room, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, limits)
