"""What a tool call brings: guards, the memories that it triggers, and the fix for its error."""

import json
import sqlite3
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime

from ..learning.fixes import failed, signatures
from ..model.events import ObservationType, ToolCall
from ..model.records import WORKFLOW, Kind, Origin, Record, State
from ..model.triggers import matches
from ..store.database import scalar
from ..store.memories import fixes_for, has_faded
from ..store.records import rows_where, to_record
from ..text.compress import DEFAULT_OUTPUT_CHARS, observe_call
from ..text.excerpt import excerpt
from .context import Context
from .items import Item, item_of

TRIGGERED = 3
FIXES_WEIGHED = 6
GUARD_CHARS = 1_000
_NEXT_BEST = 0.8  # a fix's relevance, beside that of the one ranked before it


def triggered(context: Context, call: ToolCall) -> list[sqlite3.Row]:
    found = context.db.execute(
        """SELECT seq, triggers FROM records INDEXED BY records_with_triggers
        WHERE triggers != '[]' AND state = 'current' AND project IN (SELECT value FROM json_each(?))""",
        (json.dumps(context.projects),),
    )
    seqs = [seq for seq, triggers in found if any(matches(each, call) for each in json.loads(triggers))]
    chosen = "r.seq IN (SELECT value FROM json_each(?)) ORDER BY pinned DESC, lasting DESC, r.time DESC"
    return rows_where(context.db, chosen, json.dumps(seqs)) if seqs else []


def guards(context: Context, rows: list[sqlite3.Row]) -> list[Item]:
    """The user asked for these, so neither ratings nor budgets hold them back."""
    live = [row for row in rows if row["guard"] and (row["expires_at"] or context.now + 1) > context.now]
    due = [to_record(row) for row in live if not context.has_guarded(row["id"])]
    return [item_of(record, context.now, chars=GUARD_CHARS) for record in due]


def lessons(context: Context, rows: list[sqlite3.Row], call: ToolCall) -> list[Item]:
    """Of what was only observed, a fix waits for its error, and one routine is enough."""
    said = [row for row in rows if row["origin"] != Origin.OBSERVED or row["lasting"]]
    routines = [row for row in rows if row["type"] == WORKFLOW and row not in said]
    if routines and _knows_the_routine(context, routines, call):
        routines = []
    longest = sorted(routines, key=lambda row: row["chars"])[-1:]
    return context.best([*((row, 1.0) for row in said), *((row, 0.5) for row in longest)], TRIGGERED)


def _knows_the_routine(context: Context, routines: list[sqlite3.Row], call: ToolCall) -> bool:
    """It was told one, or is running all of one's steps."""
    told = "SELECT count(*) FROM records WHERE id IN (SELECT value FROM json_each(?)) AND type = ?"
    following = (all(step in call.subject for step in row["text"].split("`")[1::2]) for row in routines)
    return any(following) or bool(scalar(context.db, told, json.dumps(list(context.served)), WORKFLOW))


def fixes(context: Context, call: ToolCall, scrub: Callable[[str], str]) -> list[Item]:
    return best_fix(context, _error_of(call, scrub))


def best_fix(context: Context, marks: list[str]) -> list[Item]:
    if not marks:
        return []
    known = fixes_for(context.db, marks, context.projects)[:FIXES_WEIGHED]
    ids = [each for each, state in known if state == State.CURRENT or has_faded(context.db, each)]
    rows = [row for each in ids for row in rows_where(context.db, "r.id = ?", each)]
    # Once the context holds a fix for this error, a worse one would only be noise.
    if any(row["id"] in context.served for row in rows):
        return []
    return context.best(((row, _NEXT_BEST**rank) for rank, row in enumerate(rows)), 1)


def _error_of(call: ToolCall, scrub: Callable[[str], str]) -> list[str]:
    """Its signatures, from the text that the store would keep of it."""
    if call.type is not ObservationType.COMMAND:
        return []
    seen = observe_call(replace(call, output=excerpt(call.output.strip("\n"), DEFAULT_OUTPUT_CHARS)), None)
    common = {name: getattr(seen, name) for name in ("type", "title", "text", "command", "outcome")}
    record = Record(id="", kind=Kind.OBSERVATION, project="", time=datetime.now(UTC), **common)
    return signatures(scrub(record.text)) if failed(record) else []
