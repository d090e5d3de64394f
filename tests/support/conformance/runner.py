"""Performs the steps of a vector on anything that has ZSet's Python calls."""

import enum
import re
import tempfile
from pathlib import Path

from conformance.vectors import CAUSES, LAYOUTS, Near, matches

KINDS = {"float": float, "integer": int, "string": str, "bytes": bytes}
KIND_NAMES = {kind: name for name, kind in KINDS.items()}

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
        names = [] if step.call == "decode" else [name.decode() for name in step.arguments[:count]]
        return [self.sets[name] for name in [*names, step.into] if name in self.sets]

    def deserialize(self, data):
        return self.library.ZSet.deserialize(data)

    def _dispatch(self, step):
        if step.call == "decode":
            (digits,) = step.options["skiplist" if self.layout == "skiplist" else "listpack"]
            return self.deserialize(bytes.fromhex(digits.decode()))
        if step.call == "new":
            return self.make_set(**self._keywords(step, None) | LAYOUTS[self.layout])
        if step.call in ALGEBRA:
            sets = [self.sets[name.decode()] for name in step.arguments]
            return getattr(self.library, step.call)(sets, **self._keywords(step, None))
        z = self.sets[step.arguments[0].decode()]
        arguments = [self._member(z, value) for value in step.arguments[1:]]
        if adapted := getattr(self, f"do_{step.call}", None):
            return adapted(z, *arguments, **self._keywords(step, z))
        return getattr(z, step.call)(*arguments, **self._keywords(step, z))

    @staticmethod
    def _member(z, value):
        return value.decode() if isinstance(value, bytes) and z.members is not bytes else value

    def _keywords(self, step, z):
        return {name: self._option(z, name, values) for name, values in step.options.items()}

    def _option(self, z, name, values):
        if name == "weights":
            return values
        if name == "polygon":
            return pairs(values)
        if not values:
            return True
        (value,) = values
        if name in MEMBER_OPTIONS:
            return self._member(z, value)
        if name in ("scores", "members"):
            return KINDS[value.decode()]
        return value.decode() if isinstance(value, bytes) else value

    def _named(self, name):
        return self.sets[name.decode() if isinstance(name, bytes) else name]

    # The calls that Python spells otherwise.

    def do_add_many(self, z, *values, **flags):
        return z.add_many(pairs(values), **flags)

    def do_fill(self, z, count, **shape):
        return z.add_many(
            (i if z.members is int else self._member(z, b"m%04d" % i), score)
            for i, score in fill_entries(count, **shape)
        )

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

    def do_pop_min(self, z):
        return self._pop(z.pop_min)

    def do_pop_max(self, z):
        return self._pop(z.pop_max)

    @staticmethod
    def _pop(pop):
        try:
            return pop()
        except KeyError:
            return None

    def do_encoding(self, z):
        return z.encoding

    def do_options(self, z):
        return KIND_NAMES[z.scores], KIND_NAMES[z.members], z.descending, z.ties

    def do_subset(self, z, *members):
        return z.subset(members)

    def do_iter(self, z, **direction):
        self.iterator = iter(z.items(**direction))
        return []

    def do_next(self, z):
        return next(self.iterator, None)

    def do_page(self, z, limit, next=False, after=None, **direction):
        entries, cursor = z.page(limit, after=self.cursor if next else after, **direction)
        if cursor is None:
            return entries, "end"
        assert re.fullmatch(r"[A-Za-z0-9._~-]+", cursor), f"{cursor!r} is not URL-safe"
        self.cursor = cursor
        return entries, "more"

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
        assert all(z.get(member) == score for member, score in entries)
        assert "seed" not in options or z.sample(count, **options) == entries
        return len(entries), len(set(entries))

    def do_reload(self, z, file=False):
        if not file:
            return self.deserialize(z.serialize())
        with tempfile.TemporaryDirectory() as folder:
            z.save(Path(folder) / "set")
            return self.library.ZSet.load(Path(folder) / "set")
