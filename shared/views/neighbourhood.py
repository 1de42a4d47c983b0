"""The part of the graph around one record, file or error, small enough to draw."""

import sqlite3
from collections import Counter
from typing import Any

from ..learning.fixes import signatures
from ..model.records import Kind
from ..search import graph
from ..search.keywords.reader import KeywordReader
from ..store.database import Database, scalar
from ..store.memories import fixes_for
from ..store.records import rows_by_seq, seq_of
from ..text.compress import files_named
from ..text.entities import entities_in, file_entity

RECORDS, ENTITIES = 12, 10
_CONSIDERED = 60
_KINDS = ("file", "error", "symbol", "command", "package")


def neighbourhood(db: Database, keywords: KeywordReader, projects: list[int], focus: str) -> dict[str, Any]:
    """`focus` is a record's id, an entity such as `file:app.py`, a path, or an error's text."""
    fixes = [seq_of(db, fix) for fix, _ in fixes_for(db, signatures(focus), projects)]
    centre = scalar(db, "SELECT seq FROM records WHERE id = ?", focus.lower()) or next(iter(fixes), 0)
    if centre:
        direct = [*fixes[1:], *_sources_of(db, centre)]
        linked = graph.linked_to([centre], [centre], keywords, db, projects, 2 * RECORDS)[0].tolist()
        seqs = [centre, *direct, *linked]
        rows = sorted(rows_by_seq(db, seqs), key=lambda row: seqs.index(row["seq"]))
        chosen = _distinct(rows)[: RECORDS + 1]
        middle = chosen[0]["id"]
    else:
        direct, middle = [], _entity_named(focus, keywords, projects)
        rows = rows_by_seq(db, keywords.mentioning_first_memories(middle, projects, _CONSIDERED).tolist())
        rows.sort(key=lambda row: (row["kind"] == Kind.OBSERVATION, -row["importance"], -row["time"]))
        chosen = _distinct(rows)[:RECORDS]
    mentioned = keywords.entities_of([row["seq"] for row in chosen]) if chosen else {}
    shared = Counter(entity for entities in mentioned.values() for entity in entities)
    own = mentioned.get(centre, [])
    linking = (each for each, count in shared.items() if count > 1 or each in (middle, *own))
    drawn = sorted(linking, key=lambda each: (each != middle, each not in own, -shared[each], each))[
        :ENTITIES
    ]
    edges = [(row["id"], each) for row in chosen for each in mentioned.get(row["seq"], ()) if each in drawn]
    joined = {one for one, _ in edges}
    edges += [(middle, row["id"]) for row in chosen[1:] if row["seq"] in direct or row["id"] not in joined]
    return {
        "centre": middle,
        "records": [
            {name: row[name] for name in ("id", "kind", "type", "title", "outcome")} for row in chosen
        ],
        "entities": drawn,
        "edges": edges,
    }


def _sources_of(db: Database, seq: int) -> list[int]:
    rows = db.execute(
        """SELECT r.seq FROM records own JOIN sources s ON s.record = own.id
        JOIN records r ON r.id = s.source WHERE own.seq = ? LIMIT ?""",
        (seq, RECORDS // 2),
    )
    return [each for (each,) in rows]


def _distinct(rows: list[sqlite3.Row]) -> list[sqlite3.Row]:
    """The first of those that would be drawn alike."""
    first: dict[tuple[str, ...], sqlite3.Row] = {}
    for row in rows:
        first.setdefault((row["kind"], row["title"], row["outcome"]), row)
    return list(first.values())


def _entity_named(focus: str, keywords: KeywordReader, projects: list[int]) -> str:
    name = focus.strip().lower()
    guesses = [
        name,
        file_entity(name),
        *(f"{kind}:{each}" for kind in _KINDS for each in (name, name.replace("_", ""))),
    ]
    guesses += sorted(
        entities_in(focus, files_named(focus, None)), key=lambda each: not each.startswith("error:")
    )
    return next((each for each in guesses if keywords.degree(each, projects)), name)
