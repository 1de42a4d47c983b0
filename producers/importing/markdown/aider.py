"""aider's history, to which every chat in a repository is appended.

It puts `####` before the user's lines and `>` before its own, and ends both with two spaces. The model's
lines have no mark, and may begin in the same ways.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum, auto
from itertools import pairwise, takewhile
from pathlib import Path

from ....shared.model import limits
from ....shared.model.events import Event, EventKind, Route
from ....shared.text.times import parse_time
from ...agents.common.messages import reply_events, sent_by, user_events
from ...agents.common.translation import call_events, translated
from ...reading.jsonl import reporting_damage
from .reading import MarkdownReader

AGENT = "aider"
_HEADING = re.compile(r"\s*# aider chat started at (.+)", re.IGNORECASE)
_TYPED = re.compile(r"####(?:\s|\Z)")
_COMMAND = re.compile(r"!|/[a-z-]+(?:\s|\Z)")
_TO_THE_MODEL = re.compile(r"/(?:ask|code|architect|context)\s+")
_NOT_SAID = re.compile(r"<blank>\Z|.* \(Y\)es/\(N\)o")  # an answer that aider repeats for the user
_AFTER_REPLY = re.compile(r"> (?:Tokens: |\^C|Applied edit to |litellm\.)")
_SCRIPTED = re.compile(r"\S*(?:aider|__main__\.py)\S* (?:.* )?(?:-m|-f|--msg|--message|--message-file)[ =]")
_REASONING = re.compile(r"<(thinking-content-\w+|think)>.*?</\1>", re.DOTALL)
_EDITED = "Applied edit to "
_NOTES_AHEAD = 20


class _Voice(Enum):
    USER = auto()
    AIDER = auto()
    MODEL = auto()


@dataclass
class _Passage:
    voice: _Voice
    lines: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n".join(self.lines).strip()


class AiderReader(MarkdownReader):
    title = AGENT
    usual_place = ".aider.chat.history.md"
    mark = re.compile(rb"(?:\A|[\r\n])(?:\xef\xbb\xbf)?[ \t]*# aider chat started at ", re.IGNORECASE)

    @classmethod
    def sessions_in(cls, path: Path) -> int:
        """Counts the chats in which anything was typed."""
        with path.open("rb") as file:
            return sum(b"#### " in chat for chat in cls.mark.split(file.read(limits.DOCUMENT_BYTES)))

    def read(self, lines: list[str]) -> Iterator[Event]:
        starts = sorted({0, *(place for place, line in enumerate(lines) if _HEADING.match(line))})
        for start, end in pairwise([*starts, len(lines)]):
            heading, began = _HEADING.match(lines[start]), None
            with reporting_damage(start + 1, self.on_damage):
                began = parse_time(heading[1], local=True) if heading else None
            passages = _Chat(lines[start + bool(heading) : end]).passages()
            # A chat has no id, and two may begin in one second. Its folder is left out, as that can move.
            first = next((each.text for each in passages if each.voice is _Voice.USER), "")
            started = f"{datetime.fromtimestamp(began):%Y%m%d-%H%M%S}" if began else "undated"  # noqa: DTZ006
            base = Event(
                kind=EventKind.PROMPT,
                channel=Route.MARKDOWN,
                agent=AGENT,
                session=f"{started}-{len(first)}",
                delivery="",
                time=began or self.written_at(),
            )
            yield from _events_of(passages, base)


def _events_of(passages: list[_Passage], base: Event) -> Iterator[Event]:
    opening = passages[0].lines  # one of them is the command line
    sender = sent_by(base, person=not any(map(_SCRIPTED.match, opening)))
    last_said, edits = "", 0
    for passage in passages:
        text = _REASONING.sub("", passage.text) if passage.voice is _Voice.MODEL else passage.text
        if passage.voice is _Voice.MODEL:
            yield from reply_events(last_said := text, base)
        elif passage.voice is _Voice.AIDER:
            for path in (line.removeprefix(_EDITED) for line in passage.lines if line.startswith(_EDITED)):
                edits += 1
                yield from call_events(
                    translated("Edit", "Edit", {"file_path": path}, ""), f"edit-{edits}", base
                )
        elif words := _for_the_model(text):
            # aider writes as the user's what it passes on: the words after `/ask`, and an architect's plan.
            if words.split() != last_said.split():
                yield from user_events(words, sender)
            last_said = words


def _for_the_model(typed: str) -> str:
    """Returns what of the user's input was sent to the model, which of most commands is nothing."""
    if command := _TO_THE_MODEL.match(typed):
        return typed[command.end() :]
    return "" if _COMMAND.match(typed) or _NOT_SAID.match(typed) else typed


class _Chat:
    """Parts a chat by who wrote it. An editor may have taken the spaces off, so the order counts too."""

    def __init__(self, lines: list[str]) -> None:
        self._lines = lines
        self._keeps_spaces = any(
            line.startswith("> ") and line.endswith("  ") for line in lines[:_NOTES_AHEAD]
        )
        self._ends_replies = any(line.startswith("> Tokens: ") for line in lines)  # older versions do not
        self._last = _Passage(_Voice.AIDER)
        self._asked = ""  # what the model is answering
        self._note_goes_on = False  # of a note of several lines, only the last has the spaces

    def passages(self) -> list[_Passage]:
        """Returns the passages, of which the first is aider's."""
        passages = [self._last]
        for place, line in enumerate(self._lines):
            if not line.strip():
                self._last.lines.append("")
                continue
            opens = not (place and self._lines[place - 1].strip())
            last = self._last
            if last.voice is _Voice.USER and (opens or not line.startswith("####")):
                self._asked = self._asked if _NOT_SAID.match(last.text) else _for_the_model(last.text)
            voice = self._voice(line, place, opens=opens)
            if voice is not last.voice or (voice is _Voice.USER and opens):
                self._last = _Passage(voice)
                passages.append(self._last)
            unmarked = line[5:] if voice is _Voice.USER else line.removeprefix("> ")
            self._last.lines.append(line if voice is _Voice.MODEL else unmarked.rstrip())
        return passages

    def _voice(self, line: str, place: int, *, opens: bool) -> _Voice:
        """Tells who wrote a line. It `opens` a paragraph if a blank one precedes it."""
        is_marked = line[-2:].isspace() or not self._keeps_spaces
        is_heading, is_quote = is_marked and bool(_TYPED.match(line)), line.startswith(">")
        if self._note_goes_on:
            self._note_goes_on = not is_marked
            return _Voice.AIDER
        if self._last.voice is _Voice.MODEL:
            if (
                opens
                and self._keeps_spaces
                and not self._ends_replies
                and is_marked
                and (is_heading or is_quote)
            ):
                return _Voice.USER if is_heading else _Voice.AIDER
            notes = takewhile(lambda each: each.startswith(">"), self._lines[place : place + _NOTES_AHEAD])
            return _Voice.AIDER if opens and any(map(_AFTER_REPLY.match, notes)) else _Voice.MODEL
        if opens and self._asked and self._last.voice is _Voice.USER:
            is_repeated = is_heading and line[5:].strip() == self._asked.partition("\n")[0].strip()
            return _Voice.USER if is_repeated else _Voice.MODEL
        if is_heading or (_TYPED.match(line) and not self._asked):
            return _Voice.USER
        if is_quote:
            self._note_goes_on = not is_marked
            return _Voice.AIDER
        return _Voice.MODEL if opens and (self._asked or self._keeps_spaces) else _Voice.AIDER
