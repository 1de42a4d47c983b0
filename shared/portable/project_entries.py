"""Describing a project for an export, and finding the project here that such a description means."""

from dataclasses import replace
from typing import Any

from ..memory.projects.recognising import ensure_project
from ..model.location import Location
from ..projects.recognition import Checkout, recognise
from ..protocol.entries import ProjectEntry
from ..store.backups.comparing import set_first_name
from ..store.database import Database, scalar
from ..store.projects import (
    GENERAL_ID,
    Project,
    add_checkout,
    add_former_name,
    add_project,
    checkouts_near,
    checkouts_of,
    former_names,
    is_erased,
    joined_origins,
    project_named,
    project_with_id,
    set_joined_origins,
)


def project_fields(db: Database, project: int) -> dict[str, Any]:
    row = db.execute("SELECT * FROM projects WHERE id = ?", (project,)).fetchone()
    known = sorted(checkouts_of(db, project), key=lambda each: (each.by_marker, each.keys))
    return {
        "name": row["name"],
        "keys": sorted({key for each in known if not each.by_marker for key in each.keys}),
        "checkouts": [vars(each) for each in known],
        "former_names": former_names(db, project),
        "first_name": row["first_name"],
        "joined_origins": joined_origins(db, project),
    }


def merge_project(db: Database, entry: ProjectEntry) -> Project:
    """Finds or makes the entry's project, and lets its folders, remotes and former names lead there."""
    if entry.found_at:
        return ensure_project(db, entry.location)
    theirs = [Checkout(project=0, **vars(each)) for each in entry.known_by]
    project = _recognised(db, entry.name, theirs) or add_project(
        db, Location(name=entry.name, parent="imported")
    )
    if project.id == GENERAL_ID:  # that a marker may name it takes this home's user's word
        return project
    if is_erased(db, project.id):  # an older export must not bring its remotes and folders back
        return project
    for checkout in [each for each in theirs if not _is_listed(db, each, project)]:
        add_checkout(db, replace(checkout, project=project.id))
    is_empty = not scalar(db, "SELECT EXISTS (SELECT 1 FROM records WHERE project = ?)", project.id)
    for name in entry.former_names:
        if add_former_name(db, project.id, name) and name == entry.first_name and is_empty:
            set_first_name(db, project.id, name)
    if not joined_origins(db, project.id):
        set_joined_origins(db, project.id, entry.joined_origins)
    return project


def _recognised(db: Database, name: str, theirs: list[Checkout]) -> Project | None:
    own = sorted((each for each in theirs if not each.by_marker), key=lambda each: not each.origin)
    origins = {each.origin for each in own if each.origin}
    for location in (each.as_location(name) for each in own):
        if found := recognise(checkouts_near(db, location), location):
            ours = {each.origin for each in checkouts_of(db, found.project) if each.origin}
            if not (origins and ours) or origins & ours:  # one path on two machines may hold anything
                return project_with_id(db, found.project)
    namesake = project_named(db, name)
    is_anothers = namesake and own and (namesake.id == GENERAL_ID or checkouts_of(db, namesake.id))
    return None if is_anothers else namesake


def _is_listed(db: Database, checkout: Checkout, project: Project) -> bool:
    """Tells whether a checkout would add nothing, or would take a folder or remote from another project."""
    location = checkout.as_location(project.name)
    near = checkouts_near(db, location, by_marker=checkout.by_marker)
    if any(each.project == project.id and set(checkout.keys) <= set(each.keys) for each in near):
        return True
    found = None if checkout.by_marker else recognise(near, location)
    return bool(found and found.project != project.id)
