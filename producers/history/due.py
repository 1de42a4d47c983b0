"""The checkouts whose commits are to be read in the background. Each has a note, which `drain` waits for."""

import json
import os
import uuid
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ...config.home import Home
from ...shared.model import identity
from ...shared.model.location import Location, named
from ...shared.projects.git_folder import real_path, superproject_of
from ...shared.projects.locating import locate
from .repository import Repository

_WAITING, _TAKEN = ".due", ".reading"


@dataclass(frozen=True)
class DueHistory:
    folder: str
    project: str | None  # a name that the user chose; otherwise the folder decides

    @property
    def location(self) -> Location:
        return named(self.project) if self.project else locate(self.folder)


def note_due(home: Home, root: str | None, folder: str | None, project: str | None) -> bool:
    """Notes the checkout of a session that began in `root` and is in `folder` now. Tells if there is one."""
    repositories = _repositories_of(root, folder)
    for repository in repositories:
        due = DueHistory(str(repository.folder), project)
        draft = home.histories_due / uuid.uuid4().hex
        with suppress(OSError):  # the session's next turn notes it again
            home.histories_due.mkdir(mode=0o700, exist_ok=True)
            draft.write_text(json.dumps(vars(due)))
            draft.replace(draft.with_name(identity.record_id(due.folder, project) + _WAITING))
    return bool(repositories)


def count_histories_due(home: Home) -> int:
    return len(_notes(home))


def take_due(home: Home) -> Iterator[DueHistory]:
    """Yields what is due. A note goes only when the next is asked for, so an error leaves it there."""
    for note in _notes(home):
        taken = note.with_suffix(_TAKEN)  # a turn that ends meanwhile leaves a new note
        try:
            due = DueHistory(**json.loads(note.replace(taken).read_bytes()))
        except (FileNotFoundError, ValueError, TypeError):  # a power cut can leave it empty
            due = None
        if due:
            yield due
        taken.unlink(missing_ok=True)


def _notes(home: Home) -> list[Path]:
    try:
        return [each for each in home.histories_due.iterdir() if each.suffix in (_WAITING, _TAKEN)]
    except OSError:
        return []


def _repositories_of(root: str | None, folder: str | None) -> list[Repository]:
    """Returns the session's own repository, and a submodule that it is in. Any other it only visits."""
    began, now = (
        Repository.around(Path(each)) if each and os.path.isabs(each) and os.path.isdir(each) else None
        for each in (root, folder)
    )
    if not (root and began):
        return []
    if now and now.top == began.top:
        return [now]
    is_submodule = now and superproject_of(now.top) == real_path(Path(root))
    return [began, now] if now and is_submodule else [began]
