#!/usr/bin/env python3
"""Checks that includes in libzset/src only point down, and that a binding includes nothing of the
library but zset.h."""

import posixpath
import re
import sys
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path, PurePosixPath

# The folders of libzset/src, from the top. A file may include the headers of its own folder, and
# those of a lower row as "../layer/file.h". Folders in one row may not include each other.
LAYERS = [
    ["api", "geo", "queue"],
    ["durable"],
    ["snapshot"],
    ["set"],
    ["listpack", "skiplist"],
    ["dict"],
    ["block"],
    ["entry"],
    ["simd", "os"],
    ["util"],
]

ROOT = Path(__file__).resolve().parents[2]
DEPTH = {layer: depth for depth, row in enumerate(LAYERS) for layer in row}
INCLUDE = re.compile(r'\s*#\s*include\b\s*("[^"]*"|<[^>]*>|.*)')


def library_problem(layer: str, name: str) -> str | None:
    match name.split("/"):
        case [_]:
            return None
        case ["..", target, header] if target in DEPTH and header.endswith(".h"):
            below = DEPTH[target] > DEPTH[layer]
            return None if below else f"{target} is not below {layer}"
    return 'write "file.h" within a layer, and "../layer/file.h" across layers'


def binding_problem(path: PurePosixPath, name: str, files: Collection[str]) -> str | None:
    target = posixpath.normpath(path.parent / name)
    if target in files and PurePosixPath(target).parts[:2] == path.parts[:2]:
        return None
    return "a binding includes only its own files, system headers and zset.h"


def include_problem(path: PurePosixPath, operand: str, files: Collection[str]) -> str | None:
    name = operand[1:-1]
    if not operand.startswith(('"', "<")):
        return "an include must name its file, or it cannot be checked"
    if name == "zset.h":
        return None
    if operand.startswith("<"):
        ours = ".." in name or any(
            f"{top}{name}" in files for top in ("", "libzset/", "libzset/src/")
        )
        return "angle brackets are for system headers and zset.h" if ours else None
    if path.parts[0] == "bindings":
        return binding_problem(path, name, files)
    return library_problem(path.parts[2], name)


def problems(files: Mapping[str, str]) -> Iterator[str]:
    """`files` holds the text of each source, by its path from the project's root."""
    for name, text in files.items():
        path = PurePosixPath(name)
        if path.parts[0] == "libzset" and (len(path.parts) != 4 or path.parts[2] not in DEPTH):
            yield f"{path}: not in a layer's folder; LAYERS in {Path(__file__).name} lists them"
            continue
        for number, line in enumerate(text.splitlines(), 1):
            if (found := INCLUDE.match(line)) and (why := include_problem(path, found[1], files)):
                yield f"{path}:{number}: #include {found[1]}: {why}"


def check_the_check() -> None:
    """Each of these breaks a rule, and must be reported."""
    for path, operand in [
        ("libzset/src/util/a.c", '"../set/set.h"'),
        ("libzset/src/geo/a.c", '"../api/api.h"'),
        ("libzset/src/set/a.c", '"../util/../api/api.h"'),
        ("libzset/src/set/a.c", '"../util/alloc.c"'),
        ("libzset/src/util/a.c", "<set/set.h>"),
        ("libzset/src/util/a.c", "SET_HEADER"),
        ("libzset/src/unlisted/a.c", "<stdio.h>"),
        ("bindings/lua/a.c", '"../../libzset/src/set/set.h"'),
        ("bindings/lua/a.c", '"set/set.h"'),
        ("bindings/lua/a.c", "<../src/set/set.h>"),
    ]:
        if not any(problems({"libzset/src/set/set.h": "", path: f"#include {operand}"})):
            sys.exit(f"{Path(__file__).name} failed to report #include {operand} in {path}")


def main() -> None:
    check_the_check()
    paths = sorted([*ROOT.glob("libzset/src/**/*.[ch]"), *ROOT.glob("bindings/**/*.[ch]")])
    files = {path.relative_to(ROOT).as_posix(): path.read_text("utf-8") for path in paths}
    if found := list(problems(files)):
        sys.exit("\n".join(found))


if __name__ == "__main__":
    main()
