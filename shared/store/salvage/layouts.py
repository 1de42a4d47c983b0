"""Working out how the schema's tables and indexes lie in a store's file."""

from dataclasses import dataclass
from typing import Any

from ..database import Database, first_column
from .pages import RawRow

ROWID = "rowid"
_TYPES: dict[str, tuple[type, ...]] = {
    "INTEGER": (int,),
    "REAL": (int, float),
    "TEXT": (str,),
    "BLOB": (bytes,),
}


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    required: bool  # it may not be NULL
    has_default: bool


@dataclass(frozen=True)
class Layout:
    """The way in which the rows of a table, or the entries of an index, lie in the file."""

    name: str
    table: str
    columns: list[Column]  # in the order that they are stored in
    key: list[str]  # the columns that name a row of the table
    has_rowids: bool
    references: list[tuple[str, str, str]]  # a column, and the table and the column that it refers to

    @property
    def is_table(self) -> bool:
        return self.name == self.table

    def fields(self, row: RawRow) -> dict[str, Any]:
        """Returns the row's values by column. One that is older than the last columns lacks them."""
        fields = {column.name: value for column, value in zip(self.columns, row.values, strict=False)}
        return fields | {self.key[0]: row.rowid} if self.has_rowids else fields

    def fits(self, row: RawRow) -> bool:
        later = self.columns[len(row.values) :]
        if len(row.values) > len(self.columns) or (later and not self.is_table):
            return False
        return all(column.has_default or not column.required for column in later) and all(
            self._holds(column, value) for column, value in zip(self.columns, row.values, strict=False)
        )

    def _holds(self, column: Column, value: object) -> bool:
        if self.has_rowids and column.name == self.key[0]:
            return value is None  # it is stored as the row id
        return not column.required if value is None else isinstance(value, _TYPES.get(column.type, object))


def layouts_of(fresh: Database) -> list[Layout]:
    layouts = []
    for name, table in fresh.execute("SELECT name, tbl_name FROM sqlite_schema WHERE rootpage").fetchall():
        info = fresh.execute("SELECT * FROM pragma_table_info(?)", (table,)).fetchall()
        columns = {
            row["cid"]: Column(
                row["name"],
                row["type"],
                bool(row["notnull"]) or not row["type"],
                row["dflt_value"] is not None,
            )
            for row in info
        }
        primary = [row for row in sorted(info, key=lambda row: row["pk"]) if row["pk"]]
        without_rowids = bool(_stored_order(fresh, table))
        is_rowid = [row["type"] for row in primary] == ["INTEGER"]
        key = [row["name"] for row in primary] if without_rowids or is_rowid else [ROWID]
        order = _stored_order(fresh, name) or list(columns)
        rowid = Column(key[0], "INTEGER", required=True, has_default=False)
        stored = [columns.get(number, rowid) for number in order]
        has_rowids = name == table and not without_rowids
        layouts.append(Layout(name, table, stored, key, has_rowids, _references(fresh, name)))
    return layouts


def _references(fresh: Database, table: str) -> list[tuple[str, str, str]]:
    query = """SELECT "from", "table",
        coalesce("to", (SELECT name FROM pragma_table_info(f."table") WHERE pk))
        FROM pragma_foreign_key_list(?) f"""
    return [tuple(row) for row in fresh.execute(query, (table,))]


def _stored_order(fresh: Database, name: str) -> list[int]:
    """Returns the column numbers of an index, or of a table without row ids. The row id is -1."""
    return first_column(fresh, "SELECT cid FROM pragma_index_xinfo(?)", name)
