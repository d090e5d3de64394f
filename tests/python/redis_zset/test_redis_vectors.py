"""The conformance vectors' fourth runner: the sets in Redis, on a server and a cluster."""

import zset
from conformance.runner import ALGEBRA, Runner
from conformance.vectors import load_vectors
from redis_clients import FUTURE, server_clock, sets_on

LOCAL_CALLS = {"copy", "subset", "reload"}


def applies(vector):
    return not (
        vector.calls & (ALGEBRA | {"decode"})
        # A loop sees no later write, nor a member that expires.
        or any(step.error == "CHANGED" for step in vector.steps)
        or {"next", "clock"} <= vector.calls
        # Those calls return a set on the system's clock.
        or (vector.calls & LOCAL_CALLS and vector.calls & {"clock", "get_ttl"})
    )


VECTORS = list(filter(applies, load_vectors()))


def test_vectors_apply():
    calls = {"range_by_lex", "page", "geo_search", "clock", "get_payload", "sum_by_score"}
    assert calls <= set().union(*(vector.calls for vector in VECTORS))
    assert {"scores=integer", "ties=arrival"} <= set().union(*(v.options for v in VECTORS))


def run_vector(vector, new_set):
    keys = (f"{vector.name}:{number}" for number in range(len(vector.steps)))

    def make_set(listpack_entries=None, listpack_value=None, clock=None, **options):
        return new_set(next(keys), **options)  # the encoding and the clock are the server's

    runner = Runner(make_set, zset)
    with server_clock(lambda: FUTURE + runner.now):
        for step in vector.steps:
            if step.call != "encoding":
                runner.verify(step)


def test_vectors(redis_url, is_async):
    failures = []
    with sets_on(redis_url, is_async) as new_set:
        for vector in VECTORS:
            try:
                run_vector(vector, new_set)
            except AssertionError as error:
                failures.append(f"{vector.name}: {error}")
    assert not failures, "\n".join(failures)
