"""The type parameters of every queue: its jobs, and its payloads or None."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:  # a TypeVar takes no default before Python 3.13
    from typing_extensions import TypeVar

    Job = TypeVar("Job", bound=str | bytes | int, default=str)
    Payload = TypeVar("Payload", bound=str | bytes | None, default=None)
else:
    from typing import TypeVar

    Job, Payload = TypeVar("Job"), TypeVar("Payload")

Text = TypeVar("Text", bound=str | bytes)  # a Payload that is not None


class DefaultsPayload:
    """Lets `DelayQueue[int]` stand for `DelayQueue[int, None]` when the program runs."""

    __slots__ = ()

    if not TYPE_CHECKING:

        def __class_getitem__(cls, parameters):
            if len(cls.__parameters__) == 2 and not isinstance(parameters, tuple):
                parameters = parameters, None
            return super().__class_getitem__(parameters)
