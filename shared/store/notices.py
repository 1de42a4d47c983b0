"""How far each person has been told of the audit trail, and what has happened since."""

import json
from dataclasses import dataclass

from .audit import NOTICES_FROM, last_entry
from .database import IN_LIST, Database, first_column, get_meta, set_meta


@dataclass(frozen=True, kw_only=True)
class UntoldEntry:
    """An entry of the audit trail, with its memory as that is now."""

    record: str
    action: str
    cause: str
    other: str | None
    state: str
    origin: str | None
    lasting: bool


def projects_of(db: Database, scopes: list[int]) -> list[int]:
    return first_column(db, f"SELECT DISTINCT project FROM scopes WHERE id {IN_LIST}", json.dumps(scopes))


def told_to(db: Database, project: int, author: str | None) -> int:
    """Returns the id of the last entry that the author need not hear of in a project.

    What was told before the store had authors was told to its one user.
    """
    if (first := get_meta(db, NOTICES_FROM)) is None:
        return last_entry(db)
    return max(int(first), *(int(get_meta(db, _key(project, each)) or 0) for each in (author, None)))


def mark_told(db: Database, project: int, author: str | None, entry: int) -> None:
    set_meta(db, _key(project, author), str(max(entry, told_to(db, project, author))))


def entries_after(
    db: Database, after: dict[int, int], author: str | None, actions: tuple[str, ...], limit: int
) -> list[UntoldEntry]:
    """Returns the latest entries of the author's memories, given the last one told of in each project."""
    rows = db.execute(
        f"""SELECT a.record, a.action, a.cause, a.other, r.state, r.origin, r.lasting
        FROM audit a CROSS JOIN records r ON r.id = a.record JOIN scopes p ON p.id = r.project
        LEFT JOIN sessions s ON s.id = r.session
        WHERE a.id > :least AND a.action IN {actions} AND r.kind = 'memory'
        AND a.id > json_extract(:after, '$."' || p.project || '"')
        AND (:author IS NULL OR coalesce(p.owner, r.author, s.author) = :author)
        ORDER BY a.id DESC LIMIT :limit""",
        {"least": min(after.values()), "after": json.dumps(after), "author": author, "limit": limit},
    )
    return [UntoldEntry(**row) for row in rows]


def _key(project: int, author: str | None) -> str:
    return f"told {project} {author or ''}"
