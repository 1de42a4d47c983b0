"""Cutting a forgotten statement out of the prompts, replies and episodes that quote it.

After a plain forget the uncut text stays as the record's earlier version, which is neither searched nor
served. A purge keeps no such version, and reaches what tools printed too.
"""

import json
import math
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial

from ...learning.episodes import episode_of
from ...learning.judge.candidates import typed_candidates
from ...learning.judge.replies import reply_candidates
from ...learning.wordings import Span, may_repeat, paraphrases, verbatim, without
from ...model import identity
from ...model.events import ObservationType
from ...model.records import Kind
from ...store.authors import visible_from
from ...store.database import Database, get_meta, set_meta
from ...store.forgotten_words import ForgottenWords, keep_fingerprints, kept_fingerprints
from ...store.memories import BY_AGENT, BY_USER, audit
from ...store.projects import GENERAL_ID, Project
from ...store.records import observations_of, reword_record
from ...store.tombstones import buried_in, is_purged, mark_forgotten
from ...text.compress import title_of
from ...text.excerpt import one_line

CUT = "cut"  # an action in the audit trail

_WHY_CUT = "it quoted a memory that was forgotten"
_RECOVERED_KEY = "fingerprints_recovered"  # in `meta`
_QUOTING = """SELECT r.*, coalesce(r.author, s.author) AS whose FROM records r
    LEFT JOIN sessions s ON s.id = r.session WHERE r.kind IN ('observation', 'episode')"""
_TALK = "(r.tool IS NULL OR r.type = 'subagent')"

Finder = Callable[[str], Iterable[Span]]


@dataclass(frozen=True, kw_only=True)
class Retraction:
    """A statement that was forgotten."""

    id: str
    scope: int
    wordings: list[str]
    sources: set[str] = field(default_factory=set)  # the turns that it was learned from
    answers: set[str] = field(default_factory=set)  # the other turns of the exchanges in which it was said
    spares_prompts: bool = False


def exchange_at(db: Database, session: int | None, when: float) -> set[str]:
    """Gives the ids of the last prompt up to that time, and of the replies before the next prompt."""
    prompts = "FROM records WHERE session = :session AND type = 'prompt'"
    rows = db.execute(
        f"""SELECT id FROM records WHERE session = :session AND type IN ('prompt', 'reply')
        AND time >= coalesce((SELECT max(time) {prompts} AND time <= :when), :when)
        AND time < coalesce((SELECT min(time) {prompts} AND time > :when), 9e99)""",
        {"session": session, "when": when},
    )
    return {each for (each,) in rows}


def cut_out(db: Database, retraction: Retraction, *, purge: bool) -> list[str]:
    """Cuts a statement out of all that quotes it, and gives the ids of the records that changed."""
    if not retraction.spares_prompts:
        keep_fingerprints(db, retraction.id, retraction.scope, retraction.wordings)
    words_in, changed = cache(partial(words_forgotten_in, db)), []
    named = retraction.sources | retraction.answers

    def may_quote(row: sqlite3.Row) -> bool:
        if retraction.spares_prompts and row["type"] == ObservationType.PROMPT:
            return False
        whole = " ".join([row["text"], row["left_out"], *(_versions(db, row).values() if purge else ())])
        return row["id"] in named or any(may_repeat(whole, each) for each in retraction.wordings)

    for row in list(filter(may_quote, _within_reach(db, retraction.scope, tools_too=purge))):
        find = partial(_quotations, retraction, row, words_in(row["project"], row["whose"]))
        changed += _cut(db, row["id"], find, retraction.id, purge=purge)
    return changed + _sum_up_again(db, changed, retraction.id)


def cut_arrivals(db: Database, ids: list[str]) -> list[str]:
    """Cuts forgotten words out of observations that were stored after the forget, and gives their ids."""
    words_in, changed = cache(partial(words_forgotten_in, db)), []
    chosen = f"{_QUOTING} AND {_TALK} AND r.id IN (SELECT value FROM json_each(?))"
    for row in db.execute(chosen, (json.dumps(ids),)).fetchall():
        words = words_in(row["project"], row["whose"])
        for memory in set(words.find(row["text"], _typed_at(row)).values()):
            find = partial(_spans_of, memory, row, words)
            changed += _cut(db, row["id"], find, memory, purge=is_purged(db, memory))
    return changed


def erase_purged_words(db: Database, skipped: Iterable[str] = ()) -> list[str]:
    """Erases what still quotes a purged statement that is known only by its fingerprints.

    That is one that was forgotten first and purged later, or any in a copy of the store that was given
    the tombstones. That reads whole projects, so `skipped` names those that are erased already. It gives
    the ids of the records that changed.
    """
    changed = []
    cuts = db.execute("SELECT record, time, other FROM audit WHERE action = ?", (CUT,)).fetchall()
    for record_id, when, memory in cuts:
        uncut = "DELETE FROM versions WHERE record = ? AND replaced_at <= ?"
        if is_purged(db, memory) and db.execute(uncut, (record_id, when)).rowcount:
            changed.append(record_id)
    words_in = cache(partial(words_forgotten_in, db))
    purged = purged_statements(db).keys() - set(skipped)
    for scope in {scope for memory, scope in purged_statements(db).items() if memory in purged}:
        quoting = [
            (row, memory)
            for row in _within_reach(db, scope, tools_too=True)
            for text in (row["text"], *_versions(db, row).values())
            for memory in set(words_in(row["project"], row["whose"]).find(text, _typed_at(row)).values())
            if memory in purged
        ]
        for row, memory in quoting:
            find = partial(_spans_of, memory, row, words_in(row["project"], row["whose"]))
            cut = _cut(db, row["id"], find, memory, purge=True)
            changed += cut + _sum_up_again(db, cut, memory)
    return list(dict.fromkeys(changed))


