"""Compares ZSet with the naive model, a step at a time."""

import math
import sys

from conformance.vectors import Near, Step

RANGE_OF_SUM = {"sum": "range", "sum_by_score": "range_by_score"}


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


def verify_step(ours, model, step):
    step.answer = expected_answer(model, step)
    ours.verify(step)
    for z, twin in zip(ours.sets_of(step), model.sets_of(step), strict=True):
        try:
            assert_same(z, twin, ours.layout)
        except AssertionError as difference:
            raise AssertionError(f"after {step.place}: {step}") from difference
