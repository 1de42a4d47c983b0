"""The `afterword` command."""

import io
import sys
from contextlib import suppress
from importlib.metadata import version
from typing import Annotated

import typer

from ...shared.model.errors import AfterwordError
from . import (
    backups,
    demo,
    importing,
    learning,
    mcp_server,
    memory,
    operations,
    portability,
    projects,
    serving,
    sharing,
    stack,
    ui,
    wiring,
)
from .output import complain
from .store_file import blaming_damage, refuse_old_sqlite

app = typer.Typer(
    help="A local memory for AI coding agents.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # it would print local variables, which hold unscrubbed text
)

for command in (
    demo.demo,
    wiring.setup,
    wiring.doctor,
    wiring.uninstall,
    stack.up,
    stack.down,
    stack.status,
    stack.drain,
):
    app.command()(command)
app.command("import")(importing.import_paths)
for moving in (portability.export, backups.backup, backups.restore, backups.salvage, sharing.share):
    app.command()(moving)
# Text may begin with a dash, as in `afterword search -x`.
for taking_text in (memory.search, memory.remember, memory.edit, learning.judge, serving.why):
    app.command(context_settings={"ignore_unknown_options": True})(taking_text)
app.command("list")(memory.list_records)
for by_id in (memory.show, memory.timeline, memory.related, memory.forget):
    app.command()(by_id)
app.add_typer(projects.app, name="projects")
for upkeep in (
    learning.consolidate,
    learning.profile,
    learning.review,
    learning.confirm,
    learning.archive,
    learning.pin,
):
    app.command()(upkeep)
for steering in (serving.trigger, serving.rate, serving.pause, serving.resume, serving.stats):
    app.command()(steering)
for upkeep_of_stack in (operations.metrics, operations.set_aside, operations.retry, operations.reindex):
    app.command()(upkeep_of_stack)
app.command()(memory.documents)
app.command()(mcp_server.mcp)
app.command()(ui.ui)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"afterword {version('afterword')}")
        raise typer.Exit


@app.callback()
def _options(
    context: typer.Context,
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    refuse_old_sqlite(context.invoked_subcommand)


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
            projects.tell_of_left_out()
