"""A client's line to the stack: requests and writes, each with a deadline."""

import json
import math
import time
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

import redis

from ..config.settings import current_home, load_settings
from ..ops import stack
from ..ops.status import RESTART_SECONDS, read_status
from ..shared import bus, keys
from ..shared.errors import InvalidInput, Unavailable
from ..shared.keys import Stage
from ..shared.knowledge.files import publish_changes, stamps_on_disk
from ..shared.store.database import open_database

_GRACE_SECONDS = 5
_POLL_SECONDS = 2


class Connection:
    """Safe to share between threads."""

    def __init__(self, timeout: float | None = None) -> None:
        if timeout is not None and not (isinstance(timeout, int | float) and 0 < timeout < math.inf):
            raise InvalidInput("`timeout` is a number of seconds above 0.")
        self.home = current_home()
        self.settings = load_settings(self.home)
        self.timeout = timeout or self.settings.request_timeout
        self._redis = bus.connect(self.home, self.timeout + _GRACE_SECONDS)
        self._started = False

    def close(self) -> None:
        self._redis.close()

    def ask(self, op: str, **fields: Any) -> dict[str, Any]:
        if reply := self._call(keys.REQUESTS, {"op": op, **fields}):
            return reply
        raise Unavailable(
            f"The query worker did not answer within {self.timeout:g} s. See `afterword status`."
        )

    def write(self, op: str, *, long: bool = False, **fields: Any) -> dict[str, Any]:
        """A long one is waited for as long as the stack is at work."""
        if reply := self._call(keys.EVENTS, {"op": op, **fields}, long=long):
            return reply
        raise Unavailable(
            f"The write was not confirmed within {self.timeout:g} s, and is safe to repeat. "
            "`afterword status` names the stage that is stalled."
        )

    def post(self, op: str, seconds: float, **fields: Any) -> None:
        """A write that is made however late. Its receipt is awaited only for these seconds."""
        with self.running() as connection:
            reply_key = _send(connection, keys.EVENTS, {"op": op, **fields}, math.inf)
            bus.await_reply(connection, reply_key, seconds)

    def publish_documents(self) -> None:
        """The intake would notice an edit by itself, but only after some seconds."""
        with self.running() as connection, closing(open_database(self.home.database)) as db:
            publish_changes(self.home.root, stamps_on_disk(self.home.root), db, connection)

    def await_spool(self) -> None:
        """What hooks spooled while the stack was down is stored first, so that a forget covers it too."""
        with self.running():
            waiting, deadline = set(self.home.spool.glob("*.json")), time.monotonic() + self.timeout
            while waiting:
                time.sleep(0.05)
                if stored := waiting - set(self.home.spool.glob("*.json")):
                    waiting, deadline = waiting - stored, time.monotonic() + self.timeout
                elif time.monotonic() > deadline:
                    raise Unavailable("Spooled events are not being stored. See `afterword status`.")

    @contextmanager
    def running(self) -> Iterator[bus.Redis]:
        """Starts the stack if need be."""
        try:
            if not self._started or not self._reachable():
                stack.ensure_running(self.home, self.settings)
                self._started = True
            yield self._redis
        except redis.RedisError as error:
            self._started = False
            raise Unavailable(
                f"The connection to Redis failed ({error}). Try again, or see `afterword status`."
            ) from error

    def _reachable(self) -> bool:
        """The pool notices a connection that Redis has closed, with no round trip."""
        pool = self._redis.connection_pool
        try:
            pool.release(pool.get_connection())
        except redis.ConnectionError:
            return False
        return True

    def _call(self, stream: str, payload: dict[str, Any], *, long: bool = False) -> dict[str, Any] | None:
        with self.running() as connection:
            reply_key = _send(connection, stream, payload, time.time() + self.timeout)
            reply = bus.await_reply(connection, reply_key, self.timeout)
            return reply or (self._await_long(connection, reply_key) if long else None)

    def _await_long(self, connection: bus.Redis, reply_key: str) -> dict[str, Any] | None:
        """A worker that has died is given time to come back, since its work is not lost."""
        last_well = time.monotonic()
        while True:
            status = read_status(self.home, self.settings, counts=False)
            needed = [
                stage for name, stage in status.stages.items() if name not in (Stage.EMBED, Stage.QUERY)
            ]
            if reply := bus.await_reply(connection, reply_key, _POLL_SECONDS):
                return reply
            if not all(stage.state in ("ok", "starting") for stage in needed):
                if time.monotonic() - last_well > RESTART_SECONDS:
                    raise Unavailable(" ".join(status.problems))
            elif any(stage.backlog for stage in needed):
                last_well = time.monotonic()
            else:
                return None


def _send(connection: bus.Redis, stream: str, payload: dict[str, Any], deadline: float) -> str:
    """Returns the key of its reply."""
    delivery = uuid.uuid4().hex
    envelope = {"form": keys.Form.WRITE.value, "delivery": delivery, "reply": keys.reply(delivery)}
    connection.xadd(stream, {**envelope, "deadline": deadline, "payload": json.dumps(payload)})
    return keys.reply(delivery)
