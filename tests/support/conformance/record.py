"""Fills in the vectors' answers; scripts/dev/record-vectors runs it.

Each step goes to the model and, if Redis has the call, to Redis. Where they disagree and the step
is not marked `# ours`, it reports the step and leaves its file as it was.
"""

import sys
from contextlib import closing

from model.runner import ModelRunner
from redis_server import redis_server

from conformance.forge import forge
from conformance.redis_oracle import ERROR, RedisOracle, Unsupported
from conformance.runner import flatten
from conformance.vectors import VECTOR_DIR, Near, format_value, is_step, matches, parse_step

# How many values come ahead of the score in each row of an answer.
SCORE_COLUMNS = {
    **dict.fromkeys(["score", "incr", "sum", "sum_by_score"], 0),
    **dict.fromkeys(["range", "range_by_score", "range_by_lex", "at", "next", "page", "trim"], 1),
    **dict.fromkeys(["pop_min", "pop_max", "pop_by_score", "geo_search"], 1),
    **dict.fromkeys(["standings", "around"], 2),
}
SILENT_CALLS = ("new", "update", "clear", "iter", "clock", "set_payload", "set_ttl", "incr_many")
DECIMALS = {"geo_position": 12, "geo_distance": 4, "geo_search": 4}


def rounded(step, answer):
    """Spares the runners the last digits of trigonometry, and the reader each `.0`."""

    def rounded_value(value):
        if not isinstance(value, float):
            return value
        if step.call in DECIMALS:
            return Near(value, DECIMALS[step.call])
        is_plain = value.is_integer() and abs(value) <= 2**53 and repr(value) != "-0.0"
        return int(value) if is_plain else value

    return [rounded_value(value) for value in answer]


def format_answer(step, answer, field_count=1):
    words = [format_value(value) for value in rounded(step, answer)]
    if step.call not in SCORE_COLUMNS or answer[:1] == ERROR:
        return " ".join(words) or "(empty)"
    start = SCORE_COLUMNS[step.call]
    end = start + field_count
    width = end + ("with_payloads" in step.options)
    rows = [words[i : i + width] for i in range(0, len(words), width)]
    joined = [[*row[:start], "|".join(row[start:end]), *row[end:]] for row in rows]
    return ", ".join(" ".join(row).strip() for row in joined) or "(empty)"


def agree(ours, theirs):
    return ours[:1] == ERROR if theirs == ERROR else matches(ours, theirs)


def fits_redis(z):
    limits = z.listpack_entries, z.listpack_value
    is_plain = z.scores is float and not (z.payloads or z.ttl or z.max_size)
    return is_plain and z.members is not int and z.ties == "member" and limits == (128, 64)


class Recorder:
    def __init__(self, oracle):
        self.oracle = oracle
        self.runner = ModelRunner()
        self.disagreements = []

    def record_file(self, path):
        lines, before = [], len(self.disagreements)
        for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
            if line.startswith("== "):
                self.runner = ModelRunner()
                self.oracle.forget_keys()
            lines.append(self.record(line, f"{path.name}:{number}") if is_step(line) else line)
        if len(self.disagreements) == before:
            path.write_text("".join(f"{line}\n" for line in lines), "utf-8")

    def record(self, line, place):
        step = parse_step(line, place)
        question = line.partition(" # ")[0].partition(" ->")[0].partition(" --listpack=")[0].strip()
        if step.call == "decode":
            for layout, entries in (("listpack", 128), ("skiplist", 0)):
                digits = forge(step, entries).hex()
                step.options[layout] = [digits.encode()]
                question += f' --{layout}="{digits}"'
        ours = self.runner.perform(step)
        try:
            theirs = self.oracle.perform(step)
        except Unsupported:
            theirs = None
        if theirs is None:
            source = "model"
        elif agree(ours, theirs):
            source = "redis"
        else:
            source = f"ours; Redis: {format_answer(step, theirs)}"
            if step.source != "ours":
                self.disagreements.append(f"{place}: {step}\n  model: {ours}\n  Redis: {theirs}")
        self.mirror_sets(step, followed=source == "redis")
        if not ours and step.call in SILENT_CALLS:
            return question
        if not ours and step.into:
            return f"{question}  # {source}"
        answer = theirs if source == "redis" and theirs != ERROR else ours
        field_count = max((len(z.fields) for z in self.runner.sets_of(step)), default=1)
        return f"{question} -> {format_answer(step, answer, field_count)}  # {source}"

    def mirror_sets(self, step, followed):
        """Sends Redis the result of a step that it did not follow, if it can hold that."""
        for name, z in self.runner.sets.items():
            if not fits_redis(z):
                self.oracle.keys.pop(name, None)
            elif not followed and (name == step.into or self.has_diverged(name, z)):
                self.oracle.store(name, z.ordered(), z.descending)

    def has_diverged(self, name, z):
        theirs, ours = sorted(self.oracle.scan(name).items()), sorted(z.ordered())
        return not matches(flatten(theirs), flatten(ours))


def main():
    with redis_server() as socket_path, closing(RedisOracle(socket_path)) as oracle:
        recorder = Recorder(oracle)
        for path in sorted(VECTOR_DIR.glob("*.vec")):
            recorder.record_file(path)
    sys.exit("\n".join(recorder.disagreements) or None)


if __name__ == "__main__":
    main()
