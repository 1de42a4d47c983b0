"""A client's line to the stack: requests and writes, each with a deadline."""

import math
import os
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Any

import redis

from ..config.membership import keeps_store
from ..config.settings import current_home, load_settings
from ..config.settings_file import scrub_patterns
from ..ops.health.status import read_status
from ..ops.health.verdicts import RESTART_SECONDS, no_store
from ..ops.stack import lifecycle
from ..ops.stack.joining import why_unreachable
from ..producers.delivery.outbound import Outbound
from ..producers.delivery.payloads import Item
from ..producers.delivery.publisher import Publisher
from ..producers.delivery.team_projects import TERMINAL, LeftOut, TeamProjects
from ..producers.knowledge.files import publish_changes, stamps_on_disk
from ..shared import bus
from ..shared.bus.claims import store_claim
from ..shared.model.errors import InvalidInput, Unavailable
from ..shared.model.location import Location, named
from ..shared.model.records import GENERAL
from ..shared.model.stages import Stage
from ..shared.protocol import keys
from ..shared.scrub import Scrubber
from ..shared.store.damage import known_damage
from ..shared.store.database import open_database

_DAMAGE_SECONDS = 3  # how long a reply is awaited from a store that is known to be damaged
_GRACE_SECONDS = 5
_POLL_SECONDS = 2
_EMBEDDING_SECONDS = 3
_SEND_THEIR_PROJECT = ("accept_marker", "split_project")  # with these the user names the project for the team
_WORK_ANYWHERE = ("warm", "project_names")  # these only begin at the current folder's project

LEFT_OUT = "left_out"  # what became of an imported event whose project is not sent to the team


