"""The times that every queue takes, as seconds."""

from __future__ import annotations

import math
from datetime import datetime, timedelta

from .._times import duration, unix_time

Seconds = float | timedelta


def delay_seconds(delay: Seconds) -> float:
    if not math.isfinite(seconds := duration("delay", delay)):
        raise ValueError(f"delay must be finite, not {seconds}")
    return seconds


def due_time(delay: Seconds | None, at: float | datetime | None) -> float:
    """The Unix time if `at` is given, or else the delay."""
    if at is None:
        return 0.0 if delay is None else delay_seconds(delay)
    if delay is not None:
        raise ValueError("give delay or at, not both")
    if not math.isfinite(seconds := unix_time("at", at)):
        raise ValueError(f"at must be finite, not {seconds}")
    return seconds


def lease_seconds(lease: Seconds) -> float:
    seconds = duration("lease", lease)
    if not 0 <= seconds < math.inf:
        raise ValueError(f"lease must be finite and not negative, but is {seconds}")
    return seconds


def timeout_seconds(timeout: Seconds | None) -> float:
    seconds = math.inf if timeout is None else duration("timeout", timeout)
    if not seconds >= 0:
        raise ValueError(f"timeout must not be negative or NaN, but is {seconds}")
    return seconds
