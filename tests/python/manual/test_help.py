"""What a person at the prompt sees: help and repr."""

import inspect
import pydoc
import re

import pytest
import zset
from programs import ROOT
from zset import ZSet

METHODS = [name for name in dir(ZSet) if not name.startswith("_") and callable(getattr(ZSet, name))]
FUNCTIONS = [name for name in zset.__all__ if inspect.isbuiltin(getattr(zset, name))]


@pytest.mark.parametrize(
    ("owner", "name"), [(ZSet, name) for name in METHODS] + [(zset, name) for name in FUNCTIONS]
)
def test_help_shows_each_calls_signature_and_cost(owner, name):
    call, page = getattr(owner, name), pydoc.plain(pydoc.render_doc(owner))
    # An optional default with no value has no form that inspect can read.
    signature = "(member[, default])" if name == "pop" else str(inspect.signature(call))
    assert re.sub(r"[\s|]", "", name + signature) in re.sub(r"[\s|]|,(?=[\s|]*\))", "", page)
    assert re.search(r"\bO\(.+\)", call.__doc__)
    assert call.__doc__.splitlines()[-1] in page


def test_help_shows_the_constructors_options():
    page = pydoc.plain(pydoc.render_doc(ZSet))
    assert "ZSet(items=(), /, *, scores=float, members=str, descending=False, ties='member'" in page


def test_the_reference_page_has_every_call():
    page = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    assert [name for name in METHODS + FUNCTIONS if not re.search(rf"[`.]{name}\(", page)] == []


def test_the_version_is_the_headers():
    header = (ROOT / "libzset" / "include" / "zset.h").read_text(encoding="utf-8")
    assert f'#define ZSET_VERSION "{zset.__version__}"' in header


@pytest.mark.parametrize(
    "source",
    [
        "ZSet()",
        "ZSet({'jerry': 85.0, 'tom': 90.5})",
        "ZSet({7: 2, -1: 1}, scores=int, members=int, descending=True, ties='arrival')",
        "ZSet(members=bytes, listpack_entries=0, listpack_value=9)",
    ],
)
def test_a_small_sets_repr_is_its_source(source):
    assert repr(eval(source)) == source


def test_a_huge_sets_repr_is_short():
    z = ZSet(((n, n) for n in range(200_000)), members=int, scores=int)
    assert repr(z) == (
        "ZSet({0: 0, 1: 1, 2: 2, 3: 3, 4: 4, 5: 5, ... 199994 more}, scores=int, members=int)"
    )
    assert repr(z.keys()) == "ZSetKeys([0, 1, 2, 3, 4, 5, ... 199994 more])"
    assert repr(z.values(reverse=True)).startswith("ZSetValues([199999, 199998, ")


@pytest.mark.parametrize("member", ["x" * 10**6, b"x" * 10**6], ids=["str", "bytes"])
def test_a_huge_members_repr_is_short(member):
    z = ZSet({member: 1}, members=type(member))
    assert max(len(repr(shown)) for shown in (z, z.keys(), z.items())) < 80


def test_a_subclass_shows_its_own_name():
    assert repr(type("Board", (ZSet,), {})({"a": 1})) == "Board({'a': 1.0})"
