"""Durations and points in time, as seconds."""

import math
import sys
from datetime import datetime, timedelta
from fractions import Fraction
from typing import Any

from ._scalars import is_subclass, plain, unbox

_SECONDS_IN = {"W": 604_800, "D": 86_400, "h": 3600, "m": 60, "s": 1} | {
    unit: Fraction(1, 1000**power)
    for power, unit in enumerate(("ms", "us", "ns", "ps", "fs", "as"), 1)
}


def _is_numpy(value: object, name: str) -> bool:
    return is_subclass(type(value), "numpy", name)


def _numpy_seconds(name: str, value: Any) -> float:
    """A timedelta64, or a datetime64 since 1970. NumPy's own casts overflow without a word."""
    numpy = sys.modules["numpy"]
    if numpy.isnat(value):
        raise ValueError(f"{name} must be a time, not NaT")
    unit, multiple = numpy.datetime_data(value.dtype)
    if unit in ("Y", "M") and _is_numpy(value, "datetime64"):
        return _numpy_seconds(name, value.astype("datetime64[D]"))
    if unit not in _SECONDS_IN:
        raise ValueError(f"{name} must have a unit of fixed length, from weeks down: not {value!r}")
    return float(int(value.astype("int64")) * multiple * _SECONDS_IN[unit])


def _number(name: str, value: Any, alternative: str) -> float:
    try:
        number = plain(value)
        math.isfinite(number)  # unlike float(), this rejects a str
        if not isinstance(number, str | bytes):  # NumPy's, which it does not
            return float(number)
    except TypeError:
        pass
    raise TypeError(f"{name} must be seconds or {alternative}, not {type(value).__name__}")


def _non_null(name: str, value: Any) -> Any:
    if (content := unbox(value)) is None and value is not None:
        raise ValueError(f"{name} must be a time, not a null")
    return content


def duration(name: str, value: Any) -> float:
    """The argument `name` in seconds, which may be NaN or infinite."""
    if type(value) in (float, int):
        return float(value)
    value = _non_null(name, value)
    if isinstance(value, timedelta):
        return value.total_seconds()
    if _is_numpy(value, "timedelta64"):
        return _numpy_seconds(name, value)
    return _number(name, value, "a timedelta")


def unix_time(name: str, value: Any) -> float:
    """The argument `name` in seconds since 1970, which may be NaN or infinite."""
    if type(value) in (float, int):
        return float(value)
    value = _non_null(name, value)
    if isinstance(value, datetime):
        if value.utcoffset() is None:
            raise ValueError(f"{name} must be an aware datetime: give it a tzinfo")
        return value.timestamp()
    if _is_numpy(value, "datetime64"):
        return _numpy_seconds(name, value)  # it has no time zone, and NumPy means UTC
    if isinstance(value, timedelta) or _is_numpy(value, "timedelta64"):
        raise TypeError(f"{name} is a point in time; give a timedelta as delay")
    return _number(name, value, "an aware datetime")
