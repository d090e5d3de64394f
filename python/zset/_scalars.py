"""The Python values that the scalars of NumPy, pandas and Arrow stand for.

Their own conversions mislead: float() drops the imaginary part of a complex64, the unit of a
datetime64 and the mask of an array, and every Arrow scalar is true. None of those packages is
imported here: if a value comes from one, it is loaded already.
"""

import functools
import math
import sys
from collections.abc import Callable, Iterable
from datetime import date, datetime, timedelta
from numbers import Number
from typing import Any, NoReturn

_Converter = Callable[[Any], Any]

_PLAIN_TYPES = frozenset([str, bytes, int, float, bool, type(None)])
_NUMERIC_MODULES = "decimal", "fractions", "numpy"
_TIME_REMEDIES = {
    datetime: "value.timestamp()",
    date: "value.toordinal()",
    timedelta: "value.total_seconds()",
}


def is_subclass(cls: type, module: str, name: str) -> bool:
    """Whether `cls` derives from a class of a module that need not be loaded."""
    return issubclass(cls, getattr(sys.modules.get(module), name, ()))


def _unbox_array(array: Any) -> Any:
    if array.ndim:
        return array
    value = array[()]
    return None if value is getattr(sys.modules.get("numpy.ma"), "masked", None) else unbox(value)


@functools.lru_cache(256)
def _unboxer_for(cls: type) -> _Converter | None:
    if hasattr(cls, "as_py"):
        return lambda scalar: scalar.as_py()
    if is_subclass(cls, "numpy", "ndarray"):
        return _unbox_array
    if cls.__module__.startswith("pandas") and cls.__name__ in ("NAType", "NaTType"):
        return lambda _: None
    return None


def unbox(value: Any) -> Any:
    """What an Arrow scalar or a 0-d array holds, None for a null, or else the value itself."""
    unboxer = _unboxer_for(value.__class__)
    return unboxer(value) if unboxer else value


def _reject_time(remedy: str, value: Any) -> NoReturn:
    raise TypeError(
        f"expected a number, not {type(value).__name__}: choose a unit, as with {remedy}"
    )


def _reject_record(value: Any) -> NoReturn:
    raise TypeError(f"expected a number, not {type(value).__name__}")


def _check_range(long_double: Any) -> Any:
    if sys.float_info.max < abs(long_double) < math.inf:
        raise OverflowError(f"{long_double!s} is too large for a float")
    return long_double  # not yet rounded, since it may be a 64-bit integer


def _reject_array(array: Any) -> NoReturn:
    raise TypeError(f"expected a number, not an array of shape {array.shape}")


def _convert_boxed(box: Any) -> Any:
    value = unbox(box)
    return _reject_array(box) if value is box else plain(value)


def _converter_for(cls: type) -> _Converter | None:
    """The function behind `plain` for a type, or None if its values stand for themselves."""
    if _unboxer_for(cls):
        return _convert_boxed
    if is_subclass(cls, "pandas", "Series"):  # before pandas 3, float() takes one of one item
        return _reject_array
    for base, remedy in _TIME_REMEDIES.items():
        if issubclass(cls, base) and not hasattr(cls, "__float__"):
            return functools.partial(_reject_time, remedy)
    numpy_converters: dict[str, _Converter] = {
        "datetime64": functools.partial(_reject_time, "value.astype('datetime64[ms]').astype(int)"),
        "timedelta64": functools.partial(_reject_time, "value / numpy.timedelta64(1, 's')"),
        "bool_": bool,
        "longdouble": _check_range,
        "complexfloating": complex,
        "void": _reject_record,
    }
    matches = (how for name, how in numpy_converters.items() if is_subclass(cls, "numpy", name))
    return next(matches, None)


class _Converters(dict[type, _Converter | None]):
    """A cache of _converter_for. The extension reads a dict several times faster than it can call
    an lru_cache."""

    def __missing__(self, cls: type) -> _Converter | None:
        if len(self) >= 256:  # or it would keep every class that was made at run time
            self.clear()
        return self.setdefault(cls, _converter_for(cls))


converters = _Converters()


def plain(value: Any) -> Any:
    """The value that a member, number or flag stands for, which for a null is None.

    Raises TypeError for a time, a record or an array, whose conversions are not to be trusted.
    """
    converter = converters[type(value)]
    return converter(value) if converter else value


def all_plain(values: Iterable[Any]) -> bool:
    """A quick way to know that `plain` would change none of them. False proves nothing."""
    return _PLAIN_TYPES.issuperset(map(type, values))


@functools.lru_cache(256)
def _equality_owner(cls: type) -> type:
    """The class whose == it uses."""
    return next(base for base in cls.__mro__ if "__eq__" in vars(base))


def search_key(value: Any) -> float | None:
    """Where among sorted scores to look for one that equals `value`, or None for everywhere.

    A number may equal more than itself, as numpy.float32(0.1) equals 0.1, but those that it equals
    are adjacent. So if any score does, the nearest on one side of the key does. NaN is the key of
    what equals no number. An object with an == of its own, such as pytest.approx, has no key.
    """
    owner = _equality_owner(type(value))  # type: ignore[arg-type]
    if owner in (object, type(None), str, bytes, tuple, list, dict):
        return math.nan
    if owner not in (int, float, complex) and owner.__module__ not in _NUMERIC_MODULES:
        return None
    try:
        if not isinstance(number := plain(value), Number):
            return None
        real = number.real  # type: ignore[attr-defined]
        key = float(real)
        # Past 2**53 a float is too coarse to place an integer score.
        return int(real) if 2**53 <= abs(key) <= 2**63 and abs(int(real)) < 2**63 else key
    except OverflowError:  # past every finite score
        return math.inf if value > 0 else -math.inf
    except (TypeError, ValueError):  # an array, a timedelta64 or a signalling NaN
        return None
