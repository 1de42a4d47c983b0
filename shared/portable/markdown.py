"""Current memories and episodes as a page for people."""

import sqlite3
from collections.abc import Iterator
from itertools import groupby

from ..model.records import Kind, Record
from ..scrub import Scrubber
from ..store.database import Database
from ..store.records import get_record
from .exporting import CHOSEN, Selection

_HEADINGS = {
    "rule": "Rules",
    "decision": "Decisions",
    "preference": "Preferences",
    "note": "Notes",
    "fact": "Facts",
    "configuration": "Configuration",
    "lesson": "Lessons",
    "fix": "Fixes",
    "workflow": "Workflows",
}
_ORDER = [*_HEADINGS.values(), "Other memories", "Episodes"]


def markdown_lines(db: Database, selection: Selection, scrubber: Scrubber) -> Iterator[str]:
    rows = db.execute(
        f"""SELECT r.id, kind, type, name FROM records r JOIN scopes p ON p.id = r.project
        WHERE kind IN ('memory', 'episode') AND state = 'current' AND {CHOSEN} ORDER BY name, time, r.id""",
        vars(selection),
    )
    yield "# Afterword memory"
    for project, own in groupby(rows, key=lambda row: row["name"]):
        yield f"\n## {project}"
        for heading, group in groupby(sorted(own, key=lambda row: _ORDER.index(_heading(row))), key=_heading):
            yield f"\n### {heading}"
            yield from ("\n" + scrubber.text(_item(get_record(db, row["id"]))) for row in group)


def _heading(row: sqlite3.Row) -> str:
    return "Episodes" if row["kind"] == Kind.EPISODE else _HEADINGS.get(row["type"], "Other memories")


def _item(record: Record) -> str:
    marks = [mark for mark in ("pinned", "guard", "stale", "personal") if getattr(record, mark)]
    facts = [f"{record.time:%Y-%m-%d}", record.author, record.agent, record.outcome, *marks]
    facts += [f"`{each}`" for each in (*record.triggers, record.id)]
    # Two spaces keep a line end, and the indent keeps a heading or a fence inside its item.
    text = "  \n  ".join(record.text.strip().splitlines())
    return f"- {text}\n\n  *{', '.join(filter(None, facts))}*"
