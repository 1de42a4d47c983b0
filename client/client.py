"""The client."""

import builtins
import json
import os
from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from typing import Any, Self

from ..ops.health.draining import drain
from ..shared.model import limits
from ..shared.model.errors import InvalidInput
from ..shared.model.location import Location, named
from ..shared.model.records import GENERAL, Forgotten, Hit, Kind, Record, State, forgotten_in
from ..shared.model.triggers import NEEDS_TRIGGER, checked_triggers
from ..shared.model.verdict import Verdict
from ..shared.projects.locating import locate
from ..shared.protocol.ratings import checked_ratings
from ..shared.protocol.search import Filters, SearchRequest, checked_limit, normalised_kinds, normalised_where
from ..shared.text.moments import Moment, span_of
from .connection import Connection


class Client:
    """One project's memory. Starts the stack when it is not running, and is safe to share between threads.

    `project` defaults to the current folder's; `timeout` is the seconds that each call may take.
    """

    _caller: dict[str, str] | None = None  # the session that a write is from, unless it names one
    _by_agent = False  # whether the audit trail names the agent, and not the user

    def __init__(self, project: str | None = None, *, timeout: float | None = None) -> None:
        self._location = vars(current_location(project))
        self._connection = Connection(timeout)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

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
        now = datetime.now().astimezone()
        now = now if as_of is None else span_of(as_of, now)[1] - timedelta(milliseconds=1)
        filters = Filters(
            since=None if since is None else span_of(since, now)[0].timestamp(),
            until=None if until is None else span_of(until, now)[1].timestamp(),
            kinds=normalised_kinds(kind),
            outcome=outcome,
            agent=agent,
            session=session,
            file=file,
            where=normalised_where(where),
        )
        request = SearchRequest(
            query=query,
            limit=limit,
            by=by,
            mode=mode,
            filters=filters,
            as_of=now.isoformat(),
            min_relevance=min_relevance,
            explain=explain,
        )
        location = None if all_projects else self._location
        if mode != "keyword":
            self._connection.await_own_vectors()
        return _hits(self._connection.ask("search", location=location, **request.to_wire()))

    def timeline(self, id: str, limit: int = 5) -> builtins.list[Hit]:
        """The record with up to `limit` on each side of it, in the order that they happened."""
        return _hits(self._connection.ask("timeline", id=clean_id(id), limit=checked_limit(limit)))

    def related(self, id: str, limit: int = 10) -> builtins.list[Hit]:
        """Records that mention the same files, symbols, commands, packages or errors, and a failure's fix."""
        return _hits(self._connection.ask("related", id=clean_id(id), limit=checked_limit(limit)))

    def list(
        self, limit: int | None = None, *, kind: str = "memory", state: str = "current"
    ) -> builtins.list[Hit]:
        """Current memories, or the records of another kind or state, newest first."""
        for name, value, choices in (("kind", kind, Kind), ("state", state, State)):
            if value not in tuple(choices):
                raise InvalidInput(f"`{name}` is one of: {', '.join(choices)}.")
        if limit is not None and (not isinstance(limit, int) or not 1 <= limit < 2**31):
            raise InvalidInput("`limit` is a whole number from 1.")
        return _hits(
            self._connection.ask("list", location=self._location, kind=kind, state=state, limit=limit)
        )

    def show(self, id: str) -> Record:
        """The record with this id, in any project. Raises NotFound."""
        return Record.from_dict(self._connection.ask("show", id=clean_id(id))["record"])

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
        if (end := None if expires is None else span_of(expires, now)[1]) and end <= now:
            raise InvalidInput("`expires` is in the past.")
        if not (triggers := checked_triggers(triggers)) and guard:
            raise InvalidInput(NEEDS_TRIGGER)
        return self._write(
            "remember",
            location=vars(named(GENERAL)) if scope == GENERAL else self._location,
            text=checked_text(text),
            metadata=_metadata(metadata or {}),
            triggers=triggers,
            guard=bool(guard),
            caller=caller_of(session) or self._caller,
            expires_at=end and end.timestamp(),
        )

    def observe(
        self,
        text: str,
        *,
        outcome: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        session: str | None = None,
    ) -> Record:
        """Records something that happened. It is found by search and, unlike a memory, never injected."""
        return self._write(
            "observe",
            location=self._location,
            text=checked_text(text),
            outcome=Filters(outcome=outcome).outcome,
            metadata=_metadata(metadata or {}),
            caller=caller_of(session) or self._caller,
        )

    def edit(self, id: str, text: str, *, metadata: Mapping[str, Any] | None = None) -> Record:
        """Replaces the text, keeping the old one as a version. `metadata`, if given, replaces the old."""
        replacement = None if metadata is None else _metadata(metadata)
        return self._write("edit", id=clean_id(id), text=checked_text(text), metadata=replacement)

    def forget(
        self,
        id: str | None = None,
        *,
        session: str | None = None,
        project: str | None = None,
        purge: bool = False,
        dry_run: bool = False,
    ) -> Forgotten:
        """Removes a record, a session or a whole project, with what quotes it. No import brings it back.

        What a forgotten memory had replaced is current again. `purge` also erases the bytes, which rebuilds
        the keyword index. `dry_run` tells what would happen, and changes nothing. Raises NotFound.
        """
        if (
            (id is None) == (session is None and project is None)
            or session == ""
            or (id is not None and not clean_id(id))
        ):
            raise InvalidInput("Give either an id, or a session, a project or both.")
        what = {
            "id": None if id is None else clean_id(id),
            "session": Filters(session=session).session,
            "project": None if project is None else named(project).name,
        }
        if long := bool(purge) or id is None:
            self._connection.await_spool()
        op = "preview_forget" if dry_run else "forget"
        by = {"by_agent": self._by_agent, "location": self._location if self._by_agent else None}
        reply = self._connection.write(op, long=long, purge=bool(purge), **by | what)
        return forgotten_in(reply)

    def confirm(self, id: str) -> Record:
        """Makes a record current, whatever its state, and keeps it from fading."""
        return self._write("confirm", id=clean_id(id))

    def archive(self, id: str) -> Record:
        """Takes a record out of results. `confirm` brings it back."""
        return self._write("archive", id=clean_id(id))

    def pin(self, id: str, *, pinned: bool = True) -> Record:
        """A pinned record never fades, and only a new value that is saved replaces it without review."""
        return self._write("pin", id=clean_id(id), pinned=bool(pinned))

    def set_triggers(
        self, id: str, triggers: Iterable[str] | None = None, *, guard: bool | None = None
    ) -> Record:
        """Replaces the tool calls that bring a memory, and whether it stops them. None leaves either."""
        checked = None if triggers is None else checked_triggers(triggers)
        return self._write("triggers", id=clean_id(id), triggers=checked, guard=guard and bool(guard))

    def rate(self, ratings: Iterable[Mapping[str, Any]], *, session: str | None = None) -> None:
        """Each has `id`, `rating` and, unless it is `ignored`, `evidence`. One bad one refuses them all."""
        caller = caller_of(session) or self._caller
        self._connection.write(
            "rate", location=self._location, caller=caller, ratings=checked_ratings(ratings)
        )

    def judge(self, text: str, *, strictness: str | None = None) -> Verdict:
        """Whether this would be remembered if someone typed it. Nothing is stored."""
        checked = "" if isinstance(text, str) and not text.strip() else checked_text(text)
        return Verdict(**self._connection.ask("judge", text=checked, strictness=strictness))

    def consolidate(
        self, *, all_projects: bool = False, as_of: Moment | None = None, dry_run: bool = False
    ) -> dict[str, int]:
        """Learns from new activity and archives what has faded. Returns how often each thing was done."""
        location = None if all_projects else self._location
        when = None if as_of is None else span_of(as_of, datetime.now().astimezone())[0].timestamp()
        reply = self._connection.write(
            "consolidate", long=True, location=location, as_of=when, dry_run=dry_run
        )
        return dict(reply["done"])

    def drain(self, timeout: float | None = None) -> None:
        """Waits until the model is ready and all that was published is stored, indexed and embedded."""
        self._connection.publish_documents()
        with self._connection.running(relay=True):
            drain(self._connection.home, self._connection.settings, timeout)
        self._connection.ask("warm", location=self._location)  # a hook has no time to wait for the model

    def _write(self, op: str, **fields: Any) -> Record:
        return Record.from_dict(self._connection.write(op, by_agent=self._by_agent, **fields)["record"])


