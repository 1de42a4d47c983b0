"""The database in which Cursor's editor keeps every chat: a row for each, and one for each of its bubbles."""

import json
import os
import sqlite3
import sys
import time
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote, urlsplit

from ....shared.model.errors import WRONG_SHAPE, InvalidInput
from ....shared.model.events import Event, EventKind, Route
from ....shared.text.times import parse_time
from ...reading.jsonl import reporting_entry
from ...reading.sqlite_files import Query, in_short_queries
from ..common.inputs import as_object, object_at
from ..common.messages import reply_events, sent_by, user_events
from ..contract import DatabaseReader, Payload
from .agent import AGENT
from .editor_calls import editor_call, has_ended

_USER = 1  # the type of a bubble
_ABANDONED_SECONDS = 600  # after which a reply that was never marked as complete is taken as it stands
_CHATS = """SELECT substr(key, 14) AS id, json_extract(chat, '$.subagentInfo') AS caller,
        json_extract(chat, '$.subagentComposerIds') AS subagents,
        chat IS NOT NULL AND coalesce(json_extract(chat, '$.fullConversationHeadersOnly[0]'),
            json_extract(chat, '$.conversation[0]')) IS NULL AS is_empty,
        CAST(coalesce(json_extract(chat, '$.lastUpdatedAt'), json_extract(chat, '$.createdAt'), 0) AS REAL)
            / 1000 AS active_at
    FROM (SELECT key, iif(json_valid(CAST(value AS TEXT)), CAST(value AS TEXT), NULL) AS chat
        FROM cursorDiskKV WHERE key GLOB 'composerData:*' AND value IS NOT NULL)"""
_VALUES = "SELECT key, CAST(value AS TEXT) FROM {} WHERE key IN (SELECT value FROM json_each(?))"


