"""The command that takes the memory out."""

import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import datetime
from enum import StrEnum
from typing import Annotated

import typer

from ...config.home import Home
from ...config.settings import current_home
from ...config.settings_file import scrub_patterns
from ...shared.model.errors import InvalidInput, NotFound
from ...shared.model.location import named
from ...shared.portable.exporting import Selection, export_lines
from ...shared.portable.markdown import markdown_lines
from ...shared.rescrub.copies import rescrubbed
from ...shared.scrub import Scrubber
from ...shared.store.database import Database, open_database, transaction
from ...shared.store.projects import find_project
from ...shared.text.moments import span_of
from .store_file import mention_spool, require_store


class ExportFormat(StrEnum):
    JSONL = "jsonl"
    MARKDOWN = "markdown"


def export(
    project: Annotated[str | None, typer.Option(help="Only this project. Default: all of them.")] = None,
    since: Annotated[str | None, typer.Option(help="A date or time, 7d, yesterday, 'last week'.")] = None,
    until: Annotated[str | None, typer.Option(help="The same; a day or period is included.")] = None,
    form: Annotated[
        ExportFormat, typer.Option("--format", help="jsonl, or markdown for current memories and episodes.")
    ] = ExportFormat.JSONL,
    as_json: Annotated[bool, typer.Option("--json", hidden=True)] = False,
) -> None:
    """Write everything to standard output, as JSON lines that `import` reads."""
    home, now, selection = current_home(), datetime.now().astimezone(), Selection()
    if since:
        selection = replace(selection, since=span_of(since, now)[0].timestamp())
    if until:
        selection = replace(selection, until=span_of(until, now)[1].timestamp())
    if selection.since >= selection.until:
        raise InvalidInput("--since is after --until.")
    lines_of = markdown_lines if form is ExportFormat.MARKDOWN and not as_json else export_lines
    with snapshot(home) as db:
        if project is not None:
            if not (found := find_project(db, named(project))):
                raise NotFound("No project has that name. `afterword projects` lists them.")
            selection = replace(selection, project=found.id)
        for line in lines_of(db, selection, Scrubber(scrub_patterns(home))):
            sys.stdout.buffer.write(f"{line}\n".encode())  # UTF-8, whatever the locale
    sys.stdout.buffer.flush()
    mention_spool(home)


@contextmanager
def snapshot(home: Home) -> Iterator[Database]:
    """The store as it is at one moment. It needs no running stack."""
    require_store(home)
    home.create()
    with (
        closing(open_database(home.database)) as db,
        transaction(db, write=False),
        rescrubbed(db, scrub_patterns(home)) as scrubbed,
    ):
        yield scrubbed
