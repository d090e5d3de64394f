"""Daily boards that expire, and roll up into a weekly one."""

from datetime import date, timedelta

import zset
from zset import ZSet

DAYS_KEPT = 7
boards: dict[date, ZSet[str, int]] = {}


def record(day: date, player: str, points: int) -> None:
    if day not in boards:
        boards[day] = ZSet(scores=int, descending=True)
        for expired in [old for old in boards if (day - old).days >= DAYS_KEPT]:
            del boards[expired]
    boards[day].incr(player, points)


first = date(2025, 3, 1)
record(first, "spike", 1000)  # one great day, which will expire
for number in range(10):
    today = first + timedelta(days=number)
    record(today, "tom", 50)
    record(today, "jerry", 10 * number)
record(today, "spike", 200)

print("kept:", min(boards), "to", max(boards))
print("today:", boards[today].items()[:3])
print("week:", zset.union(boards.values()).items()[:3])
print("best day:", zset.union(boards.values(), aggregate="max").items()[:3])
print("played every day:", list(zset.intersection(boards.values())))
