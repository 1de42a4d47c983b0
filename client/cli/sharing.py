"""Sharing through git: the `share` command, and the preview that a teammate gets."""

import sys
import textwrap
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import typer

from ...config.membership import role_of
from ...config.settings import current_home, load_settings
from ...config.settings_file import scrub_patterns
from ...producers.importing.stores.shared_file import NAME
from ...shared.memory.forgetting.forget import is_buried
from ...shared.model.errors import InvalidInput
from ...shared.model.location import named
from ...shared.portable import teammates
from ...shared.portable.merging import unlisted
from ...shared.portable.merging_records import is_back_in_its_file
from ...shared.projects.locating import MARKER, locate
from ...shared.protocol.entries import Entry, ListingEntry, ProjectEntry, RecordEntry
from ...shared.protocol.fields import clean_id
from ...shared.scrub import Scrubber
from ...shared.store.authors import refuse_if_anothers
from ...shared.store.database import Database, open_database
from ...shared.store.projects import find_project
from ...shared.store.records import get_record
from ...shared.text.excerpt import one_line
from .. import sharing
from ..connection import current_location
from .output import AsJson, ProjectOption, complain, counted, print_json, say
from .portability import snapshot

_CHANGES = {
    "new": "new",
    "changed": "changed",
    "contradicts": "may contradict yours, and waits in `afterword review`",
    "withdrawn": "taken out of the file, and will be archived",
}
_NO_CHANGES = {"known": "already here", "kept": "differing from yours, which stay", "forgotten": "forgotten"}


def share(
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID]...", show_default=False)] = None,
    types: Annotated[
        list[str] | None, typer.Option("--type", help="All memories of this type. May be repeated.")
    ] = None,
    remove: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Take it out of the file. May be repeated.")
    ] = None,
    project: ProjectOption = None,
    file: Annotated[Path | None, typer.Option(help=f"Default: {NAME} at the top of the repository.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the changes, but write nothing.")] = False,
    as_json: AsJson = False,
) -> None:
    """Write memories to a file for the repository: those named, or else all that are not personal."""
    home, path = current_home(), file or _top_of_project() / NAME
    choice = sharing.Choice(
        ids=[clean_id(each) for each in ids or ()],
        types=types or (),
        remove=[clean_id(each) for each in remove or ()],
        author=role_of(home, load_settings(home)).author,
    )
    with snapshot(home) as db:
        found = find_project(db, current_location(project))
        refuse_if_anothers(db, choice.ids, choice.author)
        scrubber, ledger = Scrubber(scrub_patterns(home)), sharing.Ledger(home.root, path)
        done = sharing.share(db, found, choice, path, scrubber, ledger, dry_run=dry_run)
    if as_json:
        return print_json(asdict(done) | {"dry_run": dry_run})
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


def _top_of_project() -> Path:
    """Where a teammate's import finds the same project: one repository may hold several, by markers."""
    here = Path.cwd()
    marked = next((each for each in (here, *here.parents) if (each / MARKER).is_file()), None)
    checkout = Path(locate(str(here)).root or here)
    in_git = (checkout / ".git").exists()
    return marked if marked and (not in_git or marked.is_relative_to(checkout)) else checkout


@contextmanager
def _store_to_compare() -> Iterator[Database]:
    """Where another machine keeps it, an empty one: every memory is then shown in full."""
    if role_of(home := current_home(), load_settings(home)).keeps_store:
        with snapshot(home) as db:
            yield db
    else:
        with TemporaryDirectory() as folder, closing(open_database(Path(folder, "empty.db"))) as db:
            yield db


def preview_of(entries: list[Entry], into: str | None) -> list[dict[str, Any]]:
    """What importing the shared file would do with each memory."""
    preview, project = [], None
    with _store_to_compare() as db:
        for entry in entries:
            if isinstance(entry, ProjectEntry):
                found = find_project(db, named(into) if into else entry.location)
                project = found.id if found else None
            elif isinstance(entry, RecordEntry):
                shown = entry.model_dump(include={"id", "type", "text", "triggers", "guard"})
                preview.append(shown | {"status": _status(db, project, entry)})
            elif isinstance(entry, ListingEntry):
                for record in (
                    get_record(db, each) for each in unlisted(db, project, entry, teammates.CAUSE)
                ):
                    shown = {
                        name: getattr(record, name) for name in ("id", "type", "text", "triggers", "guard")
                    }
                    preview.append(shown | {"status": "withdrawn"})
    return preview


def show_preview(path: Path, preview: list[dict[str, Any]]) -> None:
    """Whole, and on standard error, where a question goes. Text is marked off, so it cannot pose as ours."""
    complain(f"{path} holds what your teammates wrote. Once imported, your agents are told it.")
    for memory in (each for each in preview if each["status"] in _CHANGES):
        complain(f"\n{memory['id']}  {memory['type']}, {_CHANGES[memory['status']]}")
        if memory["triggers"]:
            effect = "A TEAMMATE'S GUARD: it stops calls that match" if memory["guard"] else "Shown with"
            complain(f"  {effect} {', '.join(map(repr, memory['triggers']))}")
        complain(textwrap.indent(memory["text"], "  | ", lambda _: True))
    statuses = [each["status"] for each in preview]
    rest = [
        f"{statuses.count(status)} {words}" for status, words in _NO_CHANGES.items() if status in statuses
    ]
    complain("\n" + (f"Not shown: {'; '.join(rest)}." if rest else ""))


def agreed_to(preview: list[dict[str, Any]]) -> bool:
    if not (changes := sum(each["status"] in _CHANGES for each in preview)):
        return True
    if not sys.stdin.isatty():
        raise InvalidInput("Nothing was imported. To accept what is shown above, add --yes.")
    return typer.confirm(f"Make {counted(changes, 'change')}?", default=False, err=True)


def _status(db: Database, project: int | None, entry: RecordEntry) -> str:
    if is_buried(db, entry.id):
        return "forgotten"
    ours = db.execute("SELECT * FROM records WHERE id = ?", (entry.id,)).fetchone()
    if ours and teammates.differs(entry, ours) and not teammates.may_update(db, project, ours):
        return "kept"
    if ours and not teammates.differs(entry, ours) and not is_back_in_its_file(db, ours):
        return "known"
    if not ours and teammates.restated_by(db, project, entry):
        return "known"
    return "contradicts" if teammates.contradicted_by(db, project, entry) else "changed" if ours else "new"
