"""What the stack is doing, as this machine can see it."""

import os
import time
from contextlib import closing, suppress
from typing import Any

import redis

from ...config.home import Home
from ...config.membership import Part, author_of, membership, parts_of
from ...config.settings import Settings
from ...config.settings_file import read_settings_file
from ...producers.delivery.losses import count_lost
from ...producers.delivery.relay_ledger import RelayLedger
from ...shared import bus
from ...shared.bus.claims import store_claim
from ...shared.bus.health import ModelReport, ModelState, live_heartbeats, model_report
from ...shared.embedding.model import compiled_model
from ...shared.model.errors import AfterwordError, StoreDamaged
from ...shared.model.stages import Stage
from ...shared.protocol import keys
from ...shared.protocol.envelope import Caller, Envelope
from ...shared.protocol.upkeep import ReportStore
from ...shared.rescrub.progress import Rules
from ...shared.store.damage import known_damage
from ...shared.store.database import open_database, transaction
from ...shared.store.transcripts import StoredLedger
from ...shared.views.report import store_report
from ..stack import processes
from ..stack.joining import why_unreachable
from ..stack.launch import last_launch
from ..stack.lifecycle import relay_answers
from .verdicts import Signs, StageStatus, Status, age_of, judge

_ANSWER_SECONDS = 3

Fields = dict[str, Any]


def read_status(home: Home, settings: Settings, *, counts: bool = True, here: bool = False) -> Status:
    """Reads in the pipeline's order, so that an event on its way is seen at least once.

    With `here`, only this machine's workers are judged.
    """
    compiled, parts = compiled_model(settings), parts_of(home, settings)
    model = ModelReport(name=settings.model, state="compiled" if compiled else "not compiled yet")
    status = Status(
        home=str(home.root), model=model, server=settings.server, author=author_of(home, settings)
    )
    signs = Signs(machine=membership(home, settings).machine, supervised=bool(processes.supervisor(home)))
    if (last := last_launch(home)) and last.server == settings.server:
        signs.launch = last
    _read_spool(home, status)
    if settings.server:
        status.transcripts_due = len(RelayLedger(home).due()) if Part.RELAY in parts else 0
        status.relay = "ok" if relay_answers(home) else "stopped"
        signs.spool_stands_for = _spool_stands_for(home, signs)
    report = None
    try:
        with closing(bus.connect(home, _ANSWER_SECONDS + 1, settings.redis_url)) as connection:
            _read_redis(connection, status, signs)
            if Part.STORE not in parts and not here:
                report = _ask_for_report(connection, status, signs, counts)
    except redis.RedisError as error:
        status.running = False
        status.problems.append(_why_no_redis(home, settings, signs, error))
    status.lost_events = count_lost(home, None, stack_runs=status.running or signs.supervised)
    if Part.STORE in parts and home.database.exists():
        report = _read_store(home, status, signs, counts)
    if report:
        _take_report(status, report)
    elif Part.STORE not in parts or status.store_damaged:  # not known, which is not the same as none
        status.records, status.indexes = {}, {}
    if status.running:
        judge(home, parts, status, signs, here=here)
    status.healthy = not status.problems
    return status


def _read_store(home: Home, status: Status, signs: Signs, counts: bool) -> Fields | None:
    """Reads few of the store's pages, so it also reports damage that another process has met."""
    report, damage = None, known_damage(home.database)
    try:
        with closing(open_database(home.database)) as db, transaction(db, write=False):
            report = store_report(db, status.author, counts=counts, rules=_rules_in_file(home))
            if status.lost_events:
                stack_runs = status.running or signs.supervised
                status.lost_events = count_lost(home, StoredLedger(db), stack_runs=stack_runs)
    except StoreDamaged as error:
        damage = error
    if damage:
        status.store_damaged = True
        status.problems.insert(0, str(damage))
    return report


def _rules_in_file(home: Home) -> Rules:
    """A pattern in this process's environment is left out, since the workers may never hear of it."""
    return Rules.current(read_settings_file(home).get("scrub_patterns", []))


