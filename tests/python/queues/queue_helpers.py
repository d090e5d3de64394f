"""What the queues' tests share."""

import asyncio
import inspect
import os
import signal
import threading
import warnings
from concurrent.futures import Future
from contextlib import contextmanager

from platforms import skip_on_windows
from redis_server import WAIT_SECONDS

NOON = 1_800_000_000
HOUR = 3600


class Clocks:
    """Stands in for the time module."""

    def __init__(self):
        self.elapsed, self.started = 0, NOON

    def monotonic(self):
        return 500.0 + self.elapsed

    def time(self):
        return float(self.started + self.elapsed)


def done(result):
    """The result of a call on either kind of queue."""
    return asyncio.run(result) if inspect.iscoroutine(result) else result


def due(queue, finish=done):
    """Takes every job that is due."""
    jobs = []
    try:
        while True:
            jobs.append(finish(queue.get(timeout=0)))
    except TimeoutError:
        return jobs


def in_thread(work):
    """A future of `work()`. The thread is a daemon, so that a lost wake-up cannot hang."""
    future = Future()

    def run():
        try:
            future.set_result(done(work()))
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def in_child(work):
    """Whether `work` returns true in the child of a fork, in time."""
    skip_on_windows("fork")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # about the threads
        child = os.fork()
    if child == 0:
        try:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(WAIT_SECONDS)
            os._exit(0 if work() else 1)
        finally:
            os._exit(2)
    return os.waitpid(child, 0)[1] == 0


@contextmanager
def signals(handler, interval):
    skip_on_windows("SIGALRM")
    earlier = signal.signal(signal.SIGALRM, lambda *_: handler())
    signal.setitimer(signal.ITIMER_REAL, interval, interval)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, earlier)
