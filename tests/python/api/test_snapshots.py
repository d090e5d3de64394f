"""Snapshots from Python: files, fixtures, and the way to Lua and C."""

import mmap
import os
import pickle
import re
import struct
import sys
import tempfile
from functools import partial
from pathlib import Path

import pytest
from platforms import skip_on_windows
from programs import ROOT, c_program, run
from zset import ZSet
from zset.queue import DelayQueue

HERE = Path(__file__).parent
FIXTURES = ROOT / "tests" / "fixtures" / "format-1"
MANIFEST = {
    section.split()[0]: section
    for section in (FIXTURES / "contents.txt").read_text().split("\nfile ")[1:]
}
MEMBER_KINDS = [
    (str, bytes.decode),
    (bytes, bytes),
    (int, lambda packed: int.from_bytes(packed, "big") - 2**63),
]


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("*.zset")), ids=lambda path: path.stem)
def test_format_1(path):
    heading, *lines = MANIFEST[path.name].splitlines()
    integers, kind, descending, arrival, *limits = map(int, heading.split()[1:])
    scores, (members, decode) = (int if integers else float), MEMBER_KINDS[kind]
    entries = [
        (decode(bytes.fromhex(member[1:])), scores(score))
        for _, score, member in map(str.split, lines)
    ]
    entries.sort(key=lambda entry: entry[1] if arrival else entry[::-1], reverse=descending)

    z = ZSet.load(path)
    z.check()
    assert repr(z.items()[:]) == repr(entries)
    assert (z.scores, z.members, z.descending) == (scores, members, descending)
    assert (z.ties == "arrival", z.listpack_entries, z.listpack_value) == (arrival, *limits)
    assert z.serialize() == path.read_bytes()


@pytest.mark.parametrize("spell", [Path, str, os.fsencode])
@pytest.mark.parametrize("name", ["board", "доска", "not utf-8 \udcff"], ids=ascii)
def test_any_kind_of_path(tmp_path, spell, name):
    if not name.isprintable():
        skip_on_windows("names that are only bytes")
    z = ZSet({"tom": 90})
    z.save(spell(tmp_path / name))
    assert os.listdir(tmp_path) == [name]
    assert (tmp_path / name).read_bytes() == z.serialize()
    assert ZSet.load(spell(tmp_path / name)) == z


@pytest.mark.parametrize("use", [ZSet.load, ZSet().save], ids=["load", "save"])
def test_a_file_error_names_the_file(tmp_path, use):
    (tmp_path / "folder").mkdir()
    for name, error in [("missing/board", FileNotFoundError), ("folder", IsADirectoryError)]:
        with pytest.raises(error) as raised:
            use(tmp_path / name)
        assert raised.value.filename == str(tmp_path / name)
    assert os.listdir(tmp_path) == ["folder"]


