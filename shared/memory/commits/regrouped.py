"""What becomes of commits when projects are merged or split, or sessions move."""

from ...model.events import ObservationType
from ...model.identity import clone_key
from ...projects.recognition import Checkout
from ...store import commit_links, commits
from ...store.columns import StoredRecord
from ...store.database import Database
from ...store.records import delete_record
from .makers import tie_to_sessions
from .reverts import resolve_reverts

COMMIT = ObservationType.COMMIT


def drop_doubles(db: Database, source: int, target: int) -> None:
    """Deletes the source's records of the commits that the target has too."""
    doubles = commits.held_by_both(db, source, target)
    commit_links.take_back_reverts(db, doubles)
    for record_id in doubles:
        delete_record(db, record_id)


def commits_read_in(db: Database, project: int, checkouts: list[Checkout]) -> list[str]:
    """Returns the ids of the project's commits that were last read from one of these checkouts."""
    clones = [clone_key(each.folder, each.made_at) for each in checkouts if each.folder]
    return commits.records_from(db, project, clones)


def link_again(db: Database, moved: list[StoredRecord], target: int) -> None:
    """Keeps the links of commits within one project, after records have moved to the target."""
    commit_links.untie_across_projects(db)
    if times := [each.time for each in moved if each.type == COMMIT or "commit" in (each.command or "")]:
        tie_to_sessions(db, target, min(times), max(times))
    if sources := {each.project for each in moved if each.type == COMMIT}:
        resolve_reverts(db, target)
        commits.delete_progress(db, sources)
