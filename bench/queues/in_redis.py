"""Times jobs through a queue in Redis: all are put, and then workers do and acknowledge them.

Arguments: `arq`, `async` or `blocking`; the server's socket; and how many puts or jobs run at once.
arq needs an older redis-py than libzset does, so each side imports only its own.
"""

import asyncio
import itertools
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

JOBS, PAYLOAD = [f"job:{number:010}" for number in range(3000)], "x" * 100
done = []


async def at_once(count, work):
    await asyncio.gather(*(work(JOBS[first::count]) for first in range(count)))


async def with_arq(path, count):
    from arq.connections import ArqRedis
    from arq.worker import Worker, func

    async def put(jobs):
        for job in jobs:
            await client.enqueue_job("do", PAYLOAD, _job_id=job)

    async def do(context, payload):
        done.append((context["job_id"], payload))

    client = ArqRedis(unix_socket_path=path)
    quickest = {"poll_delay": 0, "keep_result": 0, "log_results": False, "burst": True}
    worker = Worker([func(do, name="do")], redis_pool=client, max_jobs=count, **quickest)
    times = [time.perf_counter()]
    await at_once(count, put)
    times.append(time.perf_counter())
    await worker.main()
    return [*times, time.perf_counter()]


async def with_tasks(path, count):
    from redis.asyncio import Redis
    from zset.redis import AsyncRedisDelayQueue

    async def put(jobs):
        for job in jobs:
            await queue.put(job, payload=PAYLOAD)

    async def work(_):
        with suppress(TimeoutError):
            while True:
                async with await queue.reserve(timeout=0) as lease:
                    done.append((lease.job, lease.payload))

    queue = AsyncRedisDelayQueue(Redis(unix_socket_path=path), "jobs", payloads=str)
    times = [time.perf_counter()]
    for step in put, work:
        await at_once(count, step)
        times.append(time.perf_counter())
    return times


async def with_threads(path, count):
    from redis import Redis
    from zset.redis import RedisDelayQueue

    def put(jobs):
        for job in jobs:
            queue.put(job, payload=PAYLOAD)

    def work(_):
        with suppress(TimeoutError):
            while True:
                with queue.reserve(timeout=0) as lease:
                    done.append((lease.job, lease.payload))

    queue = RedisDelayQueue(Redis(unix_socket_path=path), "jobs", payloads=str)
    times = [time.perf_counter()]
    with ThreadPoolExecutor(count) as pool:
        for step in put, work:
            list(pool.map(step, (JOBS[first::count] for first in range(count))))
            times.append(time.perf_counter())
    return times


def main(case, path, count):
    run = {"arq": with_arq, "async": with_tasks, "blocking": with_threads}[case]
    start, middle, end = asyncio.run(run(path, int(count)))
    if sorted(done) != list(zip(JOBS, itertools.repeat(PAYLOAD))):
        raise SystemExit(f"{case} did not do each job once")
    for label, seconds in ("put", middle - start), ("work", end - middle), ("both", end - start):
        print(f"{label}\t{len(JOBS) / seconds}")


if __name__ == "__main__":
    main(*sys.argv[1:])
