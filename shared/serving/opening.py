"""What a context begins with: the standing rules, where the last session stopped, and an index."""

import json
from collections import Counter

from ..model.injections import OPENINGS
from ..model.records import FIX, NOTE, Kind
from ..model.stance import is_standing
from ..store.ratings import tallies
from ..store.records import rows_where, to_record
from .context import Context
from .items import Item, item_of, within

DIGEST_CHARS = 9_000
CONSIDERED = 300  # memories, the weightiest first
_INDEX_CHARS = 200

_VISIBLE = "r.project IN (SELECT value FROM json_each(?)) AND r.state = 'current'"
_NOUNS = {
    FIX: "fixes",
    Kind.MEMORY: "memories",
    Kind.EPISODE: "past sessions",
    "document": "document sections",
}


def opening(context: Context, room: int) -> tuple[list[Item], list[str]]:
    """Its items and last lines. A subagent gets only the rules, and a resumed context the new ones."""
    told_at = max((each.time for each in context.held if each.channel in OPENINGS), default=0)
    if context.subagent or told_at:
        return within(_rules(context, since=told_at), room), []
    digest = context.settings.inject_digest
    rules = _rules(context, everything=digest)
    room = (DIGEST_CHARS if digest else room) - _INDEX_CHARS
    last = within(_last_session(context), room // 3)
    kept = within(rules, room - sum(len(item.line) + 1 for item in last))
    return kept + last, _index(context, len(rules) - len(kept))


def _rules(context: Context, *, everything: bool = False, since: float = 0) -> list[Item]:
    rows = rows_where(
        context.db,
        f"""r.kind = 'memory' AND {_VISIBLE} AND max(stored_at, stated_at) > ?
        AND (? OR pinned OR type IN ('rule', 'preference', 'decision', ?))
        ORDER BY pinned DESC, type IN ('rule', 'preference') DESC, lasting DESC, r.time DESC LIMIT ?""",
        *(json.dumps(context.projects), since, everything, NOTE, CONSIDERED),
    )
    records = [
        record
        for row in rows
        if (is_standing(record := to_record(row)) or everything) and not context.objection(row)
    ]
    lasting = {row["id"] for row in rows if row["lasting"]}
    known = tallies(context.db, (record.id for record in records))
    records.sort(key=lambda r: (r.pinned, is_standing(r), known[r.id].weight, r.id in lasting), reverse=True)
    return [item_of(record, context.now) for record in records]


def _last_session(context: Context) -> list[Item]:
    rows = rows_where(
        context.db,
        """r.kind = 'episode' AND r.project = ? AND r.state = 'current' AND r.session IS NOT ?
        AND s.author IS ? ORDER BY r.time DESC LIMIT 1""",
        *(context.projects[-1], context.session or 0, context.author),
    )
    return [item_of(context.quotable(row), context.now, source="last session") for row in rows]


def _index(context: Context, rules_left_out: int) -> list[str]:
    rows = context.db.execute(
        f"""SELECT kind, type, count(*) FROM records r INDEXED BY records_by_kind
        WHERE kind IN ('memory', 'episode', 'document') AND {_VISIBLE} GROUP BY kind, type""",
        (json.dumps(context.projects),),
    )
    counts: Counter[str] = Counter()
    for kind, type_, count in rows:
        counts[FIX if type_ == FIX else kind] += count
    if not counts:
        return []
    stored = ", ".join(f"{noun} {counts[name]}" for name, noun in _NOUNS.items() if counts[name])
    more = f" {rules_left_out} more did not fit here." if rules_left_out else ""
    return [f"Stored: {stored}.{more} The afterword tools search it and show an id in full."]
