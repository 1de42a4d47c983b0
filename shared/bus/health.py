"""What each process reports about itself, for `status` and for finding lost work."""

import json
import time
from dataclasses import dataclass, fields
from enum import StrEnum
from typing import Any

from .. import bus
from ..protocol import keys
from . import Redis

BEAT_SECONDS = 2
SILENT_SECONDS = 8  # without a beat for this long, a process counts as gone


@dataclass(frozen=True, kw_only=True)
class Heartbeat:
    """Its times are by Redis's clock, on which all machines agree."""

    stage: str
    pid: int
    at: float
    job: str | None
    error: str | None  # why its last piece of work failed, if it did
    started: float = 0
    machine: str = ""
    host: str = ""
    version: str = ""
    preparing: bool = False  # it takes no work yet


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


def heartbeats(connection: Redis) -> dict[bytes, Heartbeat]:
    found = connection.hgetall(keys.HEARTBEATS)
    return {name: Heartbeat(**_known(Heartbeat, beat)) for name, beat in found.items()}


def live_heartbeats(connection: Redis) -> list[Heartbeat]:
    now = time.time() + bus.clock_offset(connection)
    return [beat for beat in heartbeats(connection).values() if now - beat.at < SILENT_SECONDS]


def model_report(connection: Redis) -> ModelReport | None:
    report = connection.get(keys.MODEL)
    return ModelReport(**_known(ModelReport, report)) if report else None


def _known(kind: type, wire: bytes) -> dict[str, Any]:
    """A newer version on another machine may say more."""
    given = json.loads(wire)
    return {each.name: given[each.name] for each in fields(kind) if each.name in given}
