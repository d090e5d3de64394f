"""The naive model's options, order and writes: a dict, and sorted() for every question.

It was written from the interface alone, and shares nothing with the library.
"""

import copy
import enum
import math
import time
from dataclasses import dataclass, replace

from model.values import Fields, incremented, require

Outcome = enum.Enum("Outcome", "UNCHANGED ADDED UPDATED")

MAX_LISTPACK_ENTRIES = 1024
DEFAULTS = {
    "scores": float,
    "members": str,
    "descending": False,
    "ties": "member",
    "listpack_entries": 128,
    "listpack_value": 64,
    "payloads": None,
    "ttl": None,
    "clock": None,
    "max_size": None,
}


@dataclass(frozen=True)
class Record:
    score: object
    arrival: int = 0
    payload: object = None
    deadline: float = math.inf


def check_flags(nx=False, xx=False, gt=False, lt=False):
    require(nx + gt + lt <= 1 and not (nx and xx), "CLASHING_FLAGS")


class Store:
    def __init__(self, **options):
        assert options.keys() <= DEFAULTS.keys(), options
        vars(self).update(DEFAULTS | options)
        self.fields = Fields(self.scores, self.descending)
        self.descends = self.fields.directions[0]
        self.unexpired = {}
        self.time = -math.inf
        self.next_arrival = 0
        self.changes = 0  # of the kind that breaks a loop
        self.clear()

    def empty_twin(self, **changed):
        twin = type(self)(**{name: getattr(self, name) for name in DEFAULTS} | changed)
        twin.time = self.time
        return twin

    # Time

    def now(self):
        """Brings the set up to its clock, if that has advanced."""
        if self.ttl is not None and (now := (self.clock or time.time)()) > self.time:
            self.time = now
            self.unexpired = {m: r for m, r in self.unexpired.items() if r.deadline > now}
        return self.time

    @property
    def records(self):
        self.now()
        return self.unexpired

    # Order. UTF-8 sorts as code points do, so strings need no encoding to be compared.

    def place(self, member, record):
        """Sorts from the lowest score up, which a descending set then mirrors."""
        tie = member if self.ties == "member" else record.arrival * (-1 if self.descends else 1)
        return self.fields.key(record.score), tie

    def place_of(self, member):
        return self.place(member, self.records[member])

    def ordered(self, reverse=False):
        rows = sorted(
            self.records.items(), key=lambda row: self.place(*row), reverse=self.descends != reverse
        )
        return [(member, record.score) for member, record in rows]

    def __len__(self):
        return len(self.records)

    def __eq__(self, other):
        return dict(self.ordered()) == dict(other.ordered())

    # Arguments

    def member(self, member):
        require(isinstance(member, self.members), "WRONG_MEMBER_KIND")
        return member

    def check_extras(self, payload=None, ttl=None):
        require(payload is None or self.payloads, "NO_PAYLOADS")
        require(ttl is None or self.ttl, "NO_EXPIRY")
        require(ttl is None or not math.isnan(ttl), "BAD_TIME")

    # Writes

    def size_of(self, member):
        if self.members is int:
            return 8
        return len(member.encode() if self.members is str else member)

    def keep(self, member, record):
        """Stores a record as it is, unless it is already due."""
        if record.deadline <= self.now():
            self.records.pop(member, None)
            return
        self.records[member] = record
        max_entries = min(self.listpack_entries, MAX_LISTPACK_ENTRIES)
        if len(self) > max_entries or self.size_of(member) > self.listpack_value:
            self.encoding = "skiplist"

    def put(self, member, score, payload=None, ttl=None):
        """The outcome, or None if the cap stops the write."""
        old = self.records.get(member)
        moves = old is None or old.score != score
        new = (
            replace(old or Record(score), score=score, arrival=self.next_arrival) if moves else old
        )
        if payload is not None:
            new = replace(new, payload=payload)
        if ttl is not None or self.ttl not in (None, math.inf):
            new = replace(new, deadline=self.now() + (self.ttl if ttl is None else ttl))
        stays = new.deadline > self.now()

        if stays and old is None and len(self) == self.max_size:
            last = self.ordered()[-1]
            if (self.place(member, new) < self.place_of(last[0])) == self.descends:
                return None
            self.take([last])
        self.keep(member, new)
        self.next_arrival += moves
        self.changes += moves and stays
        return Outcome.ADDED if old is None else Outcome.UPDATED if moves else Outcome.UNCHANGED

    def take(self, entries):
        for member, *_ in entries:
            del self.records[member]
            self.changes += 1
        return entries

    def allows(self, member, score, nx=False, xx=False, gt=False, lt=False):
        if member not in self.records:
            return not xx
        old, new = self.fields.key(self.records[member].score), self.fields.key(score)
        return not (nx or (gt and new <= old) or (lt and new >= old))

    def add(self, member, score, *, payload=None, ttl=None, **flags):
        check_flags(**flags)
        score = self.fields.score(score)
        self.check_extras(payload, ttl)
        allowed = self.allows(self.member(member), score, **flags)
        return (allowed and self.put(member, score, payload, ttl)) or Outcome.UNCHANGED

    def add_many(self, items, *, ttl=None, **flags):
        check_flags(**flags)
        self.check_extras(ttl=ttl)
        rows = [(*item, None)[:3] for item in items]
        for member, score, payload in rows:
            self.member(member)
            self.fields.score(score)
            self.check_extras(payload)
        outcomes = [self.add(m, s, payload=payload, ttl=ttl, **flags) for m, s, payload in rows]
        return outcomes.count(Outcome.ADDED), outcomes.count(Outcome.UPDATED)

    def update(self, other):
        self.add_many(other.ordered())

    def incr(self, member, by=1, *, nx=False, xx=False, payload=None, ttl=None, **comparison):
        check_flags(nx, xx, **comparison)
        by = self.fields.increment(by)
        self.check_extras(payload, ttl)
        if not self.allows(self.member(member), by, nx, xx):
            return None
        old = self.records.get(member, Record(self.fields.sum([])))
        score = self.fields.each(incremented, old.score, by)
        if self.allows(member, score, **comparison) and self.put(member, score, payload, ttl):
            return score
        return None

    def discard(self, member):
        return self.member(member) in self.records and bool(self.take([(member, None)]))

    __delitem__ = discard

    def incr_many(self, members, by=1, *, ttl=None):
        increments = by if isinstance(by, list) else [by] * len(members)
        require(len(increments) == len(members), "UNEQUAL_LENGTHS")
        self.check_extras(ttl=ttl)
        trial = copy.copy(self)
        trial.unexpired = dict(self.unexpired)
        for member, increment in zip(members, increments, strict=True):
            trial.incr(member, increment, ttl=ttl)
        vars(self).update(vars(trial))

    def discard_many(self, members):
        return sum(map(self.discard, [self.member(member) for member in members]))

    def clear(self):
        self.take(self.ordered())
        self.encoding = "listpack" if self.listpack_entries else "skiplist"

    # Payloads and deadlines

    def amend(self, member, **changed):
        require(self.member(member) in self.records, "NOT_FOUND")
        self.keep(member, replace(self.records[member], **changed))

    def get_payload(self, member):
        require(self.payloads, "NO_PAYLOADS")
        record = self.records.get(self.member(member))
        return record and record.payload

    def set_payload(self, member, payload):
        require(self.payloads, "NO_PAYLOADS")
        self.amend(member, payload=payload)

    def get_ttl(self, member):
        record = self.records.get(self.member(member))
        return record and record.deadline - self.now()

    def set_ttl(self, member, ttl):
        self.check_extras(ttl=ttl)
        self.amend(member, deadline=self.now() + ttl)
