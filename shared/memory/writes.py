"""Explicit writes."""

import os
import time
from dataclasses import replace
from typing import Any

from ...config.settings import Settings
from ..learning.checkout import FILE
from ..model import identity
from ..model.errors import InvalidInput
from ..model.events import ObservationType
from ..model.location import Location
from ..model.records import NOTE, STATEMENT_TYPES, Kind, Origin, Record, State
from ..model.triggers import NEEDS_TRIGGER
from ..store import authors, memories, pauses, ratings, serves
from ..store.database import Database
from ..store.memories import BY_AGENT, BY_USER
from ..store.projects import GENERAL_ID, checkouts, ensure_project, find_project, session_of_caller
from ..store.rebuilding import request_rebuild
from ..store.records import brief_of, delete_record, get_record, insert_record, reword_record
from ..text.compress import files_named, title_of
from . import documents, episodes, succession, synthesis
from .forgetting.cascade import refuse_if_protected
from .forgetting.forget import forget, preview
from .reconciling import reconcile

Fields = dict[str, Any]

NOTED_IMPORTANCE = 0.7

# Applying one of these twice changes nothing.
_REPEATABLE = {
    "served": serves.record_served,
    "pause": pauses.pause,
    "resume": pauses.resume,
    "documents": documents.apply_changes,
    "reindex": request_rebuild,
    "preview_forget": preview,
}


def apply_write(db: Database, delivery: str, write: Fields, settings: Settings) -> Fields | None:
    """The reply, or None if this delivery was applied before."""
    if repeatable := _REPEATABLE.get(write["op"]):
        return repeatable(db, write) or {"applied": True}  # an empty reply gets no receipt
    record_id, began = write.get("id") or identity.record_id(delivery), time.time()
    # A row under the id would make a purge take it for that of a record which once was there.
    claimed_as = identity.record_id(delivery) if write["op"] == "forget" else record_id
    if not memories.claim(db, identity.digest("write", delivery), GENERAL_ID, claimed_as):
        return None
    documents.refuse_if_document(db, record_id)
    named = [record_id, *write.get("ids", []), *(each["id"] for each in write.get("ratings", []))]
    authors.refuse_if_anothers(db, named, write.get("author"))
    if write["op"] in ("forget", "update") and write.get("location"):  # only an agent's has one
        _refuse_if_in_another_project(db, record_id, write)
    match write["op"]:
        case "forget":
            return forget(db, write)
        case "rate":
            return ratings.rate(db, write, delivery)
        case "remember":
            return _receipt(db, _remember(db, record_id, write, settings), began)
        case "observe":
            return {"record": _observe(db, record_id, write).to_dict()}
        case "start_episode":
            return episodes.start(db, record_id, write)
        case "close_episodes":
            return episodes.close(db, write)
        case "synthesise":
            return synthesis.apply_decision(db, record_id, write, settings)
    record = get_record(db, record_id)
    match write["op"]:
        case "edit":
            _edit(db, record, write["text"], write["metadata"])
        case "update":
            _update_by_agent(db, record, write["text"], write["triggers"])
        case "archive":
            memories.change_state(db, record.id, State.ARCHIVED, BY_USER, time.time())
            succession.settle_in_favour_of_the_later(db, record.id)
        case "unarchive":  # back to how it was, with nothing vouched for
            if record.state == State.ARCHIVED:
                succession.take_back(db, record.id)
                memories.change_state(db, record.id, State(write["state"]), BY_USER, time.time())
        case "confirm":
            _confirm(db, record)
            succession.settle_in_favour_of_the_later(db, record.id)
        case "pin":
            _pin(db, record, write["pinned"])
        case "triggers":
            _set_triggers(db, record, write["triggers"], write["guard"])
        case other:
            raise InvalidInput(f"There is no write named {other!r}.")
    if write["op"] in ("edit", "update") and get_record(db, record_id).text != record.text:
        authors.sign(db, record_id, write.get("author"))
    return _receipt(db, record_id, began)


def _refuse_if_in_another_project(db: Database, record_id: str, write: Fields) -> None:
    """Keeps an agent from changing what its own project does not see."""
    location = Location.from_wire(write["location"])
    seen = authors.visible_from(db, find_project(db, location), write.get("author"), location.submodule)
    row = db.execute("SELECT project FROM records WHERE id = ?", (record_id,)).fetchone()
    if row and row["project"] not in seen:
        raise InvalidInput(
            f"{record_id} belongs to another project, so only the user can change it from here, "
            "with `afterword edit` or `forget`."
        )


def _receipt(db: Database, record_id: str, began: float) -> Fields:
    """Gives the record as it is now, with what this write replaced by it."""
    replaced = [brief_of(row) for row in succession.replaced_since(db, record_id, began)]
    return {"record": replace(get_record(db, record_id), replaced=replaced).to_dict()}


