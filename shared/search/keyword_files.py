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

_KEPT = "kept"  # a second link to each file, which outlasts its merge


def file_stamps(folder: Path) -> Stamps:
    """The last commit's files. They are never written again, so a stamp that changes means damage."""
    try:
        segments = json.loads((folder / "meta.json").read_bytes())["segments"]
        deletes = {each["segment_id"].replace("-", ""): each.get("deletes") for each in segments}
        listed_deletes = {f"{name}.{each['opstamp']}.del" for name, each in deletes.items() if each}
    except (AttributeError, LookupError, TypeError) as error:
        raise ValueError("meta.json has lost its shape") from error
    stamps = {}
    for name in os.listdir(folder):
        if name in listed_deletes if name.endswith(".del") else name.partition(".")[0] in deletes:
            with suppress(FileNotFoundError):  # merged away just now
                found = os.stat(f"{folder}/{name}")
                stamps[name] = (found.st_ino, found.st_size, found.st_mtime_ns)
    return stamps


class FileChecker:
    """Reads each file when it is first seen, if it changes, and once more after it was merged."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._sound: Stamps = {}

    def check(self) -> None:
        """Raises ValueError or OSError on damage, and goes on doing so. Call it before each commit."""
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


def _verify(path: Path) -> None:
    content = memoryview(path.read_bytes())
    footer = max(0, len(content) - 8 - int.from_bytes(content[-8:-4], "little"))
    with suppress(LookupError, TypeError, ValueError):
        if zlib.crc32(content[:footer]) == json.loads(bytes(content[footer:-8]))["crc"]:
            return
    raise ValueError(f"{path.name} fails its checksum")
