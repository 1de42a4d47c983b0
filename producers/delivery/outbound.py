"""The border before a shared Redis: all that crosses it is scrubbed, signed and placed in its project."""

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any

from ...config.home import Home
from ...config.membership import Role
from ...shared.model.events import Event, EventKind, Route
from ...shared.model.hook_calls import OPENINGS, HookCall, HookPoint
from ...shared.model.location import Location
from ...shared.projects.checkout_state import state_of
from ...shared.projects.locating import locate_recorded
from ...shared.protocol.entries import Entry, ProjectEntry
from ...shared.protocol.envelope import Envelope
from ...shared.protocol.merging import Merge
from ...shared.protocol.messages import Result
from ...shared.scrub.current import CurrentScrubber
from .payloads import Item, event_in, scrub_items

Fields = dict[str, Any]


class Outbound:
    def __init__(self, home: Home, role: Role) -> None:
        self._scrubber = CurrentScrubber(home)
        self._author = self._scrubber().identifier(role.author)
        self._machine = None if role.keeps_store else role.machine

    def items(self, delivery: str, items: list[Item]) -> list[Item]:
        """Returns events as they may cross. A transcript's path stays behind: only this machine reads it."""
        locate_once = lru_cache(None)(self._locate)
        scrubbed = scrub_items(delivery, items, self._scrubber())
        for item in scrubbed:
            if event := event_in(item):
                event.pop("transcript", None)
                location = locate_once(event.get("folder"), event.get("origin"))
                event |= {"author": self._author, "location": location}
        return scrubbed

    def hook_call(self, hook_call: HookCall) -> Fields:
        scrubber = self._scrubber()
        as_event = Event(
            kind=EventKind.PROMPT,
            channel=Route.HOOK,
            agent=hook_call.agent,
            session="",
            delivery="",
            text=hook_call.text,
            tool=hook_call.tool,
        )
        clean = scrubber.event(as_event)
        ids = ("session", "subagent", "project", "folder", "ref", "event")
        state = state_of(hook_call.folder, for_opening=hook_call.point in (*OPENINGS, HookPoint.PROMPT))
        return replace(
            hook_call,
            **{name: scrubber.identifier(getattr(hook_call, name)) for name in ids},
            text=clean.text,
            tool=clean.tool,
            author=self._author,
            location=self._locate(hook_call.folder),
            checkout=replace(state, branch=state.branch and scrubber.text(state.branch)),
        ).to_wire()

    def envelope(self, envelope: Envelope[Result]) -> Envelope[Result]:
        location = envelope.caller.location
        caller = replace(envelope.caller, author=self._author, location=location and self.placed(location))
        request: Any = envelope.request
        if isinstance(request, Merge):
            request = replace(request, entries=[self._placed_entry(entry) for entry in request.entries])
        return Envelope(request, caller, envelope.key).scrubbed(self._scrubber())

    def placed(self, location: Location) -> Location:
        """Returns one of this machine's locations as the store knows it."""
        return location.on(self._machine)

    def _placed_entry(self, entry: Entry) -> Entry:
        if not isinstance(entry, ProjectEntry):
            return entry
        project = entry.model_copy(deep=True)
        project.found_at = project.found_at and self.placed(project.found_at)
        project.checkouts, project.keys = project.known_by, []
        for checkout in project.checkouts:
            checkout.machine = checkout.machine or (self._machine if checkout.folder else None)
        return project

    def _locate(self, folder: str | None, origin: str | None = None) -> Fields | None:
        # One event that ended the relay would do so at every start. The store then goes by the bare path.
        with suppress(OSError, ValueError):
            if folder:
                return dict(self._scrubber().identifier(vars(self.placed(locate_recorded(folder, origin)))))
        return None
