"""Checking a segment's file, which needs no FAISS."""

import zlib
from pathlib import Path


def is_intact(path: Path, checksum: int) -> bool:
    try:
        return zlib.crc32(path.read_bytes()) == checksum
    except OSError:
        return False
