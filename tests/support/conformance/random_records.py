"""Random steps on sets with several fields, payloads, expiry, a cap and totals."""

import math
import random

from conformance.random_steps import NAMES, RandomSteps
from conformance.runner import as_tuple, one_or_tuple
from conformance.vectors import Step

FEATURES = ("fields", "payloads", "ttl", "max_size")

PAYLOADS = [b"", b"\0", "мост".encode(), b"p" * 16, b"q" * 64, b"r" * 127, b"s" * 300, b"t" * 5000]
# Times are multiples of a quarter, so that they add exactly and often meet a deadline.
TTLS = [0.25, 0.5, 1, 2, 5, 10, 60, math.inf, 0, -1]

WRITES = {"add", "add_many", "incr", "geo_add"}
READS_OF_PAYLOADS = {"standings", "around", "page", "range_by_score", "range_by_lex", "sample"}
READS_OF_PAYLOADS |= {"pop_by_score", "pop_min", "pop_max", "trim", "geo_search"}
RANKS = {"rank", "standings", "around"}

# How often each further call is made: on any set, and on one with an option.
FURTHER_CALLS = {"sum": 3, "sum_by_score": 3, "weighted": 1, "cursor": 2, "rewrite": 2, "loop": 1}
CALLS_BY_OPTION = {
    "payloads": {"set_payload": 2, "get_payload": 1},
    "ttl": {"clock": 3, "set_ttl": 2, "get_ttl": 1},
}


