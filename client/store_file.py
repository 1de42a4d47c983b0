"""Reading the store's own file, for what must also work while the stack is down."""

import math
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime

from ..config.home import Home
from ..config.membership import role_of
from ..config.settings import load_settings
from ..config.settings_file import scrub_patterns
from ..producers.delivery.spool import spooled_files
from ..shared.memory.projects.recognising import find_project
from ..shared.model.errors import InvalidInput, NotFound
from ..shared.model.location import named
from ..shared.portable.exporting import Selection, export_lines
from ..shared.portable.markdown import markdown_lines
from ..shared.rescrub.copies import rescrubbed
from ..shared.scrub import Scrubber
from ..shared.store.database import Database, open_database, transaction
from ..shared.text.moments import span_of


def require_store(home: Home) -> None:
    """Refuses a home that has no store's file, since another machine keeps it."""
    if not (role_of(home, load_settings(home)).keeps_store or home.database.exists()):
        raise InvalidInput(
            "This reads the store's own file, and another machine keeps it. Run it there; "
            "`afterword status` names it."
        )


def count_spooled(home: Home) -> int:
    """Counts the events that wait on the disk, and so are not in the store's file yet."""
    return len(spooled_files(home))


@contextmanager
def snapshot(home: Home) -> Iterator[Database]:
    """Yields the store as it is at one moment, scrubbed by today's rules."""
    require_store(home)
    home.create()
    with (
        closing(open_database(home.database)) as db,
        transaction(db, write=False),
        rescrubbed(db, scrub_patterns(home)) as scrubbed,
    ):
        yield scrubbed


def export(
    home: Home, project: str | None, since: str | None, until: str | None, *, as_markdown: bool
) -> Iterator[str]:
    """Yields the lines of an export: of one project or all, and between two moments if they are given."""
    now = datetime.now().astimezone()
    start = span_of(since, now)[0].timestamp() if since else -math.inf
    end = span_of(until, now)[1].timestamp() if until else math.inf
    if start >= end:
        raise InvalidInput("--since is after --until.")
    with snapshot(home) as db:
        found = None if project is None else find_project(db, named(project))
        if project is not None and not found:
            raise NotFound("No project has that name. `afterword projects` lists them.")
        lines_of = markdown_lines if as_markdown else export_lines
        yield from lines_of(
            db, Selection(found.id if found else None, start, end), Scrubber(scrub_patterns(home))
        )
