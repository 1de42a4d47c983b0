"""Keeping the keyword index equal to the store."""

import shutil
import uuid
from contextlib import suppress
from pathlib import Path

import tantivy

from ...model.records import Kind, State
from ...scrub import MARKER
from ...store.database import Database, get_meta, set_meta, transaction
from ...store.memories import saved_wordings
from ...store.queues import queue_all_for_index
from ...store.reading.tracked import TrackedRecord, tracked_by_seq
from ...text.analysis import index_terms
from ...text.entities import entities_of
from .files import FileChecker
from .schema import (
    ENTITIES,
    FORMAT,
    GENERATION_KEY,
    MEMORY,
    SEQ,
    TERMS,
    create_index,
    is_damage,
    open_index,
    scoped,
)

_HEAP_BYTES = 30_000_000


class KeywordWriter:
    def __init__(self, folder: Path, db: Database) -> None:
        self._folder, self._db = folder, db
        self._writer: tantivy.IndexWriter | None = None

    def open_or_rebuild(self, *, anew: bool = False) -> str | None:
        """Opens the index. If it must be begun anew, it queues every record and returns the reason."""
        if writer := self._writer:
            self._writer = None
            with suppress(ValueError):  # a damaged index cannot finish its merges
                writer.wait_merging_threads()  # also releases its lock
        generation = get_meta(self._db, GENERATION_KEY) or ""
        if reason := "a purge" if anew else self._fault(generation):
            generation = f"{FORMAT}-{uuid.uuid4().hex[:8]}"
            create_index(self._folder / generation)
            self._files = FileChecker(self._folder / generation)
            with transaction(self._db):
                set_meta(self._db, GENERATION_KEY, generation)
                queue_all_for_index(self._db)
        for other in self._folder.iterdir():
            if other.name != generation:
                shutil.rmtree(other, ignore_errors=True)
        self._index = open_index(self._folder / generation)
        self._writer = self._index.writer(_HEAP_BYTES, 1)
        # A commit that was cut short leaves files under the very names that the next try would use.
        self._writer.garbage_collect_files()
        return reason

    def update(self, seqs: set[int]) -> None:
        """Makes the index agree with the store about these, whether they were added or removed."""
        if not seqs or not self._writer:
            return
        self._writer.delete_documents_by_query(
            tantivy.Query.term_set_query(self._index.schema, SEQ, list(seqs))
        )
        for record in tracked_by_seq(self._db, seqs):
            if record.state != State.CURRENT:
                continue
            document = tantivy.Document()
            document.add_unsigned(SEQ, record.seq)
            if record.kind == Kind.MEMORY:
                document.add_boolean(MEMORY, True)
            prefix = scoped(record.scope, "")
            document.add_text(TERMS, prefix + f" {prefix}".join(self._terms(record)))
            for entity in entities_of(record):
                document.add_text(ENTITIES, prefix + entity)
            self._writer.add_document(document)
        self._files.check()
        self._writer.commit()

    def _terms(self, record: TrackedRecord) -> list[str]:
        terms = index_terms(_searchable_text(record))
        if record.kind != Kind.MEMORY:
            return terms
        # Only the words that a restatement adds, so that repeating a memory does not skew its score.
        restated = MARKER.sub("", "\n".join(saved_wordings(self._db, record.id)))
        return terms + sorted(set(index_terms(restated)) - set(terms))

    def _fault(self, generation: str) -> str | None:
        if not generation.startswith(f"{FORMAT}-"):
            return "there is none of this format"
        self._files = FileChecker(self._folder / generation)
        try:
            self._files.check()  # first, since tantivy may crash on what it is given
            searcher = open_index(self._folder / generation).searcher()
        except BaseException as error:
            if not is_damage(error):
                raise
            return f"it is damaged: {error}"
        indexed, queued = self._db.execute(
            """SELECT count(*), (SELECT count(seq) FROM index_queue) FROM records
            WHERE state = 'current' AND seq NOT IN (SELECT seq FROM index_queue WHERE seq IS NOT NULL)"""
        ).fetchone()
        return None if indexed <= searcher.num_docs <= indexed + queued else "its count of records is wrong"


def _searchable_text(record: TrackedRecord) -> str:
    values = " ".join(_leaves(record.metadata))
    return MARKER.sub(r"redacted \1", "\n".join((record.speaker or "", record.text, record.left_out, values)))


def _leaves(value: object) -> list[str]:
    if isinstance(value, dict | list):
        inner = value.values() if isinstance(value, dict) else value
        return [leaf for each in inner for leaf in _leaves(each)]
    return [value] if isinstance(value, str) else []
