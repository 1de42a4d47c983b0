"""Choosing memories for the shared file, and bringing its lines up to date."""

import json
import re
import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ..config.home import Home, write_private
from ..config.membership import role_of
from ..config.settings import current_home, load_settings
from ..config.settings_file import scrub_patterns
from ..producers.importing.stores import shared_file
from ..producers.importing.stores.recognising import format_of_row
from ..producers.importing.stores.shared_file import SHARED_FILE, SharedMemory, read_shared, write_shared
from ..producers.reading.jsonl import read_rows
from ..producers.reading.unpacking import open_bytes
from ..shared.memory.permissions import refuse_if_anothers
from ..shared.memory.projects.recognising import find_project
from ..shared.model.errors import InvalidInput, NotFound
from ..shared.model.location import MARKER, Location
from ..shared.model.memory_types import MEMORY_TYPES, STATEMENT_TYPES, memory_type
from ..shared.model.records import GENERAL, Kind, Origin, Record, State
from ..shared.model.triggers import is_trigger
from ..shared.portable import teammates
from ..shared.portable.previewing import preview_of
from ..shared.projects.locating import locate
from ..shared.protocol.entries import Entry
from ..shared.protocol.merging import Previewed
from ..shared.scrub import Scrubber
from ..shared.store.audit import history_of
from ..shared.store.authors import own_scopes
from ..shared.store.database import Database, open_database
from ..shared.store.projects import Project
from ..shared.store.records import find_stored, get_record, latest_records
from .store_file import snapshot

Fields = dict[str, Any]
Held = dict[str, tuple[SharedMemory, Fields]]  # the file's memories by id, each as read and as written

FILE_NAME = shared_file.NAME
USUAL_TYPES = STATEMENT_TYPES  # not fixes and workflows, which quote commands and their output
_ABOUT_ONESELF = re.compile(
    r"\b(?:I|[Mm]y|me|mine|myself)\b(?!/)|\b(?:[Tt]he user|User)(?:['’]s)? (?:prefer|like|want)"
)
_OWN_FIELDS = tuple(SharedMemory.model_fields)


@dataclass
class Shared:
    """What `share` did to the file."""

    file: str
    memories: int = 0
    added: list[Fields] = field(default_factory=list)
    updated: list[Fields] = field(default_factory=list)
    removed: list[Fields] = field(default_factory=list)
    personal: list[str] = field(default_factory=list)  # ids that were passed over, unless named
    taken_out: list[str] = field(default_factory=list)  # likewise, having been removed from the file


@dataclass(frozen=True, kw_only=True)
class Choice:
    """Which memories the user wants in the file, and which out of it."""

    ids: Sequence[str] = ()
    types: Sequence[str] = ()
    remove: Sequence[str] = ()


class SharedIds:
    """The ids of this home's memories that a file has held: one that is missing was taken out on purpose.

    They are kept under the file's name, which every clone has in common.
    """

    def __init__(self, home: Home, shared: Path) -> None:
        self._path = home.shared_ids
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


def share(home: Home, location: Location, choice: Choice, path: Path, *, dry_run: bool) -> Shared:
    """Brings the shared file up to date, and adds the chosen memories of the project to it."""
    author, scrubber = role_of(home, load_settings(home)).author, Scrubber(scrub_patterns(home))
    with snapshot(home) as db:
        refuse_if_anothers(db, choice.ids, author)
        shared_ids, done, held = SharedIds(home, path), Shared(str(path)), _held(path, scrubber)
        lines = _updated_lines(db, held, choice, scrubber, done)
        for line in done.removed:
            shared_ids.removed.pop(line["id"], None)  # one that was withdrawn returns when it is restored
        wordings = {line["text"] for line in lines.values()}
        for record in _chosen(db, find_project(db, location), choice, author, done):
            line, is_named = _line(db, record, scrubber), record.id in choice.ids
            if record.id in held or (line["text"] in wordings and not is_named):
                continue
            removed = shared_ids.removed.get(record.id)
            if not is_named and (removed or (removed is not None and path.exists())):
                done.taken_out.append(record.id)
            else:
                lines[record.id] = line
                done.added.append(line)
        own = [each for each in (*lines, *choice.remove) if _is_memory(db, each)]
    done.memories = len(lines)
    if not dry_run:
        if done.added or done.updated or done.removed:
            write_shared(path, lines)
        shared_ids.removed |= {each: each not in lines for each in own}
        shared_ids.save()
    return done


