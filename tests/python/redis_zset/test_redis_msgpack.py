"""The reader of scripts' replies, on what a server packs and on damaged copies of that."""

import math
import random
from contextlib import suppress

import pytest
from zset._zset import _unpack_columns

INTEGERS = [sign * 2**bits + step for sign in (1, -1) for bits in range(53) for step in (-1, 0)]
FLOATS = [0.5, -0.1, 5e-324, 1e300, math.inf, -math.inf]
SIZES = [0, 15, 16, 31, 32, 255, 256, 65_535, 65_536]  # around each change of encoding

PACK_NUMBERS = "for i = 1, #ARGV do ARGV[i] = tonumber(ARGV[i]) end return cmsgpack.pack(ARGV, {})"
PACK_SIZE = """
local list = {}
for i = 1, ARGV[1] do list[i] = false end
return cmsgpack.pack(list, { string.rep("\\255", ARGV[1]) })
"""


def test_what_the_server_packs(client):
    numbers = INTEGERS + FLOATS
    assert repr(_unpack_columns(client.eval(PACK_NUMBERS, 0, *numbers))) == repr([numbers, []])
    for size in SIZES:
        assert _unpack_columns(client.eval(PACK_SIZE, 0, size)) == [[None] * size, [b"\xff" * size]]


@pytest.mark.parametrize("packed", [b"\x01", b"\x91", b"\x91\x90", b"\xdd\xff\xff\xff\xff"])
def test_what_no_script_sends_raises(packed):
    with pytest.raises(ValueError, match="a reply from Redis"):
        _unpack_columns(packed)


def test_a_damaged_reply_raises_or_has_no_more_values_than_bytes(client):
    rng = random.Random(1)
    whole = client.eval(PACK_SIZE, 0, 40) + client.eval(PACK_NUMBERS, 0, *INTEGERS[::9], *FLOATS)
    for _ in range(20_000):
        damaged = bytearray(whole[: rng.choice([None, rng.randint(1, len(whole))])])
        damaged[rng.randrange(len(damaged))] = rng.randrange(256)
        with suppress(ValueError):
            assert sum(map(len, _unpack_columns(bytes(damaged)))) < len(damaged)
