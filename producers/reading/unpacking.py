"""Opens a file or a pipe, plain or compressed, and refuses one that would unpack to too much."""

import gzip
import io
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import cache, lru_cache
from pathlib import Path

from ...shared.model import limits
from ...shared.model.errors import InvalidInput

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

DAMAGED_PACKING = (EOFError, zlib.error, gzip.BadGzipFile, zstd.ZstdError)

_STANDARD_INPUT = (Path("-"), Path("/dev/stdin"))
_GZIP_MAGIC = b"\x1f\x8b"
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_ZSTD_SKIPPABLE_MAGIC = b"\x50\x2a\x4d\x18"  # pzstd begins with such a frame
_CHUNK_BYTES = 2**20
_UNPACK_IT = "the limit for a file of its size; if you trust it, unpack it and import the result"


class Refused(InvalidInput):
    """A file cannot be imported, and not because its format is unknown."""


def past_limit(limit: str) -> Refused:
    return Refused(f"it is past the limit of {limit}")


def is_stream(path: Path) -> bool:
    return path in _STANDARD_INPUT or path.is_fifo()


@contextmanager
def open_bytes(path: Path) -> Iterator[io.BufferedIOBase]:
    """Gives the unpacked content. The first bytes tell whether it is compressed, whatever its name."""
    with _open_packed(path) as packed:
        file = _unpacking(packed)
        if file is not packed:
            _check_unpacked_size(path, len(_streamed(path)) if is_stream(path) else path.stat().st_size)
        with file:
            yield file


def _open_packed(path: Path) -> io.BufferedIOBase:
    return io.BytesIO(_streamed(path)) if is_stream(path) else path.open("rb")


def _unpacking(packed: io.BufferedIOBase) -> io.BufferedIOBase:
    start = packed.read(len(_ZSTD_MAGIC))
    packed.seek(0)
    if start in (_ZSTD_MAGIC, _ZSTD_SKIPPABLE_MAGIC):
        return zstd.ZstdFile(packed)
    return gzip.open(packed) if start.startswith(_GZIP_MAGIC) else packed


@cache
def _streamed(path: Path) -> bytes:
    """Holds a pipe's content in memory, since it can be read only once and is not yet scrubbed."""
    with nullcontext(sys.stdin.buffer) if path in _STANDARD_INPUT else path.open("rb") as pipe:
        content = pipe.read(limits.PIPED_BYTES + 1)
    if len(content) > limits.PIPED_BYTES:
        most = limits.in_mebibytes(limits.PIPED_BYTES)
        raise past_limit(f"{most} for a pipe; save it as a file and import that")
    return content


@lru_cache(maxsize=100_000)  # an import opens each of its files several times
def _check_unpacked_size(path: Path, size: int) -> None:
    """Refuses a file that unpacks to too much, before any of it is stored. It counts without parsing."""
    most_bytes = max(limits.UNPACKED_BYTES_OF_ANY_FILE, limits.UNPACKED_RATIO * size)
    most_bytes = min(most_bytes, limits.UNPACKED_BYTES)
    most_lines = max(limits.UNPACKED_LINES_OF_ANY_FILE, size)
    unpacked = lines = 0
    # The reader reports damage, with the line that it begins at.
    with _open_packed(path) as packed, _unpacking(packed) as file, suppress(*DAMAGED_PACKING):
        while chunk := file.read1(_CHUNK_BYTES):
            unpacked += len(chunk)
            lines += chunk.count(b"\n")
            if unpacked > most_bytes or lines > most_lines:
                most = f"{most_lines:,} lines" if lines > most_lines else limits.in_mebibytes(most_bytes)
                raise Refused(f"it unpacks to more than {most}, {_UNPACK_IT}")
