"""The same queue on SQLite: each call is one statement, and so one transaction."""

import itertools
import sqlite3
import time

SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA cache_size = -500000;
CREATE TABLE jobs (
    job TEXT PRIMARY KEY, due REAL, arrival INTEGER, attempts INTEGER, lease INTEGER
) WITHOUT ROWID;
CREATE INDEX by_due ON jobs (due, arrival);
"""
PUT = """
INSERT INTO jobs VALUES (?1, ?2, ?3, 0, NULL)
ON CONFLICT (job) DO UPDATE SET due = ?2, arrival = ?3, attempts = 0, lease = NULL
"""
RESERVE = """
UPDATE jobs SET due = ?2, arrival = ?3, attempts = attempts + 1, lease = ?3
WHERE job = (SELECT job FROM jobs WHERE due <= ?1 ORDER BY due, arrival LIMIT 1)
RETURNING job, attempts, lease
"""


class Lease:
    def __init__(self, database, job, attempt, token):
        self.database, self.job, self.attempt, self.token = database, job, attempt, token

    def ack(self):
        statement = "DELETE FROM jobs WHERE job = ? AND lease = ?"
        return self.database.execute(statement, (self.job, self.token)).rowcount == 1


class SQLiteQueue:
    def __init__(self, path, pending):
        self.database, self.numbers = sqlite3.connect(path, isolation_level=None), itertools.count()
        self.database.executescript(SCHEMA)
        self.database.execute("BEGIN")
        self.database.executemany(PUT, ((job, at, next(self.numbers)) for job, at in pending))
        self.database.execute("COMMIT")
        self.database.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def put(self, job, *, delay):
        self.database.execute(PUT, (job, time.time() + delay, next(self.numbers)))

    def reserve(self, lease=30):
        now = time.time()
        [row] = self.database.execute(RESERVE, (now, now + lease, next(self.numbers)))
        return Lease(self.database, *row)

    def peek(self):
        statement = "SELECT job, due FROM jobs ORDER BY due, arrival LIMIT 1"
        return self.database.execute(statement).fetchone()

    def due_at(self, job):
        return self.database.execute("SELECT due FROM jobs WHERE job = ?", (job,)).fetchone()[0]

    def __len__(self):
        return self.database.execute("SELECT count(*) FROM jobs").fetchone()[0]

    def close(self):
        self.database.close()
