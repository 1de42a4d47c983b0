"""What the stack is doing, and whether each stage keeps up."""

import os
import time
from contextlib import closing, suppress
from dataclasses import dataclass, field
from typing import Any

import redis

from ..config.home import Home
from ..config.settings import Settings
from ..shared import bus, keys
from ..shared.embedding.model import compiled_model
from ..shared.errors import Unavailable
from ..shared.health import Heartbeat, ModelReport, ModelState, live_heartbeats, model_report
from ..shared.keys import Stage
from ..shared.store import schedule
from ..shared.store.database import Database, open_database, scalar, transaction
from ..shared.store.pauses import pauses_in_force
from . import processes
from .stack import last_launch

STALLED_SECONDS = 30
STARTING_SECONDS = 30
RESTART_SECONDS = 15  # a worker that has died is given this long to come back
_POLL_SECONDS = 0.1


@dataclass(kw_only=True)
class StageStatus:
    backlog: int = 0
    age: float = 0  # seconds that the oldest item has waited
    workers: int = 0
    state: str = "stopped"


@dataclass(kw_only=True)
class Status:
    running: bool = False
    healthy: bool = False
    problems: list[str] = field(default_factory=list)
    home: str
    stages: dict[str, StageStatus] = field(default_factory=lambda: {s.value: StageStatus() for s in Stage})
    model: ModelReport
    records: dict[str, int] = field(default_factory=lambda: {"total": 0})
    indexes: dict[str, int] = field(default_factory=lambda: {"keyword": 0, "vector": 0})
    spool: int = 0
    transcripts_due: int = 0
    set_aside: int = 0
    last_set_aside: str | None = None
    hook_failures: int = 0
    pauses: list[dict[str, Any]] = field(default_factory=list)


def read_status(home: Home, settings: Settings, *, counts: bool = True) -> Status:
    """Reads in the pipeline's order, so that an event on its way is seen at least once."""
    compiled = compiled_model(settings)
    model = ModelReport(name=settings.model, state="compiled" if compiled else "not compiled yet")
    status = Status(home=str(home.root), model=model)
    with suppress(OSError):
        status.spool = sum(name.endswith(".json") for name in os.listdir(home.spool))
        status.hook_failures = home.hook_failures.read_bytes().count(b"\n")
    beats: list[Heartbeat] = []
    progress: dict[bytes, bytes] = {}
    supervised = processes.supervisor(home) is not None
    try:
        with closing(bus.connect(home, 3)) as connection:
            _read_streams(connection, status)
            beats, progress = live_heartbeats(connection), connection.hgetall(keys.PROGRESS)
            status.model = model_report(connection) or ModelReport(
                name=model.name, state=ModelState.PREPARING
            )
            status.running = True
    except redis.RedisError:
        status.problems.append(
            f"redis does not answer. See {home.logs}." if supervised else _why_not_running(home)
        )
    if home.database.exists():
        with closing(open_database(home.database)) as db, transaction(db, write=False):
            _read_queues(db, status)
            _read_exceptions(db, status)
            if counts:
                _read_counts(db, status)
    if status.running:
        if not supervised:
            status.problems.append("supervisor has died, so nothing is restarted. Run `afterword up`.")
        _judge(home, status, beats, progress)
    status.healthy = not status.problems
    return status


def drain(home: Home, settings: Settings, timeout: float | None) -> None:
    """Returns once the model is ready and nothing waits at any stage. Fails as soon as that cannot happen."""
    began = last_whole = time.monotonic()
    was_idle = False
    while True:
        status = read_status(home, settings, counts=False)
        waiting = _waiting(status)
        states = {stage.state for stage in status.stages.values()}
        hopeless = states & {"stalled", "suspended"} or status.model.state == ModelState.FAILED
        if status.healthy or "starting" in states:
            last_whole = time.monotonic()
        if hopeless or time.monotonic() - last_whole > RESTART_SECONDS:
            raise Unavailable(" ".join(status.problems))
        # Twice, since the end of a turn sends new work back to the start.
        if (idle := status.healthy and not waiting) and was_idle:
            return
        was_idle = idle
        if not idle and timeout is not None and time.monotonic() - began > timeout:
            raise Unavailable(f"Not drained after {timeout:g} s: {', '.join(waiting + status.problems)}.")
        time.sleep(_POLL_SECONDS if time.monotonic() - began < 10 else 5 * _POLL_SECONDS)


def _waiting(status: Status) -> list[str]:
    counts = {"spool": status.spool, "transcripts": status.transcripts_due}
    counts |= {name: stage.backlog for name, stage in status.stages.items() if name != Stage.QUERY}
    model = [] if status.model.state == ModelState.READY else [f"the model is {status.model.state}"]
    return [f"{count} in {name}" for name, count in counts.items() if count] + model


def _why_not_running(home: Home) -> str:
    if home.start_error.exists():
        return f"The stack is not running. Its last start failed: {home.start_error.read_text()}"
    if home.stopped_marker.exists():
        return "The stack is not running, and hooks only spool until `afterword up`."
    return "The stack is not running. It starts on demand, or with `afterword up`."


