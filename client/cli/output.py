"""Printing: tables for people, JSON for programs. Stored text is never read as markup or escape codes."""

import json
import re
import sys
from typing import Annotated

import typer
from rich.console import Console
from rich.table import Table

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
ProjectOption = Annotated[
    str | None, typer.Option("--project", help="The project's name. Default: the current folder's project.")
]

_PIPE_WIDTH = 160
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def console(*, stderr: bool = False) -> Console:
    on_screen = (sys.stderr if stderr else sys.stdout).isatty()
    return Console(
        stderr=stderr, markup=False, highlight=False, emoji=False, width=None if on_screen else _PIPE_WIDTH
    )


def printable(text: str) -> str:
    return _CONTROL.sub("", text)


def say(text: str) -> None:
    print(printable(text), flush=True)


def complain(text: str) -> None:
    print(printable(text), file=sys.stderr)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def table(*columns: str, numeric: tuple[str, ...] = ()) -> Table:
    result = Table(box=None, pad_edge=False, header_style="dim")
    for column in columns:
        result.add_column(column, justify="right" if column in numeric else "left", no_wrap=True)
    return result


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")
