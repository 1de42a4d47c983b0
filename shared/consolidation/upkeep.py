"""Automatic forgetting, which only archives unless pruning is switched on."""

from ..learning import retention
from ..memory.lifecycle import EXPIRED, change_state
from ..memory.vitality import vitality
from ..model.records import Kind, State
from ..store import ageing
from ..store.audit import audit
from ..store.database import transaction
from ..store.habits import delete_routines_with
from ..store.memories import DAY
from ..store.records import delete_record, set_state
from ..store.sources import remove_as_source
from .context import Consolidation

_PER_TRANSACTION = 200  # so that capture never waits long for the store


def fade_memories(run: Consolidation, project: int | None) -> None:
    """Archives the memories that have expired, and those whose retention has fallen too low."""
    db, settings = run.db, run.settings
    with transaction(db):
        for memory in ageing.fading_or_expired(db, project, run.aged_to):
            _, retained = vitality(db, memory, run.aged_to, settings)
            if memory.has_expired(run.aged_to):
                cause = EXPIRED if memory.state is State.CURRENT else "it expired as a candidate"
                change_state(db, memory.id, State.ARCHIVED, cause, run.archived_at)
                run.done["expired"] += 1
            elif retention.tier(retained, settings) == retention.EVICTABLE:
                cause = f"its retention fell to {retained:.2f}"
                change_state(db, memory.id, State.ARCHIVED, cause, run.archived_at)
                run.done["faded"] += 1


def archive_observations(run: Consolidation, project: int | None) -> None:
    """Archives old observations of little importance, and then whatever exceeds the size budget."""
    db, settings = run.db, run.settings
    _archive(
        run, ageing.unimportant_observations(db, project, run.aged_to - settings.archive_after_days * DAY)
    )
    if settings.size_budget_mb is not None and project is None:  # the budget is the whole store's
        _archive(run, ageing.observations_beyond(db, settings.size_budget_mb * 1e6))


def prune(run: Consolidation, project: int | None) -> None:
    """Deletes what has been archived for too long, if the user has asked for that."""
    if not run.settings.prune_archived:
        return
    db, before = run.db, run.aged_to - run.settings.prune_after_days * DAY
    while True:
        with transaction(db):
            if not (records := ageing.archived_before(db, project, before, _PER_TRANSACTION)):
                return
            for record in records:
                if record.kind is Kind.MEMORY:
                    audit(db, record.id, "pruned", "it was archived for too long")
                delete_routines_with(db, record.id)
                remove_as_source(db, record.id)
                delete_record(db, record.id)
        run.done["pruned"] += len(records)
        run.progress()


def _archive(run: Consolidation, ids: list[str]) -> None:
    for start in range(0, len(ids), _PER_TRANSACTION):
        with transaction(run.db):
            for record_id in ids[start : start + _PER_TRANSACTION]:
                run.done["archived"] += set_state(run.db, record_id, State.ARCHIVED, run.archived_at)
        run.progress()
