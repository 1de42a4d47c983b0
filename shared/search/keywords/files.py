"""Noticing damage to the keyword index's files.

tantivy ends each file with a CRC, but never checks it: a search of a damaged file finds the wrong
records, and a merge copies the damage into a new file with a sound CRC.
"""

import json
import os
import zlib
from contextlib import suppress
from pathlib import Path

Stamps = dict[str, tuple[int, int, int]]

# Of a segment. tantivy opens one that has no positions, but can then commit nothing.
_PARTS = ("idx", "term", "pos", "fast", "fieldnorm", "store")
_KEPT = "kept"  # a second link to each file, which outlasts its merge


def file_stamps(folder: Path) -> Stamps:
    """Returns the stamps of the last commit's files. They are never rewritten, so a change means damage."""
    stamps = {}
    for name in _committed_files(folder):
        try:
            found = os.stat(f"{folder}/{name}")
        except FileNotFoundError:
            if name in _committed_files(folder):  # or else it was merged away just now
                raise
        else:
            stamps[name] = (found.st_ino, found.st_size, found.st_mtime_ns)
    return stamps


class FileChecker:
    """Reads each file when it is first seen, if it changes, and once more after it was merged."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._sound: Stamps = {}

    def check(self) -> None:
        """Raises ValueError or OSError on damage, now and at every later call. It precedes each commit."""
        stamps, kept = file_stamps(self._folder), self._folder / _KEPT
        kept.mkdir(exist_ok=True)
        for name, _ in stamps.items() - self._sound.items():
            with suppress(OSError):  # linked before, or the file system has no links
                os.link(self._folder / name, kept / name)
            with suppress(FileNotFoundError):
                _verify(self._folder / name)
        for name in set(os.listdir(kept)) - stamps.keys():
            _verify(kept / name)
            (kept / name).unlink()
        self._sound = stamps


def _committed_files(folder: Path) -> list[str]:
    names = []
    try:
        for segment in json.loads((folder / "meta.json").read_bytes())["segments"]:
            deletes = [f"{segment['deletes']['opstamp']}.del"] if segment.get("deletes") else []
            names += [f"{segment['segment_id'].replace('-', '')}.{part}" for part in (*_PARTS, *deletes)]
    except (AttributeError, LookupError, TypeError) as error:
        raise ValueError("meta.json has lost its shape") from error
    return names


def _verify(path: Path) -> None:
    content = memoryview(path.read_bytes())
    footer = max(0, len(content) - 8 - int.from_bytes(content[-8:-4], "little"))
    with suppress(LookupError, TypeError, ValueError):
        if zlib.crc32(content[:footer]) == json.loads(bytes(content[footer:-8]))["crc"]:
            return
    raise ValueError(f"{path.name} fails its checksum")