class RandomRecords(RandomSteps):
    """`runner` is the model's. No step has two faults, of which either might be reported."""

    def __init__(self, seed, runner, theme, population, features):
        kinds = random.Random(f"kinds of {seed}")
        count = kinds.choice([2, 2, 3, 8]) if "fields" in features and theme != "geo" else 1
        self.fields = kinds.choices([b"float", b"integer"], k=count)
        members = kinds.choice(["string", "bytes", "integer"])
        super().__init__(seed, runner, theme, population, self.fields[0].decode(), members)
        self.kinds["scores"] = self.fields
        self.features = features
        self.against = [False, *(self.chance(0.5) for _ in self.fields[1:])]
        self.payload_kind = self.rng.choice([b"string", b"bytes"])
        self.calls = self.calls | (FURTHER_CALLS if theme == "scores" else {})
        for option in features:
            self.calls |= CALLS_BY_OPTION.get(option, {})

    def making(self):
        for name in NAMES:
            descending = self.chance(0.5)
            step = self.new(name, descending, self.rng.choice(["member", "member", "arrival"]))
            if len(self.fields) > 1:
                ways = [b"true" if descending != against else b"false" for against in self.against]
                step.options["descending"] = ways
            values = {
                "payloads": self.payload_kind,
                "ttl": self.rng.choice([4, 20, math.inf]),
                "max_size": self.rng.choice([1, 7, 40, 128, 150]),
            }
            for option, value in values.items():
                if option in self.features and (name == "a" or self.chance(0.6)):
                    step.options[option] = [value]
            yield step

    @property
    def set(self):
        return self.runner.sets[self.name]

    # Values

    def present_member(self):
        records = self.set.records
        return self.rng.choice(list(records)) if records else None

    def likely_member(self):
        member = self.present_member() if self.chance(0.8) else None
        if member is None:
            return self.member()
        return member.encode() if isinstance(member, str) else member

    def score(self, oddness=0.06):
        """One field has the usual spread, and the others few values, so that each decides."""
        if len(self.fields) == 1 or self.theme == "lex":
            return one_or_tuple([super().score(oddness)] * len(self.fields))
        fields = [self.rng.choice([0, 0, 1, -1]) for _ in self.fields]
        wide = self.rng.randrange(len(fields))
        self.has_integer_scores = self.fields[wide] == b"integer"
        fields[wide] = super().score(oddness)
        return tuple(fields)

    def bound(self):
        fields = list(as_tuple(self.score()))[: self.rng.randint(1, len(self.fields))]
        fields[self.rng.randrange(len(fields))] += self.rng.choice([0, 0, 0, 0.5])
        return one_or_tuple(fields)

    def bounds(self):
        if self.chance(0.1):
            return [-math.inf, math.inf]
        bounds = [self.bound(), self.bound()]
        return sorted(bounds, key=self.set.fields.key) if self.chance(0.8) else bounds

    def payload(self):
        return self.rng.choice(PAYLOADS + [b"\xff\x80"] * (self.payload_kind == b"bytes"))

    def payload_or_none(self):
        return self.payload() if self.chance(0.7) else b"nil"

    def extras(self, call, arguments):
        """The options that records add to a call."""
        options = {}
        if call in WRITES and self.set.ttl and self.chance(0.4):
            options["ttl"] = [self.rng.choice(TTLS)]
        if self.set.payloads and self.chance(0.6):
            if call == "add_many":
                options["payloads"] = [self.payload_or_none() for _ in arguments[::2]]
            elif call in WRITES:
                options["payload"] = [self.payload()]
            elif call in READS_OF_PAYLOADS:
                options["with_payloads"] = []
        return options | (self.flags("dense", probability=0.5) if call in RANKS else {})

    # Steps

    def steps(self, call):
        if call == "clock":
            jump = self.rng.choice([0.25, 0.25, 0.5, 1, 1, 2, 10])
            yield Step("clock", [self.runner.now + jump])
        elif call in ("weighted", "loop", "rewrite"):
            yield from getattr(self, call)()
        elif all(getattr(self.set, o) for o, calls in CALLS_BY_OPTION.items() if call in calls):
            yield self.step(call)

    def on_set(self, call, *arguments, **options):
        return Step(call, [self.name.encode(), *arguments], options)

    def weighted(self):
        if self.chance(0.7):
            yield self.on_set("remove_by_score", -math.inf, 0, exclude_max=[])
            yield self.on_set("remove_by_score", math.inf, math.inf)
        step = self.step("sample")
        step.options["weighted"] = []
        yield step

    def rewrite(self):
        """A write of the score that a member has already."""
        if (member := self.present_member()) is not None:
            name, score = (
                member.encode() if isinstance(member, str) else member,
                self.set.get(member),
            )
            yield self.on_set("add", name, score, **self.extras("add", []))

    def loop(self):
        """A loop across steps that must not break it, and then across a write that may."""
        harmless = [call for call in ("clock", "set_ttl", "set_payload") if call in self.calls]
        yield self.on_set("iter", **self.flags("reverse"))
        for _ in range(self.rng.randint(0, 8)):
            yield from self.steps(self.rng.choice(["rewrite", "sum", *harmless]))
            yield self.on_set("next")
        yield self.step(self.rng.choice(["add", "incr", "remove"]))
        yield self.on_set("next")

    def algebra(self, call):
        step = super().algebra(call)
        if len(self.fields) > 1 and step.options.get("aggregate") == [b"count"]:
            step.options.pop("weights", None)
        return step

    def page(self):
        options = super().page()
        return {"back": []} if options and self.chance(0.5) else options

    def parts(self, call):
        match call:
            case "get_payload" | "get_ttl":
                return [self.likely_member()], {}
            case "set_payload":
                return [self.likely_member(), self.payload_or_none()], {}
            case "set_ttl":
                return [self.likely_member(), self.rng.choice(TTLS)], {}
            case "cursor":
                self.paged, self.runner.cursor = self.name, None
                return [self.likely_member()], self.flags("reverse")
            case "sum":
                return super().parts("range")
            case "sum_by_score":
                return super().parts("count_by_score")
        arguments, options = super().parts(call)
        if call in ("add", "incr", "rank", "around") and self.chance(0.5):
            arguments[0] = self.likely_member()
        if call == "incr" and self.chance(0.3):
            arguments[1] = as_tuple(arguments[1])[0]
        options |= self.extras(call, arguments)
        if "dense" in options and self.chance(0.9):
            options.pop("shared", None)
        return arguments, options
