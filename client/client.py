"""The client."""

import builtins
import math
import os
import time
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any, Self

from ..shared.model.errors import InvalidInput
from ..shared.model.history import FileStory, Recap
from ..shared.model.location import named
from ..shared.model.records import GENERAL, Forgotten, Hit, Record
from ..shared.model.triggers import checked_triggers
from ..shared.model.verdict import Verdict
from ..shared.protocol.changes import Archive, Confirm, Edit, Forget, Observe, Pin, Remember, SetTriggers
from ..shared.protocol.feedback import Rate, checked_ratings
from ..shared.protocol.messages import Write
from ..shared.protocol.search import Filters, ListRecords, Related, Search, Show, Timeline, normalised_kinds
from ..shared.protocol.serving import JudgeText
from ..shared.protocol.upkeep import Consolidate, WarmUp
from ..shared.text.moments import Moment, end_of, span_of
from .connection import Connection, connect, current_location
from .history.files import DEFAULT_LIMIT, ask_blame
from .history.periods import ask_recap
from .search_times import search_times

_EMBEDDING_SECONDS = 3  # for which a search by meaning waits for what was just written


class Client:
    """One project's memory. Starts the stack when it is not running, and is safe to share between threads.

    `project` defaults to the current folder's; `timeout` is the seconds that each call may take.
    """

    def __init__(self, project: str | None = None, *, timeout: float | None = None) -> None:
        self._use(connect(current_location(project), timeout))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._here.transport.close()

    def search(
        self,
        query: str = "",
        limit: int = 10,
        *,
        by: str = "record",
        mode: str = "hybrid",
        since: Moment | None = None,
        until: Moment | None = None,
        kind: str | Iterable[str] | None = None,
        outcome: str | None = None,
        agent: str | None = None,
        session: str | None = None,
        file: str | None = None,
        where: Mapping[str, Any] | None = None,
        all_projects: bool = False,
        as_of: Moment | None = None,
        min_relevance: float = 0,
        explain: bool = False,
    ) -> builtins.list[Hit]:
        """The best matches in this project and in the general scope, best first.

        With filters and no query, the newest records that pass them. `as_of` is when the question is asked:
        what "yesterday" counts from. `min_relevance=0.5` gives only what really bears on the query.
        """
        now, start, end = search_times(as_of, since, until)
        filters = Filters(
            since=start,
            until=end,
            kinds=normalised_kinds(kind),
            outcome=outcome,
            agent=agent,
            session=session,
            file=file,
            where={} if where is None else where,
        )
        request = Search(
            query=query,
            limit=limit,
            by=by,
            mode=mode,
            filters=filters,
            as_of=now,
            min_relevance=min_relevance,
            explain=explain,
        )
        connection, (written, fresh_until) = (
            self._here.at(None) if all_projects else self._here,
            self._last_written,
        )
        if mode != "keyword" and time.monotonic() < fresh_until:
            if (hits := connection.send(replace(request, awaits=written))) is not None:
                return hits
            connection.transport.await_vectors(written, fresh_until - time.monotonic())
        return connection.send(request) or []

    def timeline(self, id: str, limit: int = 5) -> builtins.list[Hit]:
        """The record with up to `limit` on each side of it, in the order that they happened."""
        return self._anywhere.send(Timeline(id=id, limit=limit))

    def related(self, id: str, limit: int = 10) -> builtins.list[Hit]:
        """Records that mention the same files, symbols, commands, packages or errors, and a failure's fix."""
        return self._anywhere.send(Related(id=id, limit=limit))

    def list(
        self,
        limit: int | None = None,
        *,
        kind: str = "memory",
        state: str = "current",
        type: str | Iterable[str] | None = None,
    ) -> builtins.list[Hit]:
        """Current memories, or the records of another kind or state, newest first, of any or these types."""
        request = ListRecords(kind=kind, state=state, types=normalised_kinds(type), limit=limit)
        return _as_hits(self._here.send(request))

    def show(self, id: str) -> Record:
        """The record with this id, in any project. Raises NotFound."""
        return self._anywhere.send(Show(id=id)).record

    def recap(
        self, since: Moment | None = None, until: Moment | None = None, *, all_projects: bool = False
    ) -> Recap:
        """What was done, decided and left open, by local day.

        With no `since`, it is the seven days that end with the latest real work, and any days after those.
        """
        return ask_recap(self._here.at(None) if all_projects else self._here, since, until)

    def blame(
        self, file: str | os.PathLike[str], line: int | None = None, *, limit: int = DEFAULT_LIMIT
    ) -> FileStory:
        """The commits, tasks, decisions and fixes behind a file, up to `limit` of each, across its renames.

        A relative path starts at the working folder. The line may also be given as `FILE:LINE`.
        """
        return ask_blame(self._here, file, line, limit, os.getcwd())

    def remember(
        self,
        text: str,
        *,
        metadata: Mapping[str, Any] | None = None,
        scope: str = "project",
        triggers: Iterable[str] = (),
        expires: Moment | None = None,
        guard: bool = False,
        session: str | None = None,
    ) -> Record:
        """Returns the memory, scrubbed, once it is committed and keyword-searchable.

        A plain restatement returns the memory that it reinforces. Its `replaced` lists the memories that it
        took the place of, with their triggers, guards and pins. A `guard` stops a call that its triggers
        match, once in a session. `session` is the agent's id for the session in which it is saved.
        """
        if scope not in ("project", GENERAL):
            raise InvalidInput("`scope` is project or general.")
        now = datetime.now().astimezone()
        if (end := None if expires is None else end_of(expires, now)) and end <= now:
            raise InvalidInput("`expires` is in the past.")
        request = Remember(
            text=text,
            metadata=metadata or {},
            triggers=checked_triggers(triggers),
            guard=bool(guard),
            expires_at=end.timestamp() if end else None,
        )
        connection = self._here.at(named(GENERAL)) if scope == GENERAL else self._here
        return self._write(request, connection.in_session(session))

    def observe(
        self,
        text: str,
        *,
        outcome: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        session: str | None = None,
    ) -> Record:
        """Records something that happened. It is found by search and, unlike a memory, never injected."""
        request = Observe(text=text, outcome=outcome, metadata=metadata or {})
        return self._write(request, self._here.in_session(session))

    def edit(
        self,
        id: str,
        text: str | None = None,
        *,
        metadata: Mapping[str, Any] | None = None,
        scope: str | None = None,
    ) -> Record:
        """Replaces the text, keeping the old one as a version. `metadata`, if given, replaces the old.

        `scope` moves a memory, with its id and history, to "general" or to this client's "project".
        """
        request = Edit(id=id, text=text, metadata=metadata, scope=scope)
        return self._write(request, self._here if scope == "project" else self._anywhere)

    def forget(
        self,
        id: str | builtins.list[str] | None = None,
        *,
        session: str | None = None,
        project: str | None = None,
        purge: bool = False,
        dry_run: bool = False,
    ) -> Forgotten:
        """Removes records, a session or a whole project, with what quotes them. No import brings them back.

        What a forgotten memory had replaced is current again. `purge` also erases the bytes, which rebuilds
        the keyword index. `dry_run` tells what would happen, and changes nothing. Raises NotFound.
        """
        ids = id if isinstance(id, list) else [] if id is None else [id]
        if id is not None and not ids:
            raise InvalidInput("The list of ids is empty.")
        request = Forget(
            id=next(iter(ids), None),
            more_ids=ids[1:],
            session=session,
            project=project,
            purge=bool(purge),
            dry_run=bool(dry_run),
        )
        if request.is_long:
            self._here.transport.await_spool()
        return self._anywhere.send(request)

    def confirm(self, id: str) -> Record:
        """Makes a record current, whatever its state, and keeps it from fading."""
        return self._write(Confirm(id=id), self._anywhere)

    def archive(self, id: str) -> Record:
        """Takes a record out of results. `confirm` brings it back."""
        return self._write(Archive(id=id), self._anywhere)

    def pin(self, id: str, *, pinned: bool = True) -> Record:
        """A pinned record never fades, and only a new value that is saved replaces it without review."""
        return self._write(Pin(id=id, pinned=bool(pinned)), self._anywhere)

    def set_triggers(
        self, id: str, triggers: Iterable[str] | None = None, *, guard: bool | None = None
    ) -> Record:
        """Replaces the tool calls that bring a memory, and whether it stops them. None leaves either."""
        checked = None if triggers is None else checked_triggers(triggers)
        return self._write(SetTriggers(id=id, triggers=checked, guard=guard and bool(guard)), self._anywhere)

    def rate(self, ratings: Iterable[Mapping[str, Any]], *, session: str | None = None) -> None:
        """Each has `id`, `rating` and, unless it is `ignored`, `evidence`. One bad one refuses them all."""
        self._here.in_session(session).send(Rate(ratings=checked_ratings(ratings)))

    def judge(self, text: str, *, strictness: str | None = None) -> Verdict:
        """Tells whether this is worth remembering, taken by itself. Nothing is stored."""
        return self._anywhere.send(JudgeText(text=text, strictness=strictness))

    def consolidate(
        self, *, all_projects: bool = False, as_of: Moment | None = None, dry_run: bool = False
    ) -> dict[str, int]:
        """Learns from new activity and archives what has faded. Returns how often each thing was done."""
        connection = self._here.at(None) if all_projects else self._here
        when = None if as_of is None else span_of(as_of, datetime.now().astimezone())[0].timestamp()
        return connection.send(Consolidate(as_of=when, dry_run=bool(dry_run)))

    def drain(self, timeout: float | None = None) -> None:
        """Waits until the model is ready and all that was published is stored, indexed and embedded."""
        self._here.transport.drain(timeout)
        self._here.send(WarmUp())  # a hook has no time to wait for the model

    def _use(self, connection: Connection) -> None:
        self._here = connection
        # A user reaches a record by its id from any folder. An agent is always in its project.
        self._anywhere = connection if connection.caller.is_agent else connection.at(None)
        self._last_written = "", -math.inf  # a record's id, and until when its vectors are waited for

    def _write(self, request: Write[Record], connection: Connection) -> Record:
        record = connection.send(request)
        self._last_written = record.id, time.monotonic() + _EMBEDDING_SECONDS
        return record


def client_on(connection: Connection) -> Client:
    """Returns a client that speaks through this connection, for a front that has one already."""
    client = Client.__new__(Client)
    client._use(connection)
    return client


def _as_hits(records: list[Record]) -> list[Hit]:
    return [Hit(**vars(record)) for record in records]