def usual_path() -> Path:
    """Returns the file at the top of this folder's project, where a teammate's import finds the same one."""
    here = Path.cwd()
    marked = next((each for each in (here, *here.parents) if (each / MARKER).is_file()), None)
    checkout = Path(locate(str(here)).root or here)
    in_git = (checkout / ".git").exists()
    return (marked if marked and (not in_git or marked.is_relative_to(checkout)) else checkout) / FILE_NAME


def preview_import(entries: list[Entry], into: str | None) -> list[Previewed]:
    """Returns what importing a shared file would do. If the store is elsewhere, all of it counts as new."""
    if role_of(home := current_home(), load_settings(home)).keeps_store:
        with snapshot(home) as db:
            return preview_of(db, entries, into)
    with TemporaryDirectory() as folder, closing(open_database(Path(folder, "empty.db"))) as db:
        return preview_of(db, entries, into)


def _updated_lines(
    db: Database, held: Held, choice: Choice, scrubber: Scrubber, done: Shared
) -> dict[str, Fields]:
    """Returns the file's lines by id. Only the user's own later change alters one, so teammates' stay."""
    lines = {each: fields | {"id": each} for each, (_, fields) in held.items()}
    if missing := [each for each in choice.remove if each not in held]:
        raise NotFound(f"{done.file} holds no memory with the id {missing[0]!r}.")
    for memory_id, (memory, _) in held.items():
        if memory_id in choice.remove or _withdrawn(db, memory_id):
            done.removed.append(lines.pop(memory_id))
        elif _is_memory(db, memory_id):
            ours = _line(db, get_record(db, memory_id), scrubber)
            later = SharedMemory.model_validate(ours).updated or 0
            if _says(ours) != _says(lines[memory_id]) and (
                memory_id in choice.ids or later > (memory.updated or later)
            ):
                others = {name: value for name, value in lines[memory_id].items() if name not in _OWN_FIELDS}
                lines[memory_id] = ours | others
                done.updated.append(lines[memory_id])
    return lines


def _held(path: Path, scrubber: Scrubber) -> Held:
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


def _chosen(
    db: Database, project: Project | None, choice: Choice, author: str | None, done: Shared
) -> list[Record]:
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
        scopes = own_scopes(db, project.id, author)
        for record in latest_records(db, scopes, Kind.MEMORY, State.CURRENT, None):
            from_a_file = record.origin == Origin.SHARED or "loaded_by" in record.metadata
            if from_a_file or record.stale or record.id in chosen or record.type not in types:
                continue
            # Naming a personal type with --type asks for its memories.
            if memory_type(record.type).personal:
                is_personal = not choice.types
            else:
                is_personal = bool(record.speaker or _ABOUT_ONESELF.search(record.text))
            if is_personal:
                done.personal.append(record.id)
            else:
                chosen[record.id] = record
    return list(chosen.values())


def _is_memory(db: Database, record_id: str) -> bool:
    return (record := find_stored(db, record_id)) is not None and record.kind is Kind.MEMORY


def _withdrawn(db: Database, record_id: str) -> bool:
    """Tells whether it is the user's own, and they replaced, archived or forgot it. Fading is not that."""
    history = history_of(db, record_id)
    if not history or history[0].cause == teammates.CAUSE:
        return False
    if not (record := find_stored(db, record_id)) or record.kind is not Kind.MEMORY:
        return history[-1].action != "pruned"
    why = [each.cause for each in history if each.action == "archived"]
    archived = record.state == State.ARCHIVED and not why[-1].startswith("its retention")
    return record.has_expired(time.time()) or archived or record.state == State.SUPERSEDED


def _line(db: Database, record: Record, scrubber: Scrubber) -> Fields:
    if not all(map(is_trigger, record.triggers)):  # a teammate's import would take the line for damaged
        raise InvalidInput(f"{record.id} has a trigger of unknown kind. Replace it with `afterword trigger`.")
    changed = teammates.last_own_change(db, record.id)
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
