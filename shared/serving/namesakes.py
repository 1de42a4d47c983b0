"""Telling one file from the others of its name, under each path that it has had."""

import re
from collections import defaultdict

from ..store.database import Database
from ..store.reading import history
from ..store.reading.commits import Commit, commits_behind, paths_of
from ..store.reading.history import StoredEdit
from ..store.reading.stretches import Stretch, stretches_about
from ..store.reading.tracked import TrackedRecord
from ..text.paths import name_of_file, path_within


def endings_of(path: str) -> list[str]:
    """Returns a path, and then the shorter forms that leave out its first folders."""
    parts = path.split("/")
    return ["/".join(parts[at:]) for at in range(len(parts))]


class FileIdentity:
    """One file of a project. A mention such as `jobs.py` means it only if it can mean no other."""

    def __init__(self, db: Database, scopes: list[int], path: str) -> None:
        self.paths = paths_of(db, path, scopes)  # each with the time until which the file had it
        self._since = {each: history.taken_over_after(db, scopes, each, self.paths) for each in self.paths}
        self.names = {name_of_file(each) for each in self.paths}
        self.edits: list[StoredEdit] = []  # newest first
        self._known = set(self.paths)  # and the paths of all its namesakes
        self._edited: defaultdict[int, set[str]] = defaultdict(set)  # which of those, by session
        for name in self.names:
            self._known.update(history.committed_namesakes(db, scopes, name))
            for edit in history.edits_of_namesakes(db, scopes, name):
                edited = path_within(edit.file, edit.root)
                if not edited.startswith(("/", "~")):  # outside the checkout, it may be a copy
                    self._known.add(edited)
                    self._edited[edit.session].add(edited)
                if self._had(edited, edit.time):
                    self.edits.append(edit)
        self.edits.sort(key=lambda edit: -edit.time)

    def commits(self, db: Database, scopes: list[int]) -> list[Commit]:
        """Returns the commits that changed the file, newest first."""
        began = min(self._since.values())
        found = commits_behind(db, next(iter(self.paths)), scopes)
        return [each for each in found if not began or each.record.time.timestamp() > began]

    def stretches(self, db: Database, scopes: list[int]) -> dict[Stretch, float]:
        """Returns the stretches that edited or named the file, each with its share of their attention."""
        found: defaultdict[Stretch, float] = defaultdict(float)
        spoken = [ending for path in self.paths for ending in endings_of(path)]
        as_edited = {edit.file.replace("\\", "/"): path_within(edit.file, edit.root) for edit in self.edits}
        for spelling, mention in (as_edited | {each: each for each in spoken}).items():
            for stretch, share in stretches_about(db, scopes, spelling).items():
                if self.is_meant_by(mention, stretch.session, stretch.since):
                    found[stretch] += share
        return found

    def is_named_in(self, db: Database, memory: TrackedRecord) -> bool:
        """Tells whether the memory's files, its triggers or its words name this file."""
        root = history.facts_of_session(db, memory.session_id).root if memory.session_id else None
        triggers = [each.removeprefix("path:") for each in memory.triggers if each.startswith("path:")]
        mentions = [*memory.files, *triggers, *([] if memory.files else self._mentions_in(memory.text))]
        return any(
            self.is_meant_by(path_within(each, root), memory.session_id, memory.seconds) for each in mentions
        )

    def is_meant_by(self, mention: str, session: int | None, when: float) -> bool:
        """Tells whether a path, or the end of one, that a session gave at that time is this file."""
        candidates = {each for each in self._known if f"/{each}".endswith(f"/{mention}")}
        candidates = candidates & self._edited[session or 0] or candidates
        if mention in candidates:
            return self._had(mention, when)
        return bool(candidates) and all(each in self.paths for each in candidates)

    def _mentions_in(self, text: str) -> list[str]:
        """Finds names that a memory's own list of files would miss, such as `Makefile`."""
        whole = [re.escape(each) for each in self.paths if " " in each]
        # A name in small letters alone, such as `test`, is a word unless a folder comes before it.
        names = [
            ("(?<=/)" if each.isalpha() and each.islower() else "") + re.escape(each) for each in self.names
        ]
        forms = "|".join([*whole, *(rf"(?:[\w.@-]*[/\\])*{name}" for name in names)])
        return re.findall(rf"(?<![\w./\\@-])(?:{forms})(?![\w/-]|\.\w)", text)

    def _had(self, path: str, when: float) -> bool:
        return path in self.paths and self._since[path] <= when <= self.paths[path]
