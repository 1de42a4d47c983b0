"""Taking back the new words that an agent or a model gave a memory."""

import math

from ..model.events import ObservationType
from ..model.records import Origin
from ..store.audit import history_of
from ..store.database import Database
from ..store.forgetting.quoting import delete_versions
from ..store.memories import pop_version
from ..store.records import find_stored, reword_record
from ..text.compress import files_named, title_of
from .lifecycle import BY_USER, set_anchors
from .worded import CLOSE, WORDED


def origin_before_rewording(db: Database, record_id: str, before: float = math.inf) -> Origin:
    """Returns whose words a memory had until its last edit that precedes that entry of the audit trail."""
    entries = [each for each in history_of(db, record_id, "created", "edited", WORDED) if each.id < before]
    last_edit = max((at for at, each in enumerate(entries) if each.action == "edited"), default=0)
    if not last_edit:
        return Origin.AGENT
    entry = entries[last_edit - 1]
    if entry.cause in (BY_USER, f"saved {BY_USER}"):
        return Origin.SAVED
    source = find_stored(db, entry.other) if entry.action == "created" else None
    was_typed = entry.cause == CLOSE or (source and source.type == ObservationType.PROMPT)
    return Origin.STATED if was_typed else Origin.AGENT


def take_back_rewordings(db: Database, record_id: str, turns: set[str], *, purge: bool) -> None:
    """Gives an older memory the words that it had before it was updated for these forgotten turns."""
    for worded in reversed([each for each in history_of(db, record_id, WORDED) if each.other in turns]):
        if (text := pop_version(db, record_id, kept_by=worded.time)) is None:
            if purge:  # it has been reworded since, so the turn's words are among its versions
                delete_versions(db, record_id)
            return
        files, origin = files_named(text, None), origin_before_rewording(db, record_id, worded.id)
        reword_record(db, record_id, urgent=True, text=text, title=title_of(text), files=files, origin=origin)
        set_anchors(db, record_id, text, files)
