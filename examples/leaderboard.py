"""A whole leaderboard in one set: points and time, names, expiry, a cap, and pages both ways."""

from datetime import timedelta

from zset import ZSet

DAY = 24 * 60 * 60
now = 0  # a server would leave clock= out, and use the system's

# Most points first, and then least time. A best run stands for a week.
board = ZSet(
    members=int,
    scores=(int, float),
    descending=(True, False),
    ties="arrival",
    payloads=str,
    ttl=timedelta(days=7),
    max_size=6,
    clock=lambda: now,
)


def submit(player: int, name: str, points: int, seconds: float) -> None:
    board.add(player, (points, seconds), gt=True, payload=name)


def show(title: str, rows: list[tuple[int, int, tuple[int, float], str | None]]) -> None:
    places = (f"#{rank + 1} {name} {points}/{time:g}s" for rank, _, (points, time), name in rows)
    print(f"{title}:", ", ".join(places))


submit(1, "Spike", 95, 30.0)
now += 2 * DAY
submit(2, "Tom", 90, 12.5)
submit(3, "Jerry", 90, 14.0)
submit(4, "Butch", 72, 20.0)
submit(5, "Tyke", 60, 41.0)
submit(6, "Nibbles", 40, 9.0)
submit(7, "Quacker", 55, 18.0)  # the board is full, so Nibbles drops off
submit(3, "Jerry", 90, 12.5)  # level with Tom, who got there first
submit(2, "Tom", 80, 10.0)  # a worse run leaves a best one alone

show("top", board.standings(4, with_payloads=True))
show("top, with dense ranks", board.standings(4, dense=True, with_payloads=True))
show("around Tyke", board.around(5, 1, with_payloads=True))
show("friends", board.subset([7, 3, 5, 99]).standings(10, with_payloads=True))
print("points of the top three:", board.sum_by_rank(0, 3)[0])

now += 5 * DAY
show("once Spike's week is over", board.standings(2, with_payloads=True))

# A cursor marks a place in the order, so a new leader pushes nobody onto the next page twice.
entries, cursor = board.page(3, with_payloads=True)
submit(8, "Toodles", 99, 25.0)
print("page:", *(name for _, _, name in entries))
entries, _ = board.page(3, after=cursor, with_payloads=True)
print("next page:", *(name for _, _, name in entries))
entries, _ = board.page(3, before=cursor, with_payloads=True)
print("back again:", *(name for _, _, name in entries))
