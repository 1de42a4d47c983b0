"""Which project a folder belongs to, and which folders a project has."""

import time
from dataclasses import replace

from ...model.errors import NotFound
from ...model.location import Location
from ...projects.locating import has_left, locate
from ...projects.recognition import Checkout, is_at, is_same_clone, recognise
from ...store import projects
from ...store.database import Database
from ...store.projects import GENERAL_ID, Project, checkouts_near, checkouts_of, project_named
from ...store.sessions import has_worked_in, latest_roots


def require_project(db: Database, name: str) -> Project:
    if not (project := project_named(db, name)):
        raise NotFound(f"No project is called {name!r}. `afterword projects` lists them.")
    return project


def find_project(db: Database, location: Location) -> Project | None:
    """Returns the project that a location leads to, by an accepted marker, its checkout or its name."""
    location = as_accepted(db, location)
    if location.is_marked or not location.keys:
        return project_named(db, location.name)
    if checkout := recognise(checkouts_near(db, location), location):
        return projects.project_with_id(db, checkout.project)
    # A folder takes over a project of its name that is no other's: one made by `import --project`.
    namesake = project_named(db, location.name)
    return namesake if namesake and _is_open_to(db, namesake, location) else None


def ensure_project(db: Database, location: Location) -> Project:
    location = as_accepted(db, location)
    project = find_project(db, location) or projects.add_project(db, location)
    if location.keys:
        note_checkout(db, project.id, location)
    return project


def as_accepted(db: Database, location: Location) -> Location:
    """Returns the location without its marker, if that claims a project which is not its to claim."""
    claimed = project_named(db, location.name) if location.is_marked else None
    return location.unmarked() if claimed and not _may_claim(db, claimed, location) else location


def note_checkout(db: Database, project: int, location: Location) -> None:
    """Records that the location leads to the project, or brings up to date what is known of it."""
    near = checkouts_near(db, location, by_marker=location.is_marked)
    before = next((each for each in near if each.project == project and _is_this(each, location)), None)
    now = _brought_up_to_date(before or Checkout(project=project, by_marker=location.is_marked), location)
    if now == before:
        return
    for each in near:
        if each.project == project and (each is before or (not each.folder and each.origin == now.origin)):
            projects.delete_checkout(db, each)
        elif not location.is_marked and is_same_clone(each, location):
            projects.detach_checkout(db, each)
    projects.add_checkout(db, now)


def folders_of(db: Database, project: int) -> list[str]:
    """Returns the project's folders on this machine, and those where its latest sessions ran.

    A folder that has since been given to another repository is not among them.
    """
    known = [each for each in checkouts_of(db, project) if each.folder and not each.machine]
    held = {each.folder for each in known if each.folder and not _holds_another(db, each)}
    return sorted(held | (set(latest_roots(db, project, 3)) - {each.folder for each in known}))


def _may_claim(db: Database, project: Project, location: Location) -> bool:
    """Tells whether the location's marker may name the project without being accepted first."""
    own = recognise(checkouts_near(db, location), location)
    return bool(
        _is_open_to(db, project, location)
        or (own and own.project == project.id)
        or projects.admits_marker_from(db, project.id, location.marked_at)
        or has_worked_in(db, project.id, location)  # which took the user's word
    )


def _is_open_to(db: Database, project: Project, location: Location) -> bool:
    """Tells whether the project is no repository's yet, or has been given to this one by a marker."""
    known = checkouts_of(db, project.id)
    if not known:
        return project.id != GENERAL_ID
    return bool(recognise([each for each in known if each.by_marker], location))


def _is_this(checkout: Checkout, location: Location) -> bool:
    other_remote = checkout.origin and location.origin and checkout.origin != location.origin
    return is_same_clone(checkout, location) or (is_at(checkout, location) and not other_remote)


def _brought_up_to_date(checkout: Checkout, location: Location) -> Checkout:
    exists = location.outside_git or location.made_at is not None
    changed_remote = checkout.origin and location.origin and checkout.origin != location.origin
    return replace(
        checkout,
        machine=location.machine,
        folder=location.folder,
        origin=location.origin or checkout.origin,
        earlier_origin=checkout.origin if changed_remote else checkout.earlier_origin,
        first_commit=location.first_commit or checkout.first_commit,
        made_at=location.made_at or checkout.made_at,
        seen_at=checkout.seen_at or (time.time() if exists else None),
    )


def _holds_another(db: Database, checkout: Checkout) -> bool:
    if not (checkout.folder and checkout.made_at and has_left(checkout.folder, checkout.made_at)):
        return False
    now = find_project(db, locate(checkout.folder))
    return not now or now.id != checkout.project
