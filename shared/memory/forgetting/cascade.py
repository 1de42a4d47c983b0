"""Deciding what goes, what stays and what comes back when records are forgotten."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from ...learning.closeness import SHARED, shared_words
from ...model.events import ObservationType
from ...model.memory_types import FIX, STATEMENT_TYPES, WORKFLOW
from ...model.records import Kind, Origin, State
from ...store.audit import audit, history_of
from ...store.columns import StoredRecord
from ...store.database import Database
from ...store.forgetting.finding import entries_with, memories_derived_from, session_episode
from ...store.habits import delete_habits
from ...store.memories import index_again
from ...store.records import delete_record, find_stored, is_stored, predecessors_of
from ...store.sessions import mark_unlearned, set_episode
from ...store.sources import remove_as_source, sources_of
from ...store.tombstones import is_purged, mark_forgotten, mark_purged, session_leader
from ..commits.traces import leave_traces
from ..context import RequestContext
from ..lifecycle import BY_AGENT, BY_USER
from ..permissions import check_may_change
from ..reconciling import RESTATED_BY_USER
from ..rewordings import take_back_rewordings
from ..succession import QUALIFIED, settle_in_favour_of_the_later
from . import lineage
from .quotations import Retraction, cut_out, retraction_of
from .refounding import refound

SPARED = "spared"  # an action in the audit trail
_VOUCHING = ("confirmed", "edited", "made a guard", "pinned")  # the actions by which the user backs a memory


def _why_spared(done: str) -> str:
    return f"a source was {done}, and it stands without"


@dataclass(kw_only=True)
class Cascade:
    """One forget, followed through all that it affects. The fields from `gone` on tell what it did."""

    db: Database
    purge: bool
    context: RequestContext | None = None  # None when a restore repeats a forget that was allowed before
    wholesale: bool = False  # whole sessions or a project go, and nothing was said about any one statement

    gone: list[str] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)  # of what is gone, by kind
    memories: list[StoredRecord] = field(default_factory=list)  # those that are gone, as they were
    quoted_by: dict[str, list[str]] = field(default_factory=dict)  # the founding sources of each of those
    restored: list[str] = field(default_factory=list)
    spared: list[str] = field(default_factory=list)
    heirs: list[str] = field(default_factory=list)  # those that took over the marks of a rival in the review
    cut: list[str] = field(default_factory=list)

    _retractions: list[Retraction] = field(default_factory=list)
    _unfounded: dict[str, str] = field(default_factory=dict)  # each memory that lost a source that it quotes
    _weakened: set[str] = field(default_factory=set)  # those that lost other evidence

    def run(self, ids: list[str]) -> None:
        """Forgets these records, the memories among them last."""
        memories = []
        for record in self._still_stored(ids):
            if record.kind is Kind.MEMORY:
                memories.append(record.id)
            else:
                self._remove_evidence(record)
        for memory in self._still_stored(memories):
            self._forget_memory(memory)
        self._follow_through()

    def revisit_spared(self) -> None:
        """Judges again the memories that a plain forget spared, once their source has been purged."""
        latest = {entry.record: entry for entry in entries_with(self.db, SPARED)}
        for memory, entry in sorted(latest.items()):
            if entry.cause == _why_spared("forgotten") and entry.other and is_purged(self.db, entry.other):
                self._unfounded[memory] = entry.other
        self._follow_through()

    def is_anothers(self, record: StoredRecord) -> bool:
        """Tells whether the record is in another author's personal scope."""
        return record.owner not in (None, self.context and self.context.caller.author)

    def visible(self, ids: list[str]) -> list[StoredRecord]:
        """Returns those of the records that are still there and that the author may see."""
        return [record for record in self._still_stored(dict.fromkeys(ids)) if not self.is_anothers(record)]

    def _follow_through(self) -> None:
        while self._unfounded:
            sources, self._unfounded = self._unfounded, {}
            self._weakened -= sources.keys()
            # Restatements go first, so that none which is going itself takes the place of its memory.
            ordered = sorted(self._still_stored(sources), key=lambda each: not each.replaced_by)
            for memory in self._still_stored(each.id for each in ordered):
                self._judge_without_source(memory, sources[memory.id])
        for memory in self._still_stored(sorted(self._weakened)):
            if memory.type == FIX:
                self._check(memory)
                refound(self.db, memory, purge=self.purge)
            else:
                take_back_rewordings(self.db, memory.id, set(self.gone), purge=self.purge)
        for retraction in self._retractions:
            cut = cut_out(self.db, retraction, purge=self.purge)
            self.cut += cut
            for record in self._still_stored(cut):
                # A quotation counts as part of its statement, in whichever project it was repeated.
                self._check(replace(record, project=retraction.scope))
        self._weakened, self._retractions = set(), []

    def _remove_evidence(self, record: StoredRecord) -> None:
        """Removes a record that is no memory, and the episode and habits that may quote an observation."""
        db, session = self.db, record.session
        self._delete(record)
        if record.kind is not Kind.OBSERVATION or not session:
            return
        if episode := session_episode(db, session):
            self._delete(episode, record.id, takes_lessons=self.wholesale)
            set_episode(db, session, None)
        delete_habits(db, session)
        mark_unlearned(db, session)  # so that consolidation makes both anew

    def _forget_memory(self, memory: StoredRecord) -> None:
        """Removes a memory that was named."""
        self._check(memory)
        if self.wholesale:
            self._remove_memory(memory, None)
            return
        may_hand_over = self._by == BY_USER and not self.purge
        if may_hand_over and (heir := settle_in_favour_of_the_later(self.db, memory.id, leaving=True)):
            self.heirs.append(heir)
        self._remove_memory(memory, None)
        if memory.type in STATEMENT_TYPES and not memory.replaced_by:
            echoes = lineage.echoes_of(self.db, memory, purge=self.purge)
            for echo in self._still_stored([each for each in echoes if each not in self.restored]):
                self._remove_memory(echo, memory.id, "it repeats a memory that was")

    def _judge_without_source(self, memory: StoredRecord, source: str) -> None:
        """Keeps a memory that has lost a source which it quotes, if anything else speaks for it."""
        db = self.db
        if self.is_anothers(memory) and not self.purge:
            self._spare(memory, source)
            return
        self._check(memory)
        rewritten = memory.type in (FIX, WORKFLOW) and refound(db, memory, purge=self.purge)
        if rewritten or self._was_saved_too(memory):
            self._spare(memory, source)
            return
        heir = None if lineage.is_restatement(db, memory) else lineage.promote_restatement(db, memory)
        if heir:
            self._check(heir)
            self.spared.append(heir.id)
        if not heir and self.wholesale and not self.purge and self._has_other_backing(memory):
            self._spare(memory, source)
        else:
            self._remove_memory(memory, source, "its source was", outlived=bool(heir), is_derived=True)

    def _spare(self, memory: StoredRecord, source: str) -> None:
        audit(self.db, memory.id, SPARED, _why_spared(self._done), source)
        self.spared.append(memory.id)

    @property
    def _by(self) -> str:
        return BY_AGENT if self.context and self.context.caller.is_agent else BY_USER

    @property
    def _done(self) -> str:
        return "purged" if self.purge else "forgotten"

    def _was_saved_too(self, memory: StoredRecord) -> bool:
        """Tells whether the user also saved it. A purge spares only the very words that they saved."""
        if memory.origin != Origin.SAVED or not self.purge:
            return memory.origin == Origin.SAVED
        db = self.db
        reinforced = history_of(db, memory.id, "reinforced")
        saves = [each.other for each in reinforced if each.cause == RESTATED_BY_USER]
        # A save in the same words never became a record of its own.
        return self.wholesale and any(
            not is_stored(db, save) and not history_of(db, save, "forgotten", "purged", "pruned")
            for save in filter(None, saves)
        )

    def _has_other_backing(self, memory: StoredRecord) -> bool:
        """Tells whether another session bears it out, or the user has vouched for it."""
        vouched = any(each.cause == BY_USER for each in history_of(self.db, memory.id, *_VOUCHING))
        # A rule and its exception each bear out only their half.
        is_borne_out = sources_of(self.db, memory.id) and not history_of(self.db, memory.id, QUALIFIED)
        return not memory.replaced_by and (vouched or bool(is_borne_out))

    def _remove_memory(
        self,
        memory: StoredRecord,
        because_of: str | None,
        reason: str = "",
        *,
        outlived: bool = False,  # another memory goes on saying the same
        is_derived: bool = False,  # it goes only because its source did
    ) -> None:
        """Removes a memory with its mere restatements, and brings back what it had replaced."""
        db, successor = self.db, memory.replaced_by
        if is_derived and successor and lineage.is_restatement(db, memory):
            lineage.hand_predecessors_to(db, memory, successor)
            outlived = True
        while restatements := lineage.restatements_of(db, memory):
            self._remove_memory(restatements[0], memory.id, "it restates a memory that was")
        if successor and is_stored(db, successor):
            lineage.hand_predecessors_to(db, memory, successor)
        for earlier in predecessors_of(db, memory.id):
            self._check(earlier)
            if lineage.reinstate(db, earlier):
                self.restored.append(earlier.id)
        if memory.type in STATEMENT_TYPES and not (self.wholesale or outlived):
            self._retractions.append(retraction_of(db, memory, spares_prompts=is_derived))
            if not is_derived:
                self._delete_candidates_of(self._retractions[-1])
        audit(db, memory.id, self._done, f"{reason} {self._done}" if reason else self._by, because_of)
        self._delete(memory, because_of)
        index_again(db, successor)

    def _delete_candidates_of(self, retraction: Retraction) -> None:
        """Deletes the candidates that say the same in the exchange in which a statement was saved."""
        derived = {each for turn in retraction.answers for each in memories_derived_from(self.db, turn)}
        for candidate in filter(
            None, (find_stored(self.db, each) for each in sorted(derived - {retraction.id}))
        ):
            says_it = any(shared_words(candidate.text, each) > SHARED for each in retraction.wordings)
            if candidate.state is State.CANDIDATE and says_it:
                audit(self.db, candidate.id, self._done, f"its wording was {self._done}", retraction.id)
                self._delete(candidate, retraction.id)

    def _delete(
        self, record: StoredRecord, because_of: str | None = None, *, takes_lessons: bool = True
    ) -> None:
        """Deletes and buries one record, and notes the memories that lose it as a source."""
        db, is_memory = self.db, record.kind is Kind.MEMORY
        self._check(record)
        if record.type == ObservationType.COMMIT:
            leave_traces(db, record)
        for memory, founding in memories_derived_from(db, record.id).items():
            if founding and takes_lessons:
                self._unfounded.setdefault(memory, record.id)
            else:
                self._weakened.add(memory)
        quoted = sources_of(db, record.id, only_founding=True) if is_memory else []
        if self.purge:
            mark_purged(db, record.id, record.project)
        else:
            session = session_leader(db, record.session) if record.session and not is_memory else None
            mark_forgotten(db, record.id, record.project, filter(None, [because_of, session, *quoted]))
        remove_as_source(db, record.id)
        delete_record(db, record.id)
        self.gone.append(record.id)
        self.counts[record.kind] += 1
        if is_memory:
            self.memories.append(record)
            self.quoted_by[record.id] = quoted

    def _check(self, record: StoredRecord) -> None:
        """Raises if the caller may not change the record. A document's sections go with their project."""
        if self.context and not (self.wholesale and record.kind is Kind.DOCUMENT):
            check_may_change(self.context, record)

    def _still_stored(self, ids: Iterable[str]) -> Iterator[StoredRecord]:
        """Reads each record only when its turn comes, since an earlier one may take it along or change it."""
        return filter(None, (find_stored(self.db, each) for each in ids))
