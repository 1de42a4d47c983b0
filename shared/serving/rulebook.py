"""What serving reads from the words of rules and candidates, kept in memory for as long as they stay."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING, Any

from ..learning import occasions
from ..learning.novelty import Relation, relate
from ..model.events import ToolCall
from ..model.memory_types import STATEMENT_TYPES
from ..model.records import GENERAL, OF_A_PERSON, Origin, Record, State
from ..model.stance import is_setup_fact, is_standing_rule
from ..store.database import Database
from ..store.reading import servable
from ..store.reading.tracked import TrackedRecord, tracked_by_seq
from ..text.analysis import query_words

if TYPE_CHECKING:
    from ..embedding.encoders import Vectors
    from ..search.evidence import Findings

MEMORIES, CANDIDATES = 400, 300  # the weightiest, and the most promising
COMPARED = 4  # of the rules that share the most words with a general one or a candidate

_URL = re.compile(r"\w+://\S+")
_SUBJECT = re.compile(
    r"(?:^|[,:;] |\bthat )((?:[\w-]+ ){1,4}?)"
    r"(?:is|are|must|should|ha(?:s|ve)|go(?:es)?|lives?|always|never)\b"
)


@dataclass(frozen=True, eq=False, kw_only=True)
class Entry:
    """A memory, and what its words say of when it applies."""

    record: TrackedRecord  # as it was when it was read; what is served comes from `Rulebook.records_of`
    words: dict[str, str]  # by term
    subject: frozenset[str]  # the terms of what it is about, as "prices" in "prices are in cents"
    kinds: frozenset[str]  # of the things that it names, as "package manager" of "pnpm"
    triggers: tuple[str, ...]  # derived
    opens: bool  # whether a start with enough room would hold it

    @property
    def is_candidate(self) -> bool:
        return self.record.state == State.CANDIDATE


def derived_triggers(record: Record) -> tuple[str, ...]:
    """Returns the triggers that a rule's or a person's words imply. Those that were set leave it none."""
    is_meant = record.origin in OF_A_PERSON or is_standing_rule(record) or is_setup_fact(record)
    if record.triggers or record.type not in STATEMENT_TYPES or not is_meant:
        return ()
    return occasions.triggers_in(record.text)


def rulebook_of(db: Database, scopes: list[int]) -> "Rulebook":
    """Returns the rulebook of these scopes, up to date. Like the connection, it belongs to one thread."""
    return _kept(db, tuple(scopes)).refreshed()


class Rulebook:
    def __init__(self, db: Database, scopes: list[int]) -> None:
        self._db, self._scopes = db, scopes
        self._version: object = None
        self._entries: dict[tuple[object, ...], Entry] = {}  # by `seq` and all that changes under one
        self._by_seq: dict[int, Entry] = {}
        self._vectors: dict[int, Vectors] = {}  # by `seq`
        self._model: str | None = None
        self._related: dict[int, list[tuple[TrackedRecord, Relation]]] = {}  # by `seq`
        self._by_word: defaultdict[str, list[Entry]] = defaultdict(list)
        self._by_trigger: defaultdict[str, list[Entry]] = defaultdict(list)

    def refreshed(self) -> "Rulebook":
        if (version := servable.last_change(self._db)) == self._version:
            return self
        rows = servable.statement_marks(self._db, self._scopes, MEMORIES, CANDIDATES)
        if set(rows) != self._entries.keys():
            self._read(rows)
        self._version = version
        return self

    def _read(self, rows: list[tuple[Any, ...]]) -> None:
        new = tracked_by_seq(self._db, (row[0] for row in rows if row not in self._entries))
        read = {record.seq: _entry(record) for record in new}
        self._entries = {row: self._entries.get(row) or read[row[0]] for row in rows}
        self._by_seq = {entry.record.seq: entry for entry in self._entries.values()}
        self._vectors = {row[0]: self._vectors[row[0]] for row in rows if row[0] in self._vectors}
        self._by_word, self._by_trigger, self._related = defaultdict(list), defaultdict(list), {}
        for entry in self._entries.values():
            for word in (*entry.words, *entry.kinds):
                self._by_word[word].append(entry)
            for trigger in entry.triggers:
                self._by_trigger[trigger].append(entry)

    def fired_by(self, call: ToolCall, folder: str | None) -> dict[Entry, list[str]]:
        """Returns the entries that apply to a call, each with the derived triggers that fire."""
        fired: dict[Entry, list[str]] = {}
        for trigger in occasions.firing(self._by_trigger, call, folder):
            for entry in self._by_trigger[trigger]:
                fired.setdefault(entry, []).append(trigger)
        return fired

    def records_of(self, entries: Iterable[Entry]) -> dict[Entry, TrackedRecord]:
        """Returns the entries' records as they are now. A new scrub may have changed a text in place."""
        by_seq = {each.record.seq: each for each in entries}
        found = {each.seq: each for each in tracked_by_seq(self._db, by_seq)} if by_seq else {}
        return {entry: found[seq] for seq, entry in by_seq.items() if seq in found}

    def entry_of(self, record: TrackedRecord) -> Entry:
        return self._by_seq.get(record.seq) or _entry(record)

    def near(self, words: set[str], triggers: set[str]) -> list[Entry]:
        """Returns the entries that have any of these terms, kinds or triggers."""
        found = [self._by_word.get(each, ()) for each in sorted(words)]
        found += [self._by_trigger.get(each, ()) for each in sorted(triggers)]
        return list(dict.fromkeys(entry for entries in found for entry in entries))

    def similarities(self, entries: list[Entry], findings: "Findings") -> dict[Entry, float]:
        """Returns the cosines to a prompt, as the gate measures them, of those entries that have a vector."""
        import numpy as np  # the dedup pool imports this module, and must not load it

        if findings.model != self._model:
            self._model, self._vectors = findings.model, {}
        if findings.vector is None or findings.centre is None:
            return {}
        missing = [entry.record.seq for entry in entries if entry.record.seq not in self._vectors]
        self._vectors |= _stored_vectors(self._db, missing)
        if not (entries := [entry for entry in entries if entry.record.seq in self._vectors]):
            return {}
        vectors = [self._vectors[each.record.seq] for each in entries]
        seen = np.array([findings.vector, *vectors]) - findings.centre
        seen /= np.linalg.norm(seen, axis=1, keepdims=True) + 1e-9
        return dict(zip(entries, (seen[1:] @ seen[0]).tolist(), strict=True))

    def prevailing(self, record: TrackedRecord, now: float) -> list[tuple[TrackedRecord, Relation]]:
        """Returns what restates or contradicts a general memory in the project, or a candidate anywhere."""
        if (related := self._related.get(record.seq)) is None:
            others = self._rivals_of(record)
            vectors = _stored_vectors(self._db, [each.seq for each in (record, *others) if others])
            related = [(each, _relation(each, record, vectors)) for each in others]
            if not others or len(vectors) > len(others):  # or a vector that is on its way may change it
                self._related[record.seq] = related
        decisive = (Relation.RESTATES, Relation.SUPERSEDES)
        return [(each, how) for each, how in related if how in decisive and not each.has_expired(now)]

    def _rivals_of(self, record: TrackedRecord) -> list[TrackedRecord]:
        ours = _entry(record)
        topics = (*ours.words, *ours.kinds)
        shared = Counter(entry for topic in topics for entry in self._by_word.get(topic, ()))
        rivals = (entry.record for entry, _ in shared.most_common() if _may_prevail(entry.record, record))
        return list(islice(rivals, COMPARED))


