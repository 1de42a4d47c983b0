"""From raw payloads to scrubbed events: the same in the scrub pool, in a hook that spools and at `down`."""

import json
import os
from collections.abc import Mapping
from typing import Any

from ..shared import limits
from ..shared.errors import InvalidInput
from ..shared.events import Channel, Event, EventKind
from ..shared.excerpt import excerpt
from ..shared.scrub import Scrubber
from . import claude_code

# An event on the wire, or under "set_aside" what remains of one that could not be processed.
Item = dict[str, Any]

SET_ASIDE_CHARS = 20_000

_ADAPTERS = {claude_code.AGENT: claude_code.hook_events}
_WRONG_SHAPE = (AttributeError, LookupError, TypeError, ValueError)


def scrub_hook_entry(entry: Mapping[str, bytes], scrubber: Scrubber) -> list[Item]:
    delivery = entry["delivery"].decode()
    if entry.get("oversized"):
        return [aside(delivery, f"the event is larger than {limits.EVENT_BYTES // 2**20} MiB")]
    raw = entry["payload"].decode("utf-8-sig", errors="replace")
    try:
        return [scrubber.event(event).to_wire() for event in _events(raw, entry)]
    except InvalidInput as error:
        reason = str(error)
    except json.JSONDecodeError as error:
        reason = f"the payload is not JSON: {error.msg} at character {error.pos}"
    except RecursionError:
        reason = "the payload is nested too deeply"
    except _WRONG_SHAPE as error:
        reason = f"the payload has an unexpected shape ({type(error).__name__})"
    return [aside(delivery, reason, excerpt(scrubber.unparsed(raw), SET_ASIDE_CHARS))]


def scrub_items(delivery: str, payload: bytes, scrubber: Scrubber) -> list[Item]:
    """A batch from an importer, a transcript or the spool."""
    scrubbed = []
    for position, item in enumerate(json.loads(payload)):
        try:
            if note := item.get("set_aside"):
                kept = excerpt(scrubber.unparsed(note["payload"]), SET_ASIDE_CHARS)
                scrubbed.append(aside(note["key"], scrubber.text(note["reason"]), kept))
            else:
                scrubbed.append(scrubber.event(Event.from_wire(item)).to_wire())
        except _WRONG_SHAPE as error:
            reason = f"the event has an unexpected shape ({type(error).__name__})"
            kept = excerpt(scrubber.unparsed(json.dumps(item)), SET_ASIDE_CHARS)
            scrubbed.append(aside(f"{delivery}:{position}", reason, kept))
    return scrubbed


def aside(key: str, reason: str, payload: str = "") -> Item:
    return {"set_aside": {"key": key, "reason": reason, "payload": payload}}


def _events(raw: str, entry: Mapping[str, bytes]) -> list[Event]:
    agent = entry["agent"].decode()
    if agent not in _ADAPTERS:
        raise InvalidInput(f"there is no adapter for the agent {agent!r}")
    payload = json.loads(raw)
    if not isinstance(payload, dict):
        raise InvalidInput("the payload is not a JSON object")
    arrival = Event(
        kind=EventKind.SESSION_START,  # the adapter sets the kind and the session
        session="",
        channel=Channel.HOOK,
        agent=agent,
        delivery=entry["delivery"].decode(),
        time=float(entry["time"]),
        project=os.fsdecode(entry["project"]).strip() or None,
        folder=os.fsdecode(entry["folder"]) or None,
    )
    return list(_ADAPTERS[agent](payload, arrival))
