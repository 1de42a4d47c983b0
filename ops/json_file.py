"""Rewrites another program's JSON settings file: atomically, backed up, and in its own style."""

import codecs
import glob
import json
import os
import re
import stat
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from ..shared.errors import AfterwordError, InvalidInput

JsonObject = dict[str, Any]

PRIVATE_MODE = 0o600
DEFAULT_INDENT = "  "


@dataclass(frozen=True, kw_only=True)
class JsonFile:
    """A file as it was when read. A missing or blank one holds an empty object."""

    path: Path
    raw: bytes
    data: JsonObject

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            raw = path.read_bytes()
        except FileNotFoundError:
            raw = b""
        except OSError as error:
            raise AfterwordError(
                f"Cannot read {path}: {error.strerror}. Make it a readable file, then try again."
            ) from error
        try:
            data = json.loads(raw.decode("utf-8-sig").rstrip() or "{}")
            json.dumps(data, allow_nan=False)  # Python reads NaN and Infinity, which JSON lacks.
        except ValueError as error:
            raise InvalidInput(
                f"{path} is not valid JSON ({error}), so it was left as it is. Correct it, then try again."
            ) from error
        if not isinstance(data, dict):
            raise InvalidInput(
                f"{path} does not hold a JSON object, so it was left as it is. Correct it, then try again."
            )
        return cls(path=path, raw=raw, data=data)

    def render(self, data: JsonObject) -> bytes:
        """`data` with this file's indentation, line endings and byte order mark."""
        indent = re.search(rb'^([ \t]+)"', self.raw, re.MULTILINE)
        text = json.dumps(data, ensure_ascii=False, indent=indent[1].decode() if indent else DEFAULT_INDENT)
        if not self.raw.endswith(b"}"):
            text += "\n"
        if b"\r\n" in self.raw:
            text = text.replace("\n", "\r\n")
        encoding = "utf-8-sig" if self.raw.startswith(codecs.BOM_UTF8) else "utf-8"
        # Half a surrogate pair has no UTF-8 form; this writes it as the JSON escape it came from.
        return text.encode(encoding, errors="backslashreplace")

    def replace(self, content: bytes) -> Path | None:
        """Write `content`, through any symlink. Returns the backup, if there was a file to back up."""
        target = self.path.resolve()
        try:
            existed = target.exists()
            mode = stat.S_IMODE(target.stat().st_mode) if existed else PRIVATE_MODE
            if not mode & stat.S_IWUSR:
                raise AfterwordError(f"{target} is read-only. Make it writable, then try again.")
            target.parent.mkdir(parents=True, exist_ok=True)
            backup = self._back_up() if existed else None
            _write_atomically(target, content, mode)
        except OSError as error:
            raise AfterwordError(
                f"Cannot write {self.path} ({error}), so it was left as it is. "
                "Check its folder's permissions and free space, then try again."
            ) from error
        return backup

    def earlier_versions(self) -> Iterator["JsonFile"]:
        """The backups that can still be read, newest first."""
        for number in sorted(self._backup_numbers(), reverse=True):
            with suppress(AfterwordError):
                yield JsonFile.read(Path(f"{self._backup_prefix()}{number}"))

    def _back_up(self) -> Path:
        backup = Path(f"{self._backup_prefix()}{max(self._backup_numbers(), default=0) + 1}")
        _write_atomically(backup, self.raw, PRIVATE_MODE)
        return backup

    def _backup_numbers(self) -> list[int]:
        prefix = self._backup_prefix()
        endings = (name.removeprefix(prefix) for name in glob.glob(f"{glob.escape(prefix)}*"))
        return [int(ending) for ending in endings if ending.isdecimal()]

    def _backup_prefix(self) -> str:
        """Beside the file or, when a folder above it links into a repository, beside that link.

        Settings often hold API keys, and a copy inside a dotfiles repository could get committed.
        """
        links = [folder for folder in self.path.parents if folder.is_symlink() and _in_repository(folder)]
        folder = (links[-1] if links else self.path).parent
        name = "-".join(self.path.relative_to(folder).parts)
        return f"{folder / name}.afterword-backup-"


def _in_repository(folder: Path) -> bool:
    real = folder.resolve()
    return any((above / ".git").exists() for above in (real, *real.parents))


def _write_atomically(target: Path, content: bytes, mode: int) -> None:
    descriptor, draft = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
    try:
        with open(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fchmod(descriptor, mode)
            os.fsync(descriptor)
        os.replace(draft, target)
    finally:
        Path(draft).unlink(missing_ok=True)
