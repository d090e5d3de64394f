"""Two jobs that the standard library does with a Counter and a heap."""

import heapq
import math
import random
import re
from collections import Counter
from collections.abc import Mapping
from pydoc_data.topics import topics

from zset import ZSet

Graph = list[list[tuple[int, float]]]


def read_words() -> list[str]:
    """Those of Python's language reference, as new objects."""
    return re.findall(r"\w+", "\n".join(topics.values()).lower())


def count_with_counter(words: list[str]) -> Mapping[str, int]:
    return Counter(words)


def count_with_zset(words: list[str]) -> Mapping[str, int]:
    counts = ZSet(scores=int)
    counts.incr_many(words)
    return counts


def random_graph(size: int, rng: random.Random, degree: int = 8) -> Graph:
    return [[(rng.randrange(size), rng.random()) for _ in range(degree)] for _ in range(size)]


def grid_graph(size: int, rng: random.Random) -> Graph:
    """As in a road map, few nodes are on the frontier at once."""
    side = math.isqrt(size)
    steps = -side, -1, 1, side
    return [[((node + step) % size, rng.random()) for step in steps] for node in range(size)]


def distances_with_heapq(graph: Graph) -> list[float]:
    best = [0.0] + [math.inf] * (len(graph) - 1)
    frontier, pop, push = [(0.0, 0)], heapq.heappop, heapq.heappush
    while frontier:
        distance, node = pop(frontier)
        if distance > best[node]:
            continue
        for neighbour, length in graph[node]:
            if (total := distance + length) < best[neighbour]:
                best[neighbour] = total
                push(frontier, (total, neighbour))
    return best


def distances_with_zset(graph: Graph) -> list[float]:
    best = [0.0] + [math.inf] * (len(graph) - 1)
    frontier = ZSet({0: 0.0}, members=int)
    while frontier:
        node, distance = frontier.pop_min()
        for neighbour, length in graph[node]:
            if (total := distance + length) < best[neighbour]:
                best[neighbour] = frontier[neighbour] = total
    return best