class CursorDatabaseReader(DatabaseReader):
    title = "Cursor editor"

    @staticmethod
    def recognises(tables: set[str]) -> bool:
        return {"cursorDiskKV", "ItemTable"} <= tables

    @staticmethod
    def usual_files() -> tuple[Path, list[Path]]:
        on_linux = os.environ.get("XDG_CONFIG_HOME") or "~/.config"
        settings = Path("~/Library/Application Support" if sys.platform == "darwin" else on_linux)
        folder = settings.expanduser() / "Cursor" / "User" / "globalStorage"
        return folder, list(folder.glob("state.vscdb"))

    def sessions(self) -> dict[str, float]:
        chats = self.query(_CHATS)
        subagents = {each for chat in chats for each in _listed(chat["subagents"])}
        return {
            each["id"]: each["active_at"]
            for each in chats
            if not (each["is_empty"] or each["caller"] or each["id"] in subagents)
        }

    def events(self, session: str, start: int = 0) -> Iterator[Event]:
        """Yields the bubbles after the one whose checksum is `start`, or all if the chat was cut back."""
        self.resume_at = start
        with reporting_entry(f"the chat {session}", self.on_damage):
            chat = self._chat(session)
            if chat and not chat.get("subagentInfo"):
                yield from self._of_chat(session, chat, start)

    def _of_chat(self, session: str, chat: Payload, start: int) -> Iterator[Event]:
        ids = _bubble_ids(chat)
        first = next((place + 1 for place, each in enumerate(ids) if _checksum(each) == start), 0)
        bubbles = self._bubbles(session, chat, ids[first:])
        if not bubbles:
            return
        folder = self._folder(session, chat, list(bubbles.values()))
        base = Event(
            kind=EventKind.PROMPT,
            channel=Route.DATABASE,
            agent=AGENT.name,
            session=session,
            delivery="",
            folder=folder,
        )
        when, is_settled = parse_time(chat["createdAt"]), True
        for place, bubble_id in enumerate(ids[first:], first):
            bubble = bubbles.get(bubble_id, {})
            events: list[Event] = []
            is_over = True
            with reporting_entry(f"the message {bubble_id}", self.on_damage):
                when = _time_of(bubble) or when + 0.001
                is_over = _is_over(bubble, chat, when, is_last=place + 1 == len(ids))
                if is_over:
                    events = list(
                        self._of_bubble(bubble, replace(base, delivery=bubble_id, ref=bubble_id, time=when))
                    )
            yield from events
            # A call that had not ended by the next prompt never will.
            if is_settled := is_over and (is_settled or bubble.get("type") == _USER):
                self.resume_at = _checksum(bubble_id)
        yield from self._reports(chat, replace(base, time=when, subagent=True))

    def _of_bubble(self, bubble: Payload, base: Event) -> Iterator[Event]:
        text = bubble.get("text") or ""
        if bubble["type"] == _USER:
            yield from user_events(text, sent_by(base, person=not bubble.get("isSimulatedMsg")))
            return
        yield from reply_events(text, base)
        if (call := _call_in(bubble)) and (use := editor_call(call, self._content)):
            yield from use.events(base)

    def _reports(self, chat: Payload, base: Event) -> Iterator[Event]:
        """Yields the last words of each subagent that is done. Hooks do not tell whose its calls are."""
        for subagent in chat.get("subagentComposerIds") or ():
            if (own := self._chat(subagent)).get("status") == "completed":
                for bubble in self._bubbles(subagent, own, _bubble_ids(own)[-1:]).values():
                    when = _time_of(bubble) or base.time
                    yield from reply_events(
                        bubble.get("text") or "", replace(base, delivery=subagent, time=when)
                    )

    def _chat(self, session: str) -> Payload:
        return json.loads(self._content(f"composerData:{session}") or "{}") or {}

    def _bubbles(self, session: str, chat: Payload, ids: list[str]) -> dict[str, Payload]:
        """Returns those that are written yet. The oldest chats hold theirs, and their calls beside them."""
        wanted = set(ids)
        bubbles = {
            each["bubbleId"]: each for each in chat.get("conversation") or () if each["bubbleId"] in wanted
        }
        for capability in chat.get("capabilities") or ():
            for bubble_id, call in object_at(capability, "data", "bubbleDataMap").items():
                bubbles.get(bubble_id, {}).setdefault("toolFormerData", call)
        prefix = f"bubbleId:{session}:"
        for key, text in _values(self.query, "cursorDiskKV", [prefix + each for each in ids]).items():
            with reporting_entry(f"the message {key.removeprefix(prefix)}", self.on_damage):
                bubbles[key.removeprefix(prefix)] = dict(json.loads(text))
        return bubbles

    def _content(self, key: str) -> str:
        return _values(self.query, "cursorDiskKV", [key]).get(key, "")

    def _folder(self, session: str, chat: Payload, bubbles: list[Payload]) -> str:
        """Returns the chat's workspace, which each version notes elsewhere, or else the home folder."""
        opened = (uri for each in bubbles for uri in each.get("workspaceUris") or () if isinstance(uri, str))
        return (
            _workspace_in(chat)
            or self._workspaces.get(session)
            or _path_in(next(opened, ""))
            or str(Path.home())
        )

    @cached_property
    def _workspaces(self) -> dict[str, str]:
        """Returns the folder of each chat that the editor's list or a workspace's own database names."""
        folders: dict[str, str] = {}
        for named in self.path.absolute().parent.parent.glob("workspaceStorage/*/workspace.json"):
            database = named.with_name("state.vscdb")
            with suppress(OSError, InvalidInput, sqlite3.Error, *WRONG_SHAPE):
                if database.is_file():
                    folder = _path_in(json.loads(named.read_bytes())["folder"])
                    with in_short_queries(database) as query:
                        folders |= {
                            each["composerId"]: folder for each in _headers(query, "composer.composerData")
                        }
        listed = _headers(self.query, "composer.composerHeaders")
        return folders | {each["composerId"]: _workspace_in(each) for each in listed if _workspace_in(each)}


def _values(query: Query, table: str, keys: list[str]) -> dict[str, str]:
    return {key: text for key, text in query(_VALUES.format(table), json.dumps(keys)) if text}


def _headers(query: Query, key: str) -> list[Payload]:
    return as_object(_values(query, "ItemTable", [key]).get(key)).get("allComposers") or []


def _listed(ids: object) -> list[str]:
    return list(map(str, json.loads(ids))) if isinstance(ids, str) and ids.startswith("[") else []


def _bubble_ids(chat: Payload) -> list[str]:
    return [
        each["bubbleId"] for each in chat.get("fullConversationHeadersOnly") or chat.get("conversation") or ()
    ]


def _checksum(bubble_id: str) -> int:
    return zlib.crc32(bubble_id.encode())


def _call_in(bubble: Payload) -> Payload:
    call = object_at(bubble, "toolFormerData")
    return call if call.get("name") else {}


def _is_over(bubble: Payload, chat: Payload, when: float, *, is_last: bool) -> bool:
    """Tells whether a bubble is written and will change no more."""
    if not bubble or bubble.get("type") == _USER:
        return bool(bubble)
    if call := _call_in(bubble):
        return has_ended(call)
    return not is_last or chat.get("status") == "completed" or when < time.time() - _ABANDONED_SECONDS


def _time_of(bubble: Payload) -> float | None:
    given = bubble.get("createdAt") or object_at(bubble, "timingInfo").get("clientRpcSendTime")
    return parse_time(given) if given else None


def _workspace_in(chat: Payload) -> str:
    uri = object_at(chat, "workspaceIdentifier", "uri")
    return str(uri.get("path") or uri.get("fsPath") or "")


def _path_in(uri: str) -> str:
    return unquote(urlsplit(uri).path)
