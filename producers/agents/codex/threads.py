"""Tells which thread each row of a Codex rollout is from. A fork begins with its ancestors' history."""

import re
from dataclasses import dataclass, replace
from typing import Any

from ....shared.model.hook_calls import DETACHED
from ....shared.projects.git_folder import origin_of
from ..common.inputs import as_object, object_at
from .senders import is_scripted

_TIME_ORDERED_ID = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-7[0-9a-f]{3}-[0-9a-f-]{17}")
_COPYING_SECONDS = 1
_ROW_SECONDS = 0.001


@dataclass(frozen=True)
class Thread:
    id: str
    session: str  # a subagent's is its parent's
    folder: str | None = None
    origin: str | None = None  # the folder's remote
    branch: str | None = None  # the one that it began on
    subagent: bool = False
    internal: bool = False  # the client's own errand, such as judging an approval
    scripted: bool = False


def _thread_of(header: dict[str, Any]) -> Thread:
    role = as_object(header.get("source")).get("subagent")
    spawn = object_at(role, "thread_spawn")
    parent = header.get("session_id") or header.get("parent_thread_id") or spawn.get("parent_thread_id")
    git = as_object(header.get("git"))
    return Thread(
        id=str(header["id"]),
        session=str((role and parent) or header["id"]),
        folder=str(header.get("cwd") or "") or None,
        origin=origin_of(str(git.get("repository_url") or "")),
        branch=str(git.get("branch") or (DETACHED if git.get("commit_hash") else "")) or None,
        subagent=bool(role),
        internal=bool(role) and role != "review" and not spawn,
        scripted=is_scripted(header),
    )


class Lineage:
    """Follows the thread of each row. A copied row is its ancestor's, even if that was not imported."""

    def __init__(self, unnamed: Thread) -> None:
        self.current = unnamed
        self.turn = ""
        self._threads: list[Thread] = []  # the file's own, then ever older ones
        self._copied_at: float | None = None
        self._own_from_ordinal = 0
        self._rows_in_turn = 0

    def add(self, header: dict[str, Any], when: float | None) -> None:
        thread = _thread_of(header)
        if not self._threads:
            self._copied_at = when
            self._own_from_ordinal = header.get("subagent_history_start_ordinal") or 0
        elif thread.id == self._threads[0].id:
            return
        self._threads = [each for each in self._threads if each.id != thread.id] + [thread]
        if parent := header.get("forked_from_id"):
            self._threads.append(Thread(str(parent), str(parent), thread.folder, thread.origin))
        self.current = self._threads[-1]

    def begin_turn(self, turn: str) -> None:
        if turn != self.turn:
            self.turn, self._rows_in_turn = turn, 0
        if self._threads and _TIME_ORDERED_ID.fullmatch(turn):
            older = (each for each in self._threads if each.id <= turn)
            self.current = next(older, self._threads[-1])

    def work_in(self, folder: str) -> None:
        self.current = replace(self.current, folder=self.current.folder or folder)

    def is_briefing(self, ordinal: int | None) -> bool:
        """Tells whether the row is of the digest of its parent's history that a subagent is given."""
        return ordinal is not None and ordinal < self._own_from_ordinal

    def place(self, written_at: float | None) -> float | None:
        """Moves on by a row, and returns when it happened: a copy bears the time of the fork."""
        self._rows_in_turn += 1
        if not self._threads or self.current.id == self._threads[0].id:
            return written_at
        if _TIME_ORDERED_ID.fullmatch(self.turn):
            return int(self.turn[:13].replace("-", ""), 16) / 1000 + self._rows_in_turn * _ROW_SECONDS
        if written_at and self._copied_at and written_at > self._copied_at + _COPYING_SECONDS:
            self.current = self._threads[0]
        return written_at
