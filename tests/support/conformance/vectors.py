"""Reads and writes the conformance vectors, whose format tests/vectors/README.md describes."""

import builtins
import math
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote, unquote_to_bytes

VECTOR_DIR = Path(__file__).parents[2] / "vectors"

LAYOUTS = {
    "default": {},
    "listpack": {"listpack_entries": 100_000, "listpack_value": 100_000},
    "skiplist": {"listpack_entries": 0},
}

# What Redis's sorted set lacks, besides scores of several fields.
RECORD_CALLS = {"clock", "features", "get_payload", "set_payload", "get_ttl", "set_ttl", "cursor"}
RECORD_CALLS |= {"sum", "sum_by_score"}
RECORD_OPTIONS = {"payload", "payloads", "with_payloads", "ttl", "max_size"}
RECORD_OPTIONS |= {"dense", "weighted", "back", "before"}


@dataclass(frozen=True)
class Near:
    """A number that is known to so many decimals."""

    value: float
    decimals: int


@dataclass(frozen=True)
class Cause:
    """How an error shows in Python."""

    exception: type
    words: str


@dataclass
class Step:
    """One call. Its values are numbers, tuples of them and bytes. A flag has no values."""

    call: str
    arguments: list
    options: dict = field(default_factory=dict)
    into: str | None = None
    answer: list = field(default_factory=list)
    source: str = ""
    place: str = ""

    @property
    def error(self):
        """The cause with which the call must fail, if it must."""
        return self.answer[1].decode() if self.answer[:1] == [b"error"] else None

    @property
    def is_plain(self):
        """Whether it needs no records, totals or pages before a cursor."""
        return not (
            self.call in RECORD_CALLS
            or self.options.keys() & RECORD_OPTIONS
            or len(self.options.get("scores", [])) > 1
            or any(isinstance(value, tuple) for value in self.arguments)
        )

    def __str__(self):
        words = [self.into, "="] if self.into else []
        words += [self.call, *map(format_value, self.arguments)]
        for name, values in self.options.items():
            words.append(f"--{name}={','.join(map(format_value, values))}".removesuffix("="))
        return " ".join(words)


@dataclass
class Vector:
    name: str
    steps: list = field(default_factory=list)

    @property
    def calls(self):
        return {step.call for step in self.steps}

    @property
    def options(self):
        """What its sets are made with: "descending", "ties=arrival", "listpack_entries=8"..."""
        made = (str(step).split() for step in self.steps if step.call == "new")
        return {word[2:] for words in made for word in words if word.startswith("--")}

    @property
    def differs_from_redis(self):
        return any(step.source == "ours" for step in self.steps)


def parse_value(word):
    if "|" in word:
        return tuple(map(parse_value, word.split("|")))
    if re.fullmatch(r"-?\d+", word):
        return int(word)
    if re.fullmatch(r"-?(\d.*|inf)|nan", word):
        return float(word)
    if word.startswith("~"):
        return Near(float(word[1:]), len(word.partition(".")[2]))
    text, _, times = word.partition("*")
    return unquote_to_bytes(text.strip('"')) * int(times or 1)


def format_value(value):
    if isinstance(value, tuple):
        return "|".join(map(format_value, value))
    if isinstance(value, Near):
        return f"~{value.value:.{value.decimals}f}"
    if not isinstance(value, bytes):
        return repr(value)
    if len(value) > 16 and len(set(value)) == 1:
        return f"{format_value(value[:1])}*{len(value)}"
    text = "".join(
        letter if letter.isalpha() else quote(letter, safe=":+/", errors="surrogateescape")
        for letter in value.decode(errors="surrogateescape")
    )
    return text if text[:1].isalpha() and text not in ("inf", "nan") else f'"{text}"'


def parse_step(line, place=""):
    line, _, comment = line.partition(" # ")
    question, _, answer = line.partition(" ->")
    words = [word.removesuffix(",") for word in question.split()]
    into, words = (words[0], words[2:]) if words[1:2] == ["="] else (None, words)
    step = Step(words[0], [], into=into, source=comment.split(";")[0].strip(), place=place)
    for word in words[1:]:
        if word.startswith("--"):
            name, _, values = word[2:].partition("=")
            step.options[name] = [parse_value(value) for value in values.split(",") if value]
        else:
            step.arguments.append(parse_value(word))
    words = answer.replace("|", " ").split()
    step.answer = [parse_value(word.removesuffix(",")) for word in words if word != "(empty)"]
    return step


def is_step(line):
    return bool(line) and not line.startswith(("#", "=="))


def load_vectors():
    vectors = []
    for path in sorted(VECTOR_DIR.glob("*.vec")):
        for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
            if line.startswith("== "):
                vectors.append(Vector(f"{path.stem}: {line[3:]}"))
            elif is_step(line):
                vectors[-1].steps.append(parse_step(line, f"{path.name}:{number}"))
    return vectors


def load_causes():
    lines = filter(is_step, (VECTOR_DIR / "errors.txt").read_text("utf-8").splitlines())
    return {
        name: Cause(getattr(builtins, exception), " ".join(words))
        for name, exception, *words in map(str.split, lines)
    }


CAUSES = load_causes()


def value_matches(actual, expected):
    if isinstance(actual, bytes) or isinstance(expected, bytes):
        return actual == expected
    if isinstance(expected, Near):
        return abs(actual - expected.value) <= 10**-expected.decimals
    return actual == expected and math.copysign(1, actual) == math.copysign(1, expected)


def matches(actual, expected):
    return len(actual) == len(expected) and all(map(value_matches, actual, expected))
