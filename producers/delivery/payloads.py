"""From raw payloads to scrubbed events: the same in the scrub pool, in a hook that spools and at `down`."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from ...shared.model import limits
from ...shared.model.errors import WRONG_SHAPE, InvalidInput
from ...shared.model.events import Event
from ...shared.model.own_sessions import without_own_sessions
from ...shared.scrub import Scrubber
from ...shared.text.excerpt import excerpt
from ...shared.text.frame import without_injected
from ..agents.registry import arrival_of, hook_events_in

# An event on the wire, or under "set_aside" what remains of one that could not be processed.
Item = dict[str, Any]

SET_ASIDE = "set_aside"
SET_ASIDE_CHARS = 20_000


def scrub_hook_entry(entry: Mapping[str, bytes], scrubber: Scrubber) -> list[Item]:
    delivery = entry["delivery"].decode()
    if entry.get("oversized"):
        return [aside(delivery, f"the event is larger than {limits.EVENT_BYTES // 2**20} MiB")]
    try:
        return _scrubbed(without_own_sessions(hook_events_in(entry)), scrubber)
    except InvalidInput as error:
        reason = str(error)
    except json.JSONDecodeError as error:
        reason = f"the payload is not JSON: {error.msg} at character {error.pos}"
    except RecursionError:
        reason = "the payload is nested too deeply"
    except WRONG_SHAPE as error:
        reason = f"the payload has an unexpected shape ({type(error).__name__})"
    raw = entry["payload"].decode("utf-8-sig", errors="replace")
    kept, arrival = excerpt(scrubber.unparsed(raw), SET_ASIDE_CHARS), scrubber.event(arrival_of(entry))
    return [aside(delivery, reason, kept, arrival.to_wire())]


def scrub_items(delivery: str, items: Iterable[Item], scrubber: Scrubber) -> list[Item]:
    """Returns a batch from an importer, a transcript or the spool, scrubbed."""
    scrubbed = []
    for position, item in enumerate(items):
        try:
            if note := item.get(SET_ASIDE):
                kept = excerpt(scrubber.unparsed(note["payload"]), SET_ASIDE_CHARS)
                reason, arrival = scrubber.text(note["reason"]), scrubber.identifier(note.get("arrival"))
                scrubbed.append(aside(note["key"], reason, kept, arrival))
            else:
                scrubbed += _scrubbed([Event.from_wire(item)], scrubber)
        except WRONG_SHAPE as error:
            reason = f"the event has an unexpected shape ({type(error).__name__})"
            kept = excerpt(scrubber.unparsed(json.dumps(item)), SET_ASIDE_CHARS)
            scrubbed.append(aside(f"{delivery}:{position}", reason, kept))
    return scrubbed


def aside(key: str, reason: str, payload: str = "", arrival: Item | None = None) -> Item:
    """Returns an item that is set aside. `arrival` says how a hook's payload came, for reading it again."""
    return {SET_ASIDE: {"key": key, "reason": reason, "payload": payload, "arrival": arrival}}


def event_in(item: Item) -> Item:
    """Returns an item's event or, of one that is set aside, whatever is known of how it came."""
    return item[SET_ASIDE].get("arrival") or {} if SET_ASIDE in item else item


def _scrubbed(events: Iterable[Event], scrubber: Scrubber) -> list[Item]:
    return [scrubber.event(event).to_wire() for event in map(without_injected, events) if event]
