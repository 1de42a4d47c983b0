"""What the stack is doing, as this machine can see it."""

import os
import time
from contextlib import closing, suppress

import redis

from ...config.home import Home
from ...config.settings import Settings
from ...config.settings_file import read_settings_file
from ...producers.delivery.losses import count_lost
from ...producers.delivery.relay_ledger import RelayLedger
from ...producers.history.due import count_histories_due
from ...shared import bus
from ...shared.bus.claims import store_claim
from ...shared.bus.health import ModelReport, ModelState, live_heartbeats, model_report
from ...shared.embedding.model import compiled_model
from ...shared.model.errors import AfterwordError, StoreDamaged
from ...shared.model.stages import Stage
from ...shared.protocol import keys
from ...shared.protocol.envelope import Caller, Envelope
from ...shared.protocol.upkeep import ReportStore, StoreFigures
from ...shared.rescrub.progress import Rules
from ...shared.store.damage import known_damage
from ...shared.store.database import open_database, transaction
from ...shared.store.transcripts import StoredLedger
from ...shared.views.report import store_report
from ..stack import processes
from ..stack.deployment import deployment_of
from ..stack.launch import last_launch
from ..stack.lifecycle import relay_answers
from .verdicts import Signs, StageState, StageStatus, Status, age_of, judge

_ANSWER_SECONDS = 3


def read_status(home: Home, settings: Settings, *, counts: bool = True, here: bool = False) -> Status:
    """Returns the stack's status. With `here`, only this machine's workers are judged.

    It reads in the pipeline's order, so that an event on its way is seen at least once.
    """
    deployment = deployment_of(home, settings)
    role, on_disk = (
        deployment.role,
        ModelState.COMPILED if compiled_model(settings) else ModelState.NOT_COMPILED,
    )
    model = ModelReport(name=settings.model, state=on_disk)
    status = Status(home=str(home.root), model=model, server=role.server, author=role.author)
    signs = Signs(role=role, supervised=bool(processes.supervisor(home)))
    if (last := last_launch(home)) and last.server == role.server:
        signs.launch = last
    _read_spool(home, status)
    if role.in_team:
        status.transcripts_due = len(RelayLedger(home).due()) if role.runs_relay else 0
        status.relay = StageState.OK if relay_answers(home) else StageState.STOPPED
        signs.spool_age = _spool_age(home, signs)
    report = None
    try:
        with closing(bus.connect(home, _ANSWER_SECONDS + 1, settings.redis_url)) as connection:
            _read_redis(connection, status, signs)
            if not role.keeps_store and not here:
                report = _ask_for_report(connection, status, signs, counts)
    except redis.RedisError as error:
        status.running = False
        status.problems.append(deployment.why_not_running(error))
    status.repositories_due = count_histories_due(home)
    status.lost_events = count_lost(home, None, stack_runs=status.running or signs.supervised)
    if role.keeps_store and home.database.exists():
        report = _read_store(home, status, signs, counts)
    if report:
        _take_report(status, report)
    elif not role.keeps_store or status.store_damaged:  # not known, which is not the same as none
        status.records, status.indexes = {}, {}
    if status.running:
        judge(home, status, signs, here=here)
    status.healthy = not status.problems
    return status


def _read_store(home: Home, status: Status, signs: Signs, counts: bool) -> StoreFigures | None:
    """Returns the store's report. That reads few pages, so damage that another process met counts too."""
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
    """Returns the scrubber's rules without this process's own patterns, which the workers may never get."""
    return Rules.current(read_settings_file(home).get("scrub_patterns", []))


def _read_spool(home: Home, status: Status) -> None:
    with suppress(OSError):
        status.spool = sum(name.endswith(".json") for name in os.listdir(home.spool))
        status.hook_failures = home.hook_failures.read_bytes().count(b"\n")


def _spool_age(home: Home, signs: Signs) -> float:
    """Returns the seconds that the oldest spooled event has waited while the relay could have sent it."""
    moments = [signs.launched_at]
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


def _ask_for_report(connection: bus.Redis, status: Status, signs: Signs, counts: bool) -> StoreFigures | None:
    if not any(beat.stage == Stage.QUERY for beat in signs.beats):
        return None
    with suppress(AfterwordError):
        asked = Envelope(ReportStore(counts=counts), Caller(author=status.author))
        return bus.ask(connection, asked, _ANSWER_SECONDS)
    status.problems.append(f"query gave no report of the store within {_ANSWER_SECONDS} s.")
    return None


def _take_report(status: Status, report: StoreFigures) -> None:
    status.transcripts_due += report.transcripts_due
    for stage, (backlog, age) in report.queues.items():
        status.stages[stage] = StageStatus(backlog=backlog, age=age_of(time.time() - age))
    status.set_aside, status.last_set_aside = report.set_aside, report.last_set_aside
    status.records, status.indexes = report.records or status.records, report.indexes or status.indexes
    status.pauses, status.rescrub = list(map(vars, report.pauses)), report.rescrub
