"""Reading agentmemory's export, which is one JSON document."""

from collections.abc import Iterator
from pathlib import Path, PureWindowsPath
from typing import Any

from ....shared.model.errors import InvalidInput
from ....shared.model.location import Location, named
from ....shared.model.memory_types import NOTE, WORKFLOW
from ....shared.model.records import GENERAL, Kind, Origin, State
from ....shared.projects.locating import locate
from ....shared.protocol.entries import Entry, ProjectEntry, RecordEntry, SessionEntry
from ...reading.jsonl import read_rows, reporting_damage
from ...reading.unpacking import open_bytes
from .agentmemory_observations import observation_fields
from .reading import Format, Reading, time_of

Fields = dict[str, Any]

AGENT = "agentmemory"
SUMMARY_IMPORTANCE = 0.7

_TYPES = {"preference": "preference", "fact": "fact", "architecture": "decision", "bug": "lesson"}
_READ = ("sessions", "observations", "memories", "summaries", "semanticMemories", "proceduralMemories")
_LESSONS = ("lessons", "insights")
_PAGING = ("pagination", "collectionPagination")


def is_agentmemory(fields: Fields) -> bool:
    return {"version", "exportedAt"} <= fields.keys() and bool({"sessions", "memories"} & fields.keys())


def _read(reading: Reading) -> Iterator[Entry]:
    """Reads each document in the file, since the pages of an export may have been joined, one a line."""
    reading.one_copy = True
    with open_bytes(reading.path) as file:
        for row in read_rows(file, reading.on_damage):
            with reporting_damage(row.number, reading.on_damage):
                if not is_agentmemory(row.fields):
                    raise InvalidInput("not a part of agentmemory's export")
                yield from _read_document(reading, row.fields)


def _read_document(reading: Reading, document: Fields) -> Iterator[Entry]:
    yield from _DocumentReader(reading, document).entries()
    for name, items in document.items():
        if isinstance(items, list) and name not in (*_READ, *_LESSONS):
            reading.leave_out(name, "Afterword has no use for them, or derives its own", len(items))
    if any((document.get(name) or {}).get("hasMore") for name in _PAGING):
        reading.notes.append("This is one page of an export. Import the other pages too.")


