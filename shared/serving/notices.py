"""Telling the person what was learned, replaced or dropped, in words that only their client shows."""

import shlex
from collections import Counter
from dataclasses import dataclass
from enum import StrEnum

from ..memory.lifecycle import BY_USER, EXPIRED, RETIRED
from ..memory.succession import REPLACED
from ..memory.worded import WORDED
from ..model.records import GENERAL, Origin, State
from ..store import notices
from ..store.database import Database
from ..store.memories import versions_of
from ..store.notices import UntoldEntry
from ..store.records import find_stored, get_record
from ..text.excerpt import one_line
from ..text.frame import printable_line
from ..text.items import limit_of

TOLD_SINGLY = 3  # more changes than these make one line
ENTRIES_READ = 2_000
QUOTED_CHARS, COMMAND_CHARS = 120, 240

_ACTIONS = ("created", "restored", WORDED, REPLACED, "moved", "edited", "archived", "graded")
# The causes of what a person did with a command, whose output has told them.
_OWN_DOING = (BY_USER, f"saved {BY_USER}", "the user chose", "the user restored", "what replaced it")


class Happening(StrEnum):
    """What happened to a memory, as a summary says it. Of several, the first here is told."""

    REPLACED = "replaced"
    LEARNED = "learned"
    WIDENED = "extended to every project"
    REWORDED = "reworded by the agent"
    RETIRED = "retired"
    EXPIRED = "expired"
    GRADED = "set aside as unconfirmed"


@dataclass(frozen=True)
class UntoldChange:
    happening: Happening
    record: str
    replaced: str | None = None


def notice(db: Database, after: dict[int, int], author: str | None) -> str:
    """Returns what to tell an author, given the last entry of the audit trail told of in each project."""
    entries = notices.entries_after(db, after, author, _ACTIONS, ENTRIES_READ)
    changes = _changes(db, entries)
    if len(changes) > TOLD_SINGLY or any(each.happening is Happening.GRADED for each in changes):
        return _summary(changes, is_whole=len(entries) < ENTRIES_READ)
    return "\n".join(printable_line(f"Afterword {_line(db, each)}") for each in changes)


def _changes(db: Database, entries: list[UntoldEntry]) -> list[UntoldChange]:
    """Returns one change for each memory, oldest first. What has been undone since is left out."""
    found: dict[str, UntoldChange] = {}
    order = list(Happening).index
    for entry in reversed(entries):
        if (entry.action, entry.cause) == ("restored", BY_USER):
            found.pop(entry.record, None)
        if entry.cause.startswith(_OWN_DOING) or not (happening := _happening(db, entry)):
            continue
        if entry.record not in found or order(happening) < order(found[entry.record].happening):
            found[entry.record] = UntoldChange(happening, entry.record, entry.other)
    return list(found.values())


def _happening(db: Database, entry: UntoldEntry) -> Happening | None:
    if entry.state == State.CANDIDATE:
        return Happening.GRADED if entry.action == "graded" else None
    if entry.state == State.ARCHIVED:
        return {EXPIRED: Happening.EXPIRED, RETIRED: Happening.RETIRED}.get(entry.cause)
    if entry.state != State.CURRENT or entry.origin == Origin.OBSERVED:
        return None
    if entry.origin == Origin.AGENT and not (entry.lasting or entry.action == WORDED):
        return None  # picked out of a reply, and served as no more than that
    if entry.action == REPLACED:
        old = find_stored(db, entry.other)
        return Happening.REPLACED if old and old.replaced_by == entry.record else None
    if entry.action == "moved":
        return Happening.WIDENED if get_record(db, entry.record).project == GENERAL else None
    if entry.action == "edited":
        return Happening.REWORDED if versions_of(db, entry.record) else None
    is_new = entry.action in ("created", "restored") or (entry.action == WORDED and not entry.lasting)
    return Happening.LEARNED if is_new else None


def _line(db: Database, change: UntoldChange) -> str:
    record = get_record(db, change.record)
    text = " ".join([_quoted(record.text), *limit_of(record)])
    match change.happening:
        case Happening.REPLACED if change.replaced:
            old = get_record(db, change.replaced)
            return f"replaced {_quoted(old.text)} with {text}. Undo: afterword confirm {old.id}"
        case Happening.REWORDED:
            earlier = versions_of(db, record.id)[-1]
            if len(earlier) > COMMAND_CHARS or printable_line(earlier) != earlier or earlier.startswith("-"):
                undo = f"afterword edit, with the earlier words from afterword show {record.id}"
            else:
                undo = f"afterword edit {record.id} {shlex.quote(earlier)}"
            return f"reworded a memory to {text}. Undo: {undo}"
        case Happening.WIDENED:
            first = get_record(db, record.sources[0]).project if record.sources else None
            back = f"--project={shlex.quote(first)}" if first else "--scope project"
            return f"now applies {text} in every project. Undo: afterword edit {record.id} {back}"
        case Happening.RETIRED:
            return f"retired {_quoted(record.text)}. Undo: afterword confirm {record.id}"
        case Happening.EXPIRED:
            return f"dropped {_quoted(record.text)}, which has expired. Undo: afterword confirm {record.id}"
    where = " for every project" if record.project == GENERAL else ""
    return f"learned{where}: {text}. Undo: afterword archive {record.id}"


def _summary(changes: list[UntoldChange], *, is_whole: bool) -> str:
    counts = Counter(each.happening for each in changes)
    told = ", ".join(f"{counts[each]:,} {each}" for each in Happening if counts[each])
    states = {Happening.REPLACED: State.SUPERSEDED, Happening.GRADED: State.CANDIDATE}
    states |= dict.fromkeys((Happening.RETIRED, Happening.EXPIRED), State.ARCHIVED)
    gone = dict.fromkeys(state for happening, state in states.items() if counts[happening])
    advice = []
    if counts.keys() - states.keys():
        advice.append("`afterword list` shows them, and `afterword archive ID` takes one out.")
    if gone:
        lists = " and ".join(f"`afterword list --state {each}`" for each in gone)
        advice.append(f"See {lists}; `afterword confirm ID` brings one back.")
    return " ".join([f"Afterword's memories here: {'' if is_whole else 'at least '}{told}.", *advice])


def _quoted(text: str) -> str:
    return f"“{one_line(text, QUOTED_CHARS).rstrip('.')}”"
