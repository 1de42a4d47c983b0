"""The relay's reading of this machine's checkouts, whose commits cross the same border as its events."""

import threading
from functools import partial

from ...producers.delivery.payloads import Item
from ...producers.delivery.team_projects import TeamProjects
from ...producers.history.due import note_due
from ...producers.history.reading import Sender
from ...shared import bus
from ...shared.model.events import LIFECYCLE, Route
from ...shared.model.hook_calls import PROBE
from ...shared.model.location import Location
from ...shared.protocol.envelope import Caller, Envelope
from ...shared.protocol.messages import Request, Result
from ..base.backfill import PATIENCE_SECONDS, SWEEP_SECONDS
from ..base.histories import HistoryReader
from ..base.process import Process


class RelayedHistories:
    def __init__(self, process: Process, team: TeamProjects) -> None:
        self._process, self._team = process, team
        self._redis = bus.connect(process.home, 2 * PATIENCE_SECONDS, process.settings.redis_url)
        self._roots: dict[tuple[str, str], str | None] = {}  # where each session began
        self._woken = threading.Event()

    def note(self, event: Item) -> None:
        """Takes an event that crosses the border. The start or the end of a turn makes its checkout due."""
        is_live = event.get("channel") == Route.HOOK and not event["session"].startswith(PROBE)
        if not (is_live and event["kind"] in LIFECYCLE and self._process.settings.capture_commits):
            return
        here = (event.get("location") or {}).get("root")
        root = self._roots.setdefault((event["agent"], event["session"]), here)
        if note_due(self._process.home, root, event.get("folder"), event.get("project")):
            self._woken.set()

    def run(self) -> None:
        reader = HistoryReader(self._process.home, self._process.settings, self._sender_for)
        while True:
            self._woken.clear()
            reader.step()
            self._woken.wait(SWEEP_SECONDS)

    def _sender_for(self, location: Location) -> Sender | None:
        self._team.refresh(self._redis)
        return partial(self._send, location) if self._team.sends(location) else None

    def _send(self, location: Location, request: Request[Result]) -> Result:
        envelope = self._team.outbound.envelope(Envelope(request, Caller(location=location)))
        return bus.ask(self._redis, envelope, PATIENCE_SECONDS)