def purged_statements(db: Database) -> dict[str, int]:
    """Gives the scope of each purged memory that has fingerprints, by its id."""
    return {memory: scope for _, scope, memory in kept_fingerprints(db) if is_purged(db, memory)}


def recover_fingerprints(db: Database) -> None:
    """Finds once, in their sources, the wordings of the statements that store format 2 forgot."""
    if get_meta(db, _RECOVERED_KEY):
        return
    set_meta(db, _RECOVERED_KEY, "1")
    rows = db.execute(
        """SELECT gone.record, turn.id, turn.type, turn.text FROM audit gone
        JOIN audit made ON made.record = gone.record AND made.action = 'created'
        JOIN records turn ON turn.id = made.other AND turn.type IN ('prompt', 'reply')
        WHERE gone.action IN ('forgotten', 'purged') AND gone.cause IN (?, ?)
        AND gone.record NOT IN (SELECT id FROM records)""",
        (BY_USER, BY_AGENT),
    )
    for memory, turn, type_, text in rows.fetchall():
        candidates = (reply_candidates if type_ == ObservationType.REPLY else typed_candidates)(text)
        said = [c.text for c in candidates if identity.record_id("statement", turn, c.sentence) == memory]
        if (scope := buried_in(db, memory)) is None:
            continue
        if not is_purged(db, memory):  # asked first, since more rows would read as signs of a purge
            mark_forgotten(db, memory, scope, [turn])
        keep_fingerprints(db, memory, scope, said)


def words_forgotten_in(db: Database, project: int, author: str | None) -> ForgottenWords:
    """Gives what is forgotten for this author's turns in this project."""
    return ForgottenWords(db, visible_from(db, Project(project, ""), author))


def _within_reach(db: Database, scope: int, *, tools_too: bool) -> Iterator[sqlite3.Row]:
    """Gives the records that a scope's statements bear on: a personal one only on its owner's."""
    project, owner = db.execute("SELECT project, owner FROM scopes WHERE id = ?", (scope,)).fetchone()
    return db.execute(
        f"""{_QUOTING} AND (:project = {GENERAL_ID} OR r.project = :project) AND (:tools_too OR {_TALK})
        AND (:owner IS NULL OR whose = :owner)""",
        {"project": project, "owner": owner, "tools_too": tools_too},
    )


def _quotations(retraction: Retraction, row: sqlite3.Row, words: ForgottenWords, text: str) -> list[Span]:
    spans = [span for span, memory in words.find(text).items() if memory == retraction.id]
    is_source = row["id"] in retraction.sources
    in_answer = row["id"] in retraction.answers and not is_source
    for wording in retraction.wordings:
        if is_source or len(wording.split()) > 2:
            spans += [span for span in verbatim(text, wording) if words.is_apart(text, span)]
        if in_answer or row["type"] == ObservationType.REPLY:
            found = paraphrases(text, wording, in_answer=in_answer)
            spans += [span for span in found if words.is_apart(text, span)]
    return spans


def _spans_of(memory: str, row: sqlite3.Row, words: ForgottenWords, text: str) -> list[Span]:
    return [span for span, each in words.find(text, _typed_at(row)).items() if each == memory]


def _typed_at(row: sqlite3.Row) -> float:
    return float(row["time"] if row["type"] == ObservationType.PROMPT else -math.inf)


def _versions(db: Database, row: sqlite3.Row) -> dict[int, str]:
    return dict(db.execute("SELECT rowid, text FROM versions WHERE record = ?", (row["id"],)).fetchall())


def _cut(db: Database, record_id: str, find: Finder, memory: str, *, purge: bool) -> list[str]:
    """Cuts one record, and gives a list that holds its id if it changed."""
    row = db.execute("SELECT * FROM records WHERE id = ?", (record_id,)).fetchone()

    def cut(text: str) -> str:
        return without(text, find(text))

    for version, text in _versions(db, row).items() if purge else ():
        db.execute("UPDATE versions SET text = ? WHERE rowid = ?", (cut(text), version))
    if (text := cut(row["text"])) == row["text"] and not (purge and find(row["left_out"])):
        return []
    if not purge and (row["kind"] == Kind.OBSERVATION or row["lasting"]):
        db.execute("INSERT INTO versions VALUES (?, ?, ?)", (record_id, row["text"], time.time()))
    command = row["command"] and cut(row["command"])
    if command != row["command"]:
        title = one_line(command, len(row["title"]))
    else:  # a title that was taken from the text may end in the middle of the words
        title = cut(row["title"]) if row["tool"] else title_of(text.removeprefix("Goal: "))
    files = [file for file in json.loads(row["files"]) if file in text or file not in row["text"]]
    wording = {"text": text, "title": title, "command": command, "left_out": cut(row["left_out"])}
    reword_record(db, record_id, urgent=True, files=files, **wording)
    audit(db, record_id, CUT, _WHY_CUT, memory)
    return [record_id]


def _sum_up_again(db: Database, cut: list[str], memory: str) -> list[str]:
    """Writes the episodes of the cut records anew, since they quote pieces that are too short to know."""
    rows = db.execute(
        """SELECT id, session, text FROM records WHERE NOT lasting AND id IN (SELECT episode FROM sessions s
        JOIN records r ON r.session = s.id WHERE r.id IN (SELECT value FROM json_each(?)))""",
        (json.dumps(cut),),
    )
    changed = []
    for record_id, session, text in rows.fetchall():
        episode = episode_of(list(observations_of(db, session).values()))
        if episode and episode.text != text:
            reword_record(db, record_id, urgent=True, title=episode.title, text=episode.text)
            audit(db, record_id, CUT, _WHY_CUT, memory)
            changed.append(record_id)
    return changed
