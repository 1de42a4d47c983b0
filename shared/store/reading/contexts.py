"""Reading which of a session's records one of its contexts has seen."""

import json
from collections.abc import Iterable

from ...model.events import SUBAGENT
from ...model.injections import Channel
from ..database import IN_LIST, Database, first_column

UNNAMED_SUBAGENT = "unnamed"  # stands for the id of a subagent that only its calls give away

_OWN = "records r INDEXED BY records_by_session WHERE r.session = :session"
_BY_SUBAGENT = f"json_extract(r.metadata, '$.{SUBAGENT}') IS NOT NULL"
_SUMMARY = "r.type = 'other' AND r.title = 'Summary of the session so far'"


def context_at_work(db: Database, session: int | None) -> str | None:
    """Returns the subagent that the session's hooks last saw, "" for its main agent, or None for no hooks."""
    query = f"""SELECT * FROM (SELECT iif({_BY_SUBAGENT}, :unnamed, ''), time FROM {_OWN}
            AND kind = 'observation' AND origin IS NULL ORDER BY time DESC LIMIT 1)
        UNION ALL SELECT subagent, time FROM injections WHERE session = :session AND channel != :asked
        ORDER BY 2 DESC LIMIT 1"""
    named = {"session": session, "unnamed": UNNAMED_SUBAGENT, "asked": Channel.MCP}
    last = db.execute(query, named).fetchone()
    return str(last[0]) if last else None


def last_summary(db: Database, session: int) -> tuple[str, float] | None:
    """Returns the id and the time of what the agent kept at its last compaction."""
    query = f"SELECT id, time FROM {_OWN} AND {_SUMMARY} ORDER BY time DESC LIMIT 1"
    row = db.execute(query, {"session": session}).fetchone()
    return (row["id"], row["time"]) if row else None


def seen_by_main_agent(db: Database, session: int, since: float) -> list[str]:
    """Returns the ids of its turns, calls and commits since then, and of what was derived from those alone.

    What it saved through a tool is not among them, so that it can look up what it has written.
    """
    query = f"""SELECT id FROM {_OWN} AND r.time >= :since AND CASE r.kind
            WHEN 'observation' THEN r.origin IS NULL AND NOT {_BY_SUBAGENT}
            WHEN 'episode' THEN :since = 0
            ELSE (SELECT min(s.time) FROM sources s WHERE s.record = r.id AND s.founding) >= :since END
        UNION ALL SELECT r.id FROM commits c JOIN records r ON r.id = c.record
        WHERE c.made_in = :session AND r.time >= :since"""
    return [record for (record,) in db.execute(query, {"session": session, "since": since})]


def seen_by_subagent(db: Database, session: int) -> list[str]:
    """Returns the ids of the calls of the subagents that are at work. A call does not say whose it was."""
    began = f"SELECT max(time) FROM {_OWN} AND type IN ('prompt', 'subagent')"
    query = f"SELECT id FROM {_OWN} AND {_BY_SUBAGENT} AND time > coalesce(({began}), 0)"
    return [record for (record,) in db.execute(query, {"session": session})]


def turns_restated_by(db: Database, ids: Iterable[str]) -> list[str]:
    """Returns the ids of the turns that these memories came from, and that say little more than they do."""
    query = f"""SELECT turn.id FROM records memory JOIN sources s ON s.record = memory.id
        JOIN records turn ON turn.id = s.source WHERE memory.id {IN_LIST} AND +memory.kind = 'memory'
        AND turn.type IN ('prompt', 'reply') AND turn.chars < 2 * memory.chars"""
    return first_column(db, query, json.dumps(list(ids)))
