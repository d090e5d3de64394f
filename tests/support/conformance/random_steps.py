"""Random steps, in the vectors' form, on three sets named a, b and c."""

import math
import random

from conformance.vectors import Step

NAMES = ("a", "b", "c")
UNITS = {b"m": 1, b"km": 1000, b"mi": 1609, b"ft": 0.3}

TEXTS = ["", "\0", "a", "a\0", "ab", "1", "01", "10", "9", "мо", "море", "中", "x" * 64, "x" * 65]
RAW_TEXTS = [b"\xff", b"\xff\xff", b"a\xff", b"\x80"]
WIDE_INTEGERS = [2**53, -(2**53), 2**53 + 1, 2**62, 2**63 - 1, -(2**63)]
ODD_FLOATS = [math.inf, -math.inf, math.nan, -0.0, 0.1, 1e300, -1e300, 5e-324, 2.0**53, 2.0**63]

# How often each call is made.
SCORE_CALLS = {
    **dict.fromkeys(["add", "add_many", "incr"], 8),
    **dict.fromkeys(["rank", "range", "range_by_score", "page", "algebra"], 4),
    **dict.fromkeys(["score", "scores", "remove", "at", "count_by_score", "sample"], 2),
    **dict.fromkeys(["pop_min", "pop_max", "pop_by_score", "standings", "around"], 2),
    **dict.fromkeys(["remove_range", "remove_by_score", "trim", "size", "encoding", "equal"], 1),
    **dict.fromkeys(["intersection_size", "subset", "copy", "reload", "walk", "update"], 1),
    "clear": 0.1,
}
LEX_CALLS = {"add_many": 4, "remove": 1, "range_by_lex": 8, "count_by_lex": 4, "remove_by_lex": 1}
GEO_CALLS = {
    **dict.fromkeys(["geo_add", "geo_search"], 10),
    **dict.fromkeys(["geo_position", "geo_hash", "geo_distance", "score", "remove"], 1),
}
THEMES = {"scores": SCORE_CALLS, "lex": LEX_CALLS, "geo": GEO_CALLS}


