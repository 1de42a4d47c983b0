"""Storing one scrubbed event, or setting it aside if it cannot be stored."""

import json
from dataclasses import dataclass

from ...config.membership import Role
from ...producers.delivery.payloads import SET_ASIDE, Item
from ...shared.memory.observations import ObservationWriter
from ...shared.model.events import Event
from ...shared.model.stages import Stage
from ...shared.store.database import Database, savepoint
from ...shared.store.queues import set_aside
from ...shared.text.excerpt import excerpt
from .pool import PASSING_FAULTS
from .process import log

_KEPT_CHARS = 256_000  # only an event that is kept whole can be retried


@dataclass(frozen=True)
class ItemStorer:
    """Stores scrubbed events so that a bad one is set aside alone."""

    db: Database
    writer: ObservationWriter
    author: str | None  # of the events that name none
    role: Role

    def store_batch(self, items: list[Item], delivery: str) -> list[str | None]:
        """Returns what became of each event. They are first tried as one step, which costs less."""
        if len(items) > 1 and not any(SET_ASIDE in item for item in items):
            try:
                with savepoint(self.db):
                    return [self.writer.store(self._event(item)) for item in items]
            except PASSING_FAULTS:
                raise
            except Exception:
                self.writer.forget_sessions()
        return [self.store(item, f"{delivery}:{at}") for at, item in enumerate(items)]

    def store(self, item: Item, key: str) -> str | None:
        """Returns what became of the event. `key` names it if it is set aside."""
        if note := item.get(SET_ASIDE):
            kept = {name: note.get(name) for name in ("reason", "payload", "arrival")}
            set_aside(self.db, note["key"], stage=Stage.SCRUB, **kept)
            return SET_ASIDE
        try:
            with savepoint(self.db):
                return self.writer.store(self._event(item))
        except PASSING_FAULTS:
            raise
        except Exception as error:
            self.writer.forget_sessions()
            reason, payload = ascii(error)[:300], excerpt(json.dumps(item), _KEPT_CHARS)
            log.warning("an event was set aside", key=key, reason=reason)
            set_aside(self.db, key, stage=Stage.DEDUP, reason=reason, payload=payload)
            return SET_ASIDE

    def _event(self, item: Item) -> Event:
        fields = item | {"author": item.get("author") or self.author}
        if self.role.in_team:  # each machine's relay reads its own transcripts
            fields["transcript"] = None
        return Event.from_wire(fields)
