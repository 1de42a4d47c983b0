"""Changing what belongs to which project, and which projects go to a team."""

import os
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from ..config.membership import leaves_a_store_behind, role_of
from ..shared.memory.projects.recognising import find_project
from ..shared.model.errors import InvalidInput
from ..shared.model.location import Location
from ..shared.portable.project_entries import project_fields
from ..shared.projects.locating import locate
from ..shared.protocol.entries import ProjectEntry
from ..shared.protocol.messages import Result
from ..shared.protocol.projects import Regrouping
from ..shared.store.database import open_database
from .connection import Connection, connect
from .merging import Merger


@dataclass(frozen=True)
class Sent:
    """The names of a project that has been given to the team."""

    name: str  # what the team calls it
    earlier_name: str | None  # what the store that this home had before calls it


def send_project(connection: Connection, location: Location) -> Sent:
    """Makes the project known to the team's store, which is all that it takes for its sessions to be sent."""
    home, settings = connection.transport.home, connection.transport.settings
    if not (role := role_of(home, settings)).in_team:
        raise InvalidInput("This home is in no team. Give it a `redis_url` first.")
    entry, earlier = ProjectEntry.at(location), None
    if leaves_a_store_behind(home, role):
        with closing(open_database(home.database)) as db:
            if (earlier := find_project(db, location)) and not location.keys:
                entry = ProjectEntry.model_validate(project_fields(db, earlier.id))
    merger = Merger(connection, "sent to the team", None, any_project=True)
    merger.merge([entry])
    connection.transport.left_out()  # this carries its pauses, and drops the note that it was left out
    return Sent(merger.projects[entry.name].name, earlier.name if earlier else None)


def regroup(request: Regrouping[Result], location: Location | None = None) -> Result:
    """Sends a request that moves records between projects, once the spool is stored."""
    with connect(location) as connection:
        connection.transport.await_spool()  # or a session's last events would be left behind
        return connection.send(request)


def locate_folder(folder: Path | None) -> Location:
    """Returns the location of a folder, or of the current one, whatever AFTERWORD_PROJECT says."""
    return locate(os.path.abspath(folder or "."))
