"""Times one thread's calls on a queue with $N jobs pending.

Arguments: `get` (which runs on 1.0 too), `memory`, `file` or `sqlite`; and a folder for files.
"""

import os
import random
import sys
import tempfile
import time
from pathlib import Path

from sqlite_queue import SQLiteQueue
from zset.queue import DelayQueue

PENDING = int(os.environ.get("N", "1000000"))
ROUND, SECONDS, LOOKUPS = 10_000, 1, 30_000
rng = random.Random(int(os.environ.get("SEED", "1")))


def name(number):
    return f"job:{number:010}"


def filled(case, path):
    later = time.time() + 3600
    pending = ((name(number), later + 3600 * rng.random()) for number in range(PENDING))
    if case == "sqlite":
        return SQLiteQueue(path, pending)
    queue = DelayQueue()
    for job, at in pending:
        queue.put(job, at=at)
    if case != "file":
        return queue
    queue.save(path)
    return DelayQueue.open(path, sync=False)


def jobs_a_second(queue, deliver):
    """Puts a round of overdue jobs and then delivers them, again and again."""
    jobs, seconds = 0, 0.0
    while seconds < SECONDS:
        new = [(name(PENDING + jobs + number), -rng.random()) for number in range(ROUND)]
        start = time.perf_counter()
        for job, delay in new:
            queue.put(job, delay=delay)
        deliver(queue)
        jobs, seconds = jobs + ROUND, seconds + time.perf_counter() - start
    return jobs / seconds


def get(queue):
    for _ in range(ROUND):
        queue.get()


def reserve_and_ack(queue):
    for _ in range(ROUND):
        queue.reserve().ack()


def time_lookups(queue):
    jobs = [name(rng.randrange(PENDING)) for _ in range(LOOKUPS)]
    start = time.perf_counter()
    for _ in jobs:
        queue.peek()
    middle = time.perf_counter()
    for job in jobs:
        queue.due_at(job)
    print(f"peek\t{(middle - start) / LOOKUPS * 1e6}")
    print(f"due_at\t{(time.perf_counter() - middle) / LOOKUPS * 1e6}")


def main(case, parent):
    with tempfile.TemporaryDirectory(dir=parent) as folder:
        queue = filled(case, Path(folder, "jobs"))
        print(f"rate\t{jobs_a_second(queue, get if case == 'get' else reserve_and_ack)}")
        print(f"checksum\t{len(queue)}")
        if case != "get":
            time_lookups(queue)
            queue.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
