"""Puts and works on jobs until it is killed. Arguments: a queue's file, a first job, and `sync`.

It prints each event once its call has returned, but `done` before the ack.
"""

import itertools
import os
import sys
from threading import Thread

from zset.queue import DelayQueue

queue = DelayQueue.open(sys.argv[1], sync=sys.argv[3] == "True", members=int, payloads=str)


def report(event, job):
    os.write(1, f"{event} {job}\n".encode())


def work():
    while True:
        lease = queue.reserve(lease=0.05)
        if lease.payload != str(lease.job) * 100:
            report("garbled", lease.job)
        if lease.job % 7 == 0 and lease.attempt == 1:
            lease.retry(0.001)
            continue
        report("done", lease.job)
        if lease.ack():
            report("acked", lease.job)


for _ in range(2):
    Thread(target=work, daemon=True).start()
for job in itertools.count(int(sys.argv[2])):
    queue.put(job, payload=str(job) * 100, delay=job % 3 / 1000)
    report("put", job)
