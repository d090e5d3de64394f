"""A set as NumPy's arrays and as Arrow's tables."""

import gc
import random
import threading

import numpy as np
import pytest
from calls import Clock
from columns import pa, pd, pl
from zset import ZSet

ARROW_TYPES = {
    str: pa.large_string(),
    bytes: pa.large_binary(),
    int: pa.int64(),
    float: pa.float64(),
}


def value_of(kind, number):
    text = f"{'é' * (number % 3)}{number}\0" * (number % 4) + str(number or "")
    return {str: text, bytes: text.encode(), int: (number - 9) * 2**50 + 1, float: number / 8 - 9}[
        kind
    ]


def rows_of(size, members, scores, payloads=None):
    """In the order of the scores, which all differ."""
    kinds = scores if isinstance(scores, tuple) else [scores]
    return [
        (
            value_of(members, n),
            *(value_of(kind, n + field) for field, kind in enumerate(kinds)),
            *([None if n % 5 == 1 else value_of(payloads, n)] if payloads else []),
        )
        for n in range(size)
    ]


def set_of(rows, members, scores, payloads=None, **options):
    end = 1 + len(scores) if isinstance(scores, tuple) else 2
    items = [(row[0], row[1:end] if end > 2 else row[1], *row[end:]) for row in rows]
    random.Random(1).shuffle(items)
    return ZSet(items, members=members, scores=scores, payloads=payloads, **options)


SHAPES = [
    (str, float),
    (bytes, int),
    (int, (int, float, int)),
    (int, float, str),
    (str, (float,) * 8, bytes),
]
every_shape = pytest.mark.parametrize("shape", SHAPES, ids=str)
every_size = pytest.mark.parametrize("size", [0, 3, 1100])


@every_shape
@every_size
@pytest.mark.parametrize("descending", [False, True])
def test_a_table_has_the_entries_in_order(shape, size, descending):
    rows = rows_of(size, *shape)
    z = set_of(rows, *shape, descending=descending)
    rows = rows[::-1] if descending else rows
    members, scores, *payloads = shape
    fields = (
        {f"score_{i}": kind for i, kind in enumerate(scores)}
        if isinstance(scores, tuple)
        else {"score": scores}
    )
    kinds = {"member": members, **fields, **dict(zip(["payload"], payloads, strict=False))}

    table = pa.table(z)
    table.validate(full=True)
    assert table.schema == pa.schema({name: ARROW_TYPES[kind] for name, kind in kinds.items()})
    assert [tuple(row.values()) for row in table.to_pylist()] == rows
    frame = pl.from_dataframe(z)
    assert (frame.columns, frame.rows()) == (list(kinds), rows)


@every_shape
@every_size
def test_views_make_arrays_that_make_the_set_again(shape, size):
    members, scores = shape[:2]
    rows = rows_of(size, members, scores)
    z = set_of(rows, members, scores)
    keys, values = np.asarray(z.keys(reverse=True)), np.asarray(z.values(reverse=True))
    assert keys.dtype == (np.int64 if members is int else object)
    assert keys.tolist() == [row[0] for row in rows[::-1]]
    assert values.tolist() == [row[1:] if len(row) > 2 else row[1] for row in rows[::-1]]
    again = ZSet.from_arrays(keys, values)
    assert (again.scores, again) == (scores, z)
    values[:] = values[::-1]
    assert again == z


def test_an_array_may_be_asked_for_in_another_type():
    assert np.asarray(ZSet({"a": (1, 2)}, scores=(int, float)).values(), float).tolist() == [[1, 2]]
    assert np.asarray(ZSet(scores=(int, float)).values(), float).shape == (0, 2)
    assert np.asarray(ZSet({"a": (1, 2)}, scores=(int, int)).values(), "f4,i1").tolist() == [(1, 2)]
    assert repr(np.asarray(ZSet({7: 1}, members=int).keys(), object).tolist()) == "[7]"


def test_a_table_may_be_asked_for_in_another_schema():
    schema = pa.schema({"member": pa.string(), "score": pa.float32()})
    table = pa.table(ZSet({"a": 1.5}), schema=schema)
    assert (table.schema, table.to_pylist()) == (schema, [{"member": "a", "score": 1.5}])


def test_a_stream_is_a_copy_whose_columns_outlive_it_in_any_thread():
    z = ZSet({"a": 1, "b": 2})
    reader = pa.RecordBatchReader.from_stream(z)
    z.clear()
    columns = reader.read_all().columns
    del z, reader, columns[1]
    gc.collect()
    assert columns[0].to_pylist() == ["a", "b"]
    thread = threading.Thread(target=columns.clear)
    thread.start()
    thread.join()


@pytest.mark.parametrize(
    "make",
    [
        lambda z: dict(z.items()),
        lambda z: pd.Series(dict(z.items())).to_dict(),
        lambda z: dict(pa.table(z).to_pandas().itertuples(index=False)),
        lambda z: dict(pl.from_dataframe(z).rows()),
    ],
)
def test_members_that_expire_midway_fail_no_export(make):
    clock, entries = Clock(0), {f"m{n}": n for n in range(100)}
    z = ZSet(entries, ttl=1, clock=clock)
    for member, score in entries.items():
        z.set_ttl(member, 100 - score)
    clock.hook = lambda: setattr(clock, "now", clock.now + 1)
    found = make(z)
    assert 10 < len(found) < 100
    assert found.items() <= entries.items()


def test_an_export_is_of_one_moment_while_another_thread_writes():
    ids = np.arange(150_000)  # enough for it to let go of the GIL
    z = ZSet.from_arrays(ids, np.zeros_like(ids))
    writer = threading.Thread(target=lambda: [z.incr_many(ids[:2000]) for _ in range(100)])
    writer.start()
    while writer.is_alive():
        for scores in np.asarray(z.values()), pa.table(z)["score"].to_numpy():
            assert scores.sum() == 2000 * scores[-1]
    assert z[0] == 100
