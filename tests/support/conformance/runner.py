"""Performs the steps of a vector on anything that has ZSet's Python calls."""

import enum
import re
import tempfile
from pathlib import Path

from conformance.vectors import CAUSES, LAYOUTS, Near, matches

KINDS = {"float": float, "integer": int, "string": str, "bytes": bytes}
KIND_NAMES = {kind: name for name, kind in KINDS.items()} | {None: None}
START_TIME = 1000

MEMBER_OPTIONS = {"min", "max", "prefix", "member"}
ALGEBRA = {"union", "intersection", "difference", "intersection_size"}


def flatten(result):
    """A call's result as the values of an answer."""
    if isinstance(result, list | tuple):
        return [value for item in result for value in flatten(item)]
    if isinstance(result, enum.Enum):
        result = result.name.lower()
    elif isinstance(result, bool):
        result = "true" if result else "false"
    elif result is None:
        result = "nil"
    if isinstance(result, str):
        result = result.encode()
    assert isinstance(result, bytes | int | float | Near), result
    return [result]


def pairs(values):
    return list(zip(values[::2], values[1::2], strict=True))


def as_tuple(value):
    return value if isinstance(value, tuple) else (value,)


def one_or_tuple(values):
    return tuple(values) if len(values) > 1 else values[0]


def fill_entries(count, first=0, start=0, step=1, stride=1, period=2**31):
    """The numbers and scores of the members that `fill` adds."""
    return [(i, start + step * (i * stride % period)) for i in range(first, first + count)]


def inclusive(first, last):
    return slice(first, None if last == -1 else last + 1)


