"""Ranks $N rows of ids and random scores: seconds, and the peak memory for each byte of the set.

usage: N=5000000 python ranking.py zset|pandas
"""

import os
import re
import sys
from pathlib import Path
from time import perf_counter

import numpy
import pandas
from zset import ZSet


def resident_bytes(field: str) -> int:
    [kilobytes] = re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())
    return int(kilobytes) * 1024


size = int(os.environ["N"])
rng = numpy.random.default_rng(int(os.environ.get("SEED", "1")))
ids, scores = rng.permutation(size), rng.random(size)
Path("/proc/self/clear_refs").write_text("5")  # which forgets the peak so far
before, start = resident_bytes("VmRSS"), perf_counter()
if sys.argv[1] == "pandas":
    ranks = pandas.Series(scores, copy=False).rank(method="min").to_numpy()
    seconds = perf_counter() - start
    ranks = ranks.astype("int64") - 1
else:
    board = ZSet.from_arrays(ids, scores)
    ranks = board.rank_many(ids, shared=True, out=numpy.empty(size, "int64"))
    seconds = perf_counter() - start
    print(f"peak\t{(resident_bytes('VmHWM') - before) / board.memory_usage()}")
print(f"time\t{seconds * 1000}\nchecksum\t{ranks @ ids}")
