"""Runs the benchmarks, prints their tables and, with --write, puts them in docs/performance.md.

A figure is the median of three runs, but a run of over five seconds is not repeated. $RUNS sets
another number, and then long runs are repeated too. $SEED (1) seeds the inputs.
"""

import argparse
import re
import shutil
import time
from collections.abc import Callable
from functools import partial

from arrays.sections import PARTS as ARRAY_PARTS
from arrays.sections import arrays
from calls.sections import batches, calls, server
from cliffs.sections import GROUPS, cliffs
from durable.sections import PARTS as DURABLE_PARTS
from durable.sections import durable
from features.sections import PARTS as FEATURE_PARTS
from features.sections import features
from harness.programs import BENCH
from in_redis.sections import PARTS as REDIS_PARTS
from in_redis.sections import redis
from lua.sections import lua, lua_options, lua_release
from memory.sections import memory
from pauses.sections import pauses
from queues.sections import PARTS as QUEUE_PARTS
from queues.sections import queues
from workload.peers import CHART, options, peers, python, sizes
from workload.release import members, release

PAGE = BENCH.parent / "docs/performance.md"

Section = Callable[[], str]
WITH_TARGETS = (release, members, batches, memory, pauses, cliffs, features, durable, queues)
FROM_PYTHON = (python, arrays, server, redis)
FROM_LUA = (lua, lua_release, lua_options)
SECTIONS: dict[str, Section] = {
    section.__name__: section
    for section in (*WITH_TARGETS, peers, sizes, options, *FROM_PYTHON, *FROM_LUA, calls)
}
# These print some rows of a section, so they have no place in the page.
PARTS: dict[str, Section] = {f"cliffs/{group}": partial(cliffs, group) for group in GROUPS}
PARTS |= {f"features/{name}": part for name, part in FEATURE_PARTS.items()}
PARTS |= {f"arrays/{name}": partial(arrays, name) for name in ARRAY_PARTS}
PARTS |= {f"durable/{name}": partial(durable, name) for name in DURABLE_PARTS}
PARTS |= {f"queues/{name}": part for name, part in QUEUE_PARTS.items()}
PARTS |= {f"redis/{name}": part for name, part in REDIS_PARTS.items()}


def write(name: str, text: str) -> None:
    marked = re.compile(f"(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", re.DOTALL)
    page, found = marked.subn(lambda _: text, PAGE.read_text("utf-8"), count=1)
    if not found:
        raise SystemExit(f"{PAGE} has no <!-- {name} --> to put that table under")
    PAGE.write_text(page, "utf-8")
    if name == "sizes":
        shutil.copyfile(CHART, PAGE.with_suffix(".svg"))


def main() -> None:
    parser = argparse.ArgumentParser("scripts/bench", description=__doc__)
    known = SECTIONS | PARTS
    parser.add_argument("sections", nargs="*", help=f"of: {', '.join(known)}; all by default")
    parser.add_argument("--write", action="store_true")
    given = parser.parse_args()
    for name in given.sections:
        if name not in known:
            parser.error(f"no such section: {name} (choose from {', '.join(known)})")
        if given.write and name in PARTS:
            parser.error(f"--write takes whole sections, and {name} is part of one")

    for name in given.sections or SECTIONS:
        start = time.monotonic()
        text = known[name]()
        print(f"\n{name} ({time.monotonic() - start:.0f} s)\n\n{text}", flush=True)
        if given.write:
            write(name, text)


if __name__ == "__main__":
    main()
