"""The dedup pool: commits scrubbed entries to SQLite, and only then lets Redis drop them."""

import json
from collections import Counter
from functools import partial
from typing import Any

from ...producers.delivery.marks import clear_marks
from ...producers.delivery.pause_board import post_pauses
from ...producers.delivery.payloads import SET_ASIDE, Item, scrub_items
from ...producers.delivery.project_board import post_projects, projects_stamp
from ...producers.delivery.requests import scrub_request
from ...shared import bus
from ...shared.memory import regrouping
from ...shared.memory.observations import ObservationWriter
from ...shared.memory.writes import apply_write
from ...shared.model.errors import AfterwordError, Unavailable
from ...shared.model.events import Event
from ...shared.model.stages import Stage
from ...shared.portable.merging import merge
from ...shared.protocol import keys
from ...shared.store import schedule
from ...shared.store.database import reporting_progress, savepoint, transaction
from ...shared.store.mix_ups import read_upgraded_checkouts
from ...shared.store.queues import queue_receipt, set_aside
from ...shared.store.transcripts import count_due
from ...shared.text.excerpt import excerpt
from ..base.pool import PASSING_FAULTS, PoolWorker, wake
from ..base.process import log
from .retrying import retry

_CHANGE_BOARDS = {"pause", "resume", "merge", "forget", *regrouping.OPERATIONS}
_KEPT_CHARS = 256_000  # only an event that is kept whole can be retried


class DedupWorker(PoolWorker):
    stage = Stage.DEDUP

    def prepare(self) -> None:
        with transaction(self.runtime.db):
            read_upgraded_checkouts(self.runtime.db)
        self._posted: object = None
        self._post_boards(changed=True)

    def handle(self, ids: list[str]) -> None:
        redis, db = self.runtime.redis, self.runtime.db
        found = zip(ids, redis.hmget(keys.SCRUBBED, ids), strict=True)
        if not (entries := {entry_id: json.loads(entry) for entry_id, entry in found if entry}):
            return
        for entry in entries.values():
            self._apply_own_patterns(entry)
        with transaction(db):
            for entry in entries.values():
                reply = self._write(entry) if "write" in entry else self._store(entry)
                if reply and entry["reply"]:
                    queue_receipt(db, entry["reply"], reply, urgent=entry["urgent"] and not _is_bulk(entry))
            operations = {entry.get("write", {}).get("op") for entry in entries.values()}
            self._post_boards(changed=bool(operations & _CHANGE_BOARDS))  # before any receipt can be sent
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
        wake(redis, Stage.INDEX)
        if schedule.backlog(db)[0]:
            wake(redis, Stage.CONSOLIDATE)

    def _post_boards(self, *, changed: bool) -> None:
        """Tells a team's other machines which projects it has, and what is paused."""
        redis, db = self.runtime.redis, self.runtime.db
        if self.runtime.settings.server and (changed or projects_stamp(db) != self._posted):
            post_pauses(redis, db)
            post_projects(redis, db)
            self._posted = projects_stamp(db)

    def _apply_own_patterns(self, entry: dict[str, Any]) -> None:
        """A scrub pool on another machine knows only its own. These may be secret, so they are not sent."""
        runtime = self.runtime
        if entry.get("scrubbed_on") == runtime.machine or not runtime.current_scrubber.has_own_patterns:
            return
        if "write" in entry:
            entry["write"] = scrub_request(entry["write"], runtime.scrubber)
        else:
            entry["items"] = scrub_items(entry["delivery"], entry["items"], runtime.scrubber)

    def _write(self, entry: dict[str, Any]) -> dict[str, Any] | None:
        if self.runtime.redis_time() > entry["deadline"]:
            return bus.failure(Unavailable("The write was not made in time."))
        db, write = self.runtime.db, entry["write"]
        write["author"] = write.get("author") or self.runtime.author
        if write["op"] == "consolidate":  # it comes this way so that it follows what was sent before it
            schedule.request_run(db, entry["delivery"], write, entry["reply"])
            return None
        try:
            with savepoint(db), reporting_progress(db, self.runtime.succeeded):
                if write["op"] == "merge":
                    return merge(db, write)
                if write["op"] in regrouping.OPERATIONS:
                    return regrouping.regroup(db, entry["delivery"], write)
                if write["op"] == "retry":
                    store = partial(self._store_item, ObservationWriter(db, urgent=True))
                    return retry(db, write, self.runtime.scrubber, store)
                return apply_write(db, entry["delivery"], write, self.runtime.settings)
        except PASSING_FAULTS:
            raise
        except AfterwordError as error:
            return bus.failure(type(error)(self.runtime.scrubber.text(str(error))))
        except Exception as error:
            log.exception("a write failed")
            self.runtime.measures.count("failures", self.stage)
            return bus.failure(
                AfterwordError(f"The write failed ({type(error).__name__}); see the dedup log.")
            )

    def _store(self, entry: dict[str, Any]) -> dict[str, Any]:
        writer = ObservationWriter(
            self.runtime.db, urgent=entry["urgent"], earlier_wordings=entry.get("earlier_wordings")
        )
        fates = Counter(
            self._store_item(writer, item, f"{entry['delivery']}:{position}")
            for position, item in enumerate(entry["items"])
        )
        return {"fates": {fate: count for fate, count in fates.items() if fate}}

    def _store_item(self, writer: ObservationWriter, item: Item, key: str) -> str | None:
        db = self.runtime.db
        if note := item.get(SET_ASIDE):
            kept = {name: note.get(name) for name in ("reason", "payload", "arrival")}
            set_aside(db, note["key"], stage=Stage.SCRUB, **kept)
            return SET_ASIDE
        try:
            with savepoint(db):
                return writer.store(self._event(item))
        except PASSING_FAULTS:
            raise
        except Exception as error:
            writer.forget_sessions()
            reason = ascii(error)[:300]
            log.warning("an event was set aside", key=key, reason=reason)
            set_aside(
                db, key, stage=self.stage, reason=reason, payload=excerpt(json.dumps(item), _KEPT_CHARS)
            )
            return SET_ASIDE

    def _event(self, item: Item) -> Event:
        own = {"author": item.get("author") or self.runtime.author}
        return Event.from_wire(item | own | ({"transcript": None} if self.runtime.settings.server else {}))


def _is_bulk(entry: dict[str, Any]) -> bool:
    """Tells whether it imports or moves records, which wait behind live events, as its receipt must."""
    return "write" in entry and entry["write"]["op"] in ("merge", *regrouping.OPERATIONS)
