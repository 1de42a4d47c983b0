"""Printing: tables for people, JSON for programs. Stored text is never read as markup or escape codes."""

import json
import re
import sys
from datetime import UTC, date, datetime

from rich.console import Console
from rich.table import Table

from ...shared.model.records import Record

_PIPE_WIDTH = 160
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def console(*, stderr: bool = False) -> Console:
    on_screen = (sys.stderr if stderr else sys.stdout).isatty()
    return Console(
        stderr=stderr, markup=False, highlight=False, emoji=False, width=None if on_screen else _PIPE_WIDTH
    )


def printable(text: str) -> str:
    """Returns the text without the characters by which it could control a terminal."""
    return _CONTROL.sub("", text)


def say(text: str) -> None:
    print(printable(text), flush=True)


def complain(text: str) -> None:
    print(printable(text), file=sys.stderr)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2, default=_as_plain))


def report(as_json: bool, value: object, text: str) -> None:
    """Prints a command's result: the value for a program, or else the text for a person."""
    if as_json:
        print_json(value)
    else:
        say(text)


def table(*columns: str, numeric: tuple[str, ...] = ()) -> Table:
    result = Table(box=None, pad_edge=False, header_style="dim")
    for column in columns:
        result.add_column(column, justify="right" if column in numeric else "left", no_wrap=True)
    return result


def local_time(moment: datetime | float) -> str:
    moment = moment if isinstance(moment, datetime) else datetime.fromtimestamp(moment, UTC)
    return moment.astimezone().strftime("%Y-%m-%d %H:%M")


def _as_plain(value: object) -> object:
    """Returns what stands in JSON for a record, a time or a dataclass."""
    if isinstance(value, Record):
        return value.to_dict()
    return value.isoformat() if isinstance(value, date) else vars(value)
