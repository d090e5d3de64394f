"""A naive queue, and seeded random calls that any real one must answer in the same way."""

import itertools
import random
from dataclasses import dataclass

import pytest

NAMES = {
    str: lambda n: f"jöb {n}" if n else "",
    bytes: lambda n: b"\xff\0" * n,
    int: lambda n: n * (-1) ** n * 2**58,
}


@dataclass
class Entry:
    due: float
    arrival: int
    payload: object
    follows_clock: bool  # it has a delay or a lease, and not a date
    attempts: int = 0
    lease: object = None


class Model:
    def __init__(self, now):
        self.now, self.jobs, self.arrivals = now, {}, itertools.count()

    def items(self):
        order = sorted(self.jobs, key=lambda job: (self.jobs[job].due, self.jobs[job].arrival))
        return [(job, self.jobs[job].due) for job in order]

    def first_due(self):
        return next((job for job, due in self.items() if due <= self.now), None)

    def put(self, job, payload, nx, delay=None, at=None):
        old = self.jobs.get(job)
        if old and nx:
            return False
        kept = old.payload if old and payload is None else payload
        due = self.now + (delay or 0) if at is None else at
        self.jobs[job] = Entry(due, next(self.arrivals), kept, at is None)
        return True

    def delay(self, job, seconds, lease):
        entry = self.jobs[job]
        entry.due, entry.arrival = self.now + seconds, next(self.arrivals)
        entry.follows_clock, entry.lease = True, lease

    def holds(self, lease):
        return lease.job in self.jobs and self.jobs[lease.job].lease is lease

    def set_clock(self, step):
        self.now += step
        for job, due in self.items():
            if self.jobs[job].follows_clock:
                self.delay(job, due + step - self.now, self.jobs[job].lease)

    def reopen(self):
        for entry in self.jobs.values():
            entry.follows_clock, entry.lease = False, None


class RandomCalls:
    """`finish` turns what a call returns into its result. Times are quarters, so they often tie."""

    def __init__(self, queue, now, seed, finish):
        self.queue, self.model, self.finish = queue, Model(now), finish
        self.rng, self.leases = random.Random(seed), []
        self.seen = set()  # each kind of call with each of its outcomes

    def step(self):
        calls = [self.put, self.cancel, self.get, self.reserve, self.settle]
        self.rng.choices(calls, [8, 1, 3, 6, 7])[0]()
        self.compare()

    def compare(self):
        queue, finish, items, job = self.queue, self.finish, self.model.items(), self.job()
        assert finish(queue.items()) == items
        assert finish(queue.peek()) == (items[0] if items else None)
        assert finish(queue.due_at(job)) == dict(items).get(job)
        if hasattr(queue, "size"):
            counts = finish(queue.size()), finish(queue.contains(job))
        else:
            counts = len(queue), job in queue
        assert counts == (len(items), job in self.model.jobs)

    def job(self):
        return NAMES[self.queue.members](self.rng.randrange(16))

    def seconds(self, least=-8):
        return self.rng.randrange(least, 12) / 4

    def agree(self, name, result, expected):
        assert self.finish(result) is expected
        self.seen.add((name, expected))

    def put(self):
        job, nx, kind = self.job(), self.rng.random() < 0.2, self.queue.payloads
        payload = kind and self.rng.choice([None, NAMES[kind](self.rng.randrange(3))])
        when = self.rng.choice(
            [{}, {"delay": self.seconds()}, {"at": self.model.now + self.seconds()}]
        )
        expected = self.model.put(job, payload, nx, **when)
        self.agree("put", self.queue.put(job, payload=payload, nx=nx, **when), expected)

    def cancel(self):
        job = self.job()
        self.agree("cancel", self.queue.cancel(job), self.model.jobs.pop(job, None) is not None)

    def get(self):
        if (job := self.model.first_due()) is None:
            with pytest.raises(TimeoutError):
                self.finish(self.queue.get(timeout=0))
        else:
            payload = self.model.jobs.pop(job).payload
            got = self.finish(self.queue.get(timeout=0))
            assert got == ((job, payload) if self.queue.payloads else job)
        self.seen.add(("get", job is not None))

    def reserve(self):
        seconds = self.seconds(least=0)
        if (job := self.model.first_due()) is None:
            with pytest.raises(TimeoutError):
                self.finish(self.queue.reserve(lease=seconds, timeout=0))
        else:
            lease = self.finish(self.queue.reserve(lease=seconds, timeout=0))
            entry = self.model.jobs[job]
            entry.attempts += 1
            assert (lease.job, lease.payload, lease.attempt) == (job, entry.payload, entry.attempts)
            self.model.delay(job, seconds, lease)
            self.leases = [*self.leases[-5:], lease]
        self.seen.add(("reserve", job is not None))

    def settle(self):
        if not self.leases:
            return
        lease, name = self.rng.choice(self.leases), self.rng.choice(["ack", "retry", "extend"])
        holds, seconds = self.model.holds(lease), self.seconds(0 if name == "extend" else -8)
        if name == "ack":
            self.agree(name, lease.ack(), holds)
            if holds:
                del self.model.jobs[lease.job]
        else:
            self.agree(name, getattr(lease, name)(seconds), holds)
            if holds:
                self.model.delay(lease.job, seconds, lease if name == "extend" else None)

    def met_every_outcome(self):
        return len(self.seen) == 2 * 7
