"""Writing commits, with their hashes and files, and how far each clone's history has been read."""

import json
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ..model import limits
from .database import IN_LIST, Database, first_column, get_meta, scalar, set_meta
from .queues import queue_all_after, queue_for_embedding
from .records import reword_record, seq_of

_LEAST_IMPORTANCE = 0.5  # below which an observation fades
_IMPORTANCE_OF_A_REASON = 0.3
_MOST_ALIKE = 2_000  # a script can give every commit one date and one subject


@dataclass(frozen=True, kw_only=True)
class CommitRow:
    """A commit as it is stored. The schema explains the fields."""

    id: str
    hash: str
    time: float
    committed_at: float
    title: str
    text: str
    reason: float
    is_revert: bool
    changed: int
    paths: dict[str, str | None]  # each with its earlier path, if the commit renamed it

    @property
    def importance(self) -> float:
        return _LEAST_IMPORTANCE + _IMPORTANCE_OF_A_REASON * self.reason

    @property
    def files(self) -> list[str]:
        return list(self.paths)[: limits.COMMIT_PATHS_SHOWN]


def insert_commits(db: Database, project: int, commits: Sequence[CommitRow]) -> None:
    """Stores new commits, each table's rows with one statement, and queues them for the indexes."""
    now, last = time.time(), last_seq(db)
    db.executemany(
        """INSERT INTO records (id, project, kind, type, time, stated_at, stored_at, used_at, importance,
            chars, asks, ref, count, metadata, files, title, text, left_out)
        VALUES (?, ?, 'observation', 'commit', ?, ?, ?, ?, ?, ?, 0, ?, 1, '{}', ?, ?, ?, '')""",
        [
            (
                *(each.id, project, each.time, each.time, now, now, each.importance, len(each.text)),
                *(each.hash, json.dumps(each.files, ensure_ascii=False), each.title, each.text),
            )
            for each in commits
        ],
    )
    _insert_details(db, commits)
    queue_all_after(db, last)


def describe_record(db: Database, commit: CommitRow) -> None:
    """Adds the rows of a commit whose record is stored, and queues that for its vector as a commit."""
    _insert_details(db, [commit])
    db.execute("DELETE FROM embed_queue WHERE seq = ?", (seq := seq_of(db, commit.id),))
    queue_for_embedding(db, seq, urgent=False)


def update_commit(db: Database, before: CommitRow, now: CommitRow) -> None:
    """Gives a stored commit the hash, and whatever else has changed, of a later form of it."""
    db.execute(
        "UPDATE commits SET hash = ?, reason = ?, changed = ?, is_revert = ? WHERE record = ?",
        (now.hash, now.reason, now.changed, now.is_revert, now.id),
    )
    db.execute("UPDATE records SET ref = ? WHERE id = ?", (now.hash, now.id))
    if now.paths != before.paths:
        db.execute("DELETE FROM commit_files WHERE record = ?", (now.id,))
        _insert_paths(db, [now])
    if now.paths != before.paths or now.text != before.text:
        wording = {"title": now.title, "text": now.text, "files": now.files, "importance": now.importance}
        reword_record(db, now.id, urgent=False, **wording)


def commits_like(
    db: Database, project: int, others: Sequence[CommitRow], ids: Iterable[str]
) -> list[CommitRow]:
    """Returns the commits with these ids, and those that share a date and a subject with the others."""
    times, titles = ({each.time for each in others}, {each.title for each in others})
    rows = db.execute(
        f"""SELECT id, c.hash, time, title, text, reason, is_revert, changed,
            (SELECT coalesce(max(committed_at), 0) FROM commit_hashes WHERE record = id) AS committed_at,
            (SELECT json_group_object(path, earlier_path) FROM commit_files WHERE record = id) AS paths
        FROM records CROSS JOIN commits c ON c.record = id WHERE id IN (SELECT value FROM json_each(?)
            UNION SELECT * FROM (SELECT id FROM records INDEXED BY records_by_kind
            WHERE kind = 'observation' AND project = ? AND time {IN_LIST} AND title {IN_LIST} LIMIT ?))""",
        (json.dumps([*ids]), project, json.dumps([*times]), json.dumps([*titles]), _MOST_ALIKE),
    )
    return [CommitRow(**dict(row) | {"paths": json.loads(row["paths"])}) for row in rows]


def last_seq(db: Database) -> int:
    return scalar(db, "SELECT max(seq) FROM records")


def records_with_hashes(db: Database, project: int, hashes: Iterable[str]) -> dict[str, str]:
    """Returns the id of the project's record for each of these hashes that it has."""
    query = f"""SELECT hash, record FROM commit_hashes CROSS JOIN records ON id = record
        WHERE hash {IN_LIST} AND project = ?"""
    return dict(db.execute(query, (json.dumps(list(hashes)), project)).fetchall())


