"""A real repository, and what a stack has stored of it."""

import itertools
import time
from contextlib import closing

from afterword.shared.store.database import open_database
from afterword.shared.store.projects import project_named
from afterword.shared.store.reading.commits import commits_behind, commits_between

from .agent import Agent
from .repositories import commit, empty_repository, git

# A forgotten commit is known by its date and its subject in every project, and tests share a stack.
_MINUTES = itertools.count(int(time.time()) - 400 * 86_400, 60)


class Checkout:
    """Each commit is a minute after the last, and long ago, unless it is given a time."""

    def __init__(self, stack, project, folder):
        self.stack, self.project, self.folder = stack, project, folder
        if not folder.exists():
            empty_repository(folder)

    def git(self, *arguments, **variables):
        return git(self.folder, *arguments, **variables)

    def commit(self, message, *paths, at=None, **variables):
        return commit(self.folder, message, *paths, at=at or next(_MINUTES), **variables)

    def imported(self, *options):
        """Imports the repository, and returns what became of its commits."""
        [report] = self.stack.json("import", self.folder, "--project", self.project, *options)["repositories"]
        return report["fates"]

    def agent(self):
        return Agent(self.stack, self.project, self.folder)

    def started(self):
        """Starts a session in the checkout, and returns it once its commits are read."""
        (agent := self.agent()).start()
        self.stack.settle()
        return agent

    def stored(self):
        """Returns the project's commits, newest first."""
        return self._read(lambda db, scopes: commits_between(db, scopes, 0, float("inf")))

    def subjects(self):
        return [each.record.title for each in self.stored()]

    def behind(self, path):
        return [each.record.title for each in self._read(lambda db, scopes: commits_behind(db, path, scopes))]

    def reverted(self):
        """Returns the subject of each reverted commit, with that of its revert."""
        subjects = {each.record.id: each.record.title for each in self.stored()}
        return {
            each.record.title: subjects.get(each.reverted_by) for each in self.stored() if each.reverted_by
        }

    def makers(self):
        """Returns the name of the session that made each commit, by its subject."""
        names = dict(self.stack.rows("SELECT id, name FROM sessions"))
        return {each.record.title: names.get(each.session) for each in self.stored()}

    def _read(self, read):
        with closing(open_database(self.stack.home.database)) as db:
            project = project_named(db, self.project)
            return read(db, [project.id]) if project else []
