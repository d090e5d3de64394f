"""Read-only attributes whose names a subclass may still use for its own."""

from typing import Any


class Overridable:
    """Wraps a descriptor without its __set__, so that an instance's own attribute comes first."""

    def __init__(self, descriptor: Any) -> None:
        self._get, self.__doc__ = descriptor.__get__, descriptor.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else self._get(instance)