def _read_streams(connection: bus.Redis, status: Status) -> None:
    pipeline = connection.pipeline(transaction=False)
    pipeline.xlen(keys.EVENTS).xpending(keys.EVENTS, keys.GROUP).hkeys(keys.SCRUBBED)
    pipeline.xlen(keys.REQUESTS).xrange(keys.REQUESTS, count=1)
    length, pending, scrubbed, requests, oldest_request = pipeline.execute(raise_on_error=False)
    handed_out = pending["pending"] if isinstance(pending, dict) else 0  # an error until the intake has run

    def note(stage: Stage, backlog: int, oldest: bytes | None) -> None:
        if backlog > 0:
            status.stages[stage] = StageStatus(
                backlog=backlog, age=_age(bus.entry_time(oldest)) if oldest else 0
            )

    if length > handed_out:
        undelivered = connection.xrange(keys.EVENTS, b"(" + pending["max"] if handed_out else "-", count=1)
        note(Stage.INTAKE, length - handed_out, undelivered[0][0] if undelivered else None)
    if handed_out:
        # Every pending entry counts somewhere, even if it moved between two of the reads above.
        note(Stage.SCRUB, handed_out - len(scrubbed), pending["min"])
        note(Stage.DEDUP, len(scrubbed), min(scrubbed, default=None))
    note(Stage.QUERY, requests, oldest_request[0][0] if oldest_request else None)


def _read_queues(db: Database, status: Status) -> None:
    status.transcripts_due = scalar(db, "SELECT count(*) FROM transcripts WHERE due > 0")
    for stage, table in ((Stage.INDEX, "index_queue"), (Stage.EMBED, "embed_queue")):
        backlog, oldest = db.execute(f"SELECT count(*), min(queued_at) FROM {table}").fetchone()
        status.stages[stage] = StageStatus(backlog=backlog, age=_age(oldest) if backlog else 0)
    waiting, since = schedule.backlog(db)
    status.stages[Stage.CONSOLIDATE] = StageStatus(backlog=waiting, age=_age(since) if since else 0)


def _read_exceptions(db: Database, status: Status) -> None:
    status.pauses = pauses_in_force(db)
    status.set_aside = scalar(db, "SELECT count(*) FROM set_aside")
    latest = db.execute("SELECT reason FROM set_aside ORDER BY rowid DESC LIMIT 1").fetchone()
    status.last_set_aside = latest and latest[0]


def _read_counts(db: Database, status: Status) -> None:
    by_kind: dict[str, int] = dict(
        db.execute("SELECT kind, count(*) FROM records WHERE state = 'current' GROUP BY kind").fetchall()
    )
    status.records = {"total": sum(by_kind.values())} | by_kind
    queued = scalar(
        db, "SELECT count(DISTINCT seq) FROM index_queue JOIN records USING (seq) WHERE state = 'current'"
    )
    status.indexes = {
        "keyword": status.records["total"] - queued,
        "vector": scalar(db, "SELECT count(*) FROM pieces"),
    }


def _judge(home: Home, status: Status, beats: list[Heartbeat], progress: dict[bytes, bytes]) -> None:
    launch = last_launch(home)
    launched_at, pools = (launch.at, launch.pools) if launch else (0, {})
    for name, stage in status.stages.items():
        alive = [beat for beat in beats if beat.stage == name and processes.is_alive(beat.pid)]
        stage.workers = len(alive)
        quiet = _age(max(launched_at, float(progress.get(name.encode(), 0))))
        waits_for_model = (name == Stage.EMBED and status.model.state != ModelState.READY) or (
            name == Stage.CONSOLIDATE and status.model.state == ModelState.PREPARING
        )
        error = next((beat.error for beat in alive if beat.error), None)
        if any(processes.is_suspended(beat.pid) for beat in alive):
            stage.state, why = "suspended", "its process is stopped"
        elif stage.workers < pools.get(name, 1):
            stage.state = "starting" if _age(launched_at) < STARTING_SECONDS else "down"
            why = f"{stage.workers} of {pools.get(name, 1)} workers answer"
        elif min(stage.age, quiet) > STALLED_SECONDS and not waits_for_model:
            stage.state, why = "stalled", f"{stage.backlog} wait, and nothing has finished for {quiet:.0f} s"
        elif error and stage.backlog:
            stage.state, why = "failing", error
        else:
            stage.state = "ok"
            continue
        status.problems.append(f"{name} is {stage.state}: {why}. See {home.logs / name}-0.log.")
    if status.model.state == ModelState.FAILED:
        status.problems.append(
            f"embed cannot get the model {status.model.name}: {status.model.reason} "
            "Search runs on keywords. Check the `model` setting and the network, then `afterword up`."
        )


def _age(since: float) -> float:
    return round(max(0, time.time() - since), 1)
