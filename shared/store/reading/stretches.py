"""Reading stretches: the parts of sessions, one for each subject."""

import json
from collections.abc import Iterable
from dataclasses import dataclass

from ...model.stretches import Part, StretchTurn, WeighedSpan
from ..database import IN_LIST, Database
from ..stretches import file_digest

TURNS_READ = 14  # of a stretch: the weightiest
AMENDMENTS_FOLLOWED = 8

_SELECT = """SELECT t.opener AS id, r.session, r.time AS since, t.until, t.settled
    FROM stretches t CROSS JOIN records r ON r.id = t.opener AND r.state = 'current'"""


@dataclass(frozen=True)
class Stretch:
    """The part of a session that is about one subject."""

    id: str  # that of its first turn
    session: int
    since: float
    until: float
    settled: float  # from 0 to 1: how surely something was decided or found out in it


def stretches_of_turns(db: Database, ids: Iterable[str]) -> dict[str, tuple[Stretch, Part]]:
    """Returns the stretch of each of these records that is a turn in one, and the turn's part there."""
    query = f"""SELECT record, part, s.* FROM stretch_turns JOIN ({_SELECT}) s ON s.id = stretch
        WHERE record {IN_LIST}"""
    rows = db.execute(query, (json.dumps(list(ids)),))
    return {record: (Stretch(*columns), Part(part)) for record, part, *columns in rows}


def stretches_of_session(db: Database, session: int) -> list[Stretch]:
    condition = "WHERE t.opener IN (SELECT id FROM records WHERE session = ?) ORDER BY r.time"
    return _stretches(db, condition, session)


def stretches_between(db: Database, scopes: list[int], since: float, until: float) -> list[Stretch]:
    """Returns the stretches that ended in this time, oldest first."""
    condition = f"WHERE t.until >= ? AND t.until < ? AND +r.project {IN_LIST} ORDER BY t.until"
    return _stretches(db, condition, since, until, json.dumps(scopes))


def stretches_about(db: Database, scopes: list[int], path: str) -> dict[Stretch, float]:
    """Returns the stretches that edited or named just this path, newest first, each with its share."""
    query = f"""SELECT f.weight, s.* FROM stretch_files f JOIN ({_SELECT} WHERE +r.project {IN_LIST}) s
        ON s.id = f.stretch WHERE f.file = ? ORDER BY s.until DESC"""
    rows = db.execute(query, (json.dumps(scopes), file_digest(path)))
    return {Stretch(*columns): share for share, *columns in rows}


def amendment_of(db: Database, stretch: Stretch) -> Stretch | None:
    """Returns the last stretch that took this one's subject up again, directly or not."""
    later = f"""WITH RECURSIVE later (id, steps) AS (SELECT ?, 0 UNION SELECT opener, steps + 1
        FROM later JOIN stretches ON amends = later.id WHERE steps < {AMENDMENTS_FOLLOWED})
        SELECT id FROM later WHERE steps"""
    condition = f"""WHERE t.opener IN ({later}) AND t.until > ?
        AND +r.project = (SELECT project FROM records WHERE id = ?) ORDER BY t.until DESC LIMIT 1"""
    return next(iter(_stretches(db, condition, stretch.id, stretch.until, stretch.id)), None)


def telling_turns_of(
    db: Database, stretch: Stretch, besides: str = "", most: int = TURNS_READ
) -> list[StretchTurn]:
    """Returns, in order, a stretch's first turn, its weightiest ones and the one whose id is `besides`."""
    query = f"""SELECT id, part, text, passages FROM (SELECT * FROM stretch_turns WHERE stretch = :stretch
        ORDER BY record IN (:stretch, :besides) DESC, part = '{Part.REFUSED}', weight DESC LIMIT :most)
        JOIN records ON id = record AND state = 'current' ORDER BY time, seq"""
    rows = db.execute(query, {"stretch": stretch.id, "besides": besides, "most": most})
    return [
        StretchTurn(
            id=id_, part=Part(part), text=text, passages=[WeighedSpan(*p) for p in json.loads(passages)]
        )
        for id_, part, text, passages in rows
    ]


def latest_stretches(db: Database, session: int, settled_from: float, limit: int) -> list[Stretch]:
    """Returns the latest stretches in a session's project that are at least so settled."""
    condition = """WHERE +r.project = (SELECT project FROM sessions WHERE id = ?) AND t.settled >= ?
        ORDER BY t.until DESC LIMIT ?"""
    return _stretches(db, condition, session, settled_from, limit)


def _stretches(db: Database, condition: str, *parameters: object) -> list[Stretch]:
    return [Stretch(*row) for row in db.execute(f"{_SELECT} {condition}", parameters)]
