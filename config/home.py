"""Where things lie inside AFTERWORD_HOME. Standard library only: the hook's slow path uses it."""

import fcntl
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

# The folders of the knowledge base.
GENERAL_FOLDERS, PROJECTS_FOLDER = ("standards", "languages"), "projects"


def write_private(path: Path, text: str) -> None:
    """Writes a file for its owner alone, whole or not at all, and so that it outlasts a power cut."""
    write_private_files(path.parent, {path.name: text})


def write_private_files(folder: Path, texts: Mapping[str, str]) -> None:
    """Does what `write_private` does for several files, and waits for the drive no more often."""
    drafts = {name: folder / f"{name}.{os.getpid()}.draft" for name in texts}
    try:
        for number, (name, draft) in enumerate(drafts.items(), 1):
            draft.touch(0o600)
            draft.write_text(texts[name])
            sync(draft, empty_drive_cache=number == len(drafts))
        for name, draft in drafts.items():
            draft.replace(folder / name)
        sync(folder)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def sync(path: Path, *, empty_drive_cache: bool = True) -> None:
    """Waits until a file's content, or a folder's list of names, is on the disk.

    On macOS, `fsync` only hands it to the drive's cache, and emptying that is a slower call of its own.
    """
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
        if empty_drive_cache and hasattr(fcntl, "F_FULLFSYNC"):
            with suppress(OSError):  # network file systems do not offer it
                fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
    finally:
        os.close(descriptor)


@dataclass(frozen=True)
class Home:
    root: Path

    @property
    def settings_file(self) -> Path:
        return self.root / "config.toml"

    @property
    def database(self) -> Path:
        return self.root / "afterword.db"

    @property
    def keyword_index(self) -> Path:
        return self.root / "index" / "keywords"

    @property
    def vector_index(self) -> Path:
        return self.root / "index" / "vectors"

    @property
    def spool(self) -> Path:
        return self.root / "spool"

    @property
    def logs(self) -> Path:
        return self.root / "logs"

    @property
    def backups(self) -> Path:
        return self.root / "backups"

    @property
    def membership(self) -> Path:
        return self.root / "team.json"

    @property
    def relay_ledger(self) -> Path:
        return self.root / "transcripts.json"

    @property
    def run(self) -> Path:
        return self.root / "run"

    # producers/hook.py spells out some of the next itself, since it imports nothing.
    @property
    def socket(self) -> Path:
        return self.run / "redis.sock"

    @property
    def relay_socket(self) -> Path:
        return self.run / "relay.sock"

    @property
    def keeper_socket(self) -> Path:
        """Where a hook leaves a second copy of its event with the intake."""
        return self.run / "keeper.sock"

    @property
    def unstored(self) -> Path:
        """A mark for each hook event that is so far only in memory."""
        return self.run / "unstored"

    @property
    def relay_progress(self) -> Path:
        """Touched when the relay sends something, or finds that it cannot."""
        return self.run / "relayed"

    @property
    def stopped_marker(self) -> Path:
        """Present from `down`, or the first half of a restart, until the next start. Hooks then spool."""
        return self.run / "stopped"

    @property
    def restart_marker(self) -> Path:
        """Says that a restart left `stopped_marker`, so that one cut short is not taken for `down`."""
        return self.run / "restarting"

    def is_down(self) -> bool:
        """Whether the user has stopped the stack."""
        return self.stopped_marker.exists() and not self.restart_marker.exists()

    @property
    def starting_marker(self) -> Path:
        """Touched by a hook that starts the stack, so that the next ones do not."""
        return self.run / "starting"

    @property
    def unanswered(self) -> Path:
        """The folder with a file for each context that has not yet been given its opening."""
        return self.run / "unanswered"

    @property
    def start_error(self) -> Path:
        return self.run / "start-error"

    @property
    def hook_failures(self) -> Path:
        """One line for each event that a hook could neither send nor spool."""
        return self.logs / "hook-failures.log"

    def create(self) -> None:
        for folder in (self.root, self.run, self.unanswered, self.unstored, self.spool, self.logs):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with suppress(OSError):  # a mounted volume may be someone else's to change
            if self.root.stat().st_mode & 0o077:
                self.root.chmod(0o700)
