"""Seeded random steps on ZSet and on the naive model, for every combination of options."""

import itertools
import math
import random
import sys
from pathlib import Path

import pytest
import zset
from conformance.random_records import FEATURES, RandomRecords
from conformance.random_steps import NAMES, RandomSteps
from conformance.runner import Runner
from conformance.vectors import LAYOUTS, Near, Step
from model import snapshot
from model.runner import ModelRunner

ORDERS = list(itertools.product([False, True], ["member", "arrival"]))


FORMAT_2 = Path(__file__).parents[2] / "fixtures/format-2"
RANGE_OF_SUM = {"sum": "range", "sum_by_score": "range_by_score"}
FEATURE_SETS = [c for count in range(5) for c in itertools.combinations(FEATURES, count)]


def near_sums(model, step, sums):
    """Floats may be added in any order, so each sum gets the error bound of adding up afresh."""
    flat = model.perform(Step(RANGE_OF_SUM[step.call], step.arguments, step.options))
    for field, total in enumerate(sums):
        terms = flat[1 + field :: 1 + len(sums)]
        error = len(terms) * sys.float_info.epsilon * sum(map(abs, terms))
        is_exact = isinstance(total, int) or not 0 < error < math.inf
        yield total if is_exact else Near(total, -math.log10(error))


def expected_answer(model, step):
    answer = model.perform(step)
    if step.call.startswith("geo"):  # its trigonometry may differ in the last digits
        return [Near(value, 5) if isinstance(value, float) else value for value in answer]
    if step.call in RANGE_OF_SUM and answer[0] != b"error":
        return list(near_sums(model, step, answer))
    return answer


def assert_same(z, twin, layout):
    z.check()
    assert repr(list(z.items())) == repr(twin.ordered())
    assert (z.payloads, z.ttl, z.max_size) == (twin.payloads, twin.ttl, twin.max_size)
    for member, record in twin.records.items() if twin.payloads or twin.ttl else ():
        assert not twin.payloads or z.get_payload(member) == record.payload
        assert not twin.ttl or z.get_ttl(member) == record.deadline - twin.time
    assert z.encoding == (twin.encoding if layout == "default" else layout)


def compare(model, making, steps, length, layout):
    ours = Runner(zset.ZSet, zset, layout)
    for number, step in enumerate(itertools.chain(making, itertools.islice(steps, length))):
        step.place = f"step {number}"
        step.answer = expected_answer(model, step)
        ours.verify(step)
        for z, twin in zip(ours.sets_of(step), model.sets_of(step), strict=True):
            try:
                assert_same(z, twin, layout)
            except AssertionError as difference:
                raise AssertionError(f"after {step.place}: {step}") from difference


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(("descending", "ties"), ORDERS)
@pytest.mark.parametrize("members", ["string", "bytes", "integer"])
@pytest.mark.parametrize("scores", ["float", "integer"])
@pytest.mark.parametrize(("theme", "length"), [("scores", 500), ("lex", 80), ("geo", 120)])
def test_against_the_model(theme, length, scores, members, descending, ties, layout, request):
    seed = request.node.name
    model = ModelRunner()
    steps = RandomSteps(seed, model, theme, 60 if theme == "geo" else 300, scores, members)
    orders = [(descending, ties), *random.Random(seed).choices(ORDERS, k=2)]
    making = [steps.new(name, *order) for name, order in zip(NAMES, orders, strict=True)]
    compare(model, making, steps, length, layout)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("features", FEATURE_SETS, ids=lambda names: "+".join(names) or "plain")
@pytest.mark.parametrize(("theme", "length"), [("scores", 700), ("lex", 60), ("geo", 80)])
def test_records_against_the_model(theme, length, features, layout, request):
    """The seed picks the kinds and the orders. Set a has every feature, and the others some."""
    model = ModelRunner()
    steps = RandomRecords(request.node.name, model, theme, 60 if theme == "geo" else 300, features)
    compare(model, steps.making(), steps, length, layout)


@pytest.mark.parametrize(
    "features", [("payloads",), ("ttl",), ("fields", "payloads", "ttl")], ids=str
)
def test_thousands_of_records_against_the_model(features):
    model = ModelRunner()
    steps = RandomRecords(str(features), model, "scores", 4000, features)
    compare(model, steps.making(), steps, 250, "default")


def test_the_format_2_fixtures_load_as_the_model_reads_them():
    paths, clock = list(FORMAT_2.glob("*.zset")), ModelRunner().clock
    assert paths
    for path in paths:
        z, twin = zset.ZSet.load(path, clock=clock), snapshot.read(path.read_bytes(), clock)
        assert_same(z, twin, "default")
        assert z.serialize() == snapshot.write(twin), path.name
