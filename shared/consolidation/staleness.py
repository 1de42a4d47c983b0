"""A memory is stale when all that it was once seen to be tied to is gone from every checkout."""

from collections import defaultdict
from functools import partial
from pathlib import Path

from ..learning.checkout import present_in
from ..memory.projects.recognising import folders_of
from ..store.audit import audit
from ..store.database import transaction
from ..store.memories import anchors_in, mark_seen
from ..store.records import update_record
from .context import Consolidation
from .faults import try_alone

_CAUSES = {"stale": "its files and symbols left the checkout", "fresh": "they are back"}


def check(run: Consolidation, project: int | None, *, only_new: bool = False) -> None:
    """Looks in the checkouts for what memories name, and marks each memory as stale or fresh."""
    sought: defaultdict[int, set[str]] = defaultdict(set)
    for anchor in anchors_in(run.db, project, only_unweighed=only_new):
        sought[anchor.project].add(anchor.name)
    for each, names in sought.items():
        try_alone(run, f"the checkout of project {each}", partial(_look_for, run, each, names, only_new))


def _look_for(run: Consolidation, project: int, sought: set[str], only_new: bool) -> None:
    views = [present_in(Path(root), sought, run.progress) for root in folders_of(run.db, project)]
    if known := [view for view in views if view is not None]:
        with transaction(run.db):
            _mark(run, project, sought, set().union(*known), only_new)


def _mark(run: Consolidation, project: int, sought: set[str], present: set[str], only_new: bool) -> None:
    db = run.db
    anchors = [each for each in anchors_in(db, project, only_unweighed=only_new) if each.project == project]
    written_meanwhile = {each.record for each in anchors if each.name not in sought}
    anchors = [each for each in anchors if each.record not in written_meanwhile]
    for each in anchors:
        if each.name in present and not each.seen:
            mark_seen(db, each.record, each.name)
    held = {each.record for each in anchors if each.name in present}
    stale = {each.record for each in anchors if each.seen} - held
    for record_id in stale ^ {each.record for each in anchors if each.stale}:
        action = "stale" if record_id in stale else "fresh"
        update_record(db, record_id, stale=record_id in stale)
        audit(db, record_id, action, _CAUSES[action])
        run.done[action] += 1
