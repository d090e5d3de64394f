"""Runs part of a test in another process."""

import multiprocessing
import os
import signal
import sys
import traceback
import warnings

import pytest
from platforms import skip_on_windows

TIMEOUT = 60
SKIPPED = 77


def spawn(function, *arguments):
    process = multiprocessing.get_context("spawn").Process(target=function, args=arguments)
    process.start()
    return process


def reporting_a_skip(function, *arguments):
    try:
        function(*arguments)
    except pytest.skip.Exception:
        sys.exit(SKIPPED)


def in_new_process(function, *arguments):
    process = spawn(reporting_a_skip, function, *arguments)
    process.join(TIMEOUT)
    process.kill()
    if process.exitcode == SKIPPED:
        pytest.skip(f"{function.__name__} needs what this system lacks")
    assert process.exitcode == 0


def in_forked_child(function):
    skip_on_windows("fork")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # about forking beside threads
        child = os.fork()
    if child == 0:
        try:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(TIMEOUT)
            function()
            os._exit(0)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(1)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 0
