"""Sending events in batches, no faster than the pipeline stores them."""

import json
import time
import uuid
from collections import Counter, deque
from collections.abc import Callable, Iterable

from ...shared import bus
from ...shared.model.errors import Unavailable
from ...shared.protocol import keys
from .payloads import Item

BATCH_ITEMS = 120
BATCH_BYTES = 260_000
BATCHES_IN_FLIGHT = 4  # a live event waits behind no more than these
_POLL_SECONDS = 1


Border = Callable[[str, list[Item]], list[Item]]


class Publisher:
    """Sends events to the pipeline. A batch for a shared Redis passes the `border` first."""

    def __init__(
        self, connection: bus.Redis, *, urgent: bool, patience: float, border: Border | None = None
    ) -> None:
        self._border = border
        self.results: Counter[str] = Counter()  # what became of the events so far
        self._connection = connection
        self._redis_run = connection.get(keys.REDIS_RUN)
        self._urgent = urgent
        self._patience = patience
        self._batch: list[Item] = []
        self._bytes = 0
        self._in_flight: deque[str] = deque()

    def publish(self, items: Iterable[Item]) -> None:
        """Sends the events, and returns once all are committed and keyword-searchable."""
        for item in items:
            self._batch.append(item)
            self._bytes += len(json.dumps(item))
            if len(self._batch) >= BATCH_ITEMS or self._bytes >= BATCH_BYTES:
                self._send()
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
        payload = json.dumps(self._border(delivery, self._batch) if self._border else self._batch)
        bus.refuse_if_full(self._connection)
        self._connection.xadd(keys.EVENTS, fields | {"urgent": int(self._urgent), "payload": payload})
        self._batch, self._bytes = [], 0

    def _await_oldest(self) -> None:
        reply_key = self._in_flight.popleft()
        deadline = time.monotonic() + self._patience
        while not (reply := bus.await_reply(self._connection, reply_key, _POLL_SECONDS)):
            if self._connection.get(keys.REDIS_RUN) != self._redis_run and self._redis_run:
                raise Unavailable("Redis was restarted.")
            if time.monotonic() > deadline:
                raise Unavailable(
                    f"The pipeline stored nothing for {self._patience:g} s. See `afterword status`."
                )
        self.results.update(reply["results"])
