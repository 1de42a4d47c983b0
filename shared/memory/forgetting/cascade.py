"""What goes, what stays and what comes back when records are forgotten."""

import json
import sqlite3
import time
from collections import Counter
from dataclasses import dataclass, field

from ...learning.novelty import Relation, relate
from ...learning.wordings import fingerprints_of, passages
from ...model.errors import InvalidInput
from ...model.records import FIX, STATEMENT_TYPES, WORKFLOW, Kind, Origin, State
from ...store.database import Database, scalar
from ...store.memories import BY_AGENT, BY_USER, audit, change_state, has_faded
from ...store.records import delete_record
from ...store.restatements import index_again
from ...store.tombstones import is_purged, mark_forgotten, mark_purged, session_leader
from ..reconciling import COMPARED_CHARS, RESTATED_BY_USER, RESTATES
from ..succession import REPLACED, pass_on, settle_in_favour_of_the_later
from ..synthesis import CAUSE as SYNTHESISED
from .quotations import Retraction, cut_out, exchange_at
from .refounding import refound

_SPARED = "spared"  # an action in the audit trail
_ROW = "SELECT r.*, p.owner FROM records r JOIN projects p ON p.id = r.project"


def refuse_if_protected(record_id: str, *, guard: bool, pinned: bool) -> None:
    """Stops an agent's write that would change a guard or a pinned record."""
    if guard or pinned:
        raise InvalidInput(
            f"The user has {'made a guard of' if guard else 'pinned'} {record_id}, so only they can "
            "change it or what it came from, with `afterword edit`, `trigger` or `forget`."
        )


def _why_spared(done: str) -> str:
    return f"a source was {done}, and it stands without"


