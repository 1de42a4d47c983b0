"""The commands that take the memory out, and put a backup back."""

import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, replace
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ...config.home import Home
from ...config.membership import keeps_store
from ...config.settings import current_home, load_settings
from ...config.settings_file import scrub_patterns
from ...ops import backups, joining, processes, stack
from ...producers.spool import spooled_files
from ...shared.errors import InvalidInput, NotFound
from ...shared.portable.exporting import Selection, export_lines
from ...shared.portable.markdown import markdown_lines
from ...shared.project import named
from ...shared.scrub import Scrubber
from ...shared.search.moments import span_of
from ...shared.store.database import Database, open_database, transaction
from ...shared.store.projects import find_project
from ...shared.store.queues import next_for_index
from .output import AsJson, complain, counted, print_json, say

_INDEXING_SECONDS = 30  # how long `restore` waits for keywords to work again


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
    _mention_spool(home)


def backup(
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="Default: a dated file in your home folder.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Copy the store, the settings and the knowledge base into one file. The stack may be running."""
    home, file = current_home(), file or Path.home()
    _require_store(home)
    if file.is_dir():
        file /= time.strftime("afterword-%Y%m%d-%H%M%S.db")
    made = backups.back_up(home, file.absolute())
    _mention_spool(home)
    if as_json:
        return print_json(asdict(made))
    files = f" and {counted(len(made.files), 'file')}" if made.files else ""
    return say(f"Backed up {counted(made.records, 'record')}{files} to {made.file}.")


def restore(file: Annotated[Path, typer.Argument(metavar="FILE")], as_json: AsJson = False) -> None:
    """Replace the store with a backup. The replaced one is kept, and what was forgotten stays forgotten."""
    home = current_home()
    backups.check(file)
    if moves := not keeps_store(home, settings := load_settings(home)):
        joining.refuse_while_store_runs(home, settings)
    was_running, was_down = processes.supervisor(home), home.stopped_marker.exists()
    try:
        done = backups.restore(home, file)
        if moves:
            joining.take_over_store(home, settings)
    finally:
        if not was_down:
            home.stopped_marker.unlink(missing_ok=True)
    if was_running or not was_down:
        _start_and_index(home)
    if done.still_forgotten is None:
        complain("The replaced store cannot be read, so what was forgotten since the backup is back.")
    if as_json:
        return print_json(asdict(done))
    say(f"Restored {counted(done.records, 'record')}. The indexes are rebuilt from them.")
    if done.still_forgotten:
        say(f"Left out {counted(len(done.still_forgotten), 'record')} that you forgot since the backup.")
    for names, words in ((done.files_restored, "Put back"), (done.files_kept, "Kept your own, differing")):
        if names:
            say(f"{words}: {', '.join(names)}.")
    if moves:
        say(f"This machine keeps the store of {settings.server} from now on.")
    if done.replaced_store:
        say(f"The replaced store is {done.replaced_store}, until a purge.")
    return None


@contextmanager
def snapshot(home: Home) -> Iterator[Database]:
    """The store as it is at one moment. It needs no running stack."""
    _require_store(home)
    home.create()
    with closing(open_database(home.database)) as db, transaction(db, write=False):
        yield db


def _require_store(home: Home) -> None:
    if joining.leaves_a_store_behind(home, settings := load_settings(home)):
        complain("This reads the store that this home had before, and not the team's.")
    elif not keeps_store(home, settings):
        raise InvalidInput(
            "This reads the store's own file, and another machine keeps it. Run it there; "
            "`afterword status` names it."
        )


def _start_and_index(home: Home) -> None:
    settings = load_settings(home)
    stack.start(home, settings)
    stack.wait_for_workers(home, settings)
    deadline = time.monotonic() + _INDEXING_SECONDS
    with closing(open_database(home.database)) as db:
        while next_for_index(db, 1) and time.monotonic() < deadline:
            time.sleep(0.1)


def _mention_spool(home: Home) -> None:
    if waiting := len(spooled_files(home)):
        complain(f"Not included: {counted(waiting, 'event')} in the spool. Run `afterword drain` first.")