def words_in(text: str) -> dict[str, str]:
    """Returns the words that tell a text's topic, by term. All addresses look alike, so they are left out."""
    return query_words(_URL.sub("", text))


@lru_cache(maxsize=24)
def _kept(db: Database, scopes: tuple[int, ...]) -> Rulebook:
    return Rulebook(db, list(scopes))


_relate = lru_cache(maxsize=4_096)(relate)


def _stored_vectors(db: Database, seqs: list[int]) -> "dict[int, Vectors]":
    from ..store.vectors import vectors_by_seq  # it needs numpy too

    return vectors_by_seq(db, seqs) if seqs else {}


def _relation(later: TrackedRecord, earlier: TrackedRecord, vectors: "dict[int, Vectors]") -> Relation:
    has_both = later.seq in vectors and earlier.seq in vectors
    similarity = float(vectors[later.seq] @ vectors[earlier.seq]) if has_both else None
    return _relate(later.text, earlier.text, similarity)


def _may_prevail(rival: Record, record: Record) -> bool:
    if rival.state != State.CURRENT or rival.stale:
        return False
    outranked = rival.origin == Origin.AGENT and record.origin != Origin.AGENT
    return record.state == State.CANDIDATE or (rival.project != GENERAL and not outranked)


def _entry(record: TrackedRecord) -> Entry:
    text = record.text if len(record.text) <= occasions.READ_CHARS else ""
    subject = _SUBJECT.search(text.lower())
    return Entry(
        record=record,
        words=words_in(text),
        subject=frozenset(query_words(subject[1]) if subject else ()),
        kinds=occasions.kinds_of_things_in(text),
        triggers=derived_triggers(record),
        opens=record.state == State.CURRENT and (is_standing_rule(record) or is_setup_fact(record)),
    )