@pytest.mark.parametrize(
    ("load", "contents", "cause"),
    [
        (ZSet.load, b"plain text, which is no snapshot", "not a libzset snapshot"),
        (ZSet.load, ZSet().serialize()[:-1], "truncated"),
        (partial(ZSet.load, members=int), ZSet().serialize(), "cannot load as int"),
        (partial(ZSet.load, members=str), ZSet({b"\xff": 1}, members=bytes).serialize(), "UTF-8"),
        (DelayQueue.load, ZSet().serialize(), "not a delay queue's"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_error_in_a_files_contents_names_the_file(tmp_path, load, contents, cause):
    path = tmp_path / "board"
    path.write_bytes(contents)
    with pytest.raises(ValueError, match=f"{cause}.*{re.escape(repr(str(path)))}"):
        load(path)


SAVE_AS_A_USER = """
import os, zset
if os.name == "posix" and os.getuid() == 0:  # who may write to any file
    os.setuid(65534)
zset.ZSet({"old": 1}).save("board")
os.chmod("board", 0o444)
try:
    zset.ZSet({"new": 1}).save("board")
except PermissionError as error:
    print(error.filename, *zset.ZSet.load("board"), *os.listdir())
"""


def test_a_read_only_file_is_not_replaced():
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o777)
        assert run(sys.executable, "-c", SAVE_AS_A_USER, cwd=folder) == "board old board\n"


# What Linux does when the target is a mount point. Making a real one takes privileges.
BUSY_RENAME = """
#include <errno.h>
int rename(void) { return errno = EBUSY, -1; }
int renameat(void) { return rename(); }
"""
SAVE_AND_REPORT = """
import errno, zset
try:
    zset.ZSet().save("board")
except OSError as error:
    print(errno.errorcode[error.errno], error)
"""


def test_saving_onto_a_mounted_file_says_to_mount_its_folder(tmp_path):
    (tmp_path / "board").touch()
    run("cc", "-shared", "-fPIC", "-xc", "-", "-o", tmp_path / "busy.so", input=BUSY_RENAME)
    environment = os.environ | {"LD_PRELOAD": str(tmp_path / "busy.so")}
    report = run(sys.executable, "-Bc", SAVE_AND_REPORT, cwd=tmp_path, env=environment)
    assert re.fullmatch(r"EBUSY .*mount its folder.*: 'board'\n", report)


def test_any_buffer_is_read_and_let_go():
    data = ZSet({"tom": 90}).serialize()
    with mmap.mmap(-1, len(data)) as mapped:
        mapped.write(data)
        for buffer in (mapped, bytearray(data), memoryview(b"?" + data)[1:]):
            assert ZSet.deserialize(buffer) == {"tom": 90}


def test_a_pickle_is_checksummed():
    data = pickle.dumps(ZSet({"tom": 90}))
    with pytest.raises(ValueError, match="damaged"):
        pickle.loads(data.replace(b"tom", b"tim"))


def test_members_relabels_strings_and_bytes():
    as_bytes = ZSet.deserialize(ZSet({"мост": 1}).serialize(), members=bytes)
    assert as_bytes == {"мост".encode(): 1}
    assert ZSet.deserialize(as_bytes.serialize(), members=str) == {"мост": 1}


@pytest.mark.parametrize("member", [b"caf\xe9", b"\xed\xa0\x80", b"\xc0\x80", b"a long one \xd0"])
def test_a_string_set_from_lua_that_is_not_utf8(tmp_path, member):
    path = tmp_path / "words"
    escaped = "".join(f"\\{byte}" for byte in member)
    run("lua5.4", "-e", f"z = require('zset').new() z:add('{escaped}', 1) z:save('{path}')")
    for load, source in [(ZSet.load, path), (ZSet.deserialize, path.read_bytes())]:
        with pytest.raises(ValueError, match=r"not UTF-8.*members=bytes"):
            load(source)
        assert load(source, members=bytes) == {member: 1}


@pytest.fixture(scope="module")
def interop_helpers(tmp_path_factory):
    program = c_program(HERE / "interop.c", tmp_path_factory.mktemp("interop"))
    return [["lua5.4", HERE / "interop.lua"], [program]]


@pytest.mark.parametrize("ties", ["member", "arrival"])
@pytest.mark.parametrize("size", [40, 400])
def test_a_snapshot_and_a_cursor_pass_between_the_languages(tmp_path, interop_helpers, size, ties):
    """Each in turn loads the file, reads a page of ten, removes its last member and saves."""
    path = tmp_path / "board"
    entries = [(f"игрок-{n * 7 % size}", 2**60 + n % 3) for n in range(size)]
    ZSet(entries, scores=int, descending=True, ties=ties).save(path)
    entries.sort(key=lambda entry: entry[1] if ties == "arrival" else entry[::-1], reverse=True)

    z = ZSet.load(path)
    seen, cursor = z.page(5)
    for helper in [*interop_helpers, interop_helpers[0]]:
        *lines, cursor = run(*helper, path, cursor).splitlines()
        seen += [(member, int(score)) for member, score in map(str.split, lines)]
    z = ZSet.load(path)
    rest, cursor = z.page(size, after=cursor)

    assert (seen + rest, cursor) == (entries, None)
    assert z.items()[:] == [entry for n, entry in enumerate(entries) if n not in (14, 24, 34)]
    assert (z.scores, z.descending, z.ties) == (int, True, ties)


ACCESS_LIST = "system.posix_acl_access"
# Version 2, then (tag, rights, id): the owner and user 4242 may write, the owning group may not.
GUEST_ONLY = struct.pack("<I", 2) + b"".join(
    struct.pack("<HHi", *entry)
    for entry in [(1, 6, -1), (2, 6, 4242), (4, 0, -1), (16, 6, -1), (32, 0, -1)]
)


def test_save_keeps_an_access_list(tmp_path):
    skip_on_windows("POSIX access lists")
    path = tmp_path / "board"
    path.touch()
    os.setxattr(path, ACCESS_LIST, GUEST_ONLY)
    ZSet({"a": 1}).save(path)
    assert os.getxattr(path, ACCESS_LIST) == GUEST_ONLY


def test_save_gives_an_old_file_no_access_list_from_its_folder(tmp_path):
    skip_on_windows("POSIX access lists")
    path = tmp_path / "board"
    path.touch()
    os.setxattr(tmp_path, "system.posix_acl_default", GUEST_ONLY)
    ZSet({"a": 1}).save(path)
    assert ACCESS_LIST not in os.listxattr(path)
