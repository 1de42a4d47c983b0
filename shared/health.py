"""What each process reports about itself, for `status` and for finding lost work."""

import json
import time
from dataclasses import dataclass
from enum import StrEnum

from . import keys
from .bus import Redis

BEAT_SECONDS = 2
SILENT_SECONDS = 8  # without a beat for this long, a process counts as gone


@dataclass(frozen=True, kw_only=True)
class Heartbeat:
    stage: str
    pid: int
    at: float
    job: str | None
    error: str | None  # why its last piece of work failed, if it did


class ModelState(StrEnum):
    PREPARING = "preparing"
    READY = "ready"
    FAILED = "failed"


@dataclass(frozen=True, kw_only=True)
class ModelReport:
    name: str
    state: str
    reason: str | None = None
    identity: str | None = None
    runtime: str | None = None


def live_heartbeats(connection: Redis) -> list[Heartbeat]:
    beats = [Heartbeat(**json.loads(beat)) for beat in connection.hvals(keys.HEARTBEATS)]
    return [beat for beat in beats if time.time() - beat.at < SILENT_SECONDS]


def model_report(connection: Redis) -> ModelReport | None:
    report = connection.get(keys.MODEL)
    return ModelReport(**json.loads(report)) if report else None
