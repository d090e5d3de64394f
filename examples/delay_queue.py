"""A delay queue: a worker thread gets each job when it falls due."""

from threading import Thread

from zset.queue import DelayQueue

queue = DelayQueue()
queue.put("ship the order")
queue.put("send the receipt", delay=0.1)
queue.put("cancel the unpaid order", delay=30 * 60)
queue.put("ask for a review", delay=24 * 60 * 60)


def work(jobs: int) -> None:
    for _ in range(jobs):
        print("doing:", queue.get())  # sleeps until a job is due


worker = Thread(target=work, args=[3])
worker.start()
queue.cancel("cancel the unpaid order")
queue.put("ask for a review", delay=0.2)  # putting a job again reschedules it
worker.join()
print("pending:", len(queue))
