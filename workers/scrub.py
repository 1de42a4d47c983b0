"""The scrub pool: the one gate between raw text and the disk. It touches only Redis."""

import json
from collections import defaultdict
from contextlib import suppress
from typing import Any

from rq.timeouts import JobTimeoutException

from ..config.logs import without_text
from ..config.membership import Role
from ..producers.delivery.payloads import Item, aside, scrub_hook_entry, scrub_items
from ..shared import bus
from ..shared.model.errors import WRONG_SHAPE, InvalidInput
from ..shared.model.events import Event
from ..shared.model.stages import Stage
from ..shared.protocol import keys
from ..shared.protocol.envelope import Envelope
from ..shared.protocol.keys import Form
from ..shared.protocol.replies import failure
from ..shared.rescrub.findings import earlier_wordings
from ..shared.scrub import Scrubber
from ..shared.scrub.encodings import clean
from ..shared.text.frame import without_injected
from .base.pool import PoolWorker, enqueue, wake
from .base.sleeping import before_sleep

MAX_ATTEMPTS = 3


class ScrubWorker(PoolWorker):
    stage = Stage.SCRUB

    def prepare(self) -> None:
        """Wakes the pools that the first event will need, so that they start side by side."""
        if before_sleep():
            for stage in (Stage.DEDUP, Stage.INDEX, Stage.EMBED):
                wake(self.runtime.redis, stage)

    def handle(self, ids: list[str]) -> None:
        redis = self.runtime.redis
        done = []
        try:
            for entry_id in ids:
                reading = redis.pipeline(transaction=False).hexists(keys.SCRUBBED, entry_id)
                is_scrubbed, found = reading.xrange(keys.EVENTS, entry_id, entry_id).execute()
                if is_scrubbed:  # it was slow, and so handed out again
                    continue
                for _, entry in bus.entries(found):
                    attempt = redis.hincrby(keys.ATTEMPTS, entry_id)
                    scrubbed = json.dumps(self._scrub(entry_id, entry, attempt))
                    pipeline = redis.pipeline()
                    pipeline.hset(keys.SCRUBBED, entry_id, scrubbed).hdel(keys.ATTEMPTS, entry_id).execute()
                    done.append(entry_id)
        finally:
            if done:
                enqueue(redis, Stage.DEDUP, done)

    def _scrub(self, entry_id: str, entry: dict[str, bytes], attempt: int) -> dict[str, Any]:
        heading: dict[str, Any] = {
            "delivery": entry.get("delivery", entry_id.encode()).decode(errors="replace"),
            "reply": entry.get("reply", b"").decode(errors="replace"),
            "urgent": entry.get("urgent") != b"0",
            "more": entry.get("more") == b"1",
            "scrubbed_on": self.runtime.role.machine,
        }
        reason = f"scrubbing it stopped or outlasted its worker {MAX_ATTEMPTS} times"
        if attempt <= MAX_ATTEMPTS:
            try:
                return heading | _content(entry, self.runtime.scrubber, self.runtime.role)
            except JobTimeoutException:
                raise  # the process may only have been suspended; the attempt is counted
            except ImportError:  # an installer has moved the code, which is no fault of the event
                self.runtime.redis.hincrby(keys.ATTEMPTS, entry_id, -1)
                raise
            except InvalidInput as error:  # its message quotes nothing
                reason = str(error)
            except Exception as error:
                reason = without_text(error)
        heading["items"] = [aside(heading["delivery"], reason)]
        if entry.get("form") == Form.REQUEST.encode():
            heading["refusal"] = failure(InvalidInput(f"The write was set aside: {reason}"))
        return heading


def _content(entry: dict[str, bytes], scrubber: Scrubber, role: Role) -> dict[str, Any]:
    match Form(entry["form"].decode()):
        case Form.HOOK:
            return {"items": scrub_hook_entry(entry, scrubber)}
        case Form.EVENTS:
            raw = json.loads(entry["payload"])
            items = scrub_items(entry["delivery"].decode(), raw, scrubber)
            # These hold secrets, as the entry itself does, so they are for a private Redis alone.
            wordings = {} if role.in_team else _earlier_wordings(raw, items, scrubber)
            return {"items": items, "earlier_wordings": wordings}
        case Form.REQUEST:
            envelope = Envelope.from_wire(json.loads(entry["payload"]), scrubber)
            return {"envelope": envelope.to_wire(), "deadline": float(entry["deadline"])}
    raise ValueError("this form is not for the events stream")


def _earlier_wordings(raw: list[Item], scrubbed: list[Item], scrubber: Scrubber) -> dict[str, list[str]]:
    """Gives, for each scrubbed message, the texts as which milder rules may have stored it.

    Dedup only looks them up, so that an import stores no message twice and brings no forgotten one back.
    """
    wordings: defaultdict[str, list[str]] = defaultdict(list)
    kept = {item.get("text") for item in scrubbed}
    for item in raw:
        with suppress(*WRONG_SHAPE):  # such an item was set aside
            if item["text"] not in kept and (event := without_injected(Event.from_wire(item))):
                text = scrubber.event(event).text
                wordings[text] += earlier_wordings(clean(event.text), text)
    return wordings
