"""Seeded random steps on ZSet and on the naive model, for every combination of options."""

import itertools
import random

import pytest
import zset
from conformance.random_steps import NAMES, RandomSteps
from conformance.runner import Runner
from conformance.vectors import LAYOUTS, Near
from model.runner import ModelRunner

ORDERS = list(itertools.product([False, True], ["member", "arrival"]))


def approximate(answer):
    """GEO's trigonometry may differ in its last digits."""
    return [Near(value, 5) if isinstance(value, float) else value for value in answer]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(("descending", "ties"), ORDERS)
@pytest.mark.parametrize("members", ["string", "bytes", "integer"])
@pytest.mark.parametrize("scores", ["float", "integer"])
@pytest.mark.parametrize(("theme", "length"), [("scores", 500), ("lex", 80), ("geo", 120)])
def test_against_the_model(theme, length, scores, members, descending, ties, layout, request):
    seed = request.node.name
    model, ours = ModelRunner(), Runner(zset.ZSet, zset, layout)
    steps = RandomSteps(seed, model, theme, 60 if theme == "geo" else 300, scores, members)
    orders = [(descending, ties), *random.Random(seed).choices(ORDERS, k=2)]
    making = [steps.new(name, *order) for name, order in zip(NAMES, orders, strict=True)]

    for number, step in enumerate(itertools.chain(making, itertools.islice(steps, length))):
        step.place = f"step {number}"
        answer = model.perform(step)
        step.answer = approximate(answer) if step.call.startswith("geo") else answer
        ours.verify(step)
        for z, twin in zip(ours.sets_of(step), model.sets_of(step), strict=True):
            z.check()
            assert repr(list(z.items())) == repr(twin.ordered()), f"{step.place}: {step}"
            assert z.encoding == (twin.encoding if layout == "default" else layout)
