"""The `completion` command."""

from enum import StrEnum
from typing import Annotated

from typer import Argument
from typer.completion import get_completion_script  # type: ignore[attr-defined]


class Shell(StrEnum):
    BASH = "bash"
    ZSH = "zsh"
    FISH = "fish"


def completion(shell: Annotated[Shell, Argument(metavar="|".join(Shell))]) -> None:
    """Print the lines that make a shell complete commands and options. Add them to its start-up file, once.

    They ask `afterword` at each Tab, so they stay right after an upgrade. In zsh, put them after `compinit`.
    """
    script = get_completion_script(prog_name="afterword", complete_var="_AFTERWORD_COMPLETE", shell=shell)
    print(f"\n{script}")  # the file that it is added to may not end its last line
