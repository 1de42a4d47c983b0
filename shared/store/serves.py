"""What was served, where, and what it cost."""

import json
import sqlite3
from collections import Counter

from ..model.injections import COMPACTION, Channel, Injection
from ..model.usefulness import USEFUL, Rating
from ..protocol.serving import ChannelStats, ServingStats, UsefulShare
from .database import IN_LIST, Database, scalar
from .memories import note_recall
from .ratings import COUNTED

# A rating made outside any session is about the last time that its record was served.
_PLACED = f"""SELECT record, rating, inferred, coalesce(session, (SELECT i.session FROM serves s
    JOIN injections i ON i.id = s.injection WHERE s.record = c.record AND i.time <= c.time
    ORDER BY i.time DESC)) AS session FROM ({COUNTED}) c"""
# Being told a rule at every start is no sign that it is of use.
_RECALLING = (Channel.FAILURE, Channel.GUARD)


def record_served(db: Database, session: int | None, injections: list[Injection]) -> None:
    for each in injections:
        db.execute(
            "INSERT OR IGNORE INTO injections VALUES (?, ?, ?, ?, ?, ?, ?)",
            (each.id, each.time, session, each.subagent, each.channel, each.chars, each.ref),
        )
        for record in each.records:  # one may have been forgotten meanwhile
            db.execute(
                "INSERT OR IGNORE INTO serves SELECT ?, id, ? FROM records WHERE id = ?",
                (each.id, record in each.exploring, record),
            )
            if each.channel in _RECALLING:
                note_recall(db, record, each.time)


def injections_of(db: Database, session: int | None) -> list[Injection]:
    """Returns a session's injections, oldest first."""
    rows = db.execute(
        """SELECT id, time, channel, chars, subagent, ref,
        (SELECT json_group_array(record) FROM serves WHERE injection = id) AS records
        FROM injections WHERE session = ? ORDER BY time""",
        (session,),
    )
    return [Injection(**dict(row) | {"records": json.loads(row["records"])}) for row in rows]


def unrated(db: Database, session: int | None) -> list[str]:
    """Returns the ids of the current records that the session was served and has not rated.

    Of what it asked for itself, only memories and episodes await a rating.
    """
    rows = db.execute(
        """SELECT s.record FROM injections i JOIN serves s ON s.injection = i.id
        JOIN records r ON r.id = s.record WHERE i.session = :session AND r.state = 'current'
        AND (i.channel != :asked OR r.kind IN ('memory', 'episode'))
        AND s.record NOT IN (SELECT record FROM ratings WHERE session = :session AND NOT inferred)
        GROUP BY s.record ORDER BY min(i.time)""",
        {"session": session, "asked": Channel.MCP},
    )
    return [record for (record,) in rows]


def statistics(db: Database, scopes: list[int], since: float) -> ServingStats:
    """Returns each channel's figures. A rating goes to the first that served its record in its session."""
    chosen = f"""SELECT i.* FROM injections i JOIN sessions ON sessions.id = i.session WHERE i.time >= ?
        AND project {IN_LIST} AND channel != '{COMPACTION}'"""
    bounds = (since, json.dumps(scopes))
    costs = db.execute(
        f"""SELECT channel, count(*), sum(chars), sum((SELECT count(*) FROM serves WHERE injection = i.id))
        FROM ({chosen}) i GROUP BY channel""",
        bounds,
    ).fetchall()
    rated = db.execute(
        f"""SELECT channel, exploring, inferred, rating FROM
        (SELECT record, session, channel, exploring, min(time) FROM ({chosen}) JOIN serves ON injection = id
        GROUP BY record, session) JOIN ({_PLACED}) USING (record, session)""",
        bounds,
    ).fetchall()

    def summary(*channels: str) -> ChannelStats:
        figures = [row for row in costs if row[0] in channels]
        injections, chars, serves = (sum(row[at] for row in figures) for at in (1, 2, 3))
        mine = [row for row in rated if row["channel"] in channels]
        return ChannelStats(
            injections=injections,
            chars=chars,
            serves=serves,
            stated=_share([row for row in mine if not row["exploring"] and not row["inferred"]]),
            inferred=_share([row for row in mine if not row["exploring"] and row["inferred"]]),
            exploring=_share([row for row in mine if row["exploring"]]),
        )

    return ServingStats(
        sessions=scalar(db, f"SELECT count(DISTINCT session) FROM ({chosen})", *bounds),
        channels={channel: summary(channel) for channel in Channel},
        total=summary(*Channel),
    )


def _share(ratings: list[sqlite3.Row]) -> UsefulShare:
    counts = Counter(row["rating"] for row in ratings)
    rated, useful = len(ratings), sum(counts[each] for each in USEFUL)
    return UsefulShare(
        rated=rated,
        useful=useful,
        overlooked=counts[Rating.OVERLOOKED],
        misled=counts[Rating.MISLED],
        rate=round(useful / rated, 3) if rated else None,
    )
