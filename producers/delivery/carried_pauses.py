"""Taking the pauses of a home's own store to the team that it joins.

A pause names its project, so it waits here until the team has that project.
"""

import json
import math
from collections.abc import Callable
from contextlib import closing
from typing import Any

from filelock import FileLock

from ...config.home import Home, write_private
from ...shared import bus
from ...shared.memory.projects.recognising import require_project
from ...shared.model.errors import Unavailable
from ...shared.model.location import Location, named
from ...shared.protocol.envelope import Caller, Envelope
from ...shared.protocol.feedback import Pause
from ...shared.store.database import open_database
from ...shared.store.pauses import all_pauses
from ...shared.store.projects import checkouts_of
from .outbound import Outbound

_ANSWER_SECONDS = 2.5  # within the patience of the relay's quick connection


def queue_pauses(home: Home) -> None:
    """Notes the pauses of the store that is left behind, each with its project's folders and remotes."""
    waiting = []
    with closing(open_database(home.database)) as db:
        for pause in all_pauses(db):
            places = []
            if name := pause["location"] and pause["location"]["name"]:
                known = checkouts_of(db, require_project(db, name).id)
                places = [each.as_location(name) for each in known if not each.by_marker] or [named(name)]
            waiting.append({"pause": pause, "places": list(map(vars, places))})
    if waiting:
        write_private(home.carried_pauses, json.dumps(waiting))


def send_pauses(
    home: Home, connection: bus.Redis, outbound: Outbound, name_of: Callable[[Location], str | None]
) -> None:
    """Sends those whose project the team has by now, and returns once its store has them."""
    if not home.carried_pauses.exists():
        return
    with FileLock(home.run / "carried-pauses.lock", mode=0o600):
        waiting: list[dict[str, Any]] = json.loads(home.carried_pauses.read_bytes())
        kept, receipt = [], None
        for each in waiting:
            places = (outbound.placed(Location.from_wire(place)) for place in each["places"])
            name = next(filter(None, map(name_of, places)), None)
            if each["places"] and not name:
                kept.append(each)
                continue
            was, caller = each["pause"], Caller(location=named(name) if name else None)
            pause = Pause(what=[was["what"]], since=was["since"], until=was["until"])
            receipt = bus.send(connection, outbound.envelope(Envelope(pause, caller)), math.inf)
        if receipt and not bus.await_reply(connection, receipt, _ANSWER_SECONDS):
            raise Unavailable("The team's store has not confirmed this machine's pauses yet.")
        if receipt:
            write_private(home.carried_pauses, json.dumps(kept))
