"""Finding repositories that share a project by mistake, and the sessions that belong to each."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from ...model.location import Location
from ...projects.locating import locate
from ...projects.recognition import Checkout, is_at
from ...store.database import Database, delete_meta, get_meta
from ...store.projects import (
    checkouts_of,
    delete_checkout,
    joined_origins,
    names_by_id,
    project_named,
)
from ...store.sessions import Session, unmoved_sessions
from .recognising import as_accepted, find_project, note_checkout

Fields = dict[str, Any]
Place = tuple[str | None, str | None]  # a machine, and a folder on it

_UNREAD = "checkouts_unread"  # in `meta`, from the migration that made the table until the first start


def read_upgraded_checkouts(db: Database) -> None:
    """Notes which repository and marker each folder holds, where the store knew only its path."""
    if not get_meta(db, _UNREAD):
        return
    for checkout in checkouts_of(db):
        if checkout.machine or not checkout.folder:
            continue
        location = locate(checkout.folder)
        if checkout.by_marker:
            delete_checkout(db, checkout)
            found = project_named(db, location.name) if location.is_marked else None
        else:
            location = location.unmarked()
            found = find_project(db, location) if is_at(checkout, location) else None
        if found and found.id == checkout.project:
            note_checkout(db, found.id, location)
    delete_meta(db, _UNREAD)


def checkouts_of_repository(db: Database, location: Location) -> list[Checkout]:
    """Returns the repository's known clones, in whichever projects they are listed."""
    known = [each for each in checkouts_of(db) if not each.by_marker]
    return [
        each
        for each in known
        if (location.origin and each.origin == location.origin)
        or (is_at(each, location) and each.made_at == location.made_at)
    ]


def sessions_run_in(db: Database, clones: list[Checkout]) -> list[Session]:
    """Returns the sessions that ran in one of these clones and were placed by their folder.

    A session from before a clone was made ran in whatever the folder held then.
    """
    made_at = _made_at(clones)
    placed = {(each.project, each.machine, each.folder) for each in checkouts_of(db) if not each.by_marker}
    return [
        session
        for place, sessions in _sessions_by_folder(db).items()
        if place in made_at
        for session in sessions
        if (session.project.id, *place) in placed and (session.active_at or 0) >= made_at[place]
    ]


def projects_before(db: Database, clones: list[Checkout]) -> set[int]:
    """Returns the projects of the sessions that ran in these clones' folders before the clones were made."""
    made_at = _made_at(clones)
    return {
        session.project.id
        for place, sessions in _sessions_by_folder(db).items()
        for session in sessions
        if (session.active_at or 0) < made_at.get(place, 0)
    }


def find_mix_ups(db: Database, here: Location) -> Fields:
    """Reports projects with several remotes, sessions left in another project, and markers not accepted."""
    known = checkouts_of(db)
    folders = {
        each.folder for each in known if each.folder and not each.machine and os.path.isdir(each.folder)
    }
    locations = [*map(locate, sorted(folders)), here]
    refused = {each.root: each.name for each in locations if as_accepted(db, each) != each}
    return {
        "remotes": list(_projects_with_several_remotes(db, known)),
        "strays": list(_stray_sessions(db, known)),
        "markers": [{"folder": folder, "project": name} for folder, name in refused.items()],
    }


def _projects_with_several_remotes(db: Database, known: list[Checkout]) -> Iterator[Fields]:
    origins: defaultdict[int, set[str]] = defaultdict(set)
    for each in known:
        if each.origin and not each.by_marker:
            origins[each.project].add(each.origin)
    for project, name in names_by_id(db).items():
        if len(origins[project]) > 1 and not origins[project] <= set(joined_origins(db, project)):
            yield {"project": name, "remotes": sorted(origins[project])}


def _stray_sessions(db: Database, known: list[Checkout]) -> Iterator[Fields]:
    """Finds the clones that have left a project and some of whose sessions are still in it."""
    placed = {(each.project, each.folder) for each in known if not (each.by_marker or each.machine)}
    for (machine, folder), sessions in _sessions_by_folder(db).items():
        if machine or not folder or not os.path.isdir(folder):
            continue
        location = as_accepted(db, locate(folder))
        if location.is_marked or location.submodule or location.made_at is None:
            continue
        project = find_project(db, location)
        strays = Counter(
            each.project
            for each in sessions
            if (each.project.id, folder) in placed and (each.active_at or 0) >= location.made_at
        )
        for other, count in strays.items():
            if other != project:
                yield {"folder": folder, "project": other.name, "sessions": count}


def _made_at(clones: list[Checkout]) -> dict[Place, float]:
    return {(each.machine, each.folder): each.made_at or 0 for each in clones if each.folder}


def _sessions_by_folder(db: Database) -> dict[Place, list[Session]]:
    """Groups sessions by machine and by their clone's main folder, which a worktree's or a link's is not."""
    sessions, by_folder = unmoved_sessions(db), defaultdict(list)
    folders = {
        root: locate(root).folder for root in {each.root for each in sessions if not each.machine} if root
    }
    for each in sessions:
        by_folder[each.machine, each.root if each.machine else folders.get(each.root or "")].append(each)
    return by_folder
