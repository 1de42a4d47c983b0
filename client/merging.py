"""Sending entries down the pipeline, one batch at a time, since later ones name earlier ones."""

import json
from collections import Counter
from collections.abc import Iterable

from ..producers.delivery.publisher import BATCH_BYTES
from ..shared.model.records import GENERAL
from ..shared.protocol.entries import (
    Entry,
    LinksEntry,
    ProjectEntry,
    RecordEntry,
    SessionEntry,
    UnlearnedEntry,
)
from ..shared.protocol.merging import Merge, MergedProject
from .connection import Connection

BATCH_ENTRIES = 250


class Merger:
    """Merges one file's entries into the store. With `into`, all but the general scope goes to that project.

    What is about a folder whose project is not sent to the team is left out, unless `any_project` is set.
    """

    def __init__(
        self, connection: Connection, cause: str, into: str | None, *, any_project: bool = False
    ) -> None:
        self.results: Counter[str] = Counter()
        self.projects: dict[str, MergedProject] = {}  # what each of the file's projects is here
        self._connection, self._cause, self._into = connection, cause, into
        self._batch: list[Entry] = []
        self._bytes = 0
        self._any_project = any_project
        self._left_out: set[str] = set()  # the names of those projects

    def merge(self, entries: Iterable[Entry]) -> None:
        """Sends the entries, and returns once all are committed and keyword-searchable."""
        last: list[Entry] = []
        for entry in entries:
            if isinstance(entry, ProjectEntry) and self._into and entry.name != GENERAL:
                entry = ProjectEntry(name=self._into)
            elif self._is_left_out(entry):
                continue
            elif isinstance(entry, RecordEntry) and (entry.sources or entry.conflicts):
                last.append(LinksEntry(record=entry.id, sources=entry.sources, conflicts=entry.conflicts))
            elif isinstance(entry, SessionEntry) and entry.unlearned:
                last.append(UnlearnedEntry(project=entry.project, agent=entry.agent, name=entry.name))
            self._add(entry)
        for entry in sorted(last, key=lambda each: isinstance(each, UnlearnedEntry)):
            self._add(entry)
        self._send()

    def notes(self) -> list[str]:
        """Returns what the user should know about the file's projects."""
        renamed = [
            f"{name} is called {here.name} here" for name, here in self.projects.items() if name != here.name
        ]
        unsent = [f"{name} was left out, since the team does not have it" for name in sorted(self._left_out)]
        return [f"Its project {note}." for note in renamed + unsent]

    def _is_left_out(self, entry: Entry) -> bool:
        if not isinstance(entry, ProjectEntry):
            return getattr(entry, "project", None) in self._left_out
        if entry.found_at and not (self._any_project or self._connection.transport.may_send(entry.location)):
            self._left_out.add(entry.name)
        return entry.name in self._left_out

    def _add(self, entry: Entry) -> None:
        after_projects = self._batch and self._batch[-1].entry == "project" and entry.entry != "project"
        if after_projects or len(self._batch) >= BATCH_ENTRIES or self._bytes >= BATCH_BYTES:
            self._send()
        self._batch.append(entry)
        self._bytes += len(json.dumps(entry.model_dump(exclude_defaults=True)))

    def _send(self) -> None:
        if not self._batch:
            return
        request = Merge(
            entries=self._batch,
            cause=self._cause,
            into=self._into,
            projects=[(name, here.id) for name, here in self.projects.items()],
            weigh_in=[here.id for here in self.projects.values() if here.has_memories],
        )
        merged = self._connection.send(request)
        self.results.update(merged.records)
        self.projects = merged.projects | self.projects
        self._batch, self._bytes = [], 0