def _why_no_redis(home: Home, settings: Settings, signs: Signs, error: redis.RedisError) -> str:
    if settings.server:
        return f"{why_unreachable(settings, error)} Hooks spool meanwhile."
    if (last := last_launch(home)) and last.server:
        return f"This home uses the Redis at {last.server}, but this process has no `redis_url`."
    if signs.supervised:
        return f"redis does not answer. See {home.logs}."
    if home.start_error.exists():
        return f"The stack is not running. Its last start failed: {home.start_error.read_text()}"
    if home.is_down():
        return "The stack is not running, and hooks only spool until `afterword up`."
    return "The stack is not running. It starts on demand, or with `afterword up`."


def _read_spool(home: Home, status: Status) -> None:
    with suppress(OSError):
        status.spool = sum(name.endswith(".json") for name in os.listdir(home.spool))
        status.hook_failures = home.hook_failures.read_bytes().count(b"\n")


def _spool_stands_for(home: Home, signs: Signs) -> float:
    """The seconds that its oldest event has waited while the relay could have sent it."""
    moments = [signs.launch.at if signs.launch else 0]
    with suppress(OSError):
        moments.append(home.relay_progress.stat().st_mtime)
    with suppress(OSError, ValueError):
        return age_of(max(*moments, min(home.spool.glob("*.json")).stat().st_mtime))
    return 0


def _read_redis(connection: bus.Redis, status: Status, signs: Signs) -> None:
    signs.clock_offset = bus.clock_offset(connection)
    _read_streams(connection, status, signs.clock_offset)
    signs.beats = live_heartbeats(connection)
    signs.progress = {name.decode(): float(at) for name, at in connection.hgetall(keys.PROGRESS).items()}
    status.model = model_report(connection) or ModelReport(name=status.model.name, state=ModelState.PREPARING)
    status.store_host = claim.host if (claim := store_claim(connection)) else None
    status.running = True


def _read_streams(connection: bus.Redis, status: Status, clock_offset: float) -> None:
    pipeline = connection.pipeline(transaction=False)
    pipeline.xlen(keys.EVENTS).xpending(keys.EVENTS, keys.GROUP).hkeys(keys.SCRUBBED)
    pipeline.xlen(keys.HOOKS).xlen(keys.READS).xrange(keys.HOOKS, count=1).xrange(keys.READS, count=1)
    length, pending, scrubbed, hooks, reads, first_hook, first_read = pipeline.execute(raise_on_error=False)
    if isinstance(length, Exception):  # such as a missing password
        raise length
    handed_out = pending["pending"] if isinstance(pending, dict) else 0  # an error until the intake has run

    def note(stage: Stage, backlog: int, oldest: bytes | None) -> None:
        if backlog > 0:
            age = age_of(bus.entry_time(oldest) - clock_offset) if oldest else 0
            status.stages[stage] = StageStatus(backlog=backlog, age=age)

    if length > handed_out:
        undelivered = connection.xrange(keys.EVENTS, b"(" + pending["max"] if handed_out else "-", count=1)
        note(Stage.INTAKE, length - handed_out, undelivered[0][0] if undelivered else None)
    if handed_out:
        # Every pending entry counts somewhere, even if it moved between two of the reads above.
        note(Stage.SCRUB, handed_out - len(scrubbed), pending["min"])
        note(Stage.DEDUP, len(scrubbed), min(scrubbed, default=None))
    note(Stage.QUERY, hooks + reads, min((entry_id for entry_id, _ in first_hook + first_read), default=None))


def _ask_for_report(connection: bus.Redis, status: Status, signs: Signs, counts: bool) -> Fields | None:
    if not any(beat.stage == Stage.QUERY for beat in signs.beats):
        return None
    with suppress(AfterwordError):
        asked = Envelope(ReportStore(counts=counts), Caller(author=status.author))
        return bus.ask(connection, asked, _ANSWER_SECONDS)
    status.problems.append(f"query gave no report of the store within {_ANSWER_SECONDS} s.")
    return None


def _take_report(status: Status, report: Fields) -> None:
    status.transcripts_due += report["transcripts_due"]
    for stage, (backlog, age) in report["queues"].items():
        status.stages[stage] = StageStatus(backlog=backlog, age=age_of(time.time() - age))
    for name in ("pauses", "set_aside", "last_set_aside", "records", "indexes", "rescrub"):
        setattr(status, name, report.get(name, getattr(status, name)))
