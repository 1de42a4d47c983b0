"""Counts and timings. Each worker adds its own to one hash in Redis, with its heartbeat."""

import math
import threading
from bisect import bisect_left
from collections import defaultdict

from ..protocol import keys
from . import Redis

BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120, math.inf)  # seconds
SUM = "sum"

Totals = dict[str, dict[str, dict[str, float]]]  # by measure, label and bucket


class Measures:
    """One worker's counts and timings that have not been sent to Redis yet."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._unsent: defaultdict[str, float] = defaultdict(float)

    def count(self, measure: str, label: str) -> None:
        with self._lock:
            self._unsent[f"{measure} {label} {SUM}"] += 1

    def time(self, measure: str, label: str, seconds: float) -> None:
        with self._lock:
            self._unsent[f"{measure} {label} {SUM}"] += max(0, seconds)
            self._unsent[f"{measure} {label} {BUCKETS[bisect_left(BUCKETS, seconds)]}"] += 1

    def send(self, pipeline: Redis) -> None:
        with self._lock:
            unsent, self._unsent = self._unsent, defaultdict(float)
        for name, amount in unsent.items():
            pipeline.hincrbyfloat(keys.MEASURES, name, amount)


def read_totals(connection: Redis) -> Totals:
    totals: Totals = {}
    for name, amount in connection.hgetall(keys.MEASURES).items():
        measure, label, bucket = name.decode().split(" ")
        totals.setdefault(measure, {}).setdefault(label, {})[bucket] = float(amount)
    return totals
