"""Copying all that can be read of a damaged store into a whole one."""

import sqlite3
from collections import defaultdict
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .. import migrations
from ..database import Database, connect, scalar, transaction, without_triggers
from .first_names import recover_first_names
from .forest import Forest, TableOrIndex
from .mending import mend
from .pages import Pages


@dataclass
class Losses:
    """The records and rows that a salvage could not save."""

    lost_records: list[str] = field(default_factory=list)  # those whose id is still known
    cut_records: list[str] = field(default_factory=list)  # the end of their text is lost
    # The rows that each table lost, or None where no index is left to tell how many.
    lost_rows: dict[str, int | None] = field(default_factory=dict)
    # The rows of each table that were rebuilt from its indexes, which lack some of the columns.
    partial_rows: dict[str, int] = field(default_factory=dict)


def salvage_into(damaged: Path, empty: Path) -> Losses:
    """Fills an empty file with a store of the current format. The damaged one is only read."""
    with damaged.open("rb", buffering=0) as file, closing(connect(empty)) as db:
        pages = Pages(file, Path(f"{damaged}-wal"))
        migrations.migrate(db, None)
        db.execute("PRAGMA journal_mode = MEMORY")
        forest, losses = Forest(pages, db), Losses()
        with transaction(db):
            with without_triggers(db):
                rebuilt = {
                    each.layout.name: _copy_table(db, pages, forest, each, losses) for each in forest.tables()
                }
                lost = mend(db, set(losses.lost_rows), losses.lost_records, losses.cut_records)
                if rebuilt.get("projects") or rebuilt.get("sessions"):
                    projects, sessions = (
                        [row["id"] for row in rebuilt.get(name, [])] for name in ("projects", "sessions")
                    )
                    recover_first_names(db, projects, sessions)
            migrations.upgrade_rows(db, forest.version)
    losses.lost_records += lost
    losses.cut_records = [each for each in losses.cut_records if each not in lost]
    return losses


def _copy_table(
    db: Database, pages: Pages, forest: Forest, table: TableOrIndex, losses: Losses
) -> list[dict[str, Any]]:
    """Copies a table, and returns the rows that were rebuilt from indexes without all of their columns."""
    layout, refused = table.layout, 0
    for tree in forest.trees_of(table):
        for row in pages.rows(tree):
            fields = layout.fields(row)
            if layout.name == "sqlite_sequence":
                _keep_counter(db, *row.values[:2])
            elif (row.cut and layout.name != "records") or not _insert(db, layout.name, fields):
                refused += 1
            elif row.cut:
                losses.cut_records.append(fields["id"])
    if (table.whole and not refused) or layout.name == "sqlite_sequence":
        return []
    indexes = forest.indexes_of(table)
    lost, partial = [], []
    for fields in _only_in_indexes(db, pages, indexes):
        if not _insert(db, layout.name, fields):
            lost.append(fields)
        elif any(column.name not in fields for column in layout.columns):
            partial.append(fields)
    if partial:
        losses.partial_rows[layout.name] = len(partial)
    if layout.name == "records":
        losses.lost_records += [fields["id"] for fields in lost if "id" in fields]
    if not any(each.whole and _covers_every_row(db, each) for each in indexes):
        losses.lost_rows[layout.name] = None
    elif lost:
        losses.lost_rows[layout.name] = len(lost)
    return partial


def _only_in_indexes(db: Database, pages: Pages, indexes: list[TableOrIndex]) -> list[dict[str, Any]]:
    """Gathers what the indexes still know of each row that the table lacks. It may be the whole row."""
    known: defaultdict[tuple[object, ...], dict[str, Any]] = defaultdict(dict)
    for index in indexes:
        layout = index.layout
        stored = set(map(tuple, db.execute(f"SELECT {', '.join(layout.key)} FROM {layout.table}")))
        for row in (row for tree in index.trees for row in pages.rows(tree) if layout.fits(row)):
            fields = layout.fields(row)
            if not row.cut and (key := tuple(fields[name] for name in layout.key)) not in stored:
                known[key] |= fields
    return list(known.values())


def _covers_every_row(db: Database, index: TableOrIndex) -> bool:
    query = "SELECT NOT partial FROM pragma_index_list(?) WHERE name = ?"
    return bool(scalar(db, query, index.layout.table, index.layout.name))


def _insert(db: Database, table: str, fields: dict[str, Any]) -> bool:
    """Tells whether the row could be inserted. It replaces any that a fresh store begins with."""
    names, places = ", ".join(f'"{name}"' for name in fields), ", ".join("?" * len(fields))
    with suppress(sqlite3.IntegrityError):
        db.execute(f"INSERT OR REPLACE INTO {table} ({names}) VALUES ({places})", list(fields.values()))
        return True
    return False


def _keep_counter(db: Database, table: object, last: object = 0) -> None:
    """Raises a table's counter to `last`, so that no number is given out twice even if its row is gone."""
    if not db.execute("UPDATE sqlite_sequence SET seq = max(seq, ?) WHERE name = ?", (last, table)).rowcount:
        db.execute("INSERT INTO sqlite_sequence VALUES (?, ?)", (table, last))
