"""Looking for edits often, at next to no cost."""

import time

from ...config.home import Home
from ...config.membership import Role
from ...shared import bus
from ...shared.store.database import Database
from .files import Stamps, publish_changes, stamps_on_disk

SHORTEST_SECONDS, LONGEST_SECONDS = 4, 120
CPU_SHARE = 0.0003  # of one core; a large knowledge base is looked at less often
RESEND_SECONDS = 60  # for a change that was sent and is still not stored


class Watcher:
    """Looks at the knowledge base every few seconds, and sends what has changed."""

    def __init__(self, home: Home, role: Role) -> None:
        self._home, self._role = home, role
        self._seen: Stamps | None = None
        self._look_at = 0.0
        self._resend_at: float | None = None

    def tick(self, db: Database, redis: bus.Redis) -> None:
        if (now := time.monotonic()) < self._look_at:
            return
        began = time.thread_time()
        on_disk = stamps_on_disk(self._home.root)
        affordable = (time.thread_time() - began) / CPU_SHARE
        self._look_at = now + min(max(affordable, SHORTEST_SECONDS), LONGEST_SECONDS)
        if on_disk != self._seen or (self._resend_at and now > self._resend_at):
            behind = publish_changes(self._home, self._role, on_disk, db, redis)
            self._seen, self._resend_at = on_disk, now + RESEND_SECONDS if behind else None
