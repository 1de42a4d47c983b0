"""Searching and listing records."""

import time
from dataclasses import replace

from ..model.location import named
from ..model.records import Hit, Kind, Record, State
from ..protocol.feedback import NoteRecalled
from ..protocol.messages import Done
from ..protocol.search import ListRecords, Related, Search, Timeline
from ..protocol.upkeep import WarmUp
from ..store import records
from ..store.queues import awaits_embedding
from ..store.timeline import seqs_around
from .backgrounds import Annotator
from .context import ReadContext

# A memory this relevant and this high in a search counts as used.
RECALLED_FROM, RECALLED_HITS = 0.8, 3


def search(context: ReadContext, request: Search) -> list[Hit] | None:
    if request.awaits and awaits_embedding(context.db, request.awaits) and context.neighbours.will_embed():
        return None
    hits = context.engine.search(request, context.scopes)
    note_found(context, hits)
    return Annotator(context, request.query).hits(hits)


def note_found(context: ReadContext, hits: list[Hit]) -> None:
    """Keeps the memories that a search has clearly found from fading."""
    if used := [
        hit.id
        for hit in hits[:RECALLED_HITS]
        if hit.kind is Kind.MEMORY and (hit.relevance or 0) >= RECALLED_FROM
    ]:
        context.neighbours.post(NoteRecalled(ids=used, time=time.time()), context.caller)


def list_records(context: ReadContext, request: ListRecords) -> list[Record]:
    kind, state = Kind(request.kind), State(request.state)
    return records.latest_records(context.db, context.scopes, kind, state, request.limit, request.types)


def timeline(context: ReadContext, request: Timeline) -> list[Hit]:
    seqs = seqs_around(context.db, records.seq_of(context.db, request.id), request.limit)
    found = records.records_by_seq(context.db, seqs)
    return Annotator(context).hits([found[seq] for seq in seqs])


def related(context: ReadContext, request: Related) -> list[Hit]:
    """Returns the record's neighbours in the graph, as they are seen from its own project."""
    its_project = named(records.get_record(context.db, request.id).project)
    there = replace(context, caller=replace(context.caller, location=its_project))
    found = context.engine.related(records.seq_of(context.db, request.id), there.scopes, request.limit)
    return Annotator(there).hits(found)


def warm_up(context: ReadContext, request: WarmUp) -> Done:
    context.engine.warm_up(context.scopes)
    context.neighbours.warm_up_prompts(context.scopes)
    return Done()
