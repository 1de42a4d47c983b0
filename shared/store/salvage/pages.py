"""Reading a SQLite file page by page, without SQLite, which stops at the first bad one.

The layout is that of https://sqlite.org/fileformat2.html.
"""

import os
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

_MAGIC = b"SQLite format 3\0"
HEADER_BYTES = 100
_USUAL_PAGE_BYTES = 4096
_INDEX_BRANCH, _TABLE_BRANCH, _INDEX_LEAF, _TABLE_LEAF = 2, 5, 10, 13
_INTEGER_BYTES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8}
_CONSTANTS = {0: None, 8: 0, 9: 1}
_LOG_HEADER_BYTES, _FRAME_HEADER_BYTES = 32, 24
_ZEROS = bytes(16)  # no stored text holds them
_GARBLED = (LookupError, ValueError, struct.error)


@dataclass(frozen=True)
class RawRow:
    rowid: int | None  # an index, or a table without row ids, has none
    values: list[Any]
    cut: bool  # a part of it is lost


@dataclass(eq=False)
class Tree:
    """The readable pages of one table or index, or of a part of one whose upper page is lost."""

    root: int
    has_rowids: bool | None = None  # unknown if not even its root can be read
    pages: list[int] = field(default_factory=list)
    whole: bool = True


class Pages:
    """A store's file, with the commits in its log laid over it."""

    def __init__(self, file: BinaryIO, log: Path) -> None:
        self._file = file
        header = file.read(HEADER_BYTES)
        size = int.from_bytes(header[16:18]) if header.startswith(_MAGIC) else 0
        self._size = size if size >= 512 and size.bit_count() == 1 else _USUAL_PAGE_BYTES
        self._logged, count = _committed_pages(log, self._size)
        count = count or -(-os.fstat(file.fileno()).st_size // self._size)
        self._children = {
            number: children
            for number in range(1, count + 1)
            if (children := self._below(number)) is not None
        }

    @property
    def user_version(self) -> int | None:
        return format_in(self._read(1))

    def tree(self, root: int) -> Tree:
        tree, waiting, seen = Tree(root), [root], set()
        while waiting:
            if (number := waiting.pop()) in seen or number not in self._children:
                tree.whole = False
                continue
            seen.add(number)
            tree.has_rowids = self._kind(number) in (_TABLE_BRANCH, _TABLE_LEAF)
            tree.pages.append(number)
            waiting += reversed(self._children[number])
        return tree

    def tops(self) -> list[int]:
        """Lists the pages that no other points to: the roots, and those whose upper page is lost."""
        below = {child for children in self._children.values() for child in children}
        return [number for number in self._children if number not in below]

    def rows(self, tree: Tree) -> Iterator[RawRow]:
        """Yields all that can be read. A tree with a garbled row is no longer `whole` afterwards."""
        for number in tree.pages:
            if (kind := self._kind(number)) == _TABLE_BRANCH:
                continue
            page = self._read(number)
            for start in _cells(page, number):
                try:
                    row = self._row(page, start + (4 if kind == _INDEX_BRANCH else 0), kind)
                except _GARBLED:
                    tree.whole = False
                else:
                    tree.whole &= not row.cut
                    yield row

    def _read(self, number: int) -> bytes:
        page = self._logged.get(number) or os.pread(
            self._file.fileno(), self._size, (number - 1) * self._size
        )
        return page.ljust(self._size, b"\0")

    def _kind(self, number: int) -> int:
        return self._read(number)[_start_of(number)]

    def _below(self, number: int) -> list[int] | None:
        """Returns a page's children, or None if it is in no tree: an overflow page, a free or a bad one."""
        try:
            page, start = self._read(number), _start_of(number)
            if page[start] not in (_INDEX_BRANCH, _TABLE_BRANCH, _INDEX_LEAF, _TABLE_LEAF):
                return None
            cells = _cells(page, number)
        except (OSError, *_GARBLED):
            return None
        if page[start] in (_INDEX_LEAF, _TABLE_LEAF):
            return []
        return [int.from_bytes(page[at : at + 4]) for at in (*cells, start + 8)]

    def _row(self, page: bytes, at: int, kind: int) -> RawRow:
        size, at = _varint(page, at)
        rowid = None
        if kind == _TABLE_LEAF:
            rowid, at = _varint(page, at)
        local = self._bytes_on_page(size, kind)
        if at + local > len(page):
            raise ValueError("the row runs past its page")
        parts, left, seen = [page[at : at + local]], size - local, set()
        following = int.from_bytes(page[at + local : at + local + 4])
        while left and following and following not in seen and following not in self._children:
            seen.add(following)
            try:
                overflow = self._read(following)
            except OSError:
                break
            if not any(overflow):
                break
            parts.append(overflow[4 : 4 + left])
            following, left = int.from_bytes(overflow[:4]), left - len(parts[-1])
        return _decoded(rowid, b"".join(parts), size)

    def _bytes_on_page(self, size: int, kind: int) -> int:
        most = self._size - 35 if kind == _TABLE_LEAF else (self._size - 12) * 64 // 255 - 23
        least = (self._size - 12) * 32 // 255 - 23
        if size <= most:
            return size
        filling = least + (size - least) % (self._size - 4)
        return filling if filling <= most else least


def format_in(header: bytes) -> int | None:
    """Returns the `user_version` in a file's header, or None if that is not SQLite's."""
    return int.from_bytes(header[60:64]) if header.startswith(_MAGIC) else None


def _start_of(number: int) -> int:
    return HEADER_BYTES if number == 1 else 0


def _cells(page: bytes, number: int) -> tuple[int, ...]:
    start = _start_of(number)
    count = int.from_bytes(page[start + 3 : start + 5])
    listed_at = start + (12 if page[start] in (_INDEX_BRANCH, _TABLE_BRANCH) else 8)
    return struct.unpack_from(f">{count}H", page, listed_at)


def _varint(data: bytes, at: int) -> tuple[int, int]:
    """Returns the variable-length integer at this offset, and where it ends."""
    value = 0
    for end in range(at, at + 8):
        value = value << 7 | data[end] & 0x7F
        if data[end] < 0x80:
            return value, end + 1
    return int.from_bytes((value << 8 | data[at + 8]).to_bytes(8), signed=True), at + 9


def _decoded(rowid: int | None, payload: bytes, size: int) -> RawRow:
    """Decodes a row. If the payload is short of its `size`, a text is cut there, and what follows is NULL."""
    start, at = _varint(payload, 0)
    header_end, zeroed = start, False
    values: list[Any] = []
    while at < header_end:
        code, at = _varint(payload, at)
        length = (code - 12) // 2 if code >= 12 else 8 if code == 7 else _INTEGER_BYTES.get(code, 0)
        raw, start = payload[start : start + length], start + length
        if code >= 12 and code % 2:
            zeroed |= raw.endswith(b"\0") or _ZEROS in raw
            values.append(raw.partition(_ZEROS)[0].rstrip(b"\0").decode(errors="ignore"))
        elif code >= 12:
            values.append(raw)
        elif len(raw) < length:
            values.append(None)
        elif code == 7:
            values.append(struct.unpack(">d", raw)[0])
        else:
            values.append(int.from_bytes(raw, signed=True) if length else _CONSTANTS[code])
    if start != size or not values:
        raise ValueError("the row's header does not add up to its size")
    return RawRow(rowid, values, cut=zeroed or len(payload) < size)


def _committed_pages(log: Path, page_size: int) -> tuple[dict[int, bytes], int]:
    """Returns the newest pages in a write-ahead log, and how many the store had at its last commit."""
    committed: dict[int, bytes] = {}
    count, pending = 0, {}
    if not log.exists():
        return committed, count
    with log.open("rb") as file:
        header = file.read(_LOG_HEADER_BYTES).ljust(_LOG_HEADER_BYTES, b"\0")
        order = ">" if header[3] & 1 else "<"
        sums = _checksum(header[:24], order, (0, 0))
        while len(frame := file.read(_FRAME_HEADER_BYTES + page_size)) == _FRAME_HEADER_BYTES + page_size:
            number, pages_after, salt, *expected = struct.unpack_from(">II8sII", frame)
            page = frame[_FRAME_HEADER_BYTES:]
            sums = _checksum(frame[:8] + page, order, sums)
            if salt != header[16:24] or list(sums) != expected:
                break
            pending[number] = page
            if pages_after:
                committed |= pending
                count, pending = pages_after, {}
    return committed, count


def _checksum(data: bytes, order: str, sums: tuple[int, int]) -> tuple[int, int]:
    first, second = sums
    for one, other in struct.iter_unpack(f"{order}II", data):
        first = (first + one + second) & 0xFFFFFFFF
        second = (second + other + first) & 0xFFFFFFFF
    return first, second
