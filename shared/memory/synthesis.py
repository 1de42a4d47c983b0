"""What the user's own agent makes of a finished episode. Its word never rewrites the user's."""

import time
from collections.abc import Sequence
from typing import Any

from ..model.errors import InvalidInput
from ..model.events import ObservationType
from ..model.memory_types import LESSON, STATEMENT_TYPES
from ..model.records import Kind, Origin, Record, State
from ..model.triggers import checked_triggers, is_trigger
from ..protocol.episodes import Synthesise
from ..store import memories
from ..store.audit import audit
from ..store.database import Database
from ..store.episodes import is_open, mark_synthesised, observations_in
from ..store.records import get_record, get_stored, reword_record, update_record
from ..store.sources import add_sources, copy_sources
from ..text.compress import files_named, title_of
from .context import RequestContext
from .episodes import get_episode
from .lifecycle import add_memory, change_state, set_anchors
from .reconciling import reconcile
from .scopes import scope_for

CAUSE = "synthesised by the agent"
SOURCES = 8  # observations, beside the episode


def apply_decision(context: RequestContext, request: Synthesise) -> list[Record]:
    """Applies the decision, and returns the memory that is kept, if any. A refusal undoes all of it."""
    db = context.db
    episode, decision = finished_episode(db, request.episode), request.decision
    named = [_statement(db, each, episode) for each in dict.fromkeys(request.ids)]
    _check_shape(decision, request.text, len(named))
    mark_synthesised(db, episode.id)
    if decision == "ignore":
        audit(db, episode.id, "passed over", CAUSE)
        return []
    sources = [episode, *_telling(observations_in(db, episode.id))]
    if decision == "new":
        kept = _new(context, sources, request)
    else:
        kept = named[0].id
        _augment(context, named[0], named[1:], sources, request)
    return [get_record(db, kept)]


def finished_episode(db: Database, record_id: str) -> Record:
    if is_open(db, record_id):
        raise InvalidInput(f"{record_id} is still open. Close it first, with the `episode` tool.")
    return get_episode(db, record_id)


def is_the_agents(record: Record) -> bool:
    """Tells whether the agent may reword a memory or fold it into another."""
    return record.origin == Origin.AGENT and not (record.pinned or record.guard)


def _check_shape(decision: str, text: str, ids: int) -> None:
    fits, needs = {
        "new": (text and not ids, "`text`, and no `ids`"),
        "augment": (ids == 1, "one memory in `ids`"),
        "merge": (ids > 1, "two or more memories in `ids`, of which the first stays"),
        "ignore": (not text and not ids, "no `text` and no `ids`"),
    }[decision]
    if not fits:
        raise InvalidInput(f"`{decision}` takes {needs}.")


def _statement(db: Database, record_id: str, episode: Record) -> Record:
    record = get_record(db, record_id)
    if record.kind is not Kind.MEMORY or record.type not in STATEMENT_TYPES or record.state != State.CURRENT:
        raise InvalidInput(f"{record_id} is no current fact, rule or lesson. Choose `new`, or another id.")
    if record.project != episode.project:
        raise InvalidInput(f"{record_id} belongs to {record.project}, not to the episode's project.")
    return record


def _telling(observations: Sequence[Record]) -> list[Record]:
    """Returns what the agent noted, the first thing asked and the last thing reported."""
    noted = [each for each in observations if each.origin]
    asked = [each for each in observations if each.type == ObservationType.PROMPT][:1]
    reported = [each for each in observations if each.type == ObservationType.REPLY][-1:]
    return [*asked, *reported, *noted][:SOURCES]


def _new(context: RequestContext, sources: list[Record], request: Synthesise) -> str:
    db, record_id = context.db, context.new_id
    project = get_stored(db, sources[0].id).project
    add_memory(
        db,
        record_id,
        CAUSE,
        sources,
        project=scope_for(db, project, context.caller.author, LESSON, request.text),
        author=context.caller.author,
        type=LESSON,
        origin=Origin.AGENT,
        outcome=request.outcome,
        triggers=request.triggers,
        unweighed=True,
        **_wording(context, request.text),
    )
    reconcile(db, record_id, {}, context.settings.restatement_similarity, time.time())
    return get_record(db, record_id).replaced_by or record_id


def _augment(
    context: RequestContext, kept: Record, folded: list[Record], sources: list[Record], request: Synthesise
) -> None:
    db, now, reworded = context.db, time.time(), request.text not in ("", kept.text)
    stored = [trigger for each in (kept, *folded) for trigger in each.triggers]
    triggers = list(dict.fromkeys([*stored, *request.triggers]))
    checked_triggers(filter(is_trigger, triggers))  # for their number; an import may have left unknown ones
    changes = reworded or request.outcome or (kept.guard and triggers != kept.triggers)
    for each in [*folded, *([kept] if changes else [])]:
        if not is_the_agents(each):
            raise InvalidInput(
                f"{each.id} is the user's word, so it can only gain evidence: put it first in `ids`, "
                "with no `text` or `outcome`. Or choose `new`."
            )
    if reworded:
        memories.add_version(db, kept.id, kept.text)
        update_record(db, kept.id, author=context.caller.author)
    if reworded or request.outcome:
        wording = _wording(context, request.text) if reworded else {"text": kept.text}
        reword_record(db, kept.id, urgent=True, outcome=request.outcome or kept.outcome, **wording)
        set_anchors(db, kept.id, wording["text"], wording.get("files", kept.files))
    if is_the_agents(kept) or kept.triggers:  # or a standing rule of the user's would wait for them
        update_record(db, kept.id, triggers=triggers)
    for each in folded:
        # A source is founding only if the kept text may quote it, since forgetting it then takes the text.
        copy_sources(db, each.id, kept.id, founding=reworded)
        memories.fold_into(db, each.id, kept.id)
        change_state(db, each.id, State.SUPERSEDED, CAUSE, now, kept.id)
        audit(db, kept.id, "merged", CAUSE, each.id)
    add_sources(db, kept.id, sources, founding=reworded)
    memories.note_recall(db, kept.id, now)
    audit(db, kept.id, "augmented", CAUSE, sources[0].id)


def _wording(context: RequestContext, text: str) -> dict[str, Any]:
    files = files_named(text, context.caller.place.root)
    return {"text": text, "title": title_of(text), "files": files}
