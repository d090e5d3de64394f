"""Runs every Python, Lua and C block of the manual.

A page's Python blocks make one program, and so do its Lua blocks. A C block is a program of its
own, or is only compiled if it has no main.
"""

import os
import re
import sys
import textwrap

import pytest
from programs import COMPILER, ROOT, c_program, pkg_config, run

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
FENCE = re.compile(r"^ *```(?P<language>\w*)[^\n]*\n(?P<code>.*?)^ *```", re.MULTILINE | re.DOTALL)


def blocks(text, language):
    """Each block's code, with the number of lines before it."""
    return [
        (text.count("\n", 0, block.start("code")), textwrap.dedent(block["code"]))
        for block in FENCE.finditer(text)
        if block["language"] == language
    ]


def program_of(chosen):
    """Each line stays where the page has it, so that errors give the page's line numbers."""
    source = ""
    for line, code in chosen:
        source += "\n" * (line - source.count("\n")) + code
    return source


def pages_in(language):
    for page in PAGES:
        if chosen := blocks(page.read_text(encoding="utf-8"), language):
            yield str(page.relative_to(ROOT)), chosen


def whole_pages(language):
    return [pytest.param(program_of(chosen), id=page) for page, chosen in pages_in(language)]


def single_blocks(language):
    return [
        pytest.param(program_of([block]), id=f"{page}:{block[0]}")
        for page, chosen in pages_in(language)
        for block in chosen
    ]


def written(path, source):
    path.write_text(source, encoding="utf-8")
    return path


def test_blocks_are_found_by_language_and_keep_their_lines():
    page = "```c\nc\n```\n```cmake\nno\n```\n```\nno\n```\n- item\n  ```c\n  a\n   b\n  ```\n"
    assert program_of(blocks(page, "c")) == "\nc" + "\n" * 10 + "a\n b\n"


@pytest.mark.parametrize("source", whole_pages("python"))
def test_python(source, tmp_path, redis_socket):
    environment = os.environ | {"REDIS_URL": f"unix://{redis_socket}"}
    run(sys.executable, written(tmp_path / "page.py", source), cwd=tmp_path, env=environment)


@pytest.mark.parametrize("source", whole_pages("lua"))
def test_lua(source, tmp_path):
    run("lua5.4", written(tmp_path / "page.lua", source), cwd=tmp_path)


@pytest.mark.parametrize("source", single_blocks("c"))
def test_c(source, tmp_path):
    path = written(tmp_path / "block.c", source)
    if re.search(r"\bmain\s*\(", source):
        run(c_program(path, tmp_path), cwd=tmp_path)
    else:
        run(*COMPILER, "-c", path, *pkg_config("--cflags", "zset", "lua5.4"), cwd=tmp_path)
