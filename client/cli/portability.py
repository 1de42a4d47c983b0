"""The command that takes the memory out."""

import sys
from enum import StrEnum
from typing import Annotated

from typer import Option

from ...config.home import Home
from ...config.membership import leaves_a_store_behind, role_of
from ...config.settings import current_home, load_settings
from ...shared.text.counts import counted
from .. import store_file
from .options import Since, Until
from .output import complain


class ExportFormat(StrEnum):
    JSONL = "jsonl"
    MARKDOWN = "markdown"


def export(
    project: Annotated[str | None, Option(help="Only this project. Default: all of them.")] = None,
    since: Since = None,
    until: Until = None,
    form: Annotated[
        ExportFormat, Option("--format", help="jsonl, or markdown for current memories and episodes.")
    ] = ExportFormat.JSONL,
    as_json: Annotated[bool, Option("--json", hidden=True)] = False,
) -> None:
    """Write everything to standard output, as JSON lines that `import` reads."""
    home, as_markdown = home_with_store(), form is ExportFormat.MARKDOWN and not as_json
    for line in store_file.export(home, project, since, until, as_markdown=as_markdown):
        sys.stdout.buffer.write(f"{line}\n".encode())  # UTF-8, whatever the locale
    sys.stdout.buffer.flush()
    mention_spool(home)


def home_with_store() -> Home:
    """Returns the home for a command that reads the store's file, and warns if that is not the team's."""
    store_file.require_store(home := current_home())
    if leaves_a_store_behind(home, role_of(home, load_settings(home))):
        complain("This reads the store that this home had before, and not the team's.")
    return home


def mention_spool(home: Home) -> None:
    if waiting := store_file.count_spooled(home):
        complain(f"Not included: {counted(waiting, 'event')} in the spool. Run `afterword drain` first.")
