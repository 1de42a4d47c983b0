"""The notes of the projects that a machine does not send to its team."""

import json
import shlex
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ...config.home import Home, write_private
from ...shared.model import identity

TERMINAL, AGENT = "terminal", "agent"  # the channels through which the user is told


@dataclass(frozen=True)
class LeftOut:
    """A project that this machine does not send."""

    name: str
    folder: str | None

    @property
    def notice(self) -> str:
        where = f" ({self.folder})" if self.folder else ""
        command = "projects send" if self.folder else f"projects send {shlex.quote(self.name)}"
        return (
            f"The team has no project {self.name}{where}, so nothing of it is sent or remembered. "
            f"To share it with the team, run `afterword {command}`{' there' if self.folder else ''}."
        )


class LeftOutNotes:
    """The notes of which projects were left out, and through which channels the user was told so."""

    def __init__(self, home: Home) -> None:
        self._folder = home.left_out

    def note(self, project: LeftOut) -> None:
        if not (file := self._file(project)).exists():
            with suppress(OSError):  # a full disk must not turn a refusal into an error
                self._folder.mkdir(mode=0o700, exist_ok=True)
                write_private(file, json.dumps(vars(project)))

    def all(self) -> list[LeftOut]:
        return [LeftOut(**json.loads(file.read_bytes())) for file in sorted(self._folder.glob("*.json"))]

    def is_untold(self, project: LeftOut, channel: str) -> bool:
        return not self._file(project).with_suffix(f".{channel}").exists()

    def mark_told(self, project: LeftOut, channel: str) -> None:
        self.note(project)
        with suppress(OSError):
            self._file(project).with_suffix(f".{channel}").touch(0o600)

    def clear(self, project: LeftOut) -> None:
        for file in self._folder.glob(f"{self._file(project).stem}.*"):
            file.unlink(missing_ok=True)

    def _file(self, project: LeftOut) -> Path:
        return self._folder / f"{identity.record_id(project.folder or project.name.lower())}.json"
