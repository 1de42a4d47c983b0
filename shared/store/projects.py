"""Projects, and the folders and remotes by which they are recognised."""

import itertools
import json
from dataclasses import dataclass

from ..model.location import Location
from ..projects.recognition import Checkout
from .database import Database, first_column, get_meta, scalar, set_meta

GENERAL_ID = 0


@dataclass(frozen=True)
class Project:
    id: int
    name: str


def project_named(db: Database, name: str) -> Project | None:
    """Finds a project by its name, or by one that it had before a rename or a merge."""
    row = db.execute(
        """SELECT known.id, known.name FROM projects p
        JOIN projects known ON known.id = iif(p.owner IS NULL, coalesce(p.within, p.id), p.id)
        WHERE p.name = ?""",
        (name,),
    ).fetchone()
    return Project(*row) if row else None


def project_with_id(db: Database, project: int) -> Project:
    return Project(*db.execute("SELECT id, name FROM projects WHERE id = ?", (project,)).fetchone())


def names_by_id(db: Database) -> dict[int, str]:
    """Returns the name of every row, by id and in the order of the names."""
    return dict(db.execute("SELECT id, name FROM projects ORDER BY name").fetchall())


def all_project_names(db: Database) -> list[tuple[str, int, str]]:
    """Returns each present or former name, with the id and the name of the project that it leads to."""
    query = "SELECT p.name, s.project, s.name FROM projects p JOIN scopes s USING (id) WHERE p.owner IS NULL"
    return list(map(tuple, db.execute(query)))


def projects_stamp(db: Database) -> tuple[int, ...]:
    """Returns numbers that change whenever a project or a checkout is added."""
    return tuple(
        db.execute("SELECT (SELECT max(id) FROM checkouts), (SELECT max(id) FROM projects)").fetchone()
    )


def row_named(db: Database, name: str) -> int:
    """Returns the id of the row with that very name, be it a former one or a personal scope's."""
    return scalar(db, "SELECT id FROM projects WHERE name = ?", name)


def former_names(db: Database, project: int) -> list[str]:
    query = "SELECT name FROM projects WHERE within = ? AND NOT instr(name, char(9)) ORDER BY name"
    return first_column(db, query, project)


def add_former_name(db: Database, project: int, name: str) -> bool:
    """Lets the name lead to the project. Returns False if it leads somewhere already."""
    insert = "INSERT OR IGNORE INTO projects (name, within, first_name) VALUES (?, ?, ?)"
    return db.execute(insert, (name, project, first_name_of(db, project))).rowcount > 0


def first_name_of(db: Database, project: int) -> str:
    """Returns the name from which ids in the project are derived, which a rename does not change."""
    query = "SELECT coalesce(first_name, name) FROM projects WHERE id = ?"
    return str(db.execute(query, (project,)).fetchone()[0])


def add_project(db: Database, location: Location) -> Project:
    """Makes a project under the location's name or, if that is taken, one like it."""
    numbered = (f"{location.name}-{number}" for number in itertools.count(2))
    names = itertools.chain((location.name, f"{location.parent}-{location.name}"), numbered)
    name = next(each for each in names if not project_named(db, each))
    return Project(scalar(db, "INSERT INTO projects (name) VALUES (?) RETURNING id", name), name)


def rename_project(db: Database, project: Project, name: str) -> None:
    """Renames a project, and keeps its old name as a former one. The new one may be any's former name."""
    # The row of a former name keeps its id, which an index may still hold, under a name none can type.
    db.execute("UPDATE projects SET name = char(9) || id WHERE name = ? AND within IS NOT NULL", (name,))
    first_name = first_name_of(db, project.id)
    db.execute("UPDATE projects SET name = ?, first_name = ? WHERE id = ?", (name, first_name, project.id))
    add_former_name(db, project.id, project.name)


def joined_origins(db: Database, project: int) -> list[str]:
    """Returns the project's remotes that the user has said belong together."""
    [origins] = first_column(db, "SELECT joined_origins FROM projects WHERE id = ?", project)
    return list(json.loads(origins))


def set_joined_origins(db: Database, project: int, origins: list[str]) -> None:
    db.execute("UPDATE projects SET joined_origins = ? WHERE id = ?", (json.dumps(origins), project))


def admits_marker_from(db: Database, project: int, marked_at: float | None) -> bool:
    """Tells whether a marker of that age was written before markers had to be accepted."""
    return bool(scalar(db, "SELECT markers_before > ? FROM projects WHERE id = ?", marked_at, project))


def erase_identity(db: Database, project: int) -> None:
    """Removes the remotes and folders by which a purged project was known."""
    db.execute("DELETE FROM checkouts WHERE project = ?", (project,))
    set_joined_origins(db, project, [])
    db.execute("UPDATE sessions SET root = NULL, machine = NULL WHERE project = ?", (project,))
    set_meta(db, f"erased_{project}", "1")


def is_erased(db: Database, project: int) -> bool:
    """Tells whether the project was purged, and has not been worked in since."""
    return bool(get_meta(db, f"erased_{project}")) and not checkouts_of(db, project)


def checkouts_near(db: Database, location: Location, *, by_marker: bool = False) -> list[Checkout]:
    """Returns the checkouts of every project that has something in common with the location, newest first."""
    query = """SELECT * FROM checkouts WHERE by_marker = ? AND project IN (SELECT project FROM checkouts
        WHERE folder = ? OR origin = ? OR first_commit = ? OR made_at = ?) ORDER BY id DESC"""
    facts = location.folder, location.origin, location.first_commit, location.made_at
    return [Checkout(**row) for row in db.execute(query, (by_marker, *facts))]


def checkouts_of(db: Database, project: int | None = None) -> list[Checkout]:
    """Returns one project's checkouts, or with None all of them, newest first."""
    rows = db.execute("SELECT * FROM checkouts WHERE coalesce(project = ?, 1) ORDER BY id DESC", (project,))
    return [Checkout(**row) for row in rows]


def add_checkout(db: Database, checkout: Checkout) -> None:
    values = {name: value for name, value in vars(checkout).items() if name != "id"}
    db.execute(f"INSERT INTO checkouts ({', '.join(values)}) VALUES (:{', :'.join(values)})", values)


def delete_checkout(db: Database, checkout: Checkout) -> None:
    db.execute("DELETE FROM checkouts WHERE id = ?", (checkout.id,))


def detach_checkout(db: Database, checkout: Checkout) -> None:
    """Keeps only the folder of a clone that has left its project, by which its sessions are still found."""
    db.execute("UPDATE checkouts SET origin = NULL, first_commit = NULL WHERE id = ?", (checkout.id,))
