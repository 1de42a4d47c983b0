"""Which session an event or a request belongs to, and so which project."""

import time
from dataclasses import replace
from typing import Any

from ..model.events import Event, Route
from ..model.location import Location, named
from ..projects.locating import locate_recorded
from ..projects.recognition import is_at
from ..protocol.envelope import Caller
from ..store.database import Database
from ..store.projects import GENERAL_ID, Project, checkouts_of, first_name_of, project_with_id, row_named
from ..store.sessions import (
    ACTIVE_SECONDS,
    Session,
    add_session,
    live_sessions,
    longer_name,
    session_from,
    sessions_called,
)
from .projects.recognising import as_accepted, ensure_project, find_project

UNKNOWN_PROJECT = "unknown"  # for an event that names neither a project nor a folder
_AT_WORK_SECONDS = 600


def ensure_session(db: Database, event: Event) -> Session:
    """Returns the event's session, which stays in the project where it began unless the user names one."""
    known = sessions_called(db, event.agent, event.session)
    if known and not event.project and event.channel is not Route.CONVERSATION:
        return known[0]
    found = location_of(event.location, event.folder, event.origin)
    if event.project:
        project = ensure_project(db, named(event.project))
    else:
        project = _project_there_before(db, found, event.time) or ensure_project(db, found)
    # A conversation that was moved to a project which had one of its name was given a longer name.
    asked_for = row_named(db, event.project or project.name)
    for name in (longer_name(first_name_of(db, asked_for), event.session), event.session):
        if session := session_from(db, event.agent, name, project):
            return session
    return add_session(db, project.id, event.agent, event.session, found, event.author)


def _project_there_before(db: Database, location: Location, when: float | None) -> Project | None:
    """Places an event that was spooled or is imported, if its folder has been given another clone since."""
    if not (when and location.made_at and when < location.made_at):
        return None
    held = [
        each for each in checkouts_of(db) if is_at(each, location) and each.made_at and each.made_at <= when
    ]
    return project_with_id(db, max(held, key=lambda each: each.made_at or 0).project) if held else None


def location_of(
    found_elsewhere: dict[str, Any] | None, folder: str | None, origin: str | None = None
) -> Location:
    """Returns where an event happened: as another machine has found out, or else as its folder says."""
    if found_elsewhere:
        return Location.from_wire(found_elsewhere)
    return locate_recorded(folder, origin) if folder else named(UNKNOWN_PROJECT)


def identify(db: Database, known: Caller, otherwise: Caller, *, is_chosen: bool) -> Caller:
    """Completes an MCP tool's caller. Its session decides the project, unless the user has chosen one."""
    if stored := _stored_session(db, known):
        known = replace(known, agent=stored.agent)
        if not is_chosen:
            location = Location(name=stored.project.name, root=stored.root, submodule=known.place.submodule)
            known = replace(known, location=location)
    if known.location:
        known = replace(known, location=as_accepted(db, known.location))
    if known.session:
        return known
    project = known.location and find_project(db, known.location)
    if project and (live := live_sessions(db, known.author, time.time() - ACTIVE_SECONDS, project.id)):
        return replace(known, agent=live[0].agent, session=live[0].name)
    return replace(known, agent=otherwise.agent, session=otherwise.session)


def only_one_at_work(db: Database, client: str, author: str | None) -> Caller | None:
    """Returns the latest session of the agent that `client` names, if all its live ones share a project."""
    live = [
        each for each in live_sessions(db, author, time.time() - _AT_WORK_SECONDS) if each.agent in client
    ]
    if len({each.project for each in live}) != 1:
        return None
    return Caller(agent=live[0].agent, session=live[0].name)


def _stored_session(db: Database, caller: Caller) -> Session | None:
    for session in sessions_called(db, caller.agent, caller.session):
        if session.project.id != GENERAL_ID and (caller.agent or session.agent != "conversation"):
            return session
    return None
