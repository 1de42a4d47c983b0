"""Scrubbed events on disk, waiting for the stack. Standard library only."""

import json
import os
import re
import time
from contextlib import suppress
from pathlib import Path

from ..config.home import Home
from ..shared import limits
from ..shared.errors import AfterwordError
from .payloads import Item, aside

FORMAT = 1
_ABANDONED_SECONDS = 60


def write_spool(home: Home, items: list[Item]) -> None:
    if not items:
        return
    content, names = json.dumps({"format": FORMAT, "items": items}), os.listdir(home.spool)
    # Each name ends with its file's size, so that a hook need not ask for thousands of them.
    held = sum(map(int, re.findall(r"\+(\d+)\.json", " ".join(names))))
    if len(names) >= limits.SPOOL_FILES or held + len(content) > limits.SPOOL_BYTES:
        raise AfterwordError(
            f"the spool is full ({limits.SPOOL_FILES:,} files or {limits.SPOOL_BYTES // 2**20:,} MiB); "
            "`afterword up` empties it"
        )
    draft = home.spool / f"{time.time_ns():020}-{os.urandom(4).hex()}+{len(content)}.draft"
    draft.touch(0o600)
    draft.write_text(content)
    draft.rename(draft.with_suffix(".json"))


def spooled_files(home: Home) -> list[Path]:
    """Oldest first."""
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
