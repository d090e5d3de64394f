"""python -m zset FILE. The files come from the naive model's writer, or are made by hand."""

import json
import math
import os
import subprocess
import sys

import pytest
from model import snapshot
from model.sets import ZSet as Model
from programs import ROOT, run
from zset import ZSet

COMMAND = (sys.executable, "-m", "zset")
JOURNALS = ROOT / "tests" / "fixtures" / "journal"


def saved(tmp_path, model):
    path = tmp_path / "доска.zset"
    path.write_bytes(snapshot.write(model))
    return path


def rows_of(path):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    lines = run(*COMMAND, "--json", path).splitlines()
    return [json.loads(line, parse_constant=refuse) for line in lines]


def test_the_summary_has_the_options_the_size_and_the_first_ten(tmp_path):
    model = Model(scores=int, descending=True, max_size=50)
    for i in range(25):
        model.add(f"p{i}\x1b[2J", i)
    lines = run(*COMMAND, saved(tmp_path, model)).splitlines()
    assert {"scores: int", "descending: True", "max_size: 50", "size: 25"} < set(lines)
    assert lines[-11:] == [
        *(rf"{rank} member='p{24 - rank}\x1b[2J' score={24 - rank}" for rank in range(10)),
        "... and 15 more",
    ]


def test_json_has_every_field_and_expires_nothing(tmp_path):
    model = Model(scores=(int, float), payloads=str, ttl=math.inf, clock=lambda: -100.0)
    model.add("море\n", (2**63 - 1, math.inf), payload="", ttl=1)
    model.add("tom", (-1, 0.1))
    path = saved(tmp_path, model)
    assert rows_of(path) == [
        {"member": "tom", "score": [-1, 0.1], "payload": None, "deadline": None},
        {"member": "море\n", "score": [2**63 - 1, "inf"], "payload": "", "deadline": -99.0},
    ]
    assert "clock: its own" in run(*COMMAND, path)


def test_bytes_and_strings_that_are_not_utf8_are_base64(tmp_path):
    model = Model(members=bytes)
    model.add(b"ok", 1)
    model.add(b"\xff", -math.inf)
    invalid = {"member": {"base64": "/w=="}, "score": "-inf"}
    assert rows_of(saved(tmp_path, model)) == [invalid, {"member": {"base64": "b2s="}, "score": 1}]
    model.members = str
    assert rows_of(saved(tmp_path, model)) == [invalid, {"member": "ok", "score": 1}]


def test_text_that_the_terminal_lacks_is_escaped(tmp_path):
    model = Model()
    model.add("玩", 1)
    output = run(*COMMAND, saved(tmp_path, model), env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert r"member='\u73a9'" in output


@pytest.mark.parametrize("name", ["torn-end", "everything-arrival", "queue-payloads"])
def test_a_journal_is_replayed_and_left_as_it_is(name, tmp_path):
    path, data = tmp_path / "copy.zset", (JOURNALS / f"{name}.zset").read_bytes()
    path.write_bytes(data)
    assert rows_of(path) == rows_of(JOURNALS / f"{name}.expected") != []
    assert (path.read_bytes(), os.listdir(tmp_path)) == (data, ["copy.zset"])


def test_a_set_that_is_open_can_be_shown(tmp_path):
    with ZSet.open(tmp_path / "open.zset", members=int) as z:
        z[-7] = 1.5
        assert rows_of(z.path) == [{"member": -7, "score": 1.5}]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: data[:-1], "truncated"),
        (lambda data: data[:-1] + bytes([data[-1] ^ 1]), "damaged"),
        (lambda data: b"score,member\n", "not a libzset snapshot"),
        (None, "No such file"),
    ],
)
def test_a_bad_file_gets_its_cause_and_status_1(damage, cause, tmp_path):
    path = tmp_path / "bad.zset"
    if damage:
        path.write_bytes(damage(snapshot.write(Model())))
    done = subprocess.run([*COMMAND, path], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "")
    [line] = done.stderr.splitlines()
    assert cause in line and "bad.zset" in line


def test_a_reader_that_stops_early_gets_no_traceback(tmp_path):
    ZSet(dict.fromkeys(range(50_000), 0), members=int).save(tmp_path / "long.zset")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "--json", tmp_path / "long.zset"], **pipes) as command:
        assert json.loads(command.stdout.readline()) == {"member": 0, "score": 0}
        command.stdout.close()
        assert command.stderr.read() == b""
