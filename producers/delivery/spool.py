"""Scrubbed events on disk, waiting for the stack. Standard library only."""

import json
import os
import re
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from ...config.home import Home, write_private_files
from ...shared.model import limits
from ...shared.model.errors import AfterwordError
from ...shared.scrub import Scrubber
from .marks import clear_marks
from .payloads import Item, aside, scrub_hook_entry

FORMAT = 1
_ABANDONED_SECONDS = 60


def write_spool(home: Home, *batches: list[Item]) -> None:
    """Writes one file for each batch that is not empty, and returns once they are on the disk."""
    if not (contents := [json.dumps({"format": FORMAT, "items": items}) for items in batches if items]):
        return
    names = os.listdir(home.spool)
    # Each name ends with its file's size, so that a hook need not ask for thousands of them.
    size = sum(map(int, re.findall(r"\+(\d+)\.json", " ".join(names)))) + sum(map(len, contents))
    if len(names) + len(contents) > limits.SPOOL_FILES or size > limits.SPOOL_BYTES:
        raise AfterwordError(
            f"the spool is full ({limits.SPOOL_FILES:,} files or {limits.SPOOL_BYTES // 2**20:,} MiB); "
            "`afterword up` empties it"
        )
    now = time.time_ns()
    files = {
        f"{now + position:020}-{os.urandom(4).hex()}+{len(content)}.json": content
        for position, content in enumerate(contents)
    }
    write_private_files(home.spool, files)


def spool_hook_entries(home: Home, entries: Sequence[Mapping[str, bytes]], scrubber: Scrubber) -> None:
    """Scrubs and spools what hooks sent, which then no longer counts as being only in memory."""
    write_spool(home, *(scrub_hook_entry(entry, scrubber) for entry in entries))
    clear_marks(home, (entry["delivery"].decode() for entry in entries))


def spooled_files(home: Home) -> list[Path]:
    """Returns the spool's files, oldest first."""
    return sorted(home.spool.glob("*.json"))


def read_spool(path: Path) -> list[Item]:
    try:
        content = json.loads(path.read_bytes())
        if content["format"] == FORMAT and all(isinstance(item, dict) for item in content["items"]):
            return list(content["items"])
    except (ValueError, LookupError, TypeError):
        pass
    return [aside(path.name, "a spool file is damaged", path.read_text(errors="replace"))]


def remove_abandoned_drafts(home: Home) -> None:
    for draft in home.spool.glob("*.draft"):
        with suppress(FileNotFoundError):  # its hook has just finished it
            if time.time() - draft.stat().st_mtime > _ABANDONED_SECONDS:
                draft.unlink()
