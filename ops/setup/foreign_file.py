"""Rewrites a file that another program reads: atomically, through any symlink, and backed up."""

import codecs
import glob
import os
import stat
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from ...shared.model.errors import AfterwordError, InvalidInput

PRIVATE_MODE = 0o600


class ChangedMeanwhile(AfterwordError):
    """Another program wrote the file after it was read."""


@dataclass(frozen=True)
class ForeignFile:
    """A file as it was when read. A missing one is empty."""

    path: Path
    raw: bytes

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return cls(path, path.read_bytes())
        except FileNotFoundError:
            return cls(path, b"")
        except OSError as error:
            raise AfterwordError(
                f"Cannot read {path}: {error.strerror}. Make it a readable file, then try again."
            ) from error

    @property
    def bom(self) -> bytes:
        return codecs.BOM_UTF8 if self.raw.startswith(codecs.BOM_UTF8) else b""

    @property
    def newline(self) -> str:
        return "\r\n" if b"\r\n" in self.raw else "\n"

    def malformed(self, fault: str) -> InvalidInput:
        return InvalidInput(f"{self.path} {fault}, so it was left as it is. Correct it, then try again.")

    def require_writable(self) -> None:
        if not self._mode() & stat.S_IWUSR:
            raise AfterwordError(f"{self.path.resolve()} is read-only. Make it writable, then try again.")

    def replace(self, content: bytes, *, back_up: bool) -> Path | None:
        """Writes the file, and returns any backup. Raises ChangedMeanwhile rather than lose a write."""
        target = self.path.resolve()
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            backup = self._back_up() if back_up and target.exists() else None
            _write_atomically(target, content, self._mode(), over=self.raw)
        except OSError as error:
            raise AfterwordError(
                f"Cannot write {self.path} ({error}), so it was left as it is. "
                "Check its folder's permissions and free space, then try again."
            ) from error
        return backup

    def earlier_versions(self) -> Iterator["ForeignFile"]:
        """Yields the backups that can still be read, newest first."""
        for number in sorted(self._backup_numbers(), reverse=True):
            with suppress(AfterwordError):
                yield ForeignFile.read(Path(f"{self._backup_prefix()}{number}"))

    def _mode(self) -> int:
        return stat.S_IMODE(self.path.stat().st_mode) if self.path.exists() else PRIVATE_MODE

    def _back_up(self) -> Path:
        backup = Path(f"{self._backup_prefix()}{max(self._backup_numbers(), default=0) + 1}")
        _write_atomically(backup, self.raw, PRIVATE_MODE)
        return backup

    def _backup_numbers(self) -> list[int]:
        prefix = self._backup_prefix()
        endings = (name.removeprefix(prefix) for name in glob.glob(f"{glob.escape(prefix)}*"))
        return [int(ending) for ending in endings if ending.isdecimal()]

    def _backup_prefix(self) -> str:
        """Returns a name beside the file or, if a folder above links into a repository, beside that link.

        Settings often hold API keys, and a copy inside a dotfiles repository could get committed.
        """
        links = [folder for folder in self.path.parents if folder.is_symlink() and _in_repository(folder)]
        folder = (links[-1] if links else self.path).parent
        name = "-".join(self.path.relative_to(folder).parts)
        return f"{folder / name}.afterword-backup-"


def _in_repository(folder: Path) -> bool:
    real = folder.resolve()
    return any((above / ".git").exists() for above in (real, *real.parents))


def _write_atomically(target: Path, content: bytes, mode: int, *, over: bytes | None = None) -> None:
    descriptor, draft = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
    try:
        with open(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fchmod(descriptor, mode)
            os.fsync(descriptor)
        if over is not None and ForeignFile.read(target).raw != over:
            raise ChangedMeanwhile(f"{target} keeps changing. Close the agent, then try again.")
        os.replace(draft, target)
    finally:
        Path(draft).unlink(missing_ok=True)
