"""The intake: hands new entries to the scrub pool, and hands out again what a dead worker left."""

import signal
import sqlite3
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial

from ...producers.delivery.losses import tidy_marks
from ...producers.delivery.payloads import Item
from ...producers.delivery.publisher import Publisher
from ...producers.knowledge.watching import Watcher
from ...shared import bus
from ...shared.model.errors import StoreDamaged
from ...shared.model.location import Location
from ...shared.model.stages import Stage
from ...shared.protocol import keys
from ...shared.protocol.envelope import Caller, Envelope
from ...shared.protocol.messages import Request, Result
from ...shared.rescrub.progress import Rules, follow_rules, has_stale_backup, is_running
from ...shared.store import schedule
from ...shared.store.damage import naming_damage
from ...shared.store.database import open_database
from ...shared.store.queues import has_undone
from ...shared.store.transcripts import StoredLedger
from ..base.backfill import PATIENCE_SECONDS, POLL_SECONDS, SWEEP_SECONDS, Backfill
from ..base.histories import HistoryReader
from ..base.pool import enqueue, queue_of, wake
from ..base.runtime import Runtime
from .keeper import Keeper

ENTRIES_PER_JOB = 64
TICK_SECONDS = 2
LOST_AFTER_SECONDS = 4
_CONSUMER = (keys.GROUP, Stage.INTAKE.value)  # the stream's group, and this process's name in it
_SHORT_QUEUE = 8
_GATHER_SECONDS = 0.05  # for each job that waits


class Intake:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._redis = runtime.redis
        self._knowledge = Watcher(runtime.home, runtime.role)

    def run(self) -> None:
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        try:
            self._serve()
        finally:
            self._runtime.before_exit()

    def _serve(self) -> None:
        bus.ensure_group(self._redis, keys.EVENTS)
        with self._outlasting_damage():  # before any event is handed out, while a fresh store is still empty
            self._follow_rules(with_backups=True)
        if not self._runtime.role.in_team:  # or else it is the relay's work
            Keeper(self._runtime).start()
            self._runtime.in_background(self._backfill)
            self._runtime.in_background(self._read_histories)
        self._runtime.start_heartbeat()
        last_tick = 0.0
        while True:
            self._dispatch_new()
            if time.monotonic() - last_tick >= TICK_SECONDS:
                last_tick = time.monotonic()
                self._dispatch_lost()
                with self._outlasting_damage():
                    self._follow_rules()
                    self._wake_pools()
                    self._knowledge.tick(self._runtime.db, self._redis)

    @contextmanager
    def _outlasting_damage(self) -> Iterator[None]:
        """Ignores damage to the store, so that writes still reach the stage that can tell them of it."""
        with suppress(StoreDamaged), naming_damage(self._runtime.home.database):
            yield

    def _backfill(self) -> None:
        while True:
            with self._outlasting_damage(), closing(open_database(self._runtime.home.database)) as db:
                self._backfill_from(StoredLedger(db))
            time.sleep(SWEEP_SECONDS)

    def _backfill_from(self, ledger: StoredLedger) -> None:
        def publish(items: Iterable[Item]) -> None:
            Publisher(self._redis, urgent=True, patience=PATIENCE_SECONDS).publish(items)

        backfill, next_tidying = Backfill(self._runtime.home, ledger, publish), 0.0
        while True:
            backfill.step()
            if time.monotonic() >= next_tidying:
                tidy_marks(self._runtime.home, ledger)
                next_tidying = time.monotonic() + SWEEP_SECONDS
            self._redis.blpop([keys.CATCH_UP], self._runtime.paced(POLL_SECONDS))

    def _read_histories(self) -> None:
        """Has a thread of its own, so that no transcript waits behind a long history."""
        home, settings = self._runtime.home, self._runtime.settings
        connection = bus.connect(home, 2 * PATIENCE_SECONDS)

        def send(location: Location, request: Request[Result]) -> Result:
            return bus.ask(connection, Envelope(request, Caller(location=location)), PATIENCE_SECONDS)

        reader = HistoryReader(home, settings, lambda location: partial(send, location))
        while True:
            reader.step()
            connection.blpop([keys.HISTORY_DUE], SWEEP_SECONDS)

    def _follow_rules(self, *, with_backups: bool = False) -> None:
        """Has the consolidate pool scrub the store again, if the rules have become stricter."""
        db, rules = self._runtime.db, Rules.current(self._runtime.current_scrubber.patterns)
        with suppress(sqlite3.OperationalError):  # a busy store is asked again at the next tick
            is_stale = with_backups and not is_running(db) and has_stale_backup(self._runtime.home, rules)
            follow_rules(db, rules, regardless=is_stale)

    def _wake_pools(self) -> None:
        db = self._runtime.db
        if has_undone(db):
            self._runtime.note_activity()
            wake(self._redis, Stage.INDEX)
        with suppress(sqlite3.OperationalError):  # a busy store is asked again at the next tick
            schedule.request_if_overdue(db, self._runtime.settings.consolidate_minutes * 60)
        if schedule.backlog(db)[0]:
            wake(self._redis, Stage.CONSOLIDATE)
        else:
            # Work can come due with an old date on it, so a stall counts from when none was waiting.
            self._runtime.note_progress(Stage.CONSOLIDATE)

    def _dispatch_new(self) -> None:
        patience = self._runtime.paced(TICK_SECONDS) * 1000
        streams = self._redis.xreadgroup(*_CONSUMER, {keys.EVENTS: ">"}, ENTRIES_PER_JOB, patience)
        if streams:
            enqueue(self._redis, Stage.SCRUB, [entry_id.decode() for entry_id, _ in streams[0][1]])
            self._runtime.succeeded()
            # A job costs more than its event, so while the pools are behind, entries gather first.
            if len(streams[0][1]) < ENTRIES_PER_JOB:
                time.sleep(_GATHER_SECONDS * min(max(0, self._jobs_waiting() - 1), _SHORT_QUEUE))

    def _jobs_waiting(self) -> int:
        return sum(queue_of(self._redis, stage).count for stage in (Stage.SCRUB, Stage.DEDUP))

    def _dispatch_lost(self) -> None:
        """Hands out again what dead workers left, one entry to a job, so that a deadly one takes no other."""
        if self._jobs_waiting() > _SHORT_QUEUE:
            return  # they are waiting, not lost
        idle = LOST_AFTER_SECONDS * 1000
        pending = self._redis.xpending_range(
            keys.EVENTS, keys.GROUP, "-", "+", 4 * ENTRIES_PER_JOB, idle=idle
        )
        if ids := [entry["message_id"] for entry in pending]:
            for entry_id in self._redis.xclaim(keys.EVENTS, *_CONSUMER, idle, ids, justid=True):
                scrubbed = self._redis.hexists(keys.SCRUBBED, entry_id)
                enqueue(self._redis, Stage.DEDUP if scrubbed else Stage.SCRUB, [entry_id.decode()])


if __name__ == "__main__":
    Intake(Runtime(Stage.INTAKE)).run()
