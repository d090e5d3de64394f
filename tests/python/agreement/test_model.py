"""Seeded random steps on ZSet and on the naive model, for every combination of options."""

import itertools
import random
from pathlib import Path

import pytest
import zset
from conformance.random_records import FEATURES, RandomRecords
from conformance.random_steps import NAMES, RandomSteps
from conformance.runner import Runner
from conformance.vectors import LAYOUTS
from model import snapshot
from model.runner import ModelRunner
from model_checks import assert_same, verify_step

ORDERS = list(itertools.product([False, True], ["member", "arrival"]))


FORMAT_2 = Path(__file__).parents[2] / "fixtures/format-2"
FEATURE_SETS = [c for count in range(5) for c in itertools.combinations(FEATURES, count)]


def compare(model, making, steps, length, layout):
    ours = Runner(zset.ZSet, zset, layout)
    for number, step in enumerate(itertools.chain(making, itertools.islice(steps, length))):
        step.place = f"step {number}"
        verify_step(ours, model, step)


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
