"""Throwaway Redis servers: $REDIS_SERVER, or the redis-server on the PATH."""

import os
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import redis
from platforms import skip_on_windows

LOOPBACK = "127.0.0.1"
SLOTS = 16384
WAIT_SECONDS = 30  # seconds


def wait_until(condition, what):
    deadline = time.monotonic() + WAIT_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {WAIT_SECONDS} s for {what}")
        time.sleep(0.01)


@contextmanager
def redis_server(*options):
    """Runs a server with no TCP port and no persistence, and returns its Unix socket's path."""
    skip_on_windows("Redis server")
    with tempfile.TemporaryDirectory(prefix="zset-") as folder:
        path, log = Path(folder, "redis.sock"), Path(folder, "redis.log")
        command = [os.environ.get("REDIS_SERVER", "redis-server"), "--unixsocket", path]
        command += ["--port", "0", "--save", "", "--dir", folder, *map(str, options)]

        def is_listening():
            if server.poll() is not None:
                raise RuntimeError(f"{command[0]} did not start:\n{log.read_text()}")
            with socket.socket(socket.AF_UNIX) as probe:
                return probe.connect_ex(str(path)) == 0

        with (
            log.open("w") as output,
            subprocess.Popen(command, stdout=output, stderr=output) as server,
        ):
            try:
                wait_until(is_listening, f"{command[0]} to listen")
                yield str(path)
            finally:
                server.kill()


def free_ports(count):
    with ExitStack() as stack:
        probes = [stack.enter_context(socket.create_server((LOOPBACK, 0))) for _ in range(count)]
        return [probe.getsockname()[1] for probe in probes]


@contextmanager
def cluster_node(others):
    """Runs a node on loopback that meets `others`, and returns a client of it alone."""
    port, bus_port = free_ports(2)
    options = ["--bind", LOOPBACK, "--port", port, "--cluster-port", bus_port]
    options += ["--cluster-enabled", "yes", "--repl-diskless-sync-delay", 0]
    with redis_server(*options), redis.Redis(LOOPBACK, port, retry=None) as node:
        for other in others:
            other.execute_command("CLUSTER", "MEET", LOOPBACK, port, bus_port)
        yield node


def port_of(node):
    return node.get_connection_kwargs()["port"]


@contextmanager
def redis_cluster(size=3):
    """Runs a cluster of `size` primaries on loopback, and returns the URL of one."""
    with ExitStack() as stack:
        nodes = []
        for index in range(size):
            node = stack.enter_context(cluster_node(nodes))
            first, end = SLOTS * index // size, SLOTS * (index + 1) // size
            node.execute_command("CLUSTER", "ADDSLOTSRANGE", first, end - 1)
            nodes.append(node)
        wait_until(
            lambda: all(node.cluster("INFO")["cluster_state"] == "ok" for node in nodes),
            "the cluster to form",
        )
        yield f"redis://{LOOPBACK}:{port_of(nodes[0])}"
