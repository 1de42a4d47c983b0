import pytest

from ...support.claude_session import ClaudeSession
from ...support.repositories import empty_repository


class Checkout:
    """A repository in a folder that is named after the test's project, and the sessions in it."""

    def __init__(self, stack, folder):
        self.stack, self.folder = stack, empty_repository(folder)

    def session(self, seconds_ago=600):
        made = ClaudeSession(self.folder, self.folder.parent / "transcripts")
        made.follow_the_clock(seconds_ago)
        return made

    def take_in(self, *sessions):
        """Imports the sessions and the commits, and learns from them."""
        self.stack.cli("import", *(each.write() for each in sessions), self.folder)
        self.cli("consolidate")

    def cli(self, *arguments, **options):
        return self.stack.cli(*arguments, **{"cwd": self.folder} | options)

    def text(self, *arguments, **options):
        return self.cli(*arguments, **options).stdout

    def json(self, *arguments, **options):
        return self.stack.json(*arguments, **{"cwd": self.folder} | options)


@pytest.fixture
def checkout(stack, project, tmp_path):
    return Checkout(stack, tmp_path / project)
