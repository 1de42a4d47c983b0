"""What links a commit to others: the commit that reverted it, and the session that made it."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from .database import IN_LIST, Database, first_column

_COMMITS = "SELECT id, seq, time, title, text, c.hash, c.made_in, c.reverted_by"


@dataclass(frozen=True, kw_only=True)
class LinkedCommit:
    id: str
    seq: int
    time: float
    title: str
    text: str
    hash: str
    made_in: int | None
    reverted_by: str | None


@dataclass(frozen=True, kw_only=True)
class CommittingCommand:
    """One run of a command line that has the word `commit` in it."""

    session: int
    time: float
    command: str
    text: str  # the command and its output
    outcome: str | None


def reverts_in(db: Database, project: int) -> list[LinkedCommit]:
    """Returns the project's reverts, newest first."""
    query = f"""{_COMMITS} FROM commits c INDEXED BY reverting_commits CROSS JOIN records ON id = c.record
        WHERE is_revert AND project = ? ORDER BY time DESC, seq DESC"""
    return [LinkedCommit(**row) for row in db.execute(query, (project,))]


def records_with_prefix(db: Database, project: int, prefix: str) -> list[str]:
    """Returns the ids of the project's commits that have a hash which begins so."""
    query = """SELECT DISTINCT record FROM commit_hashes CROSS JOIN records ON id = record
        WHERE hash >= ? AND hash < ? || 'g' AND project = ?"""
    return first_column(db, query, prefix, prefix, project)


def commits_titled(db: Database, project: int, titles: Iterable[str]) -> list[LinkedCommit]:
    """Returns the project's commits with one of these subjects, newest first."""
    query = f"""{_COMMITS} FROM commits c CROSS JOIN records ON id = c.record
        WHERE project = ? AND title {IN_LIST} ORDER BY time DESC, seq DESC"""
    return [LinkedCommit(**row) for row in db.execute(query, (project, json.dumps(list(titles))))]


def clear_reverts(db: Database, project: int) -> None:
    """Undoes what the project's stored reverts took back. What a forgotten one took back stays so."""
    db.execute(
        """UPDATE commits SET reverted_by = NULL
        WHERE reverted_by IS NOT NULL AND (SELECT project FROM records WHERE id = reverted_by) = ?""",
        (project,),
    )


def set_reverted_by(db: Database, reverted_by: Mapping[str, str]) -> None:
    rows = [(revert, target) for target, revert in reverted_by.items()]
    db.executemany("UPDATE commits SET reverted_by = ? WHERE record = ?", rows)


def take_back_reverts(db: Database, reverts: list[str]) -> None:
    db.execute(f"UPDATE commits SET reverted_by = NULL WHERE reverted_by {IN_LIST}", (json.dumps(reverts),))


def commits_in_span(db: Database, project: int, since: float, until: float) -> list[LinkedCommit]:
    query = f"""{_COMMITS} FROM records INDEXED BY records_by_kind JOIN commits c ON c.record = id
        WHERE kind = 'observation' AND project = ? AND time BETWEEN ? AND ?"""
    return [LinkedCommit(**row) for row in db.execute(query, (project, since, until))]


def committing_commands(db: Database, project: int, since: float, until: float) -> list[CommittingCommand]:
    """Returns the runs in that time, oldest first, with those that were folded into one of them."""
    rows = db.execute(
        """WITH found AS (SELECT id, session, time, command, text, outcome FROM records
            INDEXED BY committing_commands
            WHERE instr(command, 'commit') AND project = ? AND time BETWEEN ? AND ? AND session IS NOT NULL)
        SELECT session, time, command, text, outcome FROM found
        UNION ALL SELECT r.session, r.time, command, text, outcome FROM found JOIN repeats r ON record = id
        ORDER BY time""",
        (project, since, until),
    )
    return [CommittingCommand(**row) for row in rows]


def set_made_in(db: Database, record_id: str, session: int | None) -> None:
    db.execute("UPDATE commits SET made_in = ? WHERE record = ?", (session, record_id))


def untie_across_projects(db: Database) -> None:
    db.execute(
        """UPDATE commits SET made_in = NULL WHERE made_in IS NOT NULL
        AND (SELECT project FROM sessions WHERE id = made_in)
        != (SELECT project FROM records WHERE id = record)"""
    )