def chosen_project(project: str | None) -> str | None:
    """The name that the caller or the environment gives, if any."""
    project = os.environ.get("AFTERWORD_PROJECT", "").strip() or None if project is None else project
    return None if project is None else named(project).name


def current_location(project: str | None) -> Location:
    name = chosen_project(project)
    return named(name) if name else locate(os.getcwd())


def caller_of(session: str | None) -> dict[str, str] | None:
    return None if Filters(session=session).session is None else {"session": str(session)}


def clean_id(id: str) -> str:
    if not isinstance(id, str) or not id.isprintable() or len(id) > limits.NAME_CHARS:
        raise InvalidInput("An id is a short word such as the `id` of a hit.")
    return id.strip().lower()


def _hits(reply: dict[str, Any]) -> list[Hit]:
    return [Hit.from_dict(hit) for hit in reply["hits"]]


def checked_text(text: str) -> str:
    if not isinstance(text, str) or not text.strip():
        raise InvalidInput("The text is empty.")
    if len(text) > limits.TEXT_CHARS:
        raise InvalidInput(f"The text has {len(text):,} characters; the limit is {limits.TEXT_CHARS:,}.")
    return text


def _metadata(metadata: Mapping[str, Any]) -> dict[str, Any]:
    try:
        encoded = json.dumps({**metadata}, allow_nan=False)
    except (TypeError, ValueError, RecursionError) as error:
        raise InvalidInput(f"Metadata must be a mapping of JSON values: {error}.") from None
    if len(encoded) > limits.METADATA_BYTES or limits.is_deeper(metadata, limits.METADATA_DEPTH):
        raise InvalidInput(
            f"Metadata is limited to {limits.METADATA_BYTES:,} bytes and {limits.METADATA_DEPTH} levels."
        )
    return {**metadata}
