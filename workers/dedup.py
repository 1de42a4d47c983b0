"""The dedup pool: commits scrubbed entries to SQLite, and only then lets Redis drop them."""

import json
from collections import Counter
from typing import Any

from ..producers.delivery.marks import clear_marks
from ..producers.delivery.pause_board import post_pauses
from ..producers.delivery.payloads import Item, scrub_items
from ..producers.delivery.project_board import post_projects
from ..producers.history.due import note_due
from ..shared import bus
from ..shared.memory.context import RequestContext
from ..shared.memory.observations import ObservationWriter
from ..shared.memory.projects.mix_ups import read_upgraded_checkouts
from ..shared.model.errors import AfterwordError, Unavailable
from ..shared.model.stages import Stage
from ..shared.protocol import keys
from ..shared.protocol.changes import Forget
from ..shared.protocol.commits import StoreCommits
from ..shared.protocol.envelope import Envelope
from ..shared.protocol.feedback import Pause, Resume
from ..shared.protocol.merging import Merge
from ..shared.protocol.messages import Request
from ..shared.protocol.projects import Regrouping
from ..shared.protocol.replies import WireReply, failure
from ..shared.scrub import Scrubber
from ..shared.store import imports, schedule
from ..shared.store.database import reporting_progress, savepoint, transaction
from ..shared.store.projects import projects_stamp
from ..shared.store.queues import count_waiting_for_index, queue_receipt
from ..shared.store.transcripts import count_due
from .base.pool import PASSING_FAULTS, PoolWorker, wake
from .base.process import log
from .base.storing import ItemStorer
from .handlers.writes import WRITES

_CHANGE_BOARDS = (Pause, Resume, Merge, Forget, Regrouping)
# Their records wait behind live events, and so must their receipts.
_BULK = (Merge, Regrouping, StoreCommits)
# An import goes on without waiting for the keyword index, whose commits cost less when they are few.
_WORTH_A_COMMIT, _MOST_AHEAD = 500, 2_000  # records that wait for it


class DedupWorker(PoolWorker):
    stage = Stage.DEDUP

    def prepare(self) -> None:
        with transaction(self.runtime.db):
            read_upgraded_checkouts(self.runtime.db)
        self._posted: object = None
        self._post_boards(changed=True)

    def handle(self, ids: list[str]) -> None:
        redis, db = self.runtime.redis, self.runtime.db
        found = zip(ids, redis.hmget(keys.SCRUBBED, ids) if ids else [], strict=True)
        if not (entries := {entry_id: json.loads(entry) for entry_id, entry in found if entry}):
            return
        self._early_receipts: list[tuple[str, WireReply]] = []
        with transaction(db):
            requests = [self._commit(entry) for entry in entries.values()]
            # Before any receipt can be sent.
            self._post_boards(changed=any(isinstance(each, _CHANGE_BOARDS) for each in requests))
        for reply_key, reply in self._early_receipts:
            bus.answer(redis, reply_key, json.dumps(reply))
        clear_marks(self.runtime.home, (entry["delivery"] for entry in entries.values()))
        for entry_id in entries:
            self.runtime.measures.time(
                "latency", "stored", self.runtime.redis_time() - bus.entry_time(entry_id)
            )
        pipeline = redis.pipeline()
        pipeline.xack(keys.EVENTS, keys.GROUP, *entries).xdel(keys.EVENTS, *entries).hdel(
            keys.SCRUBBED, *entries
        )
        if count_due(db):
            pipeline.lpush(keys.CATCH_UP, 1).ltrim(keys.CATCH_UP, 0, 0)
        pipeline.execute()
        is_awaited = len(self._early_receipts) < len(entries)
        if is_awaited or count_waiting_for_index(db, _WORTH_A_COMMIT) == _WORTH_A_COMMIT:
            wake(redis, Stage.INDEX)
        if schedule.backlog(db)[0]:
            wake(redis, Stage.CONSOLIDATE)

    def _post_boards(self, *, changed: bool) -> None:
        """Tells a team's other machines which projects it has, and what is paused."""
        redis, db = self.runtime.redis, self.runtime.db
        if self.runtime.role.in_team and (changed or projects_stamp(db) != self._posted):
            post_pauses(redis, db)
            post_projects(redis, db)
            self._posted = projects_stamp(db)

    def _commit(self, entry: dict[str, Any]) -> Request[Any] | None:
        """Stores an entry's events or makes its write, queues the receipt, and returns the write if any."""
        runtime, request = self.runtime, None
        # A scrub pool on another machine knows only its own patterns. These may be secret, so they stay here.
        is_foreign = (
            entry.get("scrubbed_on") != runtime.role.machine and runtime.current_scrubber.has_own_patterns
        )
        scrubber = runtime.scrubber if is_foreign else None
        if "envelope" in entry:
            request, reply = self._write(entry, scrubber)
        else:
            if entry.get("more"):
                imports.note_importing(runtime.db)
            items = scrub_items(entry["delivery"], entry["items"], scrubber) if scrubber else entry["items"]
            reply = entry.get("refusal", {}) | self._store(entry, items)
            if not (entry["urgent"] or entry.get("more")):
                imports.note_import_ended(runtime.db)
        if reply and entry.get("more") and count_waiting_for_index(runtime.db, _MOST_AHEAD) < _MOST_AHEAD:
            self._early_receipts.append((entry["reply"], reply))
        elif reply and entry["reply"]:
            queue_receipt(
                runtime.db, entry["reply"], reply, urgent=entry["urgent"] and not isinstance(request, _BULK)
            )
        return request

    def _write(
        self, entry: dict[str, Any], scrubber: Scrubber | None
    ) -> tuple[Request[Any] | None, WireReply | None]:
        runtime = self.runtime
        if runtime.redis_time() > entry["deadline"]:
            return None, failure(Unavailable("The write was not made in time."))
        try:
            envelope = Envelope.from_wire(entry["envelope"], scrubber)
            context = RequestContext(
                db=runtime.db,
                settings=runtime.settings,
                role=runtime.role,
                scrubber=runtime.scrubber,
                caller=runtime.signed(envelope.caller),
                key=envelope.key,
                reply_to=entry["reply"] or None,
            )
            with savepoint(runtime.db), reporting_progress(runtime.db, runtime.succeeded):
                return envelope.request, WRITES.handle(context, envelope.request)
        except PASSING_FAULTS:
            raise
        except AfterwordError as error:
            return None, failure(type(error)(runtime.scrubber.text(str(error))))
        except Exception as error:
            log.exception("a write failed")
            runtime.measures.count("failures", self.stage)
            return None, failure(
                AfterwordError(f"The write failed ({type(error).__name__}); see the dedup log.")
            )

    def _store(self, entry: dict[str, Any], items: list[Item]) -> WireReply:
        runtime = self.runtime
        writer = ObservationWriter(
            runtime.db, urgent=entry["urgent"], earlier_wordings=entry.get("earlier_wordings")
        )
        storer = ItemStorer(runtime.db, writer, runtime.role.author, runtime.role)
        results = Counter(storer.store_batch(items, entry["delivery"]))
        if runtime.settings.capture_commits and not runtime.role.in_team:  # or else it is the relay's work
            for event, root in writer.boundaries:
                if note_due(runtime.home, root, event.folder, event.project):
                    runtime.redis.pipeline().lpush(keys.HISTORY_DUE, 1).ltrim(
                        keys.HISTORY_DUE, 0, 0
                    ).execute()
        return {"results": {result: count for result, count in results.items() if result}}
