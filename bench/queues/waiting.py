"""Times consumers that wait: jobs a second, and how late they wake. It runs on 1.0 too."""

import asyncio
import random
import statistics
import time
from concurrent.futures import ThreadPoolExecutor

from zset.queue import AsyncDelayQueue, DelayQueue

JOBS = [f"job:{number:010}" for number in range(100_000)]
WAKES, GAP = 500, 0.002


def fill(queue):
    rng = random.Random(1)
    for job in JOBS:
        queue.put(job, delay=-rng.random())


def in_threads(queue, consumers, each, produce):
    """When each job came out, as `consumers` take `each` while `produce` runs."""

    def consume():
        return [(queue.get(), time.time()) for _ in range(each)]

    with ThreadPoolExecutor(consumers) as pool:
        futures = [pool.submit(consume) for _ in range(consumers)]
        produce(queue)
    return [delivery for future in futures for delivery in future.result()]


def in_tasks(queue, consumers, each, produce):
    async def consume():
        return [(await queue.get(), time.time()) for _ in range(each)]

    async def main():
        tasks = asyncio.gather(*(consume() for _ in range(consumers)))
        await asyncio.sleep(0)
        produce(queue)
        return [delivery for deliveries in await tasks for delivery in deliveries]

    return asyncio.run(main())


def jobs_a_second(kind, run, consumers):
    start = time.perf_counter()
    run(kind(), consumers, len(JOBS) // consumers, fill)
    return len(JOBS) / (time.perf_counter() - start)


def lateness(kind, run, consumers):
    start, rng = time.time() + 0.1, random.Random(2)
    due = {job: start + GAP * (number + rng.random()) for number, job in enumerate(JOBS[:WAKES])}

    def produce(queue):
        for job, at in due.items():
            queue.put(job, at=at)

    return [at - due[job] for job, at in run(kind(), consumers, WAKES // consumers, produce)]


def main():
    for kind, run in (DelayQueue, in_threads), (AsyncDelayQueue, in_tasks):
        for consumers in 1, 4, 100:
            row, late = f"{kind.__name__} {consumers}", sorted(lateness(kind, run, consumers))
            print(f"{row} rate\t{jobs_a_second(kind, run, consumers)}")
            print(f"{row} median\t{statistics.median(late) * 1e3}")
            print(f"{row} tail\t{late[WAKES * 99 // 100] * 1e3}")


if __name__ == "__main__":
    main()
