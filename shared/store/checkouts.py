"""The folders and remotes by which projects are recognised."""

import time
from dataclasses import replace

from ..model.location import Location
from ..projects.recognition import Checkout, is_at, is_same_clone
from .database import Database

_NEAR = """SELECT * FROM checkouts WHERE by_marker = :by_marker AND project IN (SELECT project FROM checkouts
    WHERE folder = :folder OR origin = :origin OR first_commit = :first_commit OR made_at = :made_at)
    ORDER BY id DESC"""


def checkouts_near(db: Database, location: Location, *, by_marker: bool = False) -> list[Checkout]:
    """Returns the checkouts of every project that has something in common with the location, newest first."""
    facts = {name: getattr(location, name) for name in ("folder", "origin", "first_commit", "made_at")}
    return [Checkout(**row) for row in db.execute(_NEAR, facts | {"by_marker": by_marker})]


def checkouts_of(db: Database, project: int | None = None) -> list[Checkout]:
    """Returns one project's checkouts, or with None all of them, newest first."""
    rows = db.execute("SELECT * FROM checkouts WHERE coalesce(project = ?, 1) ORDER BY id DESC", (project,))
    return [Checkout(**row) for row in rows]


def note_checkout(db: Database, project: int, location: Location) -> None:
    """Records that the location leads to the project, or brings up to date what is known of it."""
    near = checkouts_near(db, location, by_marker=location.is_marked)
    before = next((each for each in near if each.project == project and _is_this(each, location)), None)
    now = _brought_up_to_date(before or Checkout(project=project, by_marker=location.is_marked), location)
    if now == before:
        return
    for each in near:
        if each.project == project and (each is before or (not each.folder and each.origin == now.origin)):
            delete_checkout(db, each)
        elif not location.is_marked and is_same_clone(each, location):
            # It has left that project. Its folder stays there, so that its sessions can be found.
            db.execute("UPDATE checkouts SET origin = NULL, first_commit = NULL WHERE id = ?", (each.id,))
    add_checkout(db, now)


def add_checkout(db: Database, checkout: Checkout) -> None:
    values = {name: value for name, value in vars(checkout).items() if name != "id"}
    db.execute(f"INSERT INTO checkouts ({', '.join(values)}) VALUES (:{', :'.join(values)})", values)


def delete_checkout(db: Database, checkout: Checkout) -> None:
    db.execute("DELETE FROM checkouts WHERE id = ?", (checkout.id,))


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
