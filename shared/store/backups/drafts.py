"""Writing a copy of the store so that it appears whole or not at all, and no draft outlasts a purge."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from ....config.home import Home, sync
from ..damage import NOTE_SUFFIX

SIDE_FILES = ("-wal", "-shm", "-journal")
DRAFT_SUFFIX = ".incomplete"


@contextmanager
def copying(home: Home) -> Iterator[None]:
    """Lets one process at a time make or change copies of the store, and removes a killed one's drafts."""
    with FileLock(home.root / "copies.lock", mode=0o600):
        _remove_drafts(home)
        try:
            yield
        finally:
            _remove_drafts(home)


def new_draft(home: Home, file: Path) -> Path:
    """Makes an empty, private file beside `file`. It lasts until `publish`, or the end of `copying`."""
    links = _links(home)
    links.mkdir(mode=0o700, exist_ok=True)
    draft = file.absolute().with_name(f"{file.name[:50]}.{secrets.token_hex(4)}{DRAFT_SUFFIX}")
    (links / draft.name).symlink_to(draft)  # a draft outside the home could not be found again otherwise
    sync(links)
    draft.touch(0o600, exist_ok=False)
    return draft


def publish(draft: Path, file: Path) -> None:
    """Gives a closed draft its name. Once this returns, a power cut does not undo it."""
    sync(draft)
    draft.replace(file)
    sync(file.parent)


def remove_side_files(file: Path) -> None:
    for suffix in (*SIDE_FILES, NOTE_SUFFIX):
        Path(f"{file}{suffix}").unlink(missing_ok=True)


def _links(home: Home) -> Path:
    return home.root / "drafts"


def _remove_drafts(home: Home) -> None:
    for link in list(_links(home).glob(f"*{DRAFT_SUFFIX}")):
        # The second place is for a home that has been moved since.
        for folder in (link.readlink().parent, home.root, home.backups):
            with suppress(OSError):  # it may be on a disk that is gone
                remove_side_files(folder / link.name)
                (folder / f"{link.name}.lock").unlink(missing_ok=True)
                (folder / link.name).unlink()
        link.unlink()
    # An upgrade's draft, and those that `restore` left in earlier versions.
    for draft in (*home.backups.glob(".draft*"), *home.root.glob(f".{home.database.name}.*")):
        draft.unlink(missing_ok=True)
