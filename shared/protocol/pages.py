"""Questions that the pages of the web UI ask, some of which the command line asks too."""

from typing import Any

from ..model.records import State
from .fields import Count, Name, RecordId, Text, TextOrId
from .messages import IfPrivate, Read


class ProjectNames(Read[dict[str, Any]]):
    """Lists the projects that hold anything, and names the caller's."""

    if_private = IfPrivate.HIDE


class Overview(Read[dict[str, Any]]):
    """Gives a project's totals, and its activity by day."""


class BrowseMemories(Read[dict[str, Any]]):
    """Gives a page of memories, newest first. An empty type or tier allows any."""

    state: State = State.CURRENT
    type: Name = ""
    tier: Name = ""
    page: Count = 1


class ShowLife(Read[dict[str, Any]]):
    """Gives a record's retention over time, and where it was served."""

    id: RecordId


class Review(Read[dict[str, Any]]):
    """Lists possible contradictions, stale memories and borderline statements."""

    start: Count = 0
    stop: Count | None = None


class Profile(Read[dict[str, Any]]):
    """Gives a project's usual commands, busiest files and standing rules."""


class BrowseSessions(Read[dict[str, Any]]):
    """Gives a page of a project's sessions, the last active first."""

    page: Count = 1


class ShowSession(Read[dict[str, Any]]):
    """Gives a page of a session's events: the newest first, or the one that holds the record `at`."""

    name: Name
    at: Name = ""
    page: Count = 1


class Graph(Read[dict[str, Any]]):
    """Gives the part of the graph around a record, an entity, a path or an error's text."""

    focus: TextOrId


class ListDocuments(Read[dict[str, Any]]):
    """Lists the files of the knowledge base that a project sees."""


class ListSections(Read[dict[str, Any]]):
    """Lists the sections of one file of the knowledge base."""

    path: Text


class CountRedactions(Read[dict[str, int]]):
    """Counts the secrets that were scrubbed, by kind."""


class BrowseChanges(Read[dict[str, Any]]):
    """Gives a page of the audit trail, newest first."""

    page: Count = 1
