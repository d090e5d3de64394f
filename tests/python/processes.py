"""Runs part of a test in another process."""

import multiprocessing
import os
import signal
import traceback
import warnings

TIMEOUT = 60


def spawn(function, *arguments):
    process = multiprocessing.get_context("spawn").Process(target=function, args=arguments)
    process.start()
    return process


def in_new_process(function, *arguments):
    process = spawn(function, *arguments)
    process.join(TIMEOUT)
    process.kill()
    assert process.exitcode == 0


def in_forked_child(function):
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
