"""Telling which table or index each tree of pages in a damaged store belongs to."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from .. import migrations
from ..database import Database, scalar
from .layouts import Layout, layouts_of
from .pages import Pages, RawRow, Tree

_SAMPLE_ROWS = 20
_SCHEMA_KINDS = ("table", "index", "view", "trigger")


@dataclass
class TableOrIndex:
    """A table or an index, with the trees that are known to be its own."""

    layout: Layout
    trees: list[Tree]

    @property
    def whole(self) -> bool:
        return len(self.trees) == 1 and self.trees[0].whole


class Forest:
    """The trees of a damaged file, while they are copied into a store with the current schema.

    A tree whose upper page or whose entry in the schema is lost is a stray. It is known by the shape of its
    rows, and by how they agree with those that were copied before.
    """

    def __init__(self, pages: Pages, copy: Database) -> None:
        self._pages, self._copy = pages, copy
        tops = {top: pages.tree(top) for top in pages.tops()}
        schema_is_whole = 1 in tops and tops[1].whole
        roots: dict[str, int] = {}
        for tree in [tree for tree in tops.values() if tree.root == 1 or self._is_the_schema(tree)]:
            roots |= {row.values[1]: row.values[3] for row in pages.rows(tree) if _is_of_the_schema(row)}
            schema_is_whole &= tops.pop(tree.root).whole
        self.version = pages.user_version or migrations.version_with(set(roots))
        migrations.refuse_format(self.version)
        migrations.add_dropped_tables(copy, self.version)
        too_new = migrations.created_after(self.version)
        self._found = []
        for layout in layouts_of(copy):
            if layout.name in roots:
                self._found.append(TableOrIndex(layout, [pages.tree(roots[layout.name])]))
            elif not schema_is_whole and not {layout.name, layout.table} & too_new:
                self._found.append(TableOrIndex(layout, []))
        self._strays = [tree for top, tree in tops.items() if top not in roots.values()]
        if len(unlisted := [each for each in self._found if not each.trees]) > len(self._strays):
            for each in unlisted:  # some roots are lost too, and any of these may be among them
                each.trees.append(Tree(root=0, whole=False))

    def tables(self) -> list[TableOrIndex]:
        """Lists the tables so that each comes before those that could mistake its trees for their own."""

        def order(table: TableOrIndex) -> tuple[object, ...]:
            layout = table.layout
            if table.whole or layout.has_rowids:  # a short row also fits a wider table
                return not table.whole, 0, len(layout.columns)
            return True, 1, -len(layout.columns), -len(layout.references)

        return sorted((each for each in self._found if each.layout.is_table), key=order)

    def indexes_of(self, table: TableOrIndex) -> list[TableOrIndex]:
        return [each for each in self._found if each.layout.table == table.layout.name and each is not table]

    def trees_of(self, table: TableOrIndex) -> Iterator[Tree]:
        """Yields the table's trees. The caller copies each before it asks for the next."""
        yield from table.trees
        self._claim_for_indexes(table)
        if table.whole:
            return
        for tree in list(self._strays):
            if tree in self._strays and self._belongs(tree, table.layout):
                self._claim(tree, table)
                yield tree
                self._claim_for_indexes(table)
        # An empty tree shows no shape, so any will do for a table that has no other.
        empty = (each for each in self._strays if each.whole and not self._sample(each))
        if not table.trees and (root := next(empty, None)):
            self._claim(root, table)

    def _claim_for_indexes(self, table: TableOrIndex) -> None:
        for index in self.indexes_of(table):
            if not index.whole:
                for tree in [tree for tree in self._strays if self._belongs(tree, index.layout)]:
                    self._claim(tree, index)

    def _claim(self, tree: Tree, owner: TableOrIndex) -> None:
        self._strays.remove(tree)
        owner.trees.append(tree)

    def _belongs(self, tree: Tree, layout: Layout) -> bool:
        sample = self._sample(tree) if tree.has_rowids == layout.has_rowids else []
        if not (sample and all(map(layout.fits, sample))):
            return False
        agreeing = sum(self._agrees(layout, layout.fields(row)) for row in sample)
        return layout.has_rowids or 2 * agreeing > len(sample)

    def _agrees(self, layout: Layout, fields: dict[str, Any]) -> bool:
        """Tells whether an index's entry has its row, or a table's row has those that it refers to."""
        if not layout.is_table:
            return self._holds(layout.table, fields)
        return all(
            fields.get(column) is None or self._holds(parent, {key: fields[column]})
            for column, parent, key in layout.references
        )

    def _holds(self, table: str, fields: dict[str, Any]) -> bool:
        same = " AND ".join(f'"{name}" IS ?' for name in fields)
        return bool(scalar(self._copy, f"SELECT 1 FROM {table} WHERE {same} LIMIT 1", *fields.values()))

    def _sample(self, tree: Tree) -> list[RawRow]:
        return list(islice((row for row in self._pages.rows(tree) if not row.cut), _SAMPLE_ROWS))

    def _is_the_schema(self, tree: Tree) -> bool:
        return bool(tree.has_rowids) and any(map(_is_of_the_schema, islice(self._pages.rows(tree), 1)))


def _is_of_the_schema(row: RawRow) -> bool:
    return len(row.values) == 5 and row.values[0] in _SCHEMA_KINDS and isinstance(row.values[3], int)