class Runner:
    """Holds one vector's sets, which `make_set(**options)` makes.

    `library` has `union`, the rest of the algebra and `ZSet.deserialize`, if the vector needs them.
    """

    def __init__(self, make_set, library=None, layout="default"):
        self.make_set = make_set
        self.library = library
        self.layout = layout
        self.sets = {}
        self.cursor = None
        self.iterator = None
        self.now = START_TIME
        self.clock = lambda: self.now  # one object, since algebra compares its inputs' clocks

    def verify(self, step):
        """Asserts the step's answer. Returns the exception, if that is the answer."""
        expected = step.answer
        if step.call == "encoding" and self.layout != "default":
            size = len(self.sets[step.arguments[0].decode()])
            expected = [b"skiplist" if size > 1024 else self.layout.encode()]
        expected_exception = CAUSES[step.error].exception if step.error else ()
        try:
            actual = self.perform(step)
        except expected_exception as error:
            return error
        except Exception as surprise:
            raise AssertionError(f"{step.place}: {step} raised {surprise!r}") from surprise
        assert matches(actual, expected), f"{step.place}: {step} returned {actual}, not {expected}"
        return None

    def perform(self, step):
        """The step's answer. An error is raised."""
        result = self._dispatch(step)
        if step.into:
            self.sets[step.into] = result
            return []
        return flatten(result)

    def sets_of(self, step):
        """The sets that a step reads, writes or has made."""
        count = len(step.arguments) if step.call in ALGEBRA | {"equal", "update"} else 1
        arguments = [] if step.call in ("decode", "clock") else step.arguments
        names = [name.decode() for name in arguments[:count]]
        return [self.sets[name] for name in [*names, step.into] if name in self.sets]

    def deserialize(self, data, **clock):
        return self.library.ZSet.deserialize(data, **clock)

    def _clock_if(self, wanted):
        return {"clock": self.clock} if wanted else {}

    def _dispatch(self, step):
        if step.call == "clock":
            (self.now,) = step.arguments
            return []
        if step.call == "decode":
            (digits,) = step.options["skiplist" if self.layout == "skiplist" else "listpack"]
            clock = self._clock_if("clock" in step.options)
            return self.deserialize(bytes.fromhex(digits.decode()), **clock)
        if step.call == "new":
            options = self._keywords(step, None) | LAYOUTS[self.layout]
            on_system_clock = options.pop("system_clock", False)
            return self.make_set(
                **options, **self._clock_if("ttl" in options and not on_system_clock)
            )
        if step.call in ALGEBRA:
            sets = [self.sets[name.decode()] for name in step.arguments]
            return getattr(self.library, step.call)(sets, **self._keywords(step, None))
        z = self.sets[step.arguments[0].decode()]
        if step.call == "set_payload":
            _, member, payload = step.arguments
            z.set_payload(self._member(z, member), self._payload(z, payload))
            return []
        arguments = [self._member(z, value) for value in step.arguments[1:]]
        if adapted := getattr(self, f"do_{step.call}", None):
            return adapted(z, *arguments, **self._keywords(step, z))
        return getattr(z, step.call)(*arguments, **self._keywords(step, z))

    @staticmethod
    def _member(z, value):
        return value.decode() if isinstance(value, bytes) and z.members is not bytes else value

    @staticmethod
    def _payload(z, value):
        return None if value == b"nil" else value if z.payloads is bytes else value.decode()

    def _keywords(self, step, z):
        return {name: self._option(z, name, values) for name, values in step.options.items()}

    def _option(self, z, name, values):
        if name in ("weights", "by"):
            return values
        if name == "polygon":
            return pairs(values)
        if not values:
            return True
        if name == "payloads" and z is not None:
            return [self._payload(z, value) for value in values]
        if name in ("scores", "members", "payloads"):
            return one_or_tuple([KINDS[value.decode()] for value in values])
        if name == "descending":
            return tuple(value == b"true" for value in values)
        (value,) = values
        if name in MEMBER_OPTIONS:
            return self._member(z, value)
        if name == "payload":
            return self._payload(z, value)
        return value.decode() if isinstance(value, bytes) else value

    def _named(self, name):
        return self.sets[name.decode() if isinstance(name, bytes) else name]

    # The calls that Python spells otherwise.

    def do_add_many(self, z, *values, payloads=None, **options):
        rows = pairs(values)
        if payloads:
            rows = [(*row, payload) for row, payload in zip(rows, payloads, strict=True)]
        return z.add_many(rows, **options)

    def do_incr_many(self, z, *members, by=(1,), **options):
        z.incr_many(members, list(by) if len(by) > 1 else by[0], **options)
        return []

    def do_remove_many(self, z, *members):
        return z.discard_many(members)

    def do_ranks(self, z, *members, **options):
        return z.rank_many(members, **options)

    def do_geo_add_many(self, z, *values, **flags):
        return z.geo_add_many(values[::3], values[1::3], values[2::3], **flags)

    def do_fill(self, z, count, ttl=None, **shape):
        later_fields = len(as_tuple(z.scores)) - 1
        entries = (
            (
                i if z.members is int else self._member(z, b"m%04d" % i),
                one_or_tuple([score, *[i % 3] * later_fields]),
            )
            for i, score in fill_entries(count, **shape)
        )
        return z.add_many(entries) if ttl is None else z.add_many(entries, ttl=ttl)

    def do_set_ttl(self, z, member, ttl):
        z.set_ttl(member, ttl)
        return []

    def do_update(self, z, other):
        z.update(self._named(other))
        return []

    def do_clear(self, z):
        z.clear()
        return []

    def do_equal(self, z, other):
        return z == self._named(other)

    def do_score(self, z, member):
        return z.get(member)

    def do_scores(self, z, *members):
        return z.get_many(members)

    def do_size(self, z):
        return len(z)

    def do_remove(self, z, member):
        return z.discard(member)

    def do_at(self, z, rank, **direction):
        try:
            return z.items(**direction)[rank]
        except IndexError:
            return None

    def do_range(self, z, first, last, **direction):
        return z.items(**direction)[inclusive(first, last)]

    def do_remove_range(self, z, first, last, **direction):
        before = len(z)
        del z.items(**direction)[inclusive(first, last)]
        return before - len(z)

    def do_sum(self, z, first, last, **direction):
        ranks = inclusive(first, last)
        return z.sum_by_rank(ranks.start, ranks.stop, **direction)

    def do_pop_min(self, z, **options):
        return self._pop(z.pop_min, options)

    def do_pop_max(self, z, **options):
        return self._pop(z.pop_max, options)

    @staticmethod
    def _pop(pop, options):
        try:
            return pop(**options)
        except KeyError:
            return None

    def do_encoding(self, z):
        return z.encoding

    def do_options(self, z):
        kinds = [KIND_NAMES[kind] for kind in as_tuple(z.scores)]
        directions = (
            z.descending if isinstance(z.descending, tuple) else [z.descending] * len(kinds)
        )
        return kinds, KIND_NAMES[z.members], directions, z.ties

    def do_features(self, z):
        return KIND_NAMES[z.payloads], z.ttl, z.max_size

    def do_subset(self, z, *members):
        return z.subset(members)

    def do_iter(self, z, **direction):
        self.iterator = iter(z.items(**direction))
        return []

    def do_next(self, z):
        return next(self.iterator, None)

    def _keep_cursor(self, cursor):
        """Returns whether there is one."""
        if cursor is not None:
            assert re.fullmatch(r"[A-Za-z0-9._~-]+", cursor), f"{cursor!r} is not URL-safe"
            self.cursor = cursor
        return cursor is not None

    def do_page(self, z, limit, next=False, back=False, **options):
        if next or back:
            options["after" if next else "before"] = self.cursor
        entries, cursor = z.page(limit, **options)
        return entries, "more" if self._keep_cursor(cursor) else "end"

    def do_cursor(self, z, member, **direction):
        return self._keep_cursor(z.cursor(member, **direction)) or None

    def do_walk(self, z, limit, remove=False, **direction):
        pages, seen, cursor = 0, 0, None
        while pages == 0 or cursor is not None:
            entries, cursor = z.page(limit, after=cursor, **direction)
            pages, seen = pages + 1, seen + len(entries)
            for member, _ in entries if remove else ():
                del z[member]
        return pages, seen

    def do_sample(self, z, count, **options):
        entries = z.sample(count, **options)
        for member, score, *payload in entries:
            assert z.get(member) == score
            assert payload == ([z.get_payload(member)] if "with_payloads" in options else [])
            assert "weighted" not in options or as_tuple(score)[0] > 0
        assert "seed" not in options or z.sample(count, **options) == entries
        return len(entries), len(set(entries))

    def do_reload(self, z, file=False):
        clock = self._clock_if(getattr(z, "clock", None) is self.clock)
        if not file:
            return self.deserialize(z.serialize(), **clock)
        with tempfile.TemporaryDirectory() as folder:
            z.save(Path(folder) / "set")
            return self.library.ZSet.load(Path(folder) / "set", **clock)
