"""The conformance vectors, each in every layout."""

import pytest
import zset
from conformance.runner import Runner
from conformance.vectors import CAUSES, LAYOUTS, load_vectors

VECTORS = load_vectors()


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("vector", VECTORS, ids=lambda vector: vector.name)
def test_vector(vector, layout):
    runner, has_outgrown = Runner(zset.ZSet, zset, layout), False
    for step in vector.steps:
        error = runner.verify(step)
        if error and not isinstance(error, KeyError):
            assert CAUSES[step.error].words in str(error), step.place
        for z in runner.sets_of(step):
            z.check()
            has_outgrown |= layout == "listpack" and len(z) > 1024  # and so stays a skiplist
            assert has_outgrown or layout in ("default", z.encoding), step.place


def test_every_cause_has_a_vector():
    assert {step.error for vector in VECTORS for step in vector.steps} == {None, *CAUSES}


def test_every_answer_has_a_source():
    sources = {step.source for vector in VECTORS for step in vector.steps if step.answer}
    assert sources == {"redis", "model", "ours"}