def _remember(db: Database, record_id: str, write: Fields, settings: Settings) -> str:
    """Gives the id of the memory that stands for the text.

    Wording settles the plain cases at once; consolidation then looks again, by meaning.
    """
    location, text = Location.from_wire(write["location"]), write["text"]
    project = ensure_project(db, location)
    files = files_named(text, location.root)
    given = {name: write[name] for name in ("text", "metadata", "triggers", "expires_at")}
    origin = Origin.AGENT if write.get("by_agent") else Origin.SAVED
    marks = {"type": NOTE, "origin": origin, "lasting": True, "unweighed": True}
    memories.add_memory(
        db,
        record_id,
        f"saved {BY_AGENT if origin is Origin.AGENT else BY_USER}",
        [],
        project=authors.scope_for(db, project.id, write.get("author"), NOTE, text),
        session=session_of_caller(db, write),
        author=write.get("author"),
        title=title_of(text),
        files=files,
        **given | marks,
    )
    there = [f for f in files for root in checkouts(db, project.id) if os.path.exists(os.path.join(root, f))]
    db.executemany(
        "UPDATE anchors SET seen = 1 WHERE record = ? AND anchor = ?", [(record_id, FILE + f) for f in there]
    )
    if write["guard"]:
        _set_triggers(db, get_record(db, record_id), None, guard=True)
    reconcile(db, record_id, {}, settings.restatement_similarity, time.time(), is_told=True)
    survivor = get_record(db, get_record(db, record_id).replaced_by or record_id)
    if survivor.id != record_id and survivor.text == text:  # no wording of its own to keep
        delete_record(db, record_id)
    return survivor.id


def _observe(db: Database, record_id: str, write: Fields) -> Record:
    location, text, session = (
        Location.from_wire(write["location"]),
        write["text"],
        session_of_caller(db, write),
    )
    insert_record(
        db,
        urgent=True,
        id=record_id,
        project=ensure_project(db, location).id,
        session=session,
        author=write.get("author"),
        kind=Kind.OBSERVATION,
        type=ObservationType.OTHER,
        origin=Origin.AGENT if write.get("by_agent") else Origin.SAVED,
        time=time.time(),
        importance=NOTED_IMPORTANCE,
        title=title_of(text),
        files=files_named(text, location.root),
        **{name: write[name] for name in ("text", "outcome", "metadata")},
    )
    db.execute("UPDATE sessions SET unlearned = unlearned + 1 WHERE id = ?", (session,))
    return get_record(db, record_id)


def _update_by_agent(db: Database, record: Record, text: str, triggers: list[str] | None) -> None:
    if record.kind is not Kind.MEMORY:
        raise InvalidInput(f"{record.id} is a record of what happened. Only a memory can be updated.")
    if record.state in (State.SUPERSEDED, State.ARCHIVED):
        instead = f"Update {record.replaced_by}" if record.replaced_by else "Remember it anew"
        raise InvalidInput(f"{record.id} is {record.state}. {instead} instead.")
    refuse_if_protected(record.id, guard=record.guard, pinned=record.pinned)
    if text and text != record.text:
        _edit(db, record, text, None, BY_AGENT)
        # Or its new words would be served as the user's.
        db.execute("UPDATE records SET origin = ? WHERE id = ?", (Origin.AGENT, record.id))
    _set_triggers(db, record, triggers, None, BY_AGENT)


def _edit(db: Database, old: Record, text: str, metadata: Fields | None, cause: str = BY_USER) -> None:
    if text != old.text:
        db.execute("INSERT INTO versions VALUES (?, ?, ?)", (old.id, old.text, time.time()))
    files = old.files if old.tool else files_named(text, None)
    reword_record(
        db,
        old.id,
        urgent=True,
        text=text,
        title=title_of(text),
        left_out="",
        files=files,
        metadata=old.metadata if metadata is None else metadata,
        lasting=True,
        stated_at=time.time(),
        unweighed=old.type in STATEMENT_TYPES,
    )
    if old.kind is Kind.MEMORY:
        memories.set_anchors(db, old.id, text, files)
        memories.settle_reviews(db, old.id)
        memories.audit(db, old.id, "edited", cause)
        if old.state is State.CANDIDATE:
            memories.change_state(db, old.id, State.CURRENT, cause, time.time())


def _confirm(db: Database, record: Record) -> None:
    """The user vouches for it: it is current, lasts, and is no longer in question."""
    now = time.time()
    memories.change_state(db, record.id, State.CURRENT, BY_USER, now)
    memories.settle_reviews(db, record.id)
    if record.stale:
        db.execute("UPDATE anchors SET seen = 0 WHERE record = ?", (record.id,))
    db.execute(
        """UPDATE records SET lasting = 1, stale = 0, unweighed = 0, used_at = :now,
        expires_at = CASE WHEN expires_at > :now AND :was_current THEN expires_at END WHERE id = :id""",
        {"now": now, "id": record.id, "was_current": record.state is State.CURRENT},
    )
    memories.audit(db, record.id, "confirmed", BY_USER)


def _set_triggers(
    db: Database, record: Record, triggers: list[str] | None, guard: bool | None, cause: str = BY_USER
) -> None:
    """None leaves either as it is."""
    triggers = record.triggers if triggers is None else triggers
    if record.kind is not Kind.MEMORY:
        raise InvalidInput("Only a memory has triggers. `afterword remember` saves one.")
    if guard and not triggers:
        raise InvalidInput(NEEDS_TRIGGER)
    guard = bool(triggers) and (record.guard if guard is None else guard)
    if (triggers, guard) != (record.triggers, record.guard):
        memories.set_triggers(db, record.id, triggers)
        db.execute("UPDATE records SET guard = ?, lasting = 1 WHERE id = ?", (guard, record.id))
        memories.audit(db, record.id, "made a guard" if guard > record.guard else "triggers set", cause)


def _pin(db: Database, record: Record, pinned: bool) -> None:
    if pinned:
        memories.change_state(db, record.id, State.CURRENT, BY_USER, time.time())
        db.execute(
            "UPDATE records SET expires_at = NULL WHERE id = ? AND expires_at <= ?", (record.id, time.time())
        )
    if pinned != record.pinned:
        db.execute("UPDATE records SET pinned = ? WHERE id = ?", (pinned, record.id))
        memories.audit(db, record.id, "pinned" if pinned else "unpinned", BY_USER)
