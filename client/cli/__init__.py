"""The `afterword` command."""

import io
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from typing import Annotated, Any

import typer
from typer import Option

from ...shared.model.errors import AfterwordError
from ..projects import tell_of_left_out
from ..store_file import blaming_damage, refuse_old_sqlite
from . import (
    backups,
    demo,
    history,
    importing,
    learning,
    mcp_server,
    memory,
    operations,
    portability,
    projects,
    refining,
    serving,
    sharing,
    stack,
    ui,
    wiring,
)
from .output import complain

# The first two report it in their own way, and the others are for leaving.
_WORK_WITH_ANY_SQLITE = ("doctor", "mcp", "down", "uninstall")

app = typer.Typer(
    help="A local memory for AI coding agents.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # it would print local variables, which hold unscrubbed text
)


def _add(*commands: Callable[..., None], **options: Any) -> None:
    for command in commands:
        app.command(**options)(command)


_add(demo.demo, wiring.setup, wiring.doctor, wiring.uninstall)
_add(stack.up, stack.down, stack.status, stack.drain)
_add(importing.import_paths, name="import")
_add(portability.export, backups.backup, backups.restore, backups.salvage, sharing.share)
_ANY_TEXT = {"ignore_unknown_options": True}  # it may begin with a dash, as in `afterword search -x`
_add(memory.search, memory.remember, memory.edit, learning.judge, serving.why, context_settings=_ANY_TEXT)
_add(memory.list_records, name="list")
_add(memory.show, memory.timeline, memory.related, memory.forget)
_add(history.recap, history.blame)
app.add_typer(projects.app, name="projects")
_add(learning.consolidate, refining.refine, learning.profile, learning.review)
_add(learning.confirm, learning.archive, learning.pin)
_add(serving.trigger, serving.rate, serving.pause, serving.resume, serving.stats)
_add(operations.metrics, operations.set_aside, operations.retry, operations.reindex)
_add(memory.documents, mcp_server.mcp, ui.ui)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"afterword {version('afterword')}")
        raise typer.Exit


@app.callback()
def _options(
    context: typer.Context,
    _: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    if context.invoked_subcommand not in _WORK_WITH_ANY_SQLITE:
        refuse_old_sqlite()


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        with blaming_damage():
            app(prog_name="afterword")
    except (AfterwordError, OSError) as error:
        complain(f"afterword: {error}")
        sys.exit(1)
    finally:
        with suppress(AfterwordError, OSError, ValueError):
            tell_of_left_out(complain)
