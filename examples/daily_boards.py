"""Daily boards that roll up into a weekly one, and an all-time board that forgets idle players."""

from collections import deque
from datetime import timedelta

import zset
from zset import ZSet

DAY = 24 * 60 * 60
now = 0  # a server would leave clock= out, and use the system's

week: deque[ZSet[int, int, str]] = deque(maxlen=7)
active = ZSet(members=int, scores=int, descending=True, ttl=timedelta(days=3), clock=lambda: now)


def start_day() -> None:
    week.append(ZSet(members=int, scores=int, descending=True, payloads=str))


def record(player: int, name: str, points: int) -> None:
    week[-1].incr(player, points, payload=name)
    active.incr(player, points)  # each game restarts the player's three days


def top(board: ZSet[int, int, str]) -> str:
    rows = board.standings(3, with_payloads=True)
    return ", ".join(f"{name} {points}" for _, _, points, name in rows)


for day in range(10):
    now = day * DAY
    start_day()
    record(1, "Tom" if day < 9 else "Thomas", 50)
    record(2, "Jerry", 10 * day)
    if day in (0, 9):
        record(3, "Spike", 1000 if day == 0 else 200)  # his great day will be forgotten

newest_first = list(reversed(week))  # a payload comes from the first input that has one
print("today:", top(week[-1]))
print("week:", top(zset.union(newest_first)))
print("best day:", top(zset.union(newest_first, aggregate="max")))
print("played every day:", top(zset.intersection(newest_first)))
print("points since last idle:", active.items()[:])
