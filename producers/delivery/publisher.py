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
            if len(self._batch) >= BATCH_ITEMS or self._bytes >= BATCH_BYTES:
                self._await_room(BATCHES_IN_FLIGHT - 1)
                self._send(more=not self._urgent)
            self._batch.append(item)
            self._bytes += _chars_in(item)
        if self._batch:
            # An import's other receipts may only say "stored", so this one must be queued behind them all.
            self._await_room(BATCHES_IN_FLIGHT - 1 if self._urgent else 0)
            self._send(more=False)
        self._await_room(0)

    def _send(self, *, more: bool) -> None:
        """Sends the batch. `more` marks that of an import which goes on."""
        delivery = uuid.uuid4().hex
        self._in_flight.append(keys.reply(delivery))
        fields = {"form": keys.Form.EVENTS.value, "delivery": delivery, "reply": self._in_flight[-1]}
        payload = json.dumps(self._border(delivery, self._batch) if self._border else self._batch)
        bus.refuse_if_full(self._connection)
        flags = {"urgent": int(self._urgent), "more": int(more)}
        self._connection.xadd(keys.EVENTS, fields | flags | {"payload": payload})
        self._batch, self._bytes = [], 0

    def _await_room(self, most_in_flight: int) -> None:
        while len(self._in_flight) > most_in_flight:
            self._await_oldest()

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


def _chars_in(item: Item) -> int:
    """Returns about the size of an item: the length of its texts, and of its call's or its note's."""
    texts = sum(len(each) for each in item.values() if isinstance(each, str))
    return texts + sum(_chars_in(each) for each in item.values() if isinstance(each, dict))
