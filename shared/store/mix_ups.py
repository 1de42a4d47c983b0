"""Finding repositories that share a project by mistake, and the sessions that belong to each."""

import json
import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from ..model.location import Location
from ..projects.locating import locate
from ..projects.recognition import Checkout, is_at
from .checkouts import checkouts_of, delete_checkout, note_checkout
from .database import Database, get_meta
from .projects import as_accepted, find_project, former_names, project_named

Fields = dict[str, Any]
Place = tuple[str | None, str | None]  # a machine, and a folder on it

_UNREAD = "checkouts_unread"  # in `meta`, from the migration that made the table until the first start
_SESSIONS_SHOWN = 200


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
    db.execute("DELETE FROM meta WHERE key = ?", (_UNREAD,))


def checkouts_of_repository(db: Database, location: Location) -> list[Checkout]:
    """Returns the repository's known clones, in whichever projects they are listed."""
    known = [each for each in checkouts_of(db) if not each.by_marker]
    return [
        each
        for each in known
        if (location.origin and each.origin == location.origin)
        or (is_at(each, location) and each.made_at == location.made_at)
    ]


def sessions_run_in(db: Database, clones: list[Checkout]) -> dict[int, int]:
    """Returns the project of each session that ran in one of these clones and was placed by its folder.

    A session from before a clone was made ran in whatever the folder held then.
    """
    made_at = _made_at(clones)
    placed = {(each.project, each.machine, each.folder) for each in checkouts_of(db) if not each.by_marker}
    return {
        session["id"]: session["project"]
        for place, sessions in _sessions_by_folder(db).items()
        if place in made_at
        for session in sessions
        if (session["project"], *place) in placed and session["active_at"] >= made_at[place]
    }


def projects_before(db: Database, clones: list[Checkout]) -> set[int]:
    """Returns the projects of the sessions that ran in these clones' folders before the clones were made."""
    made_at = _made_at(clones)
    return {
        session["project"]
        for place, sessions in _sessions_by_folder(db).items()
        for session in sessions
        if session["active_at"] < made_at.get(place, 0)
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


def describe_project(db: Database, project: int) -> Fields:
    """Returns what leads to a project, and its latest sessions."""
    known = checkouts_of(db, project)
    sessions = db.execute(
        """SELECT name AS id, agent, root AS folder, active_at,
        (SELECT title FROM records WHERE session = s.id AND type = 'prompt' ORDER BY time LIMIT 1) AS title
        FROM sessions s WHERE project = ? AND EXISTS (SELECT 1 FROM records WHERE session = s.id)
        ORDER BY active_at DESC LIMIT ?""",
        (project, _SESSIONS_SHOWN),
    )
    return {
        "former_names": former_names(db, project),
        "remotes": sorted({each.origin for each in known if each.origin}),
        "folders": sorted({each.folder for each in known if each.folder}),
        "sessions": [dict(row) for row in sessions],
    }


def _projects_with_several_remotes(db: Database, known: list[Checkout]) -> Iterator[Fields]:
    origins: defaultdict[int, set[str]] = defaultdict(set)
    for each in known:
        if each.origin and not each.by_marker:
            origins[each.project].add(each.origin)
    for project, name, joined in db.execute("SELECT id, name, joined_origins FROM projects ORDER BY name"):
        if len(origins[project]) > 1 and not origins[project] <= set(json.loads(joined)):
            yield {"project": name, "remotes": sorted(origins[project])}


def _stray_sessions(db: Database, known: list[Checkout]) -> Iterator[Fields]:
    """Finds the clones that have left a project and some of whose sessions are still in it."""
    placed = {(each.project, each.folder) for each in known if not (each.by_marker or each.machine)}
    names = dict(db.execute("SELECT id, name FROM projects").fetchall())
    for (machine, folder), sessions in _sessions_by_folder(db).items():
        if machine or not folder or not os.path.isdir(folder):
            continue
        location = as_accepted(db, locate(folder))
        if location.is_marked or location.submodule or location.made_at is None:
            continue
        project = find_project(db, location)
        strays = Counter(
            each["project"]
            for each in sessions
            if (each["project"], folder) in placed and each["active_at"] >= location.made_at
        )
        for other, count in strays.items():
            if not project or other != project.id:
                yield {"folder": folder, "project": names[other], "sessions": count}


def _made_at(clones: list[Checkout]) -> dict[Place, float]:
    return {(each.machine, each.folder): each.made_at or 0 for each in clones if each.folder}


def _sessions_by_folder(db: Database) -> dict[Place, list[Any]]:
    """Groups sessions by machine and by their clone's main folder, which a worktree's or a link's is not."""
    by_root = defaultdict(list)
    for session in db.execute(
        """SELECT id, project, machine, root, active_at FROM sessions
        WHERE root IS NOT NULL AND active_at IS NOT NULL AND first_project IS NULL"""
    ):
        by_root[session["machine"], session["root"]].append(session)
    by_folder: defaultdict[Place, list[Any]] = defaultdict(list)
    for (machine, root), sessions in by_root.items():
        by_folder[machine, root if machine else locate(root).folder] += sessions
    return by_folder
