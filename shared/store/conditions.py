"""Reading all that curating can change of a record, and putting it back."""

from collections.abc import Collection
from dataclasses import fields

from ..model.records import State
from ..protocol.curating import Condition, KeptAnchor, KeptSource
from .database import Database, first_column, scalar
from .memories import add_conflict, recall_days
from .records import find_stored

_OWN_TABLES = ("project", "anchors", "sources", "recalls", "conflicts", "versions")


def condition_of(db: Database, record_id: str) -> Condition | None:
    if not (record := find_stored(db, record_id)):
        return None
    anchors = db.execute("SELECT anchor, seen FROM anchors WHERE record = ? ORDER BY 1", (record_id,))
    sources = db.execute(
        "SELECT source, founding, time FROM sources WHERE record = ? ORDER BY 1", (record_id,)
    )
    pairs = db.execute("SELECT * FROM conflicts WHERE ? IN (record, other) ORDER BY 1, 2", (record_id,))
    return Condition(
        **{
            each.name: getattr(record, each.name)
            for each in fields(Condition)
            if each.name not in _OWN_TABLES
        },
        project=first_column(db, "SELECT name FROM scopes WHERE id = ?", record.project)[0],
        anchors=[KeptAnchor(name=name, seen=bool(seen)) for name, seen in anchors],
        sources=[KeptSource(id=source, founding=bool(founding), time=at) for source, founding, at in sources],
        recalls=recall_days(db, record_id),
        conflicts=[(one, other) for one, other in pairs],
        versions=scalar(db, "SELECT count(*) FROM versions WHERE record = ?", record_id),
    )


def put_back_anchors(db: Database, record_id: str, anchors: list[KeptAnchor]) -> None:
    db.execute("DELETE FROM anchors WHERE record = ?", (record_id,))
    db.executemany("INSERT INTO anchors VALUES (?, ?, ?)", [(record_id, a.name, a.seen) for a in anchors])


def put_back_evidence(db: Database, record_id: str, before: Condition, after: Condition) -> None:
    """Takes back the sources and recalls that came or went between the two, but none of later."""
    for gained in set(after.sources) - set(before.sources):
        db.execute("DELETE FROM sources WHERE record = ? AND source = ?", (record_id, gained.id))
    for lost in set(before.sources) - set(after.sources):
        insert = "INSERT OR IGNORE INTO sources SELECT ?, id, ?, ? FROM records WHERE id = ?"
        db.execute(insert, (record_id, lost.founding, lost.time, lost.id))
    for day in set(after.recalls) - set(before.recalls):
        db.execute("DELETE FROM recalls WHERE record = ? AND day = ?", (record_id, day))


def put_back_conflicts(db: Database, pairs: Collection[tuple[str, str]]) -> None:
    """Puts these pairs up for review again, where both memories are current."""
    for pair in pairs:
        if all((found := find_stored(db, each)) and found.state is State.CURRENT for each in pair):
            add_conflict(db, *pair)


def was_served_since(db: Database, record_id: str, since: float) -> bool:
    query = "SELECT count(*) FROM serves JOIN injections ON id = injection WHERE record = ? AND time >= ?"
    return bool(scalar(db, query, record_id, since))
