"""Sealing new vectors into segments.

A project's segments merge like the digits of a binary counter, so there are few of them, and
adding a vector never rewrites the whole index.
"""

import uuid
from pathlib import Path

from ...store.database import Database, scalar, transaction
from ...store.vectors import SEARCHED, read_chunks
from .checksums import is_intact

SEAL_FROM = 512  # fewer than these are read straight from SQLite
MAX_VECTORS = 65_536  # bounds how long one merge holds up keyword indexing


class SegmentWriter:
    def __init__(self, folder: Path, db: Database) -> None:
        self._folder, self._db = folder, db
        self._checked_to = 0  # the last chunk's id when no project needed sealing

    def drop_damaged(self) -> int:
        """Drops damaged segments with their projects' later ones, for sealing to remake, and counts them."""
        self._folder.mkdir(parents=True, exist_ok=True)
        self._checked_to = 0
        rows = self._db.execute("SELECT * FROM segments").fetchall()
        damaged = [row for row in rows if not is_intact(self._folder / row["file"], row["checksum"])]
        with transaction(self._db):
            for row in damaged:
                self._unlist_from(row["project"], row["after_piece"])
        self._remove_unlisted_files()
        return len(damaged)

    def seal_one(self) -> bool:
        """Seals one project's new vectors, and tells whether any project had enough."""
        grown = "SELECT DISTINCT project FROM pieces NOT INDEXED WHERE id > ?"
        for (project,) in self._db.execute(grown, (self._checked_to,)).fetchall():
            after = scalar(self._db, "SELECT max(last_piece) FROM segments WHERE project = ?", project)
            size, last = self._db.execute(
                f"""SELECT count(*), max(id) FROM (SELECT id FROM pieces p
                WHERE project = :project AND id > :after AND {SEARCHED} LIMIT :most)""",
                {"project": project, "after": after, "most": MAX_VECTORS},
            ).fetchone()
            if size >= SEAL_FROM:
                self._seal(project, after, last, size)
                return True
        self._checked_to = scalar(self._db, "SELECT max(id) FROM pieces")
        return False

    def _seal(self, project: int, after: int, last: int, size: int) -> None:
        from .segments import Segment  # here, since FAISS is large and most sessions seal nothing

        # A record's chunks stay together.
        together = "SELECT max(id) FROM pieces WHERE seq = (SELECT seq FROM pieces WHERE id = ?)"
        last = max(last, scalar(self._db, together, last))
        earlier = "SELECT after_piece, size FROM segments WHERE project = ? ORDER BY last_piece DESC"
        for start, held in self._db.execute(earlier, (project,)).fetchall():
            if held > size * 3 // 2 or held + size > MAX_VECTORS:
                break
            after, size = start, size + held
        owners, vectors = read_chunks(self._db, project, after, last)
        if not len(owners):
            return
        file = f"{project}-{uuid.uuid4().hex[:12]}.faiss"
        checksum = Segment.build(owners, vectors).save(self._folder / file)
        with transaction(self._db):
            self._unlist_from(project, after)
            self._db.execute(
                "INSERT INTO segments VALUES (?, ?, ?, ?, ?, ?)",
                (file, project, after, last, len(owners), checksum),
            )
        self._remove_unlisted_files()

    def _unlist_from(self, project: int, after: int) -> None:
        self._db.execute("DELETE FROM segments WHERE project = ? AND after_piece >= ?", (project, after))

    def _remove_unlisted_files(self) -> None:
        listed = {file for (file,) in self._db.execute("SELECT file FROM segments")}
        for path in self._folder.glob("*.faiss"):
            if path.name not in listed:
                path.unlink()
