"""Writing the current memories and episodes as a page for people."""

import math
from collections.abc import Iterator
from itertools import groupby

from ..model.memory_types import memory_type
from ..model.records import Kind, Record
from ..scrub import Scrubber
from ..store.database import Database
from ..store.records import get_record
from .exporting import CHOSEN, Selection


def markdown_lines(db: Database, selection: Selection, scrubber: Scrubber) -> Iterator[str]:
    rows = db.execute(
        f"""SELECT r.id FROM records r JOIN scopes p ON p.id = r.project
        WHERE kind IN ('memory', 'episode') AND state = 'current' AND {CHOSEN} ORDER BY name, time, r.id""",
        vars(selection),
    )
    yield "# Afterword memory"
    for project, records in groupby((get_record(db, each) for (each,) in rows), lambda each: each.project):
        yield f"\n## {project}"
        for (_, heading), section in groupby(sorted(records, key=_section), _section):
            yield f"\n### {heading}"
            yield from ("\n" + _item(record, scrubber) for record in section)


def _section(record: Record) -> tuple[float, str]:
    """Returns the place and the heading of the section that a record is listed in."""
    listed_as = memory_type(record.type)
    return (math.inf, "Episodes") if record.kind is Kind.EPISODE else (listed_as.place, listed_as.heading)


def _item(record: Record, scrubber: Scrubber) -> str:
    marks = [mark for mark in ("pinned", "guard", "stale", "personal") if getattr(record, mark)]
    facts = [f"{record.time:%Y-%m-%d}", record.author, record.agent, record.outcome, *marks]
    facts += [f"`{each}`" for each in record.triggers]
    # Two spaces keep a line end, and the indent keeps a heading or a fence inside its item.
    text = "  \n  ".join(record.text.strip().splitlines())
    item = scrubber.text(f"- {text}\n\n  *{', '.join(filter(None, facts))}")
    return f"{item}, `{record.id}`*"  # an id is random, and the scrubber would take some for secrets