def note_hashes(db: Database, clone: str | None, hashes: Iterable[tuple[str, str, float]]) -> None:
    """Notes that the clone holds these. Each is a hash, its record, and when it was committed."""
    db.executemany(
        """INSERT INTO commit_hashes VALUES (?, ?, ?, ?)
        ON CONFLICT DO UPDATE SET clone = excluded.clone, committed_at = excluded.committed_at""",
        [(*each, clone) for each in hashes],
    )


def hashes_of(db: Database, record_id: str) -> list[str]:
    """Returns the hashes that a commit has, the latest first."""
    query = "SELECT hash FROM commit_hashes WHERE record = ? ORDER BY committed_at DESC"
    return first_column(db, query, record_id)


def hashes_from(db: Database, project: int, clone: str) -> dict[str, float]:
    """Returns when each hash was committed that the project last read from this clone."""
    query = """SELECT hash, committed_at FROM commit_hashes CROSS JOIN records ON id = record
        WHERE clone = ? AND project = ?"""
    return dict(db.execute(query, (clone, project)).fetchall())


def records_from(db: Database, project: int, clones: list[str]) -> list[str]:
    """Returns the ids of the project's commits that were last read from these clones or a folder in one."""
    query = """SELECT DISTINCT record FROM commit_hashes CROSS JOIN records ON id = record
        WHERE project = ? AND EXISTS (SELECT 1 FROM json_each(?) WHERE instr(clone, value) = 1)"""
    return first_column(db, query, project, json.dumps(clones))


def held_by_both(db: Database, project: int, other: int) -> list[str]:
    """Returns the ids of the project's commits that have a hash in common with one of the other's."""
    query = """SELECT DISTINCT a.id FROM commit_hashes ours CROSS JOIN commit_hashes theirs USING (hash)
        CROSS JOIN records a ON a.id = ours.record CROSS JOIN records b ON b.id = theirs.record
        WHERE ours.record != theirs.record AND a.project = ? AND b.project = ?"""
    return first_column(db, query, project, other)


def delete_hash(db: Database, name: str, record_id: str) -> None:
    db.execute("DELETE FROM commit_hashes WHERE hash = ? AND record = ?", (name, record_id))


def fall_back_on(db: Database, record_id: str, name: str) -> bool:
    """Makes this the commit's hash. Tells whether it had another."""
    db.execute("UPDATE records SET ref = ? WHERE id = ?", (name, record_id))
    update = "UPDATE commits SET hash = :hash WHERE record = :record AND hash != :hash"
    return db.execute(update, {"hash": name, "record": record_id}).rowcount > 0


def progress_of(db: Database, project: int, clone: str) -> tuple[list[str], str | None, float | None]:
    """Returns the tips up to which the clone was read, the extent of that reading, and its time."""
    query = "SELECT tips, extent, read_at FROM histories WHERE project = ? AND clone = ?"
    row = db.execute(query, (project, clone)).fetchone()
    return (json.loads(row["tips"]), row["extent"], row["read_at"]) if row else ([], None, None)


def set_progress(
    db: Database, project: int, clone: str, tips: list[str], extent: str, read_at: float
) -> None:
    insert = "INSERT OR REPLACE INTO histories VALUES (?, ?, ?, ?, ?)"
    db.execute(insert, (project, clone, json.dumps(tips), extent, read_at))


def delete_progress(db: Database, projects: Iterable[int]) -> None:
    """Has the projects' clones read from the start, the next time."""
    db.execute(f"DELETE FROM histories WHERE project {IN_LIST}", (json.dumps(list(projects)),))


def note_forgotten(db: Database, project: int) -> None:
    """Notes that the project is being forgotten, which a reading that is under way must heed."""
    delete_progress(db, [project])
    set_meta(db, f"forgotten_{project}", str(time.time()))


def is_forgotten_since(db: Database, project: int, moment: float) -> bool:
    return float(get_meta(db, f"forgotten_{project}") or 0) > moment


def _insert_details(db: Database, commits: Sequence[CommitRow]) -> None:
    db.executemany(
        "INSERT INTO commits (record, hash, reason, changed, is_revert) VALUES (?, ?, ?, ?, ?)",
        [(each.id, each.hash, each.reason, each.changed, each.is_revert) for each in commits],
    )
    _insert_paths(db, commits)


def _insert_paths(db: Database, commits: Sequence[CommitRow]) -> None:
    rows = [(path, each.id, earlier) for each in commits for path, earlier in each.paths.items()]
    db.executemany("INSERT INTO commit_files VALUES (?, ?, ?)", sorted(rows))
