"""The layout of AFTERWORD_HOME, and durable writes. Standard library only: the hook's slow path uses it."""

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


class _Under:
    """An attribute of `Home` that gives a path below its root."""

    def __init__(self, relative: str) -> None:
        self._relative = relative

    def __get__(self, home: "Home", _: object) -> Path:
        return home.root / self._relative


@dataclass(frozen=True)
class Home:
    """The folder in which Afterword keeps everything, and the paths within it."""

    root: Path

    settings_file = _Under("config.toml")
    database = _Under("afterword.db")
    keyword_index = _Under("index/keywords")
    vector_index = _Under("index/vectors")
    spool = _Under("spool")  # scrubbed events that wait for the stack
    backups = _Under("backups")  # the copies that Afterword makes by itself
    logs = _Under("logs")
    hook_failures = _Under("logs/hook-failures.log")  # a line for each event that a hook had to drop
    shared_ids = _Under("shared-ids.json")  # which memories each shared file has held

    membership = _Under("team.json")  # this home's place in a team
    relay_ledger = _Under("transcripts.json")  # how far the relay has read each transcript
    carried_pauses = _Under("carried-pauses.json")  # pauses from before joining, which the team lacks so far
    left_out = _Under("left-out")  # a note for each project that is not sent to the team

    # The state of the running stack. producers/hook.py imports nothing, so it spells out some of these too.
    run = _Under("run")
    socket = _Under("run/redis.sock")
    launch_record = _Under("run/launch.json")  # how the stack was last started
    relay_socket = _Under("run/relay.sock")
    keeper_socket = _Under("run/keeper.sock")  # a hook leaves a second copy of its event with the intake here
    unstored = _Under("run/unstored")  # a mark for each hook event that is so far only in memory
    unanswered = _Under("run/unanswered")  # a file for each context that has not been given its opening yet
    histories_due = _Under("run/histories")  # a note for each checkout whose commits are to be read
    relay_progress = _Under("run/relayed")  # touched when the relay sends something, or finds that it cannot
    refine_lock = _Under("run/refine.lock")  # held while the user's own model is being asked
    refine_error = _Under("run/refine-error")  # why the last scheduled `refine` failed
    start_error = _Under("run/start-error")  # why the last start failed
    starting_marker = _Under("run/starting")  # touched by a hook that starts the stack, so that others do not
    stopped_marker = _Under("run/stopped")  # while it exists, hooks only spool; the next start removes it
    restart_marker = _Under("run/restarting")  # says that a restart, and not `down`, left `stopped_marker`

    def is_down(self) -> bool:
        """Tells whether the user has stopped the stack."""
        return self.stopped_marker.exists() and not self.restart_marker.exists()

    def create(self) -> None:
        """Makes the home's folders, and closes its root to other users."""
        for folder in (self.root, self.run, self.unanswered, self.unstored, self.spool, self.logs):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with suppress(OSError):  # a mounted volume may be someone else's to change
            if self.root.stat().st_mode & 0o077:
                self.root.chmod(0o700)
