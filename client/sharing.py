"""Choosing memories for the shared file, and bringing its lines up to date."""

import json
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from ..config.home import write_private
from ..producers.importing.stores.recognising import format_of_row
from ..producers.importing.stores.shared_file import SHARED_FILE, SharedMemory, read_shared, write_shared
from ..producers.reading.jsonl import read_rows
from ..producers.reading.unpacking import open_bytes
from ..shared.model.errors import InvalidInput, NotFound
from ..shared.model.records import (
    GENERAL,
    MEMORY_TYPES,
    PREFERENCE,
    STATEMENT_TYPES,
    Kind,
    Origin,
    Record,
    State,
)
from ..shared.portable import teammates
from ..shared.scrub import Scrubber
from ..shared.store.authors import own_scopes
from ..shared.store.database import Database, scalar
from ..shared.store.projects import Project
from ..shared.store.records import get_record, latest_records

Fields = dict[str, Any]

USUAL_TYPES = STATEMENT_TYPES  # not fixes and workflows, which quote commands and their output
_ABOUT_ONESELF = re.compile(
    r"\b(?:I|[Mm]y|me|mine|myself)\b(?!/)|\b(?:[Tt]he user|User)(?:['’]s)? (?:prefer|like|want)"
)
LEDGER = "shared-ids.json"  # in the home
_OWN_FIELDS = tuple(SharedMemory.model_fields)


@dataclass
class Shared:
    file: str
    memories: int = 0
    added: list[Fields] = field(default_factory=list)
    updated: list[Fields] = field(default_factory=list)
    removed: list[Fields] = field(default_factory=list)
    personal: list[str] = field(default_factory=list)  # ids that were passed over, unless named
    taken_out: list[str] = field(default_factory=list)  # likewise, having been removed from the file


@dataclass(frozen=True, kw_only=True)
class Choice:
    ids: Sequence[str] = ()
    types: Sequence[str] = ()
    remove: Sequence[str] = ()
    author: str | None = None


class Ledger:
    """Which of this home's memories a file has held, since one that is missing was taken out on purpose.

    It goes by the file's name, which every clone has in common.
    """

    def __init__(self, home: Path, shared: Path) -> None:
        self._path = home / LEDGER
        try:
            self._before = self._path.read_text() if self._path.exists() else "{}"
            self._all = json.loads(self._before)
            # By id, whether the user removed it. Only that holds for a file that is begun anew.
            self.removed: dict[str, bool] = self._all.setdefault(shared.name, {})
        except (ValueError, AttributeError):
            raise InvalidInput(f"{self._path} is damaged. Delete it, then check what is shared.") from None

    def save(self) -> None:
        if (after := json.dumps({name: ids for name, ids in self._all.items() if ids})) != self._before:
            write_private(self._path, after)


def share(
    db: Database,
    project: Project | None,
    choice: Choice,
    path: Path,
    scrubber: Scrubber,
    ledger: Ledger,
    *,
    dry_run: bool,
) -> Shared:
    """A line changes only for the user's own later change, so what teammates wrote stays."""
    done, held = Shared(str(path)), _held(path, scrubber)
    lines = {each: fields | {"id": each} for each, (_, fields) in held.items()}
    if missing := [each for each in choice.remove if each not in held]:
        raise NotFound(f"{path} holds no memory with the id {missing[0]!r}.")
    for memory_id, (memory, _) in held.items():
        if memory_id in choice.remove or _withdrawn(db, memory_id):
            done.removed.append(lines.pop(memory_id))
            ledger.removed.pop(memory_id, None)  # one that was withdrawn returns when it is restored
        elif _is_memory(db, memory_id):
            ours = _line(db, get_record(db, memory_id), scrubber)
            later = SharedMemory.model_validate(ours).updated or 0
            if _says(ours) != _says(lines[memory_id]) and (
                memory_id in choice.ids or later > (memory.updated or later)
            ):
                others = {name: value for name, value in lines[memory_id].items() if name not in _OWN_FIELDS}
                lines[memory_id] = ours | others
                done.updated.append(lines[memory_id])
    wordings = {line["text"] for line in lines.values()}
    for record in _chosen(db, project, choice, done):
        line = _line(db, record, scrubber)
        if record.id in held or (record.id not in choice.ids and line["text"] in wordings):
            continue
        removed = ledger.removed.get(record.id)
        if record.id not in choice.ids and (removed or (removed is not None and path.exists())):
            done.taken_out.append(record.id)
        else:
            lines[record.id] = line
            done.added.append(line)
    done.memories = len(lines)
    if not dry_run:
        if done.added or done.updated or done.removed:
            write_shared(path, lines)
        ledger.removed |= {
            each: each not in lines for each in (*lines, *choice.remove) if _is_memory(db, each)
        }
        ledger.save()
    return done


