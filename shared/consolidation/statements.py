"""From what people and agents said to memories."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import zip_longest

from ..embedding.encoders import Vectors
from ..learning.judge import Ground, Statement
from ..learning.judge.claims import EARLIER_TURNS
from ..learning.judge.detector import Setting, setting_after
from ..learning.judge.extraction import best_findings
from ..learning.judge.grading import Graded
from ..learning.novelty import only_waives, takes_back
from ..learning.vector_table import VectorTable
from ..memory.forgetting.quotations import words_forgotten_in
from ..memory.reconciling import COMPARED_CHARS, reconcile
from ..memory.retellings import gather_tellings, is_known
from ..memory.scopes import is_personal, make_personal, scopes_seen
from ..memory.stating import add_statement
from ..memory.worded import WORDED, attribute_late, is_withdrawn, join_wordings, was_passed_over
from ..model.events import AUTOMATED, ObservationType
from ..model.memory_types import NOTE
from ..model.records import Record, State
from ..store.audit import history_of
from ..store.columns import StoredRecord
from ..store.database import transaction
from ..store.memories import live_statements, mark_weighed, unweighed_memories
from ..store.records import get_stored, reword_record
from ..store.vectors import statement_vectors
from ..text.excerpt import FORGOTTEN_MARK
from .context import Consolidation
from .faults import try_alone
from .listening import Listener

WEIGHED_AT_ONCE = 50
TOLD_OFTEN = 2  # other sessions, whose word outweighs that of an agent which saved nothing


class StatementLearner:
    """Grades what was said, and weighs each new memory against the others. It lasts for one run."""

    def __init__(self, run: Consolidation) -> None:
        self._run, self.listener = run, Listener(run)
        self._vectors: dict[int, VectorTable] = {}  # each scope's memories, by id

    def learn(self, project: int, session: int, records: Sequence[Record], new: set[str]) -> None:
        """Makes memories and candidates of the statements in the session's `new` records."""
        run = self._run
        prompts = [(turn, setting) for turn, setting in _prompts_in(records) if turn.id in new]
        if prompts:
            with transaction(run.db):
                attribute_late(run.db, session, prompts[0][0].time.timestamp())
        for turn, found in self.listener.hear(project, session, prompts):
            for graded in found:
                self._keep_graded(project, session, turn, graded)
            run.progress()
        replies = [each for each in _final_replies(records) if each.id in new]
        findings = best_findings(run.judge, [each.text for each in replies], run.settings.judge_strictness)
        for reply, finding in zip(replies, findings, strict=True):
            if finding:
                [vector] = self._embed([finding.text])
                with transaction(run.db):
                    cause = f"stated by the agent, and judged {finding.verdict.score:.2f}"
                    if record_id := self._add(project, reply, finding, cause):
                        self._weigh(record_id, vector, is_new=True)

    def weigh_saved(self) -> bool:
        """Compares by meaning some memories that were saved or edited. Tells whether there were any."""
        run = self._run
        memories = unweighed_memories(run.db, WEIGHED_AT_ONCE)
        for memory, vector in zip(memories, self._embed([each.text for each in memories]), strict=True):
            weigh = partial(self._weigh_once, memory, vector)
            try_alone(run, f"memory {memory.id}", weigh, partial(mark_weighed, run.db, memory.seq))
        return bool(memories)

    def _keep_graded(self, project: int, session: int, turn: Record, graded: Graded) -> None:
        db = self._run.db
        [vector] = self._embed([graded.statement.text])
        with transaction(db):
            if self._stays_a_candidate(session, turn, graded) or self._waives_a_rule(project, turn, graded):
                graded = graded.as_candidate()
            cause = f"stated by the user, and {graded.ground or 'only a candidate'}"
            if is_withdrawn(db, turn, graded.statement.text):
                return
            if not (record_id := self._add(project, turn, graded.statement, cause)):
                return
            join_wordings(db, turn)
            self._weigh(record_id, vector, is_new=True)
            if graded.ground:
                gather_tellings(db, record_id, graded.retells, self._run.now)
        self.listener.keep(project, session, turn, record_id, graded.statement.text, vector)

    def _stays_a_candidate(self, session: int, turn: Record, graded: Graded) -> bool:
        """Tells whether a memory says it already, or the agent has had its say and knows better."""
        if graded.ground in (None, Ground.DECLARED):
            return False
        if graded.ground is Ground.REPEATED and is_known(self._run.db, graded.retells):
            return True
        return graded.told_elsewhere < TOLD_OFTEN and was_passed_over(self._run.db, session, turn)

    def _waives_a_rule(self, project: int, turn: Record, graded: Graded) -> bool:
        """Tells "no need to run the tests", typed once against a rule, which may be for this task alone."""
        db, text = self._run.db, graded.statement.text
        # The rule itself is so like its opposite that it passes for an earlier telling.
        is_loosely_retold = graded.ground is Ground.REPEATED and not graded.told_elsewhere
        if not (is_loosely_retold or (graded.ground is Ground.SURE and only_waives(text))):
            return False
        known = live_statements(db, scopes_seen(db, project, turn.author), turn.time.timestamp())
        return any(each.state is State.CURRENT and takes_back(text, each.text) for each in known)

    def _add(self, project: int, turn: Record, statement: Statement, cause: str) -> str | None:
        """Stores it, unless it has a forgotten statement's words that no person has typed anew since."""
        db = self._run.db
        typed_at = turn.time.timestamp() if turn.type == ObservationType.PROMPT else -math.inf
        if FORGOTTEN_MARK in statement.sentence + statement.text:
            return None
        if words_forgotten_in(db, project, turn.author).find(statement.text, typed_at):
            return None
        return add_statement(db, project, turn, statement, cause)

    def _weigh_once(self, memory: StoredRecord, vector: Vectors | None) -> None:
        run, kind = self._run, None
        if memory.type == NOTE and history_of(run.db, memory.id, WORDED):  # it has had no type yet
            kind = self.listener.grader.kind_of(memory.text)
        with transaction(run.db):
            if mark_weighed(run.db, memory.seq):
                if kind:
                    reword_record(run.db, memory.id, urgent=True, type=kind)
                    if memory.author and is_personal(kind, memory.text):
                        make_personal(run.db, memory.id, memory.author)
                self._weigh(memory.id, vector)

    def _weigh(self, record_id: str, vector: Vectors | None, *, is_new: bool = False) -> None:
        run, similarities, memory = self._run, {}, get_stored(self._run.db, record_id)
        if vector is not None:
            known = self._known(memory.project)
            known[record_id] = vector
            similarities = known.cosines(vector)
        done = reconcile(run.db, record_id, similarities, run.settings.restatement_similarity, run.now)
        if is_new and not done["reinforced"] and memory.state in (State.CURRENT, State.CANDIDATE):
            done["memories" if memory.state is State.CURRENT else "candidates"] += 1
        run.done.update(done)

    def _embed(self, texts: list[str]) -> Sequence[Vectors | None]:
        if not texts or not self._run.embedder:
            return [None] * len(texts)
        return list(self._run.embedder.documents([text[:COMPARED_CHARS] for text in texts]))

    def _known(self, project: int) -> VectorTable:
        """Returns the vectors of a scope's statements. One without a vector is still found by its words."""
        if project not in self._vectors and (embedder := self._run.embedder):
            self._vectors[project] = VectorTable(statement_vectors(self._run.db, project, embedder.identity))
        return self._vectors[project]


def _prompts_in(session: Sequence[Record]) -> Iterator[tuple[Record, Setting]]:
    """Yields what people typed, each with what came before it."""
    turns = [each for each in session if each.type in (ObservationType.PROMPT, ObservationType.REPLY)]
    for at, turn in enumerate(turns):
        if turn.type == ObservationType.PROMPT:
            yield (
                turn,
                setting_after([(each.type, each.text) for each in turns[max(0, at - EARLIER_TURNS) : at]]),
            )


def _final_replies(session: Sequence[Record]) -> Iterator[Record]:
    """Yields each reply that ends a turn of real work. Outside an agent's session one is advice or chat."""
    worked = False
    for record, following in zip_longest(session, session[1:]):
        if _opens_turn(record):
            worked = False
        elif record.type != ObservationType.REPLY:
            worked = True
        elif (not following or _opens_turn(following)) and (worked or record.agent != "conversation"):
            yield record


def _opens_turn(record: Record) -> bool:
    return record.type == ObservationType.PROMPT or AUTOMATED in record.metadata
