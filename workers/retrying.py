"""Taking up again what was set aside, as after an upgrade that mends its cause."""

import json
from collections.abc import Callable

from ..producers.delivery.payloads import SET_ASIDE, Item, scrub_hook_entry, scrub_items
from ..shared.memory.context import RequestContext
from ..shared.memory.observations import ObservationWriter
from ..shared.memory.upkeep import ask_again
from ..shared.model.errors import NotFound
from ..shared.model.stages import Stage
from ..shared.protocol.upkeep import Retried, Retry
from ..shared.scrub import Scrubber
from ..shared.store.database import Database
from ..shared.store.queues import SetAsideRow, all_set_aside, delete_set_aside
from .base.storing import ItemStorer


def retry(context: RequestContext, request: Retry) -> Retried:
    """Takes up what was set aside. What fails again stays, unless it is to be discarded."""
    db, done = context.db, Retried()
    storer = ItemStorer(db, ObservationWriter(db, urgent=True), context.caller.author, context.role)
    rows = {row.key: row for row in all_set_aside(db)}
    if unknown := [key for key in request.keys if key not in rows]:
        raise NotFound(f"Nothing is set aside as {unknown[0]!r}. `afterword set-aside` lists the keys.")
    for key in dict.fromkeys(request.keys or rows):
        if request.discard:
            done.discarded.append(key)
        elif _take_up(db, rows[key], context.scrubber, storer.store):
            done.retried.append(key)
        else:
            done.failed.append(key)
            continue
        delete_set_aside(db, key)
    return done


def _take_up(
    db: Database, row: SetAsideRow, scrubber: Scrubber, store: Callable[[Item, str], str | None]
) -> bool:
    if row.stage == Stage.CONSOLIDATE:
        ask_again(db, row.key)
        return True
    if not row.payload:
        return False
    arrival = row.arrival and json.loads(row.arrival)
    items = _read_hook(row.payload, arrival, scrubber) if arrival else _read_event(row, scrubber)
    if items is None or any(SET_ASIDE in item for item in items):
        return False
    return SET_ASIDE not in [store(item, row.key) for item in items]


def _read_hook(payload: str, arrival: Item, scrubber: Scrubber) -> list[Item]:
    entry = {name: str(arrival.get(name, "")) for name in ("agent", "delivery", "time", "project", "folder")}
    fields = {name: value.encode() for name, value in (entry | {"payload": payload}).items()}
    signed = {name: arrival[name] for name in ("author", "location") if name in arrival}
    return [item | signed for item in scrub_hook_entry(fields, scrubber)]


def _read_event(row: SetAsideRow, scrubber: Scrubber) -> list[Item] | None:
    try:
        event = json.loads(row.payload)
    except ValueError:  # a damaged file, or too long to have been kept whole
        return None
    is_file = isinstance(event, dict) and isinstance(event.get("items"), list)
    return scrub_items(row.key, event["items"] if is_file else [event], scrubber)
