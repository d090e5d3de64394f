"""A big board split by region, with a global top ten and rank. The regions are never merged."""

import heapq
from itertools import islice

from zset import ZSet

REGIONS = ["africa", "america", "asia", "europe"]
boards = {region: ZSet(scores=int, descending=True) for region in REGIONS}


def global_top(count: int) -> list[tuple[str, int]]:
    """Reads about `count` entries in all, since each board is in order already."""
    streams = [board.items() for board in boards.values()]
    merged = heapq.merge(*streams, key=lambda entry: (entry[1], entry[0]), reverse=True)
    return list(islice(merged, count))


def global_rank(region: str, player: str) -> int:
    """How many players anywhere have a higher score, in O(log n) a region."""
    score = boards[region][player]
    return sum(board.count_by_score(min=score, exclude_min=True) for board in boards.values())


for number in range(200_000):
    boards[REGIONS[number % 4]][f"player-{number}"] = number * 7919 % 100_003

for player, score in global_top(10):
    print(player, score)
print("ahead of player-42 in asia:", boards["asia"].rank("player-42", shared=True))
print("ahead of player-42 anywhere:", global_rank("asia", "player-42"))
