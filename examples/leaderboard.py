"""A leaderboard: first-come ties, "around me", a friends' board and cursor paging."""

from zset import ZSet

board = ZSet(scores=int, descending=True, ties="arrival")
board.update(tom=90, jerry=85, spike=95, tyke=60, butch=72, nibbles=40, quacker=55)
board.incr("jerry", 5)  # level with tom, who got there first
board.add("spike", 80, gt=True)  # a worse game leaves a best score alone


def show(title: str, rows: list[tuple[int, str, int]]) -> None:
    print(f"{title}:", ", ".join(f"#{rank + 1} {name} {score}" for rank, name, score in rows))


show("top", board.standings(4))
show("top, sharing ranks", board.standings(4, shared=True))
show("around tyke", board.around("tyke", 1))
show("friends", board.subset(["nibbles", "jerry", "tyke", "not playing"]).standings(10))

# A cursor marks a place in the order, so a new leader pushes nobody onto the next page twice.
entries, cursor = board.page(3)
board["toodles"] = 99
print("page:", *(name for name, _ in entries))
while cursor:
    entries, cursor = board.page(3, after=cursor)
    print("page:", *(name for name, _ in entries))
