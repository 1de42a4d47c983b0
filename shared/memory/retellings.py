"""Statements that say the same in other words, and so are one memory with several tellings."""

from ..learning.novelty import Relation, relate
from ..model.records import State
from ..store.database import Database
from ..store.records import find_stored
from ..store.sources import copy_sources
from .lifecycle import change_state, reinforce
from .reconciling import RESTATED_BY_USER, RESTATES


def is_known(db: Database, retold: list[str]) -> bool:
    """Tells whether one of these statements is a current memory already."""
    return any((memory := find_stored(db, each)) and memory.state is State.CURRENT for each in retold)


def gather_tellings(db: Database, record_id: str, retold: list[str], now: float) -> None:
    """Folds into a current memory the candidates that told the same before it."""
    memory = find_stored(db, record_id)
    for each in retold if memory and memory.state is State.CURRENT else ():
        earlier = find_stored(db, each)
        if not (
            memory and earlier and earlier.state is State.CANDIDATE and earlier.project == memory.project
        ):
            continue
        if relate(memory.text, earlier.text, None) in (Relation.RESTATES, Relation.UNRELATED):
            copy_sources(db, earlier.id, memory.id)
            reinforce(db, memory.id, RESTATED_BY_USER, earlier.id, now, lasting=False)
            change_state(db, earlier.id, State.SUPERSEDED, RESTATES, now, memory.id)