class Connection:
    """Safe to share between threads."""

    def __init__(self, timeout: float | None = None) -> None:
        if timeout is not None and not (isinstance(timeout, int | float) and 0 < timeout < math.inf):
            raise InvalidInput("`timeout` is a number of seconds above 0.")
        self.home = current_home()
        self.settings = load_settings(self.home)
        self.timeout = timeout or self.settings.request_timeout
        self._redis = bus.connect(self.home, self.timeout + _GRACE_SECONDS, self.settings.redis_url)
        self._started = False
        self._last_written = "", 0.0  # a record's id, and until when its vectors are waited for
        self._outbound: Outbound | None = None
        self._team: TeamProjects | None = None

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
            if record := reply.get("record"):
                self._last_written = record["id"], time.monotonic() + _EMBEDDING_SECONDS
            return reply
        raise Unavailable(
            f"The write was not confirmed within {self.timeout:g} s, and is safe to repeat. "
            "`afterword status` names the stage that is stalled."
        )

    def await_own_vectors(self) -> None:
        """So that a search by meaning finds what was written a moment ago."""
        record_id, until = self._last_written
        while time.monotonic() < until and self.ask("embedding", record=record_id)["soon"]:
            time.sleep(0.02)
        if self._last_written[0] == record_id:
            self._last_written = "", 0

    def post(self, op: str, seconds: float, **fields: Any) -> None:
        """A write that is made however late. Its receipt is awaited only for these seconds."""
        with self.running() as connection:
            reply_key = self._send(keys.EVENTS, {"op": op, **fields}, math.inf)
            bus.await_reply(connection, reply_key, seconds)

    def publish_documents(self) -> None:
        """The intake would notice an edit by itself, but only after some seconds."""
        with self.running() as connection:
            if keeps_store(self.home, self.settings):
                scrubber = Scrubber(scrub_patterns(self.home)) if self.settings.server else None
                with closing(open_database(self.home.database)) as db:
                    publish_changes(self.home.root, stamps_on_disk(self.home.root), db, connection, scrubber)

    def publish(self, items: Iterable[Item], patience: float) -> Counter[str]:
        """Sends an import's events, behind live ones. Returns what became of them."""
        left_out = Counter[str]()

        def cross(delivery: str, batch: list[Item]) -> list[Item]:
            assert self._outbound and self._team
            typed = not _is_inherited(batch[0].get("project"))
            crossing = [
                self._team.admitted(each, typed=typed) for each in self._outbound.items(delivery, batch)
            ]
            left_out[LEFT_OUT] += crossing.count(None)
            return list(filter(None, crossing))

        self._refuse_if_damaged()
        with self.running() as connection:
            self._read_team_projects()
            publisher = Publisher(
                connection, urgent=False, patience=patience, border=cross if self._team else None
            )
            publisher.publish(items)
        return publisher.fates + left_out

    def left_out(self) -> list[LeftOut]:
        """Returns the projects that this machine has kept from its team."""
        with self.running():
            self._read_team_projects()
            return self._team.still_left_out() if self._team else []

    def may_send(self, location: Location) -> bool:
        """Tells whether anything of that project may go to the store, which in a team not all may."""
        with self.running():
            return not self._kept_from_team(location)

    def await_spool(self) -> None:
        """What hooks spooled while the stack was down is stored first, so that a forget covers it too."""
        with self.running(relay=any(self.home.spool.glob("*.json"))):
            waiting, deadline = set(self.home.spool.glob("*.json")), time.monotonic() + self.timeout
            while waiting:
                time.sleep(0.05)
                if stored := waiting - set(self.home.spool.glob("*.json")):
                    waiting, deadline = waiting - stored, time.monotonic() + self.timeout
                elif time.monotonic() > deadline:
                    raise Unavailable("Spooled events are not being stored. See `afterword status`.")

    @contextmanager
    def running(self, *, relay: bool = False) -> Iterator[bus.Redis]:
        """Starts the stack if need be."""
        try:
            if relay or not self._started or not self._reachable():
                lifecycle.ensure_running(self.home, self.settings, relay=relay)
                self._outbound = Outbound(self.home, self.settings) if self.settings.server else None
                self._team = TeamProjects(self.home, self.settings) if self.settings.server else None
                self._started = True
            yield self._redis
        except Unavailable:
            self._refuse_if_damaged()
            raise
        except redis.RedisError as error:
            self._started = False
            raise Unavailable(why_unreachable(self.settings, error)) from error

    def _reachable(self) -> bool:
        """The pool notices a connection that Redis has closed, with no round trip."""
        pool = self._redis.connection_pool
        try:
            pool.release(pool.get_connection())
        except redis.ConnectionError:
            if self.settings.server:  # nothing here could start it
                raise
            return False
        return True

    def _send(self, stream: str, payload: dict[str, Any], seconds: float) -> str:
        if stream == keys.EVENTS:
            bus.refuse_if_full(self._redis)
        if self._outbound:
            self._await_store()
            payload = self._within_team_projects(payload)
            payload = self._outbound.request(payload)
        return bus.send(self._redis, stream, payload, seconds)

    def _within_team_projects(self, payload: dict[str, Any]) -> dict[str, Any]:
        """Refuses a request that is about a project which this machine does not send."""
        if not (self._team and payload.get("location")) or payload["op"] in _SEND_THEIR_PROJECT:
            return payload
        location = Location.from_wire(payload["location"])
        if payload["op"] in _WORK_ANYWHERE:
            self._read_team_projects()
            return payload if self._team.sends(location) else payload | {"location": vars(named(GENERAL))}
        if left_out := self._kept_from_team(location):
            self._team.notes.mark_told(left_out, TERMINAL)
            raise InvalidInput(left_out.notice)
        return payload

    def _kept_from_team(self, location: Location) -> LeftOut | None:
        self._read_team_projects()
        return self._team.left_out(location, typed=not _is_inherited(location.name)) if self._team else None

    def _read_team_projects(self) -> None:
        if self._team and not keeps_store(self.home, self.settings):
            self._await_store()
            self._team.refresh(self._redis)

    def _await_store(self) -> None:
        """Another machine's is given only the time of a restart, since nothing here can start it."""
        until = time.monotonic() + min(self.timeout, _GRACE_SECONDS)
        while not self._redis.exists(keys.ALIVE, keys.SERVING) and not keeps_store(self.home, self.settings):
            if not (claim := store_claim(self._redis)) or time.monotonic() > until:
                raise Unavailable(no_store(self.settings.server, claim.host if claim else None))
            time.sleep(0.1)

    def _call(self, stream: str, payload: dict[str, Any], *, long: bool = False) -> dict[str, Any] | None:
        with self.running() as connection:
            reply_key = self._send(stream, payload, self.timeout)
            reply = self._await_reply(connection, reply_key)
            return reply or (self._await_long(connection, reply_key) if long else None)

    def _await_reply(self, connection: bus.Redis, reply_key: str) -> dict[str, Any] | None:
        """A worker that has met damage in the store may never answer."""
        until = time.monotonic() + self.timeout
        while (left := until - time.monotonic()) > 0:
            if (reply := bus.await_reply(connection, reply_key, min(left, _DAMAGE_SECONDS))) is not None:
                return reply
            self._refuse_if_damaged()
        return None

    def _refuse_if_damaged(self) -> None:
        if (damage := known_damage(self.home.database)) and keeps_store(self.home, self.settings):
            raise damage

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


def _is_inherited(project: str | None) -> bool:
    return project == os.environ.get("AFTERWORD_PROJECT", "").strip()
