"""The way to a team's store. Only the team's projects are sent, and all that is sent is scrubbed first."""

import os
import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from ...ops.health.verdicts import no_store
from ...producers.delivery.left_out import TERMINAL, LeftOut
from ...producers.delivery.payloads import Item
from ...producers.delivery.publisher import Publisher
from ...producers.delivery.team_projects import TeamProjects
from ...shared.bus.claims import store_claim
from ...shared.model.errors import InvalidInput, Unavailable
from ...shared.model.location import Location, named
from ...shared.model.records import GENERAL
from ...shared.protocol import keys
from ...shared.protocol.envelope import Envelope
from ...shared.protocol.messages import IfPrivate
from .local import GRACE_SECONDS, LocalTransport

LEFT_OUT = "left_out"  # what became of an imported event whose project is not sent to the team


class TeamTransport(LocalTransport):
    _projects: TeamProjects  # made at the start, which decides whether this machine keeps the store

    def publish(self, items: Iterable[Item], patience: float) -> Counter[str]:
        left_out = Counter[str]()

        def cross(delivery: str, batch: list[Item]) -> list[Item]:
            typed = not _is_inherited(batch[0].get("project"))
            scrubbed = self._projects.outbound.items(delivery, batch)
            crossing = [self._projects.admitted(each, typed=typed) for each in scrubbed]
            left_out[LEFT_OUT] += crossing.count(None)
            return list(filter(None, crossing))

        self._refuse_if_damaged()
        with self._running():
            self._read_projects()
            publisher = Publisher(self._redis, urgent=False, patience=patience, border=cross)
            publisher.publish(items)
        return publisher.results + left_out

    def may_send(self, location: Location) -> bool:
        with self._running():
            return not self._kept_from_team(location)

    def left_out(self) -> list[LeftOut]:
        with self._running():
            self._read_projects()
            return self._projects.still_left_out()

    def _is_connected(self) -> bool:
        return True  # nothing here could start a shared Redis, so a lost connection is reported as it is

    def _on_start(self) -> None:
        self._projects = TeamProjects(self.home, self._deployment.role)

    def _append(self, envelope: Envelope[object], seconds: float) -> str:
        self._await_store()
        return super()._append(self._projects.outbound.envelope(self._admitted(envelope)), seconds)

    def _admitted(self, envelope: Envelope[object]) -> Envelope[object]:
        """Returns the request as it may be sent, or refuses one about a project that is not sent."""
        location, if_private = envelope.caller.location, envelope.request.if_private
        if not location or if_private is IfPrivate.SHARE:
            return envelope
        if if_private is IfPrivate.HIDE:
            self._read_projects()
            hidden = replace(envelope, caller=replace(envelope.caller, location=named(GENERAL)))
            return envelope if self._projects.sends(location) else hidden
        if left_out := self._kept_from_team(location):
            self._projects.notes.mark_told(left_out, TERMINAL)
            raise InvalidInput(left_out.notice)
        return envelope

    def _kept_from_team(self, location: Location) -> LeftOut | None:
        self._read_projects()
        return self._projects.left_out(location, typed=not _is_inherited(location.name))

    def _read_projects(self) -> None:
        if not self._deployment.role.keeps_store:
            self._await_store()
            self._projects.refresh(self._redis)

    def _await_store(self) -> None:
        """Waits for another machine's store, but only as long as a restart takes: nothing here starts it."""
        until = time.monotonic() + min(self.timeout, GRACE_SECONDS)
        while not self._redis.exists(keys.ALIVE, keys.SERVING) and not self._deployment.role.keeps_store:
            if not (claim := store_claim(self._redis)) or time.monotonic() > until:
                raise Unavailable(no_store(self._deployment.role.server, claim.host if claim else None))
            time.sleep(0.1)


def _is_inherited(project: str | None) -> bool:
    return project == os.environ.get("AFTERWORD_PROJECT", "").strip()