class _DocumentReader:
    def __init__(self, reading: Reading, document: Fields) -> None:
        self._reading, self._document = reading, document
        self._sessions: dict[str, SessionEntry] = {}
        self._projects: dict[str, Location] = {}  # by a name that is unique in this file
        self._project_of: dict[str, str] = {}  # by agentmemory's name
        self._session_of: dict[str, str] = {}  # by observation
        self._named: set[str] = set()  # the projects that memories name
        self._successors: dict[str, Fields] = {}
        self._unplaced = 0

    def entries(self) -> Iterator[Entry]:
        reading, document = self._reading, self._document
        for session in document.get("sessions") or ():
            with reading.item("sessions"):
                self._add_session(session)
        yield from (ProjectEntry.at(at, name) for name, at in self._projects.items())
        yield from self._sessions.values()
        for session, observations in (document.get("observations") or {}).items():
            for observation in observations or ():
                with reading.item("observations"):
                    yield self._observation(session, observation)
        for memory in document.get("memories") or ():
            with reading.item("links between memories"):
                self._successors |= dict.fromkeys(memory.get("supersedes") or (), memory)
        for name in ("memories", "semanticMemories", "proceduralMemories", *_LESSONS):
            for item in document.get(name) or ():
                if isinstance(item, dict) and isinstance(own_name := item.get("project"), str) and own_name:
                    self._named.add(self._called(own_name))
        for name, read in (
            ("summaries", self._summary),
            ("memories", self._saved),
            ("semanticMemories", self._fact),
            ("proceduralMemories", self._procedure),
            *((name, self._lesson) for name in _LESSONS),
        ):
            for item in document.get(name) or ():
                with reading.item(name):
                    yield read(item)
        if self._unplaced and not reading.project:
            reading.notes.append(
                f"Memories that name no project ({self._unplaced}) go to the general scope, "
                "which every project sees. Once they are in, importing the file again with --project NAME "
                "moves them there, and leaves the rest where it is."
            )

    def _add_session(self, session: Fields) -> None:
        own_name, folder = session.get("project") or "", session.get("cwd")
        location = locate(folder) if folder else named(_last_part(own_name))
        # A folder that is gone cannot tell which repository it was in.
        if own_name and location.name != _last_part(own_name) and not Path(folder or "").exists():
            location = named(_last_part(own_name))
        same = (name for name, at in self._projects.items() if at.keys == location.keys != ())
        name = next(same, location.name)
        if (taken := self._projects.get(name)) and taken.keys and location.keys not in ((), taken.keys):
            name = f"{location.parent}-{location.name}"
        if location.keys or name not in self._projects:
            self._projects[name] = location
        self._project_of.setdefault(own_name, name)
        self._sessions[session["id"]] = SessionEntry(
            project=name,
            agent=AGENT,
            name=session["id"],
            root=location.root or folder,
            ended_at=time_of(session.get("endedAt")),
            unlearned=True,
        )

    def _session(self, session_id: str) -> SessionEntry:
        if session_id not in self._sessions:
            raise InvalidInput("its session is not in the export")
        return self._sessions[session_id]

    def _observation(self, session_id: str, observation: Fields) -> RecordEntry:
        session = self._session(session_id)
        self._session_of[observation["id"]] = session_id
        return self._reading.record(
            *(AGENT, observation["id"]),
            project=session.project,
            session=vars(session),
            kind=Kind.OBSERVATION,
            ref=observation["id"],
            time=(when := time_of(observation["timestamp"])),
            # The full text counts as the later one, so that it replaces a cut one from an earlier import.
            stated_at=when + 1 if when and observation.get("source") else None,
            **observation_fields(observation, session.root, self._reading.scrubber),
        )

    def _summary(self, summary: Fields) -> RecordEntry:
        session = self._session(summary["sessionId"])
        lines = {
            "Goal": summary.get("title"),
            "Decisions": "; ".join(summary.get("keyDecisions") or ()),
            "Files": ", ".join(summary.get("filesModified") or ()),
            "Summary": summary.get("narrative"),
        }
        return self._reading.record(
            *(AGENT, "summary", summary["sessionId"]),
            project=session.project,
            session=vars(session),
            kind=Kind.EPISODE,
            type="session",
            text="\n".join(f"{label}: {line}" for label, line in lines.items() if line),
            time=time_of(summary.get("createdAt")),
            importance=SUMMARY_IMPORTANCE,
            lasting=True,  # or consolidation would write its own in its place
        )

    def _saved(self, memory: Fields) -> RecordEntry:
        successor, replaced = self._successors.get(memory["id"], {}), memory.get("isLatest") is False
        by_user = (memory.get("origin") or {}).get("channel") == "user"
        return self._memory(
            memory,
            memory["content"],
            type=_TYPES.get(memory.get("type") or "", NOTE),
            origin=Origin.SAVED if by_user else Origin.AGENT,
            state=State.SUPERSEDED if replaced else State.CURRENT,
            state_at=time_of(successor.get("createdAt")) if replaced else None,
            replaced_by=self._reading.id_of(AGENT, successor["id"]) if replaced and successor else None,
            files=memory.get("files") or None,
            expires_at=time_of(memory.get("forgetAfter")),
            lasting=True,
            unweighed=not replaced,
        )

    def _fact(self, fact: Fields) -> RecordEntry:
        return self._memory(fact, fact["fact"], type="fact", unweighed=True)

    def _procedure(self, procedure: Fields) -> RecordEntry:
        when = procedure.get("triggerCondition") and f"When: {procedure['triggerCondition']}"
        steps = (f"{number}. {step}" for number, step in enumerate(procedure["steps"], 1))
        text = "\n".join(filter(None, (procedure["name"], when, *steps)))
        return self._memory(procedure, text, type=WORKFLOW, count=procedure.get("frequency") or 1)

    def _lesson(self, lesson: Fields) -> RecordEntry:
        if lesson.get("deleted"):
            raise InvalidInput("it was deleted there")
        text = "\n".join(filter(None, (lesson.get("title"), lesson["content"], lesson.get("context"))))
        return self._memory(lesson, text, type="lesson", unweighed=True)

    def _memory(self, item: Fields, text: str, **fields: Any) -> RecordEntry:
        created = time_of(item.get("createdAt"))
        common = {
            "project": self._project(item),
            "kind": Kind.MEMORY,
            "text": text,
            "origin": Origin.AGENT,
            "ref": item["id"],
            "time": created,
            "stated_at": time_of(item.get("updatedAt")),
            "left_out": ", ".join(item.get("concepts") or item.get("tags") or ()),  # keywords find it by them
            "sources": [
                {"source": self._reading.id_of(AGENT, each), "founding": False, "time": created or 0}
                for each in item.get("sourceObservationIds") or ()
            ],
        }
        return self._reading.record(AGENT, item["id"], **common | fields)

    def _project(self, item: Fields) -> str:
        if own_name := item.get("project"):
            return self._called(own_name)
        sessions = [
            *(item.get("sessionIds") or item.get("sourceSessionIds") or ()),
            *map(self._session_of.get, item.get("sourceObservationIds") or ()),
        ]
        projects = {self._sessions[each].project for each in sessions if each in self._sessions}
        if not (projects or self._is_one_page()):
            projects = self._projects.keys() | self._named
        if len(projects) == 1:
            return projects.pop()
        self._unplaced += 1
        return self._reading.project or GENERAL

    def _called(self, own_name: str) -> str:
        return self._project_of.get(own_name) or _last_part(own_name)

    def _is_one_page(self) -> bool:
        """Tells whether the export has other pages, which may hold other projects."""
        pages = (self._document.get(name) or {} for name in _PAGING)
        return any(page.get("hasMore") or page.get("offset") for page in pages)


def _last_part(project: str) -> str:
    """Returns a project's name, for which older versions give its path."""
    return PureWindowsPath(project).name or project


AGENTMEMORY = Format("agentmemory", _read, "imported from agentmemory")
