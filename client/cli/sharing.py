"""Sharing through git: the `share` command, and the preview that a teammate gets."""

import sys
import textwrap
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ...shared.model.errors import InvalidInput
from ...shared.protocol.fields import clean_id
from ...shared.protocol.merging import Outlook, Previewed
from ...shared.text.counts import counted
from ...shared.text.excerpt import one_line
from .. import sharing
from ..connection import current_location
from .options import AsJson, ProjectOption
from .output import complain, print_json, say
from .portability import home_with_store

_CHANGES = {
    Outlook.NEW: "new",
    Outlook.CHANGED: "changed",
    Outlook.CONTRADICTS: "may contradict yours, and waits in `afterword review`",
    Outlook.WITHDRAWN: "taken out of the file, and will be archived",
}
_NO_CHANGES = {
    Outlook.KNOWN: "already here",
    Outlook.KEPT: "differing from yours, which stay",
    Outlook.FORGOTTEN: "forgotten",
}


def share(
    ids: Annotated[list[str] | None, Argument(metavar="ID")] = None,
    types: Annotated[
        list[str] | None, Option("--type", help="All memories of this type. May be repeated.")
    ] = None,
    remove: Annotated[
        list[str] | None, Option(metavar="ID", help="Take it out of the file. May be repeated.")
    ] = None,
    project: ProjectOption = None,
    file: Annotated[
        Path | None, Option(help=f"Default: {sharing.FILE_NAME} at the top of the repository.")
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Show the changes, but write nothing.")] = False,
    as_json: AsJson = False,
) -> None:
    """Write memories to a file for the repository: those named, or else all that are not personal."""
    path = file or sharing.usual_path()
    choice = sharing.Choice(
        ids=[clean_id(each) for each in ids or ()],
        types=types or (),
        remove=[clean_id(each) for each in remove or ()],
    )
    done = sharing.share(home_with_store(), current_location(project), choice, path, dry_run=dry_run)
    if as_json:
        return print_json(vars(done) | {"dry_run": dry_run})
    for sign, lines in (("+", done.added), ("~", done.updated), ("-", done.removed)):
        for line in lines:
            say(f"{sign} {line['id']}  {one_line(line['text'], 100)}")
    if done.personal:
        say(f"Passed over as personal, unless you name them: {' '.join(done.personal)}")
    if done.taken_out:
        say(f"Taken out of the file earlier, and left out unless you name them: {' '.join(done.taken_out)}")
    if not (done.added or done.updated or done.removed):
        return say(f"{path} is up to date." if path.exists() else "There is nothing to share.")
    if dry_run:
        return say(f"Would write {path}.")
    return say(f"Wrote {path}. Read it, then commit it; a teammate runs `afterword import {path.name}`.")


def show_preview(path: Path, preview: list[Previewed]) -> None:
    """Prints each change whole, where a question goes. Its text is marked off, so it cannot pose as ours."""
    complain(f"{path} holds what your teammates wrote. Once imported, your agents are told it.")
    for memory in (each for each in preview if each.status in _CHANGES):
        complain(f"\n{memory.id}  {memory.type}, {_CHANGES[memory.status]}")
        if memory.triggers:
            effect = "A TEAMMATE'S GUARD: it stops calls that match" if memory.guard else "Shown with"
            complain(f"  {effect} {', '.join(map(repr, memory.triggers))}")
        complain(textwrap.indent(memory.text, "  | ", lambda _: True))
    counts = Counter(each.status for each in preview)
    rest = [f"{counts[status]} {words}" for status, words in _NO_CHANGES.items() if counts[status]]
    complain("\n" + (f"Not shown: {'; '.join(rest)}." if rest else ""))


def ask_to_accept(preview: list[Previewed]) -> None:
    """Fails unless the user agrees to the changes, if there are any."""
    if not (changes := sum(each.status in _CHANGES for each in preview)):
        return
    if not sys.stdin.isatty():
        raise InvalidInput("Nothing was imported. To accept what is shown above, add --yes.")
    if not typer.confirm(f"Make {counted(changes, 'change')}?", default=False, err=True):
        raise InvalidInput("Nothing was imported.")
