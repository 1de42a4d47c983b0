"""Carrying what was forgotten or paused over to a store that is being restored."""

from functools import cache
from itertools import product

from ..project import named
from ..records import Kind
from .checkouts import checkouts_of
from .database import Database, savepoint, scalar
from .forgetting import close_sessions, delete_with_derived
from .projects import ensure_project, erase_identity, former_names, project_named, require_project
from .tombstones import is_buried, is_purged


def forget_again(replaced: Database, restored: Database) -> list[str]:
    """Forgets in the restored store what the replaced one forgot, and returns the ids that went."""
    tombstones = replaced.execute(
        """SELECT key, name, record FROM identities i JOIN scopes p ON p.id = i.project
        WHERE record NOT IN (SELECT id FROM records)"""
    ).fetchall()
    sessions = replaced.execute(
        """SELECT p.name, agent, s.name, forgotten_at FROM sessions s JOIN projects p ON p.id = project
        WHERE forgotten_at"""
    ).fetchall()
    pauses = replaced.execute(
        "SELECT name, what, since, until, author FROM pauses LEFT JOIN projects p ON p.id = project"
    ).fetchall()

    @cache
    def project_of(name: str) -> int:
        """The project may have been renamed since the backup."""
        names = [name, *former_names(replaced, require_project(replaced, name).id)]
        known = next(filter(None, (project_named(restored, each) for each in names)), None)
        return (known or ensure_project(restored, named(name))).id

    with savepoint(restored):
        # What was only pruned has identities too, and is what a backup is for.
        buried = {record for _, _, record in tombstones if is_buried(replaced, record)}
        going = [
            row for row in restored.execute("SELECT id, kind, project FROM records") if row["id"] in buried
        ]
        purged = {row["id"] for row in going if is_purged(replaced, row["id"])}
        gone = []
        # Observations first, as it happened: a memory that goes with its source may leave an heir.
        for purge, kind in product((True, False), (Kind.OBSERVATION, Kind.EPISODE, Kind.MEMORY)):
            ids = [row["id"] for row in going if (row["id"] in purged, row["kind"]) == (purge, kind)]
            gone += delete_with_derived(restored, ids, purge=purge)
        for project in {row["project"] for row in going if row["id"] in purged}:
            _forget_places(replaced, restored, project)
        restored.executemany(
            "INSERT OR IGNORE INTO identities VALUES (?, ?, ?)",
            [(key, project_of(name), record) for key, name, record in tombstones],
        )
        for project, agent, name, until in sessions:
            session, before = restored.execute(
                """INSERT INTO sessions (project, agent, name) VALUES (?, ?, ?)
                ON CONFLICT DO UPDATE SET name = name RETURNING id, forgotten_at""",
                (project_of(project), agent, name),
            ).fetchone()
            if until > (before or 0):
                close_sessions(restored, [session], until)
        for project, what, since, until, author in pauses:
            pause = (project and project_of(project), what, since, author)
            restored.execute("DELETE FROM pauses WHERE (project, what, since, author) IS (?, ?, ?, ?)", pause)
            insert = "INSERT INTO pauses (project, what, since, author, until) VALUES (?, ?, ?, ?, ?)"
            restored.execute(insert, (*pause, until))
    return gone


def _forget_places(replaced: Database, restored: Database, project: int) -> None:
    """The purge of a whole project also took the folders and remotes that it was known by."""
    if scalar(restored, "SELECT count(*) FROM records WHERE project = ? AND kind != 'document'", project):
        return
    [name] = restored.execute("SELECT name FROM scopes WHERE id = ?", (project,)).fetchone()
    if not ((now := project_named(replaced, name)) and checkouts_of(replaced, now.id)):
        erase_identity(restored, project)
