"""What the readers of Markdown histories have in common."""

import io
import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ....shared.model import limits
from ....shared.model.events import Event
from ...reading.jsonl import OnDamage
from ...reading.unpacking import DAMAGED_PACKING, Refused, past_limit

_STEP_SECONDS = 0.001  # keeps in order the events that the file gives one time


class MarkdownReader(ABC):
    """Reads a history whose turns have no ids, so that their words and their number identify them."""

    title: str  # as in "3 TITLE sessions"
    usual_place: str  # a pattern for its files, from the top of a project
    mark: re.Pattern[bytes]  # near the start of such a file

    def __init__(self, path: Path, on_damage: OnDamage) -> None:
        self.path, self.on_damage = path, on_damage

    def events(self, file: io.BufferedIOBase) -> Iterator[Event]:
        in_place = self.path.absolute().match(self.usual_place)
        folder = str(self.path.absolute().parents[self.usual_place.count("/")]) if in_place else None
        alike, at_once = Counter[object](), Counter[object]()
        for event in self.read(_lines_of(file)):
            alike[turn := (event.session, event.kind, event.text)] += 1
            at_once[moment := (event.session, event.time)] += 1
            when = event.time and event.time + at_once[moment] * _STEP_SECONDS
            yield replace(event, folder=folder, delivery=str(alike[turn]), time=when)

    @abstractmethod
    def read(self, lines: list[str]) -> Iterator[Event]:
        """Yields the events, with no folder and no delivery."""

    @classmethod
    def sessions_in(cls, path: Path) -> int:
        return 1

    def written_at(self) -> float | None:
        return self.path.stat().st_mtime if self.path.is_file() else None


def _lines_of(file: io.BufferedIOBase) -> list[str]:
    try:
        content = file.read(limits.DOCUMENT_BYTES + 1)
        if len(content) > limits.DOCUMENT_BYTES:
            raise past_limit(f"{limits.in_mebibytes(limits.DOCUMENT_BYTES)} for a Markdown history")
        return re.split(r"\r\n?|\n", content.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise Refused(f"line {line} is not UTF-8 text; save the file as UTF-8") from None
    except DAMAGED_PACKING as error:
        raise Refused(f"the compressed file is damaged ({error})") from None
