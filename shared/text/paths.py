"""Paths and lines of files, as agents and people spell them."""

import hashlib
import re

DISTINCTIVE_CHARS = 12  # a shorter line, such as a closing brace, is in every edit

_DRIVE = re.compile(r"[A-Za-z]:/")


def path_within(path: str, root: str | None) -> str:
    """Returns a path with forward slashes, and from the root if it lies under that."""
    path, root = path.replace("\\", "/"), (root or "").replace("\\", "/").rstrip("/")
    start = path[: len(root) + 1]
    is_under = root and (start.lower() == f"{root.lower()}/" if _DRIVE.match(root) else start == f"{root}/")
    return (path[len(start) :] if is_under else path).removeprefix("./")


def name_of_file(path: str) -> str:
    return path.rpartition("/")[2]


def line_digest(line: str) -> str | None:
    """Returns a key that is the same however the line is indented, or None if the line says too little."""
    words = " ".join(line.split())
    if len(words) < DISTINCTIVE_CHARS:
        return None
    return hashlib.blake2b(words.encode(errors="replace"), digest_size=16).hexdigest()
