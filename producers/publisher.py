"""Sending events in batches, no faster than the pipeline stores them."""

import json
import time
import uuid
from collections import Counter, deque

from ..shared import bus, keys
from ..shared.errors import Unavailable
from .payloads import Item

BATCH_ITEMS = 120
BATCH_BYTES = 260_000
BATCHES_IN_FLIGHT = 4  # a live event waits behind no more than these
_POLL_SECONDS = 1


class Publisher:
    def __init__(self, connection: bus.Redis, *, urgent: bool, patience: float) -> None:
        self.fates: Counter[str] = Counter()  # what became of the events so far
        self._connection = connection
        self._urgent = urgent
        self._patience = patience
        self._batch: list[str] = []
        self._bytes = 0
        self._in_flight: deque[str] = deque()

    def add(self, item: Item) -> None:
        self._batch.append(json.dumps(item))
        self._bytes += len(self._batch[-1])
        if len(self._batch) >= BATCH_ITEMS or self._bytes >= BATCH_BYTES:
            self._send()

    def finish(self) -> None:
        """Returns once all that was added is committed and keyword-searchable."""
        if self._batch:
            self._send()
        while self._in_flight:
            self._await_oldest()

    def _send(self) -> None:
        if len(self._in_flight) >= BATCHES_IN_FLIGHT:
            self._await_oldest()
        delivery = uuid.uuid4().hex
        self._in_flight.append(keys.reply(delivery))
        fields = {"form": keys.Form.EVENTS.value, "delivery": delivery, "reply": self._in_flight[-1]}
        payload = f"[{','.join(self._batch)}]"
        self._connection.xadd(keys.EVENTS, fields | {"urgent": int(self._urgent), "payload": payload})
        self._batch, self._bytes = [], 0

    def _await_oldest(self) -> None:
        reply_key = self._in_flight.popleft()
        deadline = time.monotonic() + self._patience
        while not (reply := bus.await_reply(self._connection, reply_key, _POLL_SECONDS)):
            if time.monotonic() > deadline:
                raise Unavailable(
                    f"The pipeline stored nothing for {self._patience:g} s. See `afterword status`."
                )
        self.fates.update(reply["fates"])
