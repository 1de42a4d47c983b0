"""Counting a memory that a search found relevant as used."""

from ..protocol.feedback import NoteRecalled
from ..protocol.messages import Done
from ..store import memories
from ..store.context import RequestContext
from .procedures import revive


def note_recalled(context: RequestContext, request: NoteRecalled) -> Done:
    for record_id in request.ids:
        memories.note_recall(context.db, record_id, request.time)
        revive(context.db, record_id, "its error was searched for", request.time)
    return Done()
