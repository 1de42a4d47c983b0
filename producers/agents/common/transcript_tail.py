"""The end of a live transcript, which may hold what a hook's payload leaves out. Standard library only."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

_TAIL_BYTES = 2**19  # the hook is waiting


def latest_rows(path: str | None, holding: str) -> Iterator[dict[str, Any]]:
    """The rows that hold a text, newest first. None if the file cannot be read."""
    lines: list[bytes] = []
    if path and os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL_BYTES))
            lines = file.read(_TAIL_BYTES).splitlines()
    for line in reversed(lines):
        if holding.encode() in line:
            try:
                row = json.loads(line)
            except ValueError:  # cut at the tail's start, or still being written
                continue
            if isinstance(row, dict):
                yield row
