"""A durable delay queue: a worker thread does each job when it falls due, at least once."""

import tempfile
from contextlib import suppress
from pathlib import Path
from threading import Thread

from zset.queue import DelayQueue, ShutDown


def work(queue: DelayQueue[str, str]) -> None:
    with suppress(ShutDown):
        while True:
            # This sleeps until a job is due. Unless the block succeeds, the job comes back.
            with queue.reserve(lease=60) as lease:
                if lease.job == "send the receipt" and lease.attempt == 1:
                    print("the mail server is busy")
                    lease.retry(delay=0.05)
                    continue
                print(f"doing: {lease.job} ({lease.payload})")
            if len(queue) == 1:
                queue.shutdown()  # a service would call this from its SIGTERM handler


with tempfile.TemporaryDirectory() as folder:
    path = Path(folder, "jobs.zset")
    with DelayQueue.open(path, payloads=str) as queue:
        queue.put("ship the order", payload="2 books")
        queue.put("send the receipt", payload="tom@example.com", delay=0.05)
        queue.put("cancel the unpaid order", delay=30 * 60)
        queue.put("ask for a review", delay=24 * 60 * 60)

    with DelayQueue.open(path) as queue:  # as after a restart
        queue.cancel("cancel the unpaid order")
        worker = Thread(target=work, args=[queue])
        worker.start()
        worker.join()
        print("pending:", [job for job, _ in queue.items()])
