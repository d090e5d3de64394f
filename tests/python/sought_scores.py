"""Scores, and values that Python's == may find among them."""

import math
from decimal import Decimal
from fractions import Fraction
from unittest.mock import ANY

import numpy as np
import pytest


class Odd(int):
    """Equals scores that are far apart."""

    def __eq__(self, other):
        return math.isfinite(other) and other % 2 == 1


_LARGE = [2**53 - 1, 2**53, 2**53 + 1, 2**53 + 2, 2**63 - 2, 2**63 - 1]
STORED_SCORES = {
    float: [-math.inf, -(2.0**63), -7.0, 0.0, 0.1, 0.5, 1.0, 2.0**53, 2.0**63, 2.0**70, math.inf],
    int: [-(2**63), -7, 0, 1, 2**24 + 1, *_LARGE],
}
SOUGHT_SCORES = [
    *(
        kind(number)
        for number in [*STORED_SCORES[int], 2, 2**63, 2**70, 2**70 + 1, -(2**63) - 1]
        for kind in (int, float, complex, Decimal, Fraction, np.float32, np.float64, np.longdouble)
    ),
    *map(np.int64, STORED_SCORES[int]),
    *(
        kind(text)
        for text in ("0.1", "0.5", "-0", "inf", "-inf", "nan")
        for kind in (float, Decimal, np.float32)
    ),
    *(
        10**400,
        -(10**400),
        Fraction(10**400),
        Decimal("1e400"),
        Decimal("1e-400"),
        Decimal(2**53) + Decimal("0.5"),
    ),
    *(
        True,
        np.True_,
        np.uint64(2**63),
        1j,
        np.array(0.5),
    ),
    *("1", b"1", None, [1], (1,), object(), ANY, pytest.approx(0.51, abs=0.02), Odd(4)),
]