class RandomSteps:
    """`runner` performs the steps elsewhere; its sets' sizes and its cursor steer the next one.

    `population` is how many different members there are to choose from.
    """

    def __init__(self, seed, runner, theme, population, scores="float", members="string"):
        self.rng = random.Random(seed)
        self.runner, self.theme, self.population = runner, theme, population
        self.calls = THEMES[theme]
        self.kinds = {"scores": [scores.encode()], "members": [members.encode()]}
        self.has_integer_members = members == "integer"
        self.has_integer_scores = scores == "integer"
        self.odd_members = [text.encode() for text in TEXTS] + RAW_TEXTS * (members == "bytes")
        self.hub = self.rng.uniform(-180, 180), self.rng.uniform(-50, 50)
        self.paged = None  # the set that the runner's cursor is good for

    def new(self, name, descending=False, ties="member"):
        options = (
            self.kinds | {"ties": [ties.encode()]} | ({"descending": []} if descending else {})
        )
        return Step("new", [], options, into=name)

    def __iter__(self):
        while True:
            (call,) = self.rng.choices(list(self.calls), list(self.calls.values()))
            self.name = self.rng.choice(NAMES) if self.chance(0.3) else "a"
            for step in self.steps(call):
                if self.paged in (step.into, self.name if step.call == "clear" else ""):
                    self.paged = None
                yield step

    # Values

    def chance(self, probability):
        return self.rng.random() < probability

    def member(self):
        if self.chance(0.1):
            return self.rng.choice(WIDE_INTEGERS if self.has_integer_members else self.odd_members)
        number = self.rng.randrange(self.population) - 9
        return number if self.has_integer_members else b"player:%d" % number

    def members(self, most):
        return [self.member() for _ in range(self.rng.randint(0, most))]

    def score(self, oddness=0.06):
        if self.theme == "lex":
            return 7
        if self.chance(oddness):
            return self.rng.choice(ODD_FLOATS + WIDE_INTEGERS)
        whole = self.rng.randint(-5, 5) if self.chance(0.7) else self.rng.randint(-500, 500)
        return whole if self.has_integer_scores or self.chance(0.7) else whole / 8

    def bounds(self):
        if self.chance(0.2):
            return [-math.inf, math.inf]
        bounds = [self.score() + self.rng.choice([0, 0, 0, 0.5]) for _ in range(2)]
        return sorted(bounds) if self.chance(0.8) else bounds

    def count(self):
        size = len(self.runner.sets[self.name])
        return self.rng.randint(0, 4) if self.chance(0.6) else self.rng.randint(0, size + 2)

    def rank(self):
        return self.count() if self.chance(0.6) else -1 - self.count()

    def point(self):
        lon, lat = (degrees + self.rng.gauss(0, 1) for degrees in self.hub)
        return (lon + 180) % 360 - 180, lat + 100 * self.chance(0.01)

    def flags(self, *names, probability=0.3):
        return {name: [] for name in names if self.chance(probability)}

    def counts(self, *names):
        return {name: [self.count()] for name in names if self.chance(0.5)}

    def conditions(self):
        return self.flags("nx", "xx", "gt", "lt", probability=0.12)

    def ends(self):
        return self.flags("exclude_min", "exclude_max")

    def lex_range(self):
        if self.chance(0.3) and not self.has_integer_members:
            return {"prefix": [self.rng.choice([b"player:%d" % self.count(), self.member()])]}
        return {end: [self.member()] for end in ("min", "max") if self.chance(0.7)} | self.ends()

    def place(self):
        return dict(zip(("lon", "lat"), ([degrees] for degrees in self.point()), strict=True))

    def geo_query(self):
        unit, metres = self.rng.choice(list(UNITS.items()))
        sizes = [[self.rng.uniform(-2e3, 3e5) / metres] for _ in range(2)]
        corners = [degrees for _ in range(self.rng.randint(3, 6)) for degrees in self.point()]
        centre = self.place() if self.chance(0.7) else {"member": [self.member()]}
        shape = self.rng.choice(
            [
                centre | {"radius": sizes[0]},
                centre | {"radius": sizes[1]},
                centre | {"width": sizes[0], "height": sizes[1]},
                centre | {"limit": [self.count()]},
                (centre if self.chance(0.5) else {}) | {"polygon": corners},
            ]
        )
        return shape | {"unit": [unit]} | self.counts("limit") | self.flags("reverse")

    # Steps

    def steps(self, call):
        yield self.step(call)

    def step(self, call):
        if call in ("algebra", "intersection_size"):
            return self.algebra(call)
        arguments, options = self.parts(call)
        into = self.rng.choice(NAMES[1:]) if call in ("subset", "copy", "reload") else None
        return Step(call, [self.name.encode(), *arguments], options, into)

    def algebra(self, call):
        names = [self.rng.choice(NAMES).encode() for _ in range(self.rng.randint(1, 3))]
        if call == "intersection_size":
            return Step(call, names, self.counts("limit"))
        call, options = self.rng.choice(["union", "intersection", "difference"]), {}
        if call != "difference" and self.chance(0.6):
            weights = [1, 2, -1, 0, 3.0, 0.5, math.inf]
            options["weights"] = self.rng.choices(weights, [4, 4, 4, 2, 2, 1, 0.3], k=len(names))
        if call != "difference" and self.chance(0.7):
            options["aggregate"] = [self.rng.choice([b"sum", b"min", b"max", b"count"])]
        return Step(call, names, options, into=self.rng.choice(NAMES[1:]))

    def page(self):
        follows = self.paged == self.name and self.chance(0.8)
        if not follows:
            self.paged, self.runner.cursor = self.name, None
        return {"next": []} if follows and self.runner.cursor else {}

    def parts(self, call):
        """A call's arguments after the set, and its options."""
        reverse = self.flags("reverse")
        match call:
            case "add" | "incr":
                return [self.member(), self.score()], self.conditions()
            case "add_many":
                members = [self.member(), *self.members(self.population // 4)]
                entries = [(member, self.score(0.1 / len(members))) for member in members]
                return [value for entry in entries for value in entry], self.conditions()
            case "score" | "remove" | "geo_position" | "geo_hash":
                return [self.member()], {}
            case "scores" | "subset":
                return self.members(self.population), {}
            case "equal" | "update":
                return [self.rng.choice(NAMES).encode()], {}
            case "rank":
                return [self.member()], reverse | self.flags("shared")
            case "at":
                return [self.rank()], reverse
            case "range" | "remove_range":
                return [self.rank(), self.rank()], reverse
            case "range_by_score":
                return self.bounds(), self.ends() | reverse | self.counts("offset", "limit")
            case "pop_by_score":
                return self.bounds(), self.ends() | reverse | {"limit": [self.count()]}
            case "count_by_score" | "remove_by_score":
                return self.bounds(), self.ends()
            case "range_by_lex":
                return [], self.lex_range() | reverse | self.counts("offset", "limit")
            case "count_by_lex" | "remove_by_lex":
                return [], self.lex_range()
            case "trim":
                return [max(0, len(self.runner.sets[self.name]) + 1 - self.count())], reverse
            case "standings":
                return [self.count()], reverse | self.flags("shared") | self.counts("offset")
            case "around":
                return [self.member(), self.count()], reverse | self.flags("shared")
            case "page":
                return [self.count()], self.page() | reverse
            case "walk":
                return [self.count() + self.population // 10], reverse
            case "sample":  # only one draw with replacement has a certain answer
                return ([1], {"replace": []}) if self.chance(0.3) else ([self.count()], {})
            case "geo_add":
                return [self.member()], self.place() | self.flags("nx", "xx", probability=0.1)
            case "geo_distance":
                return [self.member(), self.member()], {"unit": [self.rng.choice(list(UNITS))]}
            case "geo_search":
                return [], self.geo_query()
        return [], {}
