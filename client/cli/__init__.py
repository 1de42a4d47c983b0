"""The `afterword` command. What this module imports, every command and every completion waits for."""

import gc
import io
import os
import sys
from contextlib import suppress
from typing import Annotated

import typer
from typer import Option

from ...shared.model.errors import AfterwordError
from .loading import LoadingGroup

# The first two report it in their own way, and the others are for leaving.
_WORK_WITH_ANY_SQLITE = ("doctor", "mcp", "down", "uninstall")

app = typer.Typer(
    cls=LoadingGroup,
    help="Afterword is a local memory for AI coding agents.",
    epilog="`afterword COMMAND --help` tells more about a command.",
    no_args_is_help=True,
    add_completion=False,  # its installer rewrites the shell's files, and in zsh loses the first Tab
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # it would print local variables, which hold unscrubbed text
)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"afterword {version('afterword')}")
        raise typer.Exit


@app.callback()
def _around_a_command(
    context: typer.Context,
    _: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    from ..store_checks import refuse_old_sqlite

    gc.enable()
    context.call_on_close(_tell_of_left_out)
    if context.invoked_subcommand not in _WORK_WITH_ANY_SQLITE:
        refuse_old_sqlite()


def _tell_of_left_out() -> None:
    from ..left_out import tell_of_left_out
    from .output import complain

    with suppress(AfterwordError, OSError, ValueError):
        tell_of_left_out(complain)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # or it reads every installed package's metadata
    gc.disable()  # until the command is loaded, since typer imports pydantic before that
    try:
        _run_blaming_damage()
    except (AfterwordError, OSError) as error:
        from .output import complain

        complain(f"afterword: {error}")
        sys.exit(1)
    finally:
        gc.enable()


def _run_blaming_damage() -> None:
    """Checks the store before an unexpected error is passed on, since damage can surface as any error."""
    try:
        app(prog_name="afterword")
    except (AfterwordError, OSError):
        raise
    except Exception:
        from ..store_checks import refuse_damaged_store

        refuse_damaged_store()
        raise
