"""What each process reports about itself, for `status` and for finding lost work."""

import json
import time
from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated

from pydantic import BaseModel, GetPydanticSchema
from pydantic_core import core_schema

from .. import bus
from ..protocol import keys
from ..protocol.messages import validated
from . import Redis

BEAT_SECONDS = 2
RESTING_BEAT_SECONDS = 5
SILENT_SECONDS = 8  # without a beat for this long, a process counts as gone
# Describes an enum as a plain string, since the JSON API promises no fixed list of states.
AS_STRING = GetPydanticSchema(
    lambda enum, _: core_schema.no_info_after_validator_function(enum, core_schema.str_schema())
)


class Heartbeat(BaseModel):
    """A worker's sign of life. Its times are by Redis's clock, on which all machines agree."""

    stage: str
    pid: int
    at: float
    job: str | None
    error: str | None  # why its last job failed, if it did
    started: float
    machine: str
    host: str
    version: str
    preparing: bool  # it takes no work yet
    asleep: bool = False  # its last beat, until a job wakes it

    def is_silent(self, now: float) -> bool:
        return not self.asleep and now - self.at >= SILENT_SECONDS


class ModelState(StrEnum):
    PREPARING = "preparing"
    READY = "ready"
    FAILED = "failed"
    # What `status` finds on the disk while no stack runs.
    COMPILED = "compiled"
    NOT_COMPILED = "not compiled yet"


@dataclass(frozen=True, kw_only=True)
class ModelReport:
    """The embedding model, and whether it can be used."""

    name: str
    state: Annotated[ModelState, AS_STRING]
    reason: str | None = None
    identity: str | None = None
    runtime: str | None = None

    @property
    def has_failed(self) -> bool:
        return self.state is ModelState.FAILED


def heartbeats(connection: Redis) -> dict[bytes, Heartbeat]:
    found = connection.hgetall(keys.HEARTBEATS)
    return {name: Heartbeat.model_validate_json(beat) for name, beat in found.items()}


def live_heartbeats(connection: Redis) -> list[Heartbeat]:
    now = time.time() + bus.clock_offset(connection)
    return [beat for beat in heartbeats(connection).values() if not beat.is_silent(now)]


def model_report(connection: Redis) -> ModelReport | None:
    report = connection.get(keys.MODEL)
    return validated(ModelReport, json.loads(report)) if report else None
