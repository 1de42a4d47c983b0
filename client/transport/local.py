"""The way to this machine's own stack, which is started when it is needed.

What only an import, a drain or a long write needs is imported there, so that a question starts quickly.
"""

import math
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import TYPE_CHECKING

import redis

from ...config.home import Home
from ...config.settings import Settings
from ...ops.stack import lifecycle
from ...ops.stack.deployment import deployment_of
from ...shared import bus
from ...shared.model.errors import AfterwordError, Unavailable
from ...shared.model.stages import Stage
from ...shared.protocol import keys
from ...shared.protocol.envelope import Envelope
from ...shared.protocol.messages import Result, Write
from ...shared.protocol.replies import WireReply, result_in
from ...shared.store.damage import known_damage
from ...shared.store.database import open_database
from .base import Transport

if TYPE_CHECKING:
    from ...producers.delivery.payloads import Item

GRACE_SECONDS = 5
_DAMAGE_SECONDS = 3  # how long a reply is awaited from a store that is known to be damaged
_STATUS_SECONDS = 2  # between two looks at the stack, during a long write
_POSTED_SECONDS = 1  # for which a posted write may hold back the next request


class LocalTransport(Transport):
    """The transport of a machine that works alone."""

    def __init__(self, home: Home, settings: Settings, timeout: float) -> None:
        super().__init__(home, settings, timeout)
        self._redis = bus.connect(home, timeout + GRACE_SECONDS, settings.redis_url)
        self._deployment = deployment_of(home, settings)
        self._started = False
        self._posted = "", -math.inf  # the last posted write: the key of its receipt, and when it was sent

    def close(self) -> None:
        self._redis.close()

    def send(self, envelope: Envelope[Result]) -> Result:
        request = envelope.request
        with self._running():
            self._await_posted()
            reply_key = self._append(envelope, self.timeout)
            reply = self._await_reply(reply_key)
            if not reply and isinstance(request, Write) and request.is_long:
                reply = self._await_while_working(reply_key)
        if reply:
            return result_in(reply, request)
        if isinstance(request, Write):
            raise Unavailable(
                f"The write was not confirmed within {self.timeout:g} s, and is safe to repeat. "
                "`afterword status` names the stage that is stalled."
            )
        raise Unavailable(
            f"The query worker did not answer within {self.timeout:g} s. See `afterword status`."
        )

    def post(self, envelope: Envelope[object]) -> None:
        with self._running():
            self._posted = self._append(envelope, math.inf), time.monotonic()

    def publish(self, items: Iterable["Item"], patience: float) -> Counter[str]:
        from ...producers.delivery.publisher import Publisher

        self._refuse_if_damaged()
        with self._running():
            publisher = Publisher(self._redis, urgent=False, patience=patience)
            publisher.publish(items)
        return publisher.results

    def await_vectors(self, record_id: str, seconds: float) -> None:
        with self._running():
            self._redis.xread({keys.embedded(record_id): 0}, block=max(1, int(seconds * 1000)))

    def await_spool(self) -> None:
        from ...producers.delivery.spool import spooled_files

        with self._running(relay=bool(spooled_files(self.home))):
            waiting, deadline = set(spooled_files(self.home)), time.monotonic() + self.timeout
            while waiting:
                time.sleep(0.05)
                if stored := waiting - set(spooled_files(self.home)):
                    waiting, deadline = waiting - stored, time.monotonic() + self.timeout
                elif time.monotonic() > deadline:
                    raise Unavailable("Spooled events are not being stored. See `afterword status`.")

    def drain(self, timeout: float | None) -> None:
        from ...ops.health.draining import drain
        from ...producers.knowledge.files import publish_changes, stamps_on_disk

        with self._running(relay=True):
            if (role := self._deployment.role).keeps_store:  # the intake notices an edit only after seconds
                with closing(open_database(self.home.database)) as db:
                    publish_changes(self.home, role, stamps_on_disk(self.home.root), db, self._redis)
            drain(self.home, self.settings, timeout)

    def _append(self, envelope: Envelope[object], seconds: float) -> str:
        """Puts the request on its stream, and returns the key of its reply."""
        if isinstance(envelope.request, Write):
            bus.refuse_if_full(self._redis)
        return bus.send(self._redis, envelope, seconds)

    @contextmanager
    def _running(self, *, relay: bool = False) -> Iterator[None]:
        """Starts the stack if need be, and turns the errors of Redis into ones that name a remedy."""
        try:
            if relay or not self._started or not self._is_connected():
                lifecycle.ensure_running(self.home, self.settings, relay=relay)
                self._on_start()
                self._started = True
            yield
        except Unavailable:
            self._refuse_if_damaged()
            raise
        except redis.RedisError as error:
            self._started = False
            raise Unavailable(self._deployment.why_unreachable(error)) from error

    def _on_start(self) -> None:
        """Does what is due whenever the stack has been found running anew."""

    def _is_connected(self) -> bool:
        """Tells whether Redis is still there, by asking the pool, which needs no round trip."""
        pool = self._redis.connection_pool
        try:
            pool.release(pool.get_connection())
        except redis.ConnectionError:
            return False
        return True

    def _await_posted(self) -> None:
        """Lets a request see a write that was posted just before it."""
        (reply_key, at), self._posted = self._posted, ("", -math.inf)
        if (left := at + _POSTED_SECONDS - time.monotonic()) > 0:
            with suppress(AfterwordError):
                bus.await_reply(self._redis, reply_key, left)

    def _await_reply(self, reply_key: str) -> WireReply | None:
        """Waits for the timeout, but not for a worker that has met a damaged store and may never answer."""
        until = time.monotonic() + self.timeout
        while (left := until - time.monotonic()) > 0:
            if reply := bus.await_reply(self._redis, reply_key, min(left, _DAMAGE_SECONDS)):
                return reply
            self._refuse_if_damaged()
        return None

    def _await_while_working(self, reply_key: str) -> WireReply | None:
        """Waits for as long as the stack is at work. A worker that has died is given time to come back."""
        from ...ops.health.status import read_status
        from ...ops.health.verdicts import RESTART_SECONDS, StageState

        last_well = time.monotonic()
        while True:
            status = read_status(self.home, self.settings, counts=False)
            needed = [each for name, each in status.stages.items() if name not in (Stage.EMBED, Stage.QUERY)]
            if reply := bus.await_reply(self._redis, reply_key, _STATUS_SECONDS):
                return reply
            if not all(
                stage.state in (StageState.OK, StageState.ASLEEP, StageState.STARTING) for stage in needed
            ):
                if time.monotonic() - last_well > RESTART_SECONDS:
                    raise Unavailable(" ".join(status.problems))
            elif any(stage.backlog for stage in needed):
                last_well = time.monotonic()
            else:
                return None

    def _refuse_if_damaged(self) -> None:
        if (damage := known_damage(self.home.database)) and self._deployment.role.keeps_store:
            raise damage
