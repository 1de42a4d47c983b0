"""Taking to `general` what a person says of all their projects, or asks for in several of them."""

import time
from collections.abc import Sequence

from ..learning import reach
from ..learning.judge.typed import typed_paragraphs
from ..learning.novelty import Relation, relate, says_alike
from ..memory.reconciling import COMPARED_CHARS
from ..memory.rescoping import fold_in, foldable_statements, is_foldable, move_to_general
from ..memory.scopes import is_general, scopes_seen
from ..memory.stating import make_current, statement_of
from ..model.events import ObservationType
from ..model.memory_types import RULE
from ..model.records import Origin, Record, State
from ..store.authors import project_of_scope
from ..store.columns import StoredRecord
from ..store.database import Database, transaction
from ..store.forgetting.finding import memories_derived_from
from ..store.memories import live_statements
from ..store.projects import GENERAL_ID
from ..store.records import find_stored, get_stored
from .context import Consolidation

SAID_OF_ALL, TOLD_IN_SEVERAL = "it was said of every project", "it was told in several projects"  # causes


def generalise(run: Consolidation, project: int, session: Sequence[Record], new: set[str]) -> None:
    """Looks at what the session's `new` turns stated."""
    turns = [each for each in session if each.type == ObservationType.PROMPT]
    for earlier, turn in zip([None, *turns], turns, strict=False):
        if turn.id not in new:
            continue
        sentences = [each for paragraph in typed_paragraphs(turn.text) for each in paragraph]
        for at, sentence in enumerate(sentences):
            if len(sentence) <= COMPARED_CHARS and reach.says_everywhere(sentence):
                with transaction(run.db):
                    _widen(run, _meant(run.db, project, turn, sentences[: at + 1], earlier), turn)
        for record_id in memories_derived_from(run.db, turn.id):
            _join_other_projects(run, record_id, turn.author)
        run.progress()


def _meant(
    db: Database, project: int, turn: Record, sentences: list[str], earlier: Record | None
) -> StoredRecord | None:
    """Returns the statement that is said to hold everywhere by the last of these sentences."""
    if not reach.only_extends(sentences[-1]):
        sentence = sentences[-1]
    elif len(sentences) > 1:
        sentence = sentences[-2]
    else:
        derived = [get_stored(db, each) for each in memories_derived_from(db, earlier.id)] if earlier else []
        stated = [each for each in derived if each.state is State.CURRENT]
        return stated[0] if len(stated) == 1 else None
    # "Bump the version in all my repos" is an errand.
    is_rule = reach.declares_a_rule(sentence) or reach.forbids(sentence)
    said = statement_of(db, project, turn, sentence, RULE if is_rule else None, SAID_OF_ALL)
    return said if said and (is_rule or said.state is State.CURRENT) else None


def _widen(run: Consolidation, memory: StoredRecord | None, turn: Record) -> None:
    if memory and memory.origin in (Origin.STATED, Origin.SAVED) and memory.author == turn.author:
        make_current(run.db, memory, RULE, SAID_OF_ALL, run.now)
        run.done["generalised"] += move_to_general(
            run.db, get_stored(run.db, memory.id), turn.author, SAID_OF_ALL
        )


def _join_other_projects(run: Consolidation, record_id: str, author: str | None) -> None:
    """Folds a statement into the general memory that says the same, or makes one of a habit's tellings."""
    db = run.db
    said = find_stored(db, record_id)
    if not said or said.state not in (State.CURRENT, State.CANDIDATE) or not is_foldable(db, said, author):
        return
    others = live_statements(db, scopes_seen(db, GENERAL_ID, author), time.time())
    others = [
        each
        for each in others
        if each.state is State.CURRENT and each.origin != Origin.AGENT and not each.expires_at
    ]
    if reach.is_personal_habit(said.text):
        others += [each for each in foldable_statements(db, author) if reach.is_personal_habit(each.text)]
    alike = _alike(
        run, said, [each for each in others if each.speaker == said.speaker and each.id != said.id]
    )
    with transaction(db):
        if any(find_stored(db, each.id) != each for each in (said, *alike)):
            return  # it was changed or forgotten while the vectors were made
        tellings = [said, *(each for each in alike if not is_general(db, each))]
        if general := next((each for each in alike if is_general(db, each)), None):
            fold_in(db, general.id, tellings)
        elif _is_told_often_enough(db, tellings):
            kept = min(tellings, key=lambda each: (each.state is not State.CURRENT, each.time))
            make_current(db, kept, RULE, TOLD_IN_SEVERAL, run.now)
            fold_in(db, kept.id, [each for each in tellings if each is not kept])
            run.done["generalised"] += move_to_general(db, get_stored(db, kept.id), author, TOLD_IN_SEVERAL)


def _alike(run: Consolidation, said: StoredRecord, others: list[StoredRecord]) -> list[StoredRecord]:
    """Returns those that say the same. Only habits, which name nothing, may differ in their words."""
    others = [each for each in others if len(each.text) <= COMPARED_CHARS]
    same = [each for each in others if relate(said.text, each.text, None) is Relation.RESTATES]
    habits = [each for each in others if each not in same and reach.is_personal_habit(each.text)]
    if not (run.embedder and habits and reach.is_personal_habit(said.text)):
        return same
    ours, *theirs = run.embedder.documents([each.text for each in (said, *habits)])
    pairs = zip(habits, theirs, strict=True)
    return same + [each for each, vector in pairs if says_alike(said.text, each.text, float(ours @ vector))]


def _is_told_often_enough(db: Database, tellings: list[StoredRecord]) -> bool:
    any_is_current = any(each.state is State.CURRENT for each in tellings)
    needed = reach.projects_needed([each.text for each in tellings], any_is_current=any_is_current)
    return len({project_of_scope(db, each.project) for each in tellings}) >= needed