@dataclass(kw_only=True)
class Cascade:
    """One forget. Its fields from `gone` on tell what it did."""

    db: Database
    purge: bool
    by: str = BY_USER
    author: str | None = None
    wholesale: bool = False  # whole sessions or a project go, and nothing was said about any one statement

    gone: list[str] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)  # of what is gone, by kind
    memories: list[sqlite3.Row] = field(default_factory=list)  # those that are gone, as they were
    sources_of: dict[str, list[str]] = field(default_factory=dict)  # what each of those quoted
    restored: list[str] = field(default_factory=list)
    spared: list[str] = field(default_factory=list)
    heirs: list[str] = field(default_factory=list)  # those that took over the marks of a rival in the review
    cut: list[str] = field(default_factory=list)

    _retractions: list[Retraction] = field(default_factory=list)
    _unfounded: dict[str, str] = field(default_factory=dict)  # each memory that lost a source that it quotes
    _weakened: set[str] = field(default_factory=set)  # those that lost other evidence

    def run(self, ids: list[str]) -> None:
        named = []
        for row in filter(None, map(self._row, ids)):
            if row["kind"] == Kind.MEMORY:
                named.append(row["id"])
            else:
                self._remove_evidence(row)
        for row in filter(None, map(self._row, named)):
            self._forget_memory(row)
        self._follow_through()

    def revisit_spared(self) -> None:
        """Judges again the memories that a plain forget spared, once their source has been purged."""
        rows = self.db.execute(
            "SELECT record, cause, other, max(id) FROM audit WHERE action = ? GROUP BY record", (_SPARED,)
        )
        for memory, cause, source, _ in rows.fetchall():
            if cause == _why_spared("forgotten") and is_purged(self.db, source):
                self._unfounded[memory] = source
        self._follow_through()

    def _follow_through(self) -> None:
        while self._unfounded:
            # Restatements go first, so that none which is going itself takes the place of its memory.
            rows = sorted(
                filter(None, map(self._row, self._unfounded)), key=lambda row: not row["replaced_by"]
            )
            sources, self._unfounded = self._unfounded, {}
            self._weakened -= sources.keys()
            for row in filter(None, (self._row(each["id"]) for each in rows)):
                self._judge_without_source(row, sources[row["id"]])
        for row in filter(None, map(self._row, sorted(self._weakened))):
            if row["type"] == FIX:
                refound(self.db, row, purge=self.purge)
        for retraction in self._retractions:
            self.cut += cut_out(self.db, retraction, purge=self.purge)
        self._weakened, self._retractions = set(), []
        for row in filter(None, map(self._row, self.cut)):
            self._refuse_agent(row)

    def is_anothers(self, row: sqlite3.Row) -> bool:
        return row["owner"] not in (None, self.author)

    def rows(self, ids: list[str]) -> list[sqlite3.Row]:
        """Gives those of the records that are still there and that the author may see."""
        return [row for row in map(self._row, dict.fromkeys(ids)) if row and not self.is_anothers(row)]

    def _remove_evidence(self, row: sqlite3.Row) -> None:
        """The session's episode and habits may quote an observation. Consolidation makes them anew."""
        db, session = self.db, row["session"]
        self._delete(row)
        if row["kind"] != Kind.OBSERVATION:
            return
        query = f"{_ROW} WHERE r.id = (SELECT episode FROM sessions WHERE id = ?)"
        if episode := db.execute(query, (session,)).fetchone():
            self._delete(episode, row["id"], takes_lessons=self.wholesale)
            db.execute("UPDATE sessions SET episode = NULL WHERE id = ?", (session,))
        db.execute("DELETE FROM habits WHERE session = ?", (session,))
        db.execute("UPDATE sessions SET unlearned = unlearned + 1 WHERE id = ?", (session,))

    def _forget_memory(self, row: sqlite3.Row) -> None:
        """Removes a memory that was named."""
        self._refuse_agent(row)
        if self.wholesale:
            self._remove_memory(row, None)
            return
        may_hand_over = self.by == BY_USER and not self.purge
        if may_hand_over and (heir := settle_in_favour_of_the_later(self.db, row["id"], leaving=True)):
            self.heirs.append(heir)
        self._remove_memory(row, None)
        if row["type"] in STATEMENT_TYPES and not row["replaced_by"]:
            for echo in filter(None, map(self._row, self._echoes(row))):
                self._remove_memory(echo, row["id"], "it repeats a memory that was")

    def _judge_without_source(self, row: sqlite3.Row, source: str) -> None:
        """Keeps a memory that has lost a source which it quotes, if anything else speaks for it."""
        if self.is_anothers(row) and not self.purge:
            self._spare(row, source)
            return
        self._refuse_agent(row)
        rewritten = row["type"] in (FIX, WORKFLOW) and refound(self.db, row, purge=self.purge)
        if rewritten or self._stands_by_itself(row):
            self._spare(row, source)
            return
        heir = None if self._is_restatement(row) else self._promote_restatement(row)
        if heir or not (self.wholesale and not self.purge and self._has_other_backing(row)):
            self._remove_memory(row, source, "its source was", outlived=bool(heir), is_derived=True)
        else:
            self._spare(row, source)

    def _spare(self, row: sqlite3.Row, source: str) -> None:
        audit(self.db, row["id"], _SPARED, _why_spared(self._done), source)
        self.spared.append(row["id"])

    @property
    def _done(self) -> str:
        return "purged" if self.purge else "forgotten"

    def _stands_by_itself(self, row: sqlite3.Row) -> bool:
        """Tells whether the user saved it too. A purge spares only the very words that they saved."""
        if row["origin"] != Origin.SAVED or not self.purge:
            return bool(row["origin"] == Origin.SAVED)
        saved_verbatim = """SELECT count(*) FROM audit WHERE record = ? AND cause = ?
            AND action = 'reinforced' AND other NOT IN (SELECT id FROM records)
            AND other NOT IN (SELECT record FROM audit WHERE action IN ('forgotten', 'purged', 'pruned'))"""
        return self.wholesale and bool(scalar(self.db, saved_verbatim, row["id"], RESTATED_BY_USER))

    def _has_other_backing(self, row: sqlite3.Row) -> bool:
        """Tells whether another session bears it out, or the user has vouched for it."""
        query = """SELECT EXISTS (SELECT 1 FROM sources WHERE record = ?)
            OR EXISTS (SELECT 1 FROM audit WHERE record = ? AND cause = ?
            AND action IN ('confirmed', 'edited', 'made a guard', 'pinned'))"""
        return not row["replaced_by"] and bool(scalar(self.db, query, row["id"], row["id"], BY_USER))

    def _promote_restatement(self, going: sqlite3.Row) -> str | None:
        """Puts what another session said in the place of a memory, the user's words before the agent's."""
        db, now = self.db, time.time()
        said_again = [each for each in self._replaced_by(going) if not self._was_reversed(each, going)]
        if not said_again:
            return None
        heir = min(
            said_again, key=lambda each: (each["origin"] != Origin.SAVED, each["origin"] == Origin.AGENT)
        )
        if heir["origin"] == Origin.AGENT and (going["guard"] or going["pinned"]):
            return None
        state, successor = State(going["state"]), going["replaced_by"]
        rejected = state is State.ARCHIVED and not has_faded(db, going["id"])
        change_state(
            db, heir["id"], state, BY_USER if rejected else "the memory that stood for it is gone", now
        )
        db.execute(
            """UPDATE records SET lasting = :lasting, stated_at = :stated_at, count = max(1, :count - 1),
            replaced_by = :replaced_by WHERE id = :heir""",
            dict(going) | {"heir": heir["id"]},
        )
        if successor:
            audit(db, successor, REPLACED, "it took over from a memory that is gone", heir["id"])
        pass_on(db, going, heir["id"])
        db.execute(
            "INSERT OR IGNORE INTO sources SELECT ?, source, 0, time FROM sources WHERE record = ?",
            (heir["id"], going["id"]),
        )
        self._move_under(going, heir["id"])
        self.spared.append(heir["id"])
        return str(heir["id"])

    def _remove_memory(
        self,
        row: sqlite3.Row,
        because_of: str | None,
        reason: str = "",
        *,
        outlived: bool = False,
        is_derived: bool = False,
    ) -> None:
        """Takes a memory's mere restatements with it, and brings back what it had replaced."""
        if is_derived and self._is_restatement(row):
            self._move_under(row, row["replaced_by"])
            outlived = True
        while restated := [each for each in self._replaced_by(row) if not self._was_reversed(each, row)]:
            self._remove_memory(restated[0], row["id"], "it restates a memory that was")
        if row["replaced_by"] and self._row(row["replaced_by"]):
            self._move_under(row, row["replaced_by"])
        for earlier in self._replaced_by(row):
            self._bring_back(earlier)
        if row["type"] in STATEMENT_TYPES and not (self.wholesale or outlived):
            self._retractions.append(self._retraction_of(row, spares_prompts=is_derived))
        audit(self.db, row["id"], self._done, f"{reason} {self._done}" if reason else self.by, because_of)
        self._delete(row, because_of)
        index_again(self.db, row["replaced_by"])

    def _bring_back(self, row: sqlite3.Row) -> None:
        now = time.time()
        if row["expires_at"] and row["expires_at"] <= now:
            change_state(self.db, row["id"], State.ARCHIVED, "it expired", now)
            self.db.execute("UPDATE records SET replaced_by = NULL WHERE id = ?", (row["id"],))
            return
        change_state(self.db, row["id"], State.CURRENT, "what replaced it is gone", now)
        # Something that was said meanwhile may contradict it too.
        self.db.execute(
            "UPDATE records SET unweighed = ?, replaced_by = NULL WHERE id = ?",
            (row["type"] in STATEMENT_TYPES, row["id"]),
        )
        self.restored.append(row["id"])

    def _move_under(self, going: sqlite3.Row, successor: str) -> None:
        for each in self._replaced_by(going):
            if self._was_reversed(each, going):
                audit(self.db, successor, REPLACED, "it took over from a memory that is gone", each["id"])
        self.db.execute("UPDATE records SET replaced_by = ? WHERE replaced_by = ?", (successor, going["id"]))
        index_again(self.db, successor)

    def _replaced_by(self, row: sqlite3.Row) -> list[sqlite3.Row]:
        return self.db.execute(f"{_ROW} WHERE replaced_by = ? ORDER BY seq", (row["id"],)).fetchall()

    def _is_restatement(self, row: sqlite3.Row) -> bool:
        successor = self._row(row["replaced_by"])
        return bool(successor and not self._was_reversed(row, successor))

    def _was_reversed(self, earlier: sqlite3.Row, later: sqlite3.Row) -> bool:
        """Tells a memory that was replaced from one that was folded in. An import may say neither."""
        last = self.db.execute(
            """SELECT action, cause FROM audit WHERE (record = :earlier AND action = 'superseded')
            OR (record = :later AND action = :replaced AND other = :earlier) ORDER BY time DESC, id DESC""",
            {"earlier": earlier["id"], "later": later["id"], "replaced": REPLACED},
        ).fetchone()
        if last and last["action"] != REPLACED and last["cause"] in (RESTATES, SYNTHESISED):
            return False
        if max(earlier["chars"], later["chars"]) > COMPARED_CHARS:
            return bool(earlier["text"] != later["text"])
        return relate(later["text"], earlier["text"], None) is not Relation.RESTATES

    def _echoes(self, row: sqlite3.Row) -> list[str]:
        """Finds the memories that say the same and were never folded in, and an agent's that quote it."""
        words = fingerprints_of(row["text"])
        others = self.db.execute(
            """SELECT id, text, origin FROM records WHERE kind = 'memory' AND project = :project
            AND type IN (SELECT value FROM json_each(:types)) AND NOT (pinned OR guard)
            AND (speaker IS :speaker OR origin = :agent) AND metadata = :metadata
            AND (:purge OR (state != 'superseded' AND origin != :saved))""",
            dict(row)
            | {"types": json.dumps(STATEMENT_TYPES), "purge": self.purge}
            | {"agent": Origin.AGENT, "saved": Origin.SAVED},
        )

        def repeats(text: str, origin: str) -> bool:
            if origin == Origin.AGENT:
                return {each.fingerprint for each in passages(text, words)} == words
            return fingerprints_of(text) == words and relate(text, row["text"], None) is Relation.RESTATES

        return [
            each
            for each, text, origin in others
            if words and each not in self.restored and repeats(text, origin)
        ]

    def _retraction_of(self, row: sqlite3.Row, *, spares_prompts: bool) -> Retraction:
        db = self.db
        versions = db.execute("SELECT text FROM versions WHERE record = ?", (row["id"],))
        sources = set(self._founding_sources(row))
        return Retraction(
            id=row["id"],
            scope=row["project"],
            wordings=[row["text"], *(text for (text,) in versions)],
            sources=sources,
            answers=exchange_at(db, row["session"], row["time"]),
            spares_prompts=spares_prompts,
        )

    def _founding_sources(self, row: sqlite3.Row) -> list[str]:
        rows = self.db.execute("SELECT source FROM sources WHERE record = ? AND founding", (row["id"],))
        return [source for (source,) in rows]

    def _delete(self, row: sqlite3.Row, because_of: str | None = None, *, takes_lessons: bool = True) -> None:
        db, record_id, is_memory = self.db, row["id"], row["kind"] == Kind.MEMORY
        self._refuse_agent(row)
        derived = db.execute(
            """SELECT record, founding FROM sources JOIN records r ON r.id = record
            WHERE source = ? AND +r.kind = 'memory'""",
            (record_id,),
        )
        for memory, founding in derived.fetchall():
            if founding and takes_lessons:
                self._unfounded.setdefault(memory, record_id)
            else:
                self._weakened.add(memory)
        quoted = self._founding_sources(row) if is_memory else []
        if self.purge:
            mark_purged(db, record_id, row["project"])
        else:
            session = [session_leader(db, row["session"])] if row["session"] and not is_memory else []
            mark_forgotten(db, record_id, row["project"], filter(None, [because_of, *session, *quoted]))
        db.execute("DELETE FROM sources WHERE source = ?", (record_id,))
        delete_record(db, record_id)
        self.gone.append(record_id)
        self.counts[row["kind"]] += 1
        if is_memory:
            self.memories.append(row)
            self.sources_of[record_id] = quoted

    def _refuse_agent(self, row: sqlite3.Row) -> None:
        if self.by == BY_AGENT:
            refuse_if_protected(row["id"], guard=row["guard"], pinned=row["pinned"])

    def _row(self, record_id: str | None) -> sqlite3.Row | None:
        row: sqlite3.Row | None = self.db.execute(f"{_ROW} WHERE r.id = ?", (record_id,)).fetchone()
        return row
