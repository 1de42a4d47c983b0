"""Working out, after a salvage, the names under which projects and sessions began."""

import json
from collections import defaultdict

from ...model import identity
from ..database import Database, first_column


def recover_first_names(db: Database, projects: list[int], sessions: list[int]) -> None:
    """Fills in the rows of these `projects` and `sessions`, of which only an index entry was left."""
    began_in = _first_projects(db)
    query = "SELECT id, project, first_project FROM sessions ORDER BY id"
    known = [row for row in db.execute(query) if row["id"] in began_in]
    for project in projects:
        names = {
            began_in[session]
            for session, its_project, moved_from in known
            if its_project == project and not moved_from and session not in sessions
        }
        if len(names) == 1:
            _give_first_name(db, project, names.pop(), projects)
    db.executemany(
        """UPDATE sessions SET first_project =
        nullif(?, (SELECT coalesce(first_name, name) FROM projects WHERE id = project)) WHERE id = ?""",
        [(began_in[session], session) for session in sessions if session in began_in],
    )


def _first_projects(db: Database) -> dict[int, str]:
    """Returns the name of the project that each session began in, from which its events' ids derive."""
    names = first_column(db, "SELECT name FROM projects UNION SELECT first_name FROM projects")
    digests = defaultdict(list)
    for session, record, key in db.execute(
        """SELECT session, id, key FROM identities JOIN records ON id = record WHERE seq IN
        (SELECT min(seq) FROM records WHERE kind = 'observation' AND session GROUP BY session)"""
    ):
        digests[session, record].append(key.hex())
    return {
        session: name
        for (session, record), keys in digests.items()
        for name in filter(None, names)
        if any(identity.record_id(key, name) == record for key in keys)
    }


def _give_first_name(db: Database, project: int, name: str, rebuilt: list[int]) -> None:
    """Lets the name lead to the project again, unless it has passed to another that is in use."""
    db.execute("UPDATE projects SET first_name = nullif(?, name) WHERE id = ?", (name, project))
    db.execute(
        """UPDATE projects SET within = :project, first_name = name WHERE name = :name
        AND id IN (SELECT value FROM json_each(:rebuilt)) AND id NOT IN (SELECT project FROM records
        UNION SELECT project FROM sessions UNION SELECT project FROM checkouts
        UNION SELECT within FROM projects WHERE within)""",
        {"project": project, "name": name, "rebuilt": json.dumps(rebuilt)},
    )
