from enum import IntEnum


class Outcome(IntEnum):
    """What a write did. Only UNCHANGED is false."""

    UNCHANGED = 0
    ADDED = 1
    UPDATED = 2