def _held(path: Path, scrubber: Scrubber) -> dict[str, tuple[SharedMemory, Fields]]:
    def refuse(line: int, reason: str) -> None:
        raise InvalidInput(f"line {line} is {reason}. Mend it first, so that nothing of a teammate's is lost")

    if not path.exists():
        return {}
    try:
        with open_bytes(path) as file:
            first = next(read_rows(file, refuse), None)
        if first and format_of_row(first.fields) is not SHARED_FILE:
            raise InvalidInput("it is not a file of shared memories")
        return read_shared(path, scrubber, refuse)
    except InvalidInput as error:
        raise InvalidInput(f"{path} was not changed: {error}.") from None


def _chosen(db: Database, project: Project | None, choice: Choice, done: Shared) -> list[Record]:
    if unknown := set(choice.types) - set(MEMORY_TYPES):
        raise InvalidInput(f"{unknown.pop()!r} is no type of memory: {', '.join(MEMORY_TYPES)}.")
    types = choice.types or USUAL_TYPES
    chosen = {each: get_record(db, each) for each in choice.ids}
    for record in chosen.values():
        if record.kind is not Kind.MEMORY or record.state != State.CURRENT:
            raise InvalidInput(f"Only a current memory can be shared, and {record.id} is none.")
        if record.project not in (GENERAL, project and project.name):
            raise InvalidInput(f"{record.id} is of the project {record.project}. Give that with --project.")
    if project and project.name != GENERAL and (choice.types or not (choice.ids or choice.remove)):
        for record in latest_records(
            db, own_scopes(db, project.id, choice.author), Kind.MEMORY, State.CURRENT, None
        ):
            from_a_file = record.origin == Origin.SHARED or "loaded_by" in record.metadata
            if from_a_file or record.stale or record.id in chosen or record.type not in types:
                continue
            if _is_personal(record) and not (record.type == PREFERENCE and choice.types):
                done.personal.append(record.id)
            else:
                chosen[record.id] = record
    return list(chosen.values())


def _is_personal(record: Record) -> bool:
    return bool(record.type == PREFERENCE or record.speaker or _ABOUT_ONESELF.search(record.text))


def _is_memory(db: Database, record_id: str) -> bool:
    return bool(scalar(db, "SELECT count(*) FROM records WHERE id = ? AND kind = 'memory'", record_id))


def _withdrawn(db: Database, record_id: str) -> bool:
    """Whether it is the user's own, and they have replaced, archived or forgotten it. Fading is not that."""
    history = db.execute(
        "SELECT action, cause FROM audit WHERE record = ? ORDER BY id", (record_id,)
    ).fetchall()
    if not history or history[0]["cause"] == teammates.CAUSE:
        return False
    if not _is_memory(db, record_id):
        return bool(history[-1]["action"] != "pruned")
    record = get_record(db, record_id)
    why = [cause for action, cause in history if action == "archived"]
    expired = record.expires is not None and record.expires.timestamp() <= time.time()
    archived = record.state == State.ARCHIVED and not why[-1].startswith("its retention")
    return expired or archived or record.state == State.SUPERSEDED


def _line(db: Database, record: Record, scrubber: Scrubber) -> Fields:
    query = f"SELECT max(time) FROM audit WHERE record = ? AND {teammates.OWN_CHANGES}"
    changed = db.execute(query, (record.id,)).fetchone()[0]
    fields = {
        "id": record.id,
        "type": record.type,
        "text": scrubber.text(record.text),
        "triggers": [scrubber.text(each) for each in record.triggers],
        "guard": record.guard,
        "expires": record.expires and _iso(record.expires),
        "updated": _iso(datetime.fromtimestamp(changed, UTC) if changed else record.time),
    }
    return {name: value for name, value in fields.items() if value}


def _says(line: Fields) -> str:
    return json.dumps([line.get(name) or None for name in ("text", "triggers", "guard", "expires")])


def _iso(moment: datetime) -> str:
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
