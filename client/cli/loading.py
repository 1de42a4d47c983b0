"""The root of the command line, which lists every command and loads only the one that is chosen."""

import gc
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any

import typer.main
from typer import Typer
from typer.completion import completion_init  # type: ignore[attr-defined]
from typer.core import TyperCommand, TyperGroup

from .commands import COMMANDS, GROUPS, Command


class LoadingGroup(TyperGroup):
    """Holds a stand-in for each command, which is enough to list it, to complete it and to suggest it."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        completion_init()
        for command in COMMANDS.values():
            self.add_command(TyperCommand(command.name, short_help=command.summary))

    def resolve_command(self, ctx: Any, args: list[str]) -> tuple[str | None, Any, list[str]]:
        name, _, rest = super().resolve_command(ctx, args)
        return name, loaded(COMMANDS[name]) if name else None, rest

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, COMMANDS))
        for heading, commands in GROUPS.items():
            with formatter.section(heading):
                formatter.write_dl([(each.name.ljust(width), each.summary) for each in commands])


def loaded(command: Command) -> Any:
    """Imports a command's code, and returns its parser."""
    module, _, name = command.code.partition(":")
    code, holder = getattr(_imported(module), name), Typer(rich_markup_mode=None)
    if isinstance(code, Typer):
        holder.add_typer(code, name=command.name)
    else:
        holder.command(command.name, context_settings={"ignore_unknown_options": command.takes_any_text})(
            code
        )
    return typer.main.get_group(holder).commands[command.name]


@cache
def _imported(module: str) -> ModuleType:
    """Imports a module of this package, and keeps the garbage collector away from what that makes.

    It all lives until the process ends, and walking it, meanwhile and at the exit, is a third of the cost.
    """
    gc.disable()
    try:
        return import_module(f".{module}", __package__)
    finally:
        gc.freeze()
        gc.enable()
