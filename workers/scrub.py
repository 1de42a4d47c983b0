"""The scrub pool: the one gate between raw text and the disk. It touches only Redis."""

import json
from typing import Any

from rq.timeouts import JobTimeoutException

from ..config.logs import without_text
from ..producers.payloads import aside, scrub_hook_entry, scrub_items
from ..shared import bus, keys
from ..shared.keys import Form, Stage
from ..shared.portable.entries import Batch
from ..shared.portable.fields import scrub_identifier
from ..shared.scrub import Scrubber
from .pool import PoolWorker, enqueue

MAX_ATTEMPTS = 3
# Every other field of a write is free text. These are only looked up, or are scrubbed as identifiers.
_IDENTIFYING = {"op", "id", "session", "project", "location", "caller"}


class ScrubWorker(PoolWorker):
    stage = Stage.SCRUB

    def handle(self, ids: list[str]) -> None:
        redis = self.runtime.redis
        done = []
        try:
            for entry_id in ids:
                if redis.hexists(keys.SCRUBBED, entry_id):  # it was slow, and so handed out again
                    continue
                for _, entry in bus.entries(redis.xrange(keys.EVENTS, entry_id, entry_id)):
                    attempt = redis.hincrby(keys.ATTEMPTS, entry_id)
                    scrubbed = json.dumps(self._scrub(entry_id, entry, attempt))
                    pipeline = redis.pipeline()
                    pipeline.hset(keys.SCRUBBED, entry_id, scrubbed).hdel(keys.ATTEMPTS, entry_id).execute()
                    done.append(entry_id)
        finally:
            if done:
                enqueue(redis, Stage.DEDUP, done)

    def _scrub(self, entry_id: str, entry: dict[str, bytes], attempt: int) -> dict[str, Any]:
        envelope = {
            "delivery": entry.get("delivery", entry_id.encode()).decode(errors="replace"),
            "reply": entry.get("reply", b"").decode(errors="replace"),
            "urgent": entry.get("urgent") != b"0",
        }
        reason = f"scrubbing it stopped or outlasted its worker {MAX_ATTEMPTS} times"
        if attempt <= MAX_ATTEMPTS:
            try:
                return envelope | _content(entry, self.runtime.scrubber)
            except JobTimeoutException:
                raise  # the process may only have been suspended; the attempt is counted
            except Exception as error:
                reason = without_text(error)
        return envelope | {"items": [aside(str(envelope["delivery"]), reason)]}


def _content(entry: dict[str, bytes], scrubber: Scrubber) -> dict[str, Any]:
    match Form(entry["form"].decode()):
        case Form.HOOK:
            return {"items": scrub_hook_entry(entry, scrubber)}
        case Form.EVENTS:
            return {"items": scrub_items(entry["delivery"].decode(), entry["payload"], scrubber)}
        case Form.WRITE:
            write = _scrub_write(json.loads(entry["payload"]), scrubber)
            return {"write": write, "deadline": float(entry["deadline"])}
    raise ValueError("this form is not for the events stream")


def _scrub_write(write: dict[str, Any], scrubber: Scrubber) -> dict[str, Any]:
    if write["op"] == "merge":  # each field's type says how it is scrubbed
        return Batch.model_validate(write, context=scrubber).model_dump()
    free_text = {key: scrubber.value(write[key]) for key in write.keys() - _IDENTIFYING}
    if location := write.get("location"):
        free_text["location"] = _scrub_location(location, scrubber)
    if caller := write.get("caller"):
        free_text["caller"] = {key: scrub_identifier(scrubber, value) for key, value in caller.items()}
    return write | free_text


def _scrub_location(location: dict[str, Any], scrubber: Scrubber) -> dict[str, Any]:
    names = {field: scrub_identifier(scrubber, location[field]) for field in ("name", "parent", "root")}
    return names | {"keys": [scrub_identifier(scrubber, key) for key in location["keys"]]}
