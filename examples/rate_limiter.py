"""A sliding-window rate limiter: at most `limit` requests a client in any `window` seconds."""

from itertools import count

from zset import ZSet


class RateLimiter:
    def __init__(self, limit: int, window: float) -> None:
        self.limit, self.window = limit, window
        # Scores are the times at which requests expire. Scoring by when they came would take
        # both `now - window` and `then + window`, which floats can round to different answers.
        self.requests: dict[str, ZSet[int, float]] = {}  # each client's
        self.clients = ZSet()  # by their last request, so that idle ones can be forgotten
        self.request_ids = count()  # two requests may come at the same time

    def wait(self, client: str, now: float) -> float:
        """0 if the request is allowed, or else the seconds until one will be."""
        for idle, _ in self.clients.pop_by_score(max=now):
            del self.requests[idle]
        if client not in self.requests:
            self.requests[client] = ZSet(members=int)
        recent = self.requests[client]
        recent.remove_by_score(max=now)
        if len(recent) >= self.limit:
            return recent.values()[0] - now  # above 0, since that request has not expired
        recent[next(self.request_ids)] = self.clients[client] = now + self.window
        return 0


limiter = RateLimiter(limit=3, window=10)
traffic = [(0, "tom"), (4, "tom"), (4, "tom"), (6, "tom"), (6, "jerry"), (10, "tom"), (11, "tom")]
for now, client in [*traffic, (60, "spike")]:  # a server would pass time.monotonic()
    wait = limiter.wait(client, now)
    print(f"{now:2} s {client}:", f"retry in {wait:g} s" if wait else "allowed")
print("remembered:", *limiter.requests)
