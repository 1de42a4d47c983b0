"""The commands that tell a project's past."""

import shutil
import sys
import textwrap
from dataclasses import replace
from typing import Annotated

from typer import Argument, Option

from ...shared.model.history import Recap
from ..client import Client
from ..connection import project_in_words
from ..history.files import DEFAULT_LIMIT
from ..history.recap_text import recap_lines
from ..history.story_text import story_lines
from ..history.wording import FOR_A_PERSON
from .options import AllProjects, AsJson, ProjectOption, Since, Until
from .output import console, print_json, printable, say

RECAP_CHARS = 12_000


def recap(
    since: Since = None,
    until: Until = None,
    project: ProjectOption = None,
    all_projects: AllProjects = False,
    as_json: AsJson = False,
) -> None:
    """Tell what was done, decided and left open, by day. Default: the week up to the latest work."""
    with Client(project) as memory:
        found = memory.recap(since=since, until=until, all_projects=all_projects)
    if as_json:
        print_json(found)
    else:
        print_recap(found, project, all_projects=all_projects)


def blame(
    file: Annotated[str, Argument(metavar="FILE[:LINE]")],
    project: ProjectOption = None,
    limit: Annotated[int, Option(help="How many of each kind at most.")] = DEFAULT_LIMIT,
    as_json: AsJson = False,
) -> None:
    """Tell the commits, sessions, decisions and fixes behind a file, or behind one of its lines."""
    with Client(project) as memory:
        story = memory.blame(file, limit=limit)
    if as_json:
        print_json(story)
    else:
        _print_lines(story_lines(story, FOR_A_PERSON))


def print_recap(found: Recap, project: str | None, *, all_projects: bool) -> None:
    name = "all projects" if all_projects else project_in_words(project)
    _print_lines(recap_lines(found, name, replace(FOR_A_PERSON, names_projects=all_projects), RECAP_CHARS))


def _print_lines(lines: list[str]) -> None:
    """Prints each line as it is for a pipe. On a screen, an item's words come first and its label below."""
    if not sys.stdout.isatty():
        return say("\n".join(lines))
    screen, width = console(), min(shutil.get_terminal_size().columns, 120)
    for before, line in zip(["", *lines], map(printable, lines), strict=False):
        label, closed, words = line.removeprefix("- [").partition("] ")
        if not (line.startswith("- [") and closed):
            screen.print(line, style="bold" if line and not before and not line.endswith(".") else "")
            continue
        screen.print(textwrap.fill(words, width, initial_indent="  - ", subsequent_indent="    "))
        screen.print(
            textwrap.fill(label, width, initial_indent="    ", subsequent_indent="    "), style="dim"
        )
    return None
