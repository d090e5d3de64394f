"""The FastAPI example under uvicorn: on a file, killed under load, and with workers on Redis."""

import itertools
import json
import os
import random
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPException

from platforms import skip_on_windows
from programs import ROOT
from redis_server import redis_server, wait_until

LOOPBACK = "127.0.0.1"
CLIENTS, PLAYERS_EACH, KILLS = 8, 20, 2


@contextmanager
def service(*options, stderr=None, **settings):
    """Returns the server's process and port. Clients may connect at once, and wait for it."""
    skip_on_windows("way to pass a socket by its number")
    with socket.create_server((LOOPBACK, 0)) as listener:
        port, descriptor = listener.getsockname()[1], listener.fileno()
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        command = [sys.executable, "-m", "uvicorn", "--app-dir", ROOT / "examples/web"]
        command += ["leaderboard:app", "--fd", str(descriptor), "--no-access-log", *options]
        environment = os.environ | {"REDIS_URL": ""} | settings
        server = subprocess.Popen(
            command, env=environment, pass_fds=[descriptor], stderr=stderr, start_new_session=True
        )
    with server:
        try:
            yield server, port
        finally:
            with suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGKILL)  # with its workers


def connect(port):
    return closing(HTTPConnection(LOOPBACK, port, timeout=60))


def request(connection, path, body=None):
    method, text = ("POST", json.dumps(body)) if body else ("GET", None)
    connection.request(method, path, text, {"Content-Type": "application/json"})
    reply = connection.getresponse()
    return reply.status, json.load(reply)


def submit_until_killed(server, port, requests, sent, acknowledged):
    """Records each player's best score in both dicts, and kills the server after some requests."""
    replies, enough = itertools.count(1), threading.Event()

    def client(number):
        rng = random.Random(f"{requests} {number}")
        with connect(port) as connection:
            while True:
                player = f"игрок {number}/{rng.randrange(PLAYERS_EACH)}"
                score = sent[player] = sent.get(player, 0) + rng.randint(1, 9)
                try:
                    reply = request(connection, "/scores", {"player": player, "score": score})
                except (ConnectionError, HTTPException):
                    return
                assert reply == (200, {"personal_best": True})
                acknowledged[player] = score
                if next(replies) == requests:
                    enough.set()

    with ThreadPoolExecutor(CLIENTS) as pool:
        clients = [pool.submit(client, number) for number in range(CLIENTS)]
        was_loaded = enough.wait(60)
        server.kill()
        for each in clients:
            each.result()
    assert was_loaded


def assert_nothing_lost(port, sent, acknowledged):
    with connect(port) as connection:
        _, rows = request(connection, "/top?limit=1000")
    found = {row["player"]: row["score"] for row in rows}
    assert acknowledged.keys() <= found.keys()
    for row in rows:
        assert acknowledged.get(row["player"], 0) <= row["score"] <= sent[row["player"]]
        assert row["place"] == 1 + sum(score > row["score"] for score in found.values())


def test_no_acknowledged_score_is_lost(tmp_path):
    board, sent, acknowledged = tmp_path / "board.zset", {}, {}
    for kill in range(KILLS):
        with service(BOARD=str(board)) as (server, port):
            assert_nothing_lost(port, sent, acknowledged)
            submit_until_killed(server, port, 300 + kill, sent, acknowledged)

    with service(BOARD=str(board)) as (server, port), connect(port) as connection:
        assert_nothing_lost(port, sent, acknowledged)
        for score, is_best in [(10**6, True), (5, False)]:
            reply = request(connection, "/scores", {"player": "tom", "score": score})
            assert reply == (200, {"personal_best": is_best})
        tom = {"place": 1, "player": "tom", "score": 10**6}
        assert request(connection, "/around?player=tom&each_side=0") == (200, [tom])
        assert request(connection, "/around?player=nobody")[0] == 404
        assert request(connection, "/scores", {"player": "tom", "score": 1.5})[0] == 422
        server.terminate()
        server.wait()
    assert list(tmp_path.iterdir()) == [board]


def test_with_four_workers_on_redis_every_read_sees_every_acknowledged_write(tmp_path):
    def client(number):
        for score in range(number, 160, CLIENTS):
            with connect(port) as writer, connect(port) as reader:  # each to any worker
                result = {"player": f"игрок {number}", "score": score}
                assert request(writer, "/scores", result) == (200, {"personal_best": True})
                acknowledged[result["player"]] = score
                expected = acknowledged.copy()
                found = {row["player"]: row["score"] for row in request(reader, "/top")[1]}
                assert all(found[player] >= best for player, best in expected.items())

    acknowledged, log = {}, tmp_path / "log"
    with (
        redis_server() as path,
        log.open("w") as output,
        service("--workers", "4", stderr=output, REDIS_URL=f"unix://{path}") as (_, port),
        ThreadPoolExecutor(CLIENTS) as pool,
    ):
        wait_until(lambda: log.read_text().count("startup complete") >= 4, "four workers")
        list(pool.map(client, range(CLIENTS)))
        assert_nothing_lost(port, acknowledged, acknowledged)
