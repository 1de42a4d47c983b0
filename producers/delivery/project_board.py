"""A team's projects, posted in its Redis, so that a machine can tell what to send without sending it."""

import json
from dataclasses import dataclass

from ...shared.bus import Redis
from ...shared.model import identity
from ...shared.model.errors import Unavailable
from ...shared.model.location import Location
from ...shared.model.records import GENERAL
from ...shared.projects.recognition import Checkout, recognise
from ...shared.protocol import keys
from ...shared.store.database import Database
from ...shared.store.projects import all_project_names, checkouts_of


@dataclass(frozen=True)
class ProjectBoard:
    """The projects of a team, as its store last posted them."""

    version: bytes
    names: dict[int, str]
    ids: dict[str, int]  # by name in lower case, former names included
    checkouts: list[Checkout]

    def project_of(self, location: Location) -> str | None:
        """Returns the name of the team's project that the location belongs to, if it has one."""
        named = self.ids.get(location.name.lower())
        if not location.keys:
            return None if named is None else self.names[named]
        if location.is_marked and named is not None and self.names[named] != GENERAL:
            listed = [each for each in self.checkouts if each.project == named]
            if not listed or recognise([each for each in listed if each.by_marker], location):
                return self.names[named]
        found = recognise([each for each in self.checkouts if not each.by_marker], location)
        return self.names[found.project] if found else None


def post_projects(connection: Redis, db: Database) -> None:
    board = json.dumps({"names": all_project_names(db), "checkouts": list(map(vars, checkouts_of(db)))})
    connection.hset(keys.PROJECTS, mapping={"version": identity.digest(board), "board": board})


def read_projects(connection: Redis, last: ProjectBoard | None) -> ProjectBoard:
    """Returns the board that was read last, unless it has changed since."""
    if last and connection.hget(keys.PROJECTS, "version") == last.version:
        return last
    version, posted = connection.hmget(keys.PROJECTS, "version", "board")
    if not (version and posted):
        raise Unavailable("The team's store has not said which projects it has. Start or upgrade it.")
    board = json.loads(posted)
    return ProjectBoard(
        version=version,
        names={project: name for _, project, name in board["names"]},
        ids={name.lower(): project for name, project, _ in board["names"]},
        checkouts=[Checkout(**each) for each in board["checkouts"]],
    )
