"""Cutting a forgotten statement out of the prompts, replies and episodes that quote it.

After a plain forget the uncut text stays as the record's earlier version, which is neither searched nor
served. A purge keeps no such version, and reaches what tools printed too.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, partial

from ...learning.episodes import episode_of, without_summary
from ...learning.judge.claims import claims_in
from ...learning.judge.replies import findings_in
from ...learning.wordings import Span, may_repeat, paraphrases, verbatim, without
from ...model import identity
from ...model.events import ObservationType
from ...model.records import Kind
from ...store.audit import audit, history_of
from ...store.columns import StoredRecord
from ...store.database import Database, get_meta, set_meta
from ...store.forgetting import quoting
from ...store.forgetting.finding import entries_with
from ...store.forgetting.quoting import Quotable
from ...store.memories import add_version, versions_of
from ...store.projects import Project
from ...store.records import find_stored, get_stored, is_stored, observations_of, reword_record
from ...store.sources import sources_of
from ...store.tombstones import buried_in, is_purged, keep_fingerprints, kept_fingerprints, mark_forgotten
from ...text.commit_messages import subject_of
from ...text.compress import title_of
from ...text.excerpt import one_line
from ..lifecycle import BY_AGENT, BY_USER
from ..scopes import visible_from
from .forgotten_words import ForgottenWords

CUT = "cut"  # an action in the audit trail

_WHY_CUT = "it quoted a memory that was forgotten"
_RECOVERED_KEY = "fingerprints_recovered"  # in `meta`

Finder = Callable[[str], Iterable[Span]]


@dataclass(frozen=True, kw_only=True)
class Retraction:
    """A statement that was forgotten."""

    id: str
    scope: int
    wordings: list[str]
    sources: set[str]  # the turns that it was learned from
    answers: set[str]  # the other turns of the exchanges in which it was said
    spares_prompts: bool


def retraction_of(db: Database, memory: StoredRecord, *, spares_prompts: bool) -> Retraction:
    """Reads what cutting a statement needs. It must be called before the statement is deleted."""
    return Retraction(
        id=memory.id,
        scope=memory.project,
        wordings=quoting.text_and_versions(db, memory.id),
        sources=set(sources_of(db, memory.id, only_founding=True)),
        answers=quoting.exchange_at(db, memory.session, memory.time),
        spares_prompts=spares_prompts,
    )


def cut_out(db: Database, retraction: Retraction, *, purge: bool) -> list[str]:
    """Cuts a statement out of all that quotes it, and returns the ids of the records that changed."""
    if not retraction.spares_prompts:
        keep_fingerprints(db, retraction.id, retraction.scope, retraction.wordings)
    words_in, changed = cache(partial(words_forgotten_in, db)), []
    named = retraction.sources | retraction.answers

    def may_quote(row: Quotable) -> bool:
        if retraction.spares_prompts and row.type == ObservationType.PROMPT:
            return False
        whole = " ".join([row.text, row.left_out, *(versions_of(db, row.id) if purge else ())])
        return row.id in named or any(may_repeat(whole, each) for each in retraction.wordings)

    for row in list(filter(may_quote, quoting.quotables_under(db, retraction.scope, tools_too=purge))):
        find = partial(_quotations, retraction, row, words_in(row.project, row.whose))
        changed += _cut(db, row.id, find, retraction.id, purge=purge)
    changed += _sum_up_again(db, changed, retraction.id)
    return changed + _drop_summaries(db, [*changed, *retraction.sources], retraction.id)


def cut_arrivals(db: Database, ids: list[str]) -> list[str]:
    """Cuts forgotten words out of observations that were stored after the forget, and returns their ids."""
    words_in, changed = cache(partial(words_forgotten_in, db)), []
    for row in quoting.talk_among(db, ids):
        words = words_in(row.project, row.whose)
        for memory in set(words.find(row.text, _typed_at(row)).values()):
            find = partial(_spans_of, memory, row, words)
            changed += _cut(db, row.id, find, memory, purge=is_purged(db, memory))
    return changed


def erase_purged_words(db: Database, skipped: Iterable[str] = ()) -> list[str]:
    """Erases what still quotes a purged statement that is known only by its fingerprints.

    That is one that was forgotten first and purged later, or any in a copy of the store that was given
    the tombstones. This reads whole projects, so `skipped` names the statements that are erased already.
    It returns the ids of the records that changed.
    """
    changed = []
    for cutting in entries_with(db, CUT):  # the uncut text was kept as a version
        was_purged = cutting.other and is_purged(db, cutting.other)
        if was_purged and quoting.delete_versions(db, cutting.record, cutting.time):
            changed.append(cutting.record)
    words_in = cache(partial(words_forgotten_in, db))
    scopes = purged_statements(db)
    purged = scopes.keys() - set(skipped)
    for scope in {scopes[memory] for memory in purged}:
        quotations = [
            (row, memory)
            for row in quoting.quotables_under(db, scope, tools_too=True)
            for text in (row.text, *versions_of(db, row.id))
            for memory in set(words_in(row.project, row.whose).find(text, _typed_at(row)).values())
            if memory in purged
        ]
        for row, memory in quotations:
            find = partial(_spans_of, memory, row, words_in(row.project, row.whose))
            cut = _cut(db, row.id, find, memory, purge=True)
            changed += cut + _sum_up_again(db, cut, memory) + _drop_summaries(db, cut, memory)
    return list(dict.fromkeys(changed))


def purged_statements(db: Database) -> dict[str, int]:
    """Returns the scope of each purged memory that has fingerprints, by its id."""
    return {memory: scope for _, scope, memory in kept_fingerprints(db) if is_purged(db, memory)}


def recover_fingerprints(db: Database) -> None:
    """Finds once, in their sources, the wordings of the statements that store format 2 forgot."""
    if get_meta(db, _RECOVERED_KEY):
        return
    set_meta(db, _RECOVERED_KEY, "1")
    for gone in entries_with(db, "forgotten", "purged"):
        if gone.cause in (BY_USER, BY_AGENT) and not is_stored(db, gone.record):
            for made in history_of(db, gone.record, "created"):
                _recover_from(db, gone.record, find_stored(db, made.other))


def _recover_from(db: Database, memory: str, turn: StoredRecord | None) -> None:
    scope = buried_in(db, memory)
    if scope is None or not turn or turn.type not in (ObservationType.PROMPT, ObservationType.REPLY):
        return
    if turn.type == ObservationType.REPLY:
        texts = {each: each for each in findings_in(turn.text)}
    else:
        texts = {each.sentence: each.text for each in claims_in(turn.text)}
    said = [texts[each] for each in texts if identity.record_id("statement", turn.id, each) == memory]
    if not is_purged(db, memory):  # asked first, since more rows would read as signs of a purge
        mark_forgotten(db, memory, scope, [turn.id])
    keep_fingerprints(db, memory, scope, said)


def words_forgotten_in(db: Database, project: int, author: str | None) -> ForgottenWords:
    """Returns what is forgotten for this author's turns in this project."""
    return ForgottenWords(db, visible_from(db, Project(project, ""), author))


def _quotations(retraction: Retraction, row: Quotable, words: ForgottenWords, text: str) -> list[Span]:
    spans = [span for span, memory in words.find(text).items() if memory == retraction.id]
    is_source = row.id in retraction.sources
    in_answer = row.id in retraction.answers and not is_source
    for wording in retraction.wordings:
        if is_source or len(wording.split()) > 2:
            spans += [span for span in verbatim(text, wording) if words.is_apart(text, span)]
        if in_answer or row.type == ObservationType.REPLY:
            found = paraphrases(text, wording, in_answer=in_answer)
            spans += [span for span in found if words.is_apart(text, span)]
    return spans


def _spans_of(memory: str, row: Quotable, words: ForgottenWords, text: str) -> list[Span]:
    return [span for span, each in words.find(text, _typed_at(row)).items() if each == memory]


def _typed_at(row: Quotable) -> float:
    return row.time if row.type == ObservationType.PROMPT else -math.inf


def _cut(db: Database, record_id: str, find: Finder, memory: str, *, purge: bool) -> list[str]:
    """Cuts one record, and returns a list that holds its id if it changed."""
    record = get_stored(db, record_id)

    def cut(text: str) -> str:
        return without(text, find(text))

    if purge:
        quoting.rewrite_versions(db, record_id, cut)
    if (text := cut(record.text)) == record.text and not (purge and find(record.left_out)):
        return []
    if not purge and (record.kind is Kind.OBSERVATION or record.lasting):
        add_version(db, record_id, record.text)
    command = record.command and cut(record.command)
    if command != record.command:
        title = one_line(command or "", len(record.title))
    elif record.type == ObservationType.COMMIT:
        title = subject_of(text)
    else:  # a title that was taken from the text may end in the middle of the words
        title = cut(record.title) if record.tool else title_of(text.removeprefix("Goal: "))
    files = [file for file in record.files if file in text or file not in record.text]
    wording = {"text": text, "title": title, "command": command, "left_out": cut(record.left_out)}
    reword_record(db, record_id, urgent=True, files=files, **wording)
    audit(db, record_id, CUT, _WHY_CUT, memory)
    return [record_id]


def _sum_up_again(db: Database, cut: list[str], memory: str) -> list[str]:
    """Writes the episodes of the cut records anew, since they quote parts that are too short to recognise."""
    changed = []
    for stored in [each for each in quoting.episodes_over(db, cut) if not each.lasting]:
        episode = episode_of(list(observations_of(db, stored.session).values()))
        if episode and episode.text != stored.text:
            reword_record(db, stored.id, urgent=True, title=episode.title, text=episode.text)
            audit(db, stored.id, CUT, _WHY_CUT, memory)
            changed.append(stored.id)
    return changed


def _drop_summaries(db: Database, records: list[str], memory: str) -> list[str]:
    """Takes a model's summaries out of these records' episodes, since they may say it in other words."""
    changed = []
    for stored in quoting.episodes_over(db, records):
        quoting.rewrite_versions(db, stored.id, without_summary)
        if (text := without_summary(stored.text)) != stored.text and not history_of(db, stored.id, "edited"):
            reword_record(db, stored.id, urgent=True, text=text)
            audit(db, stored.id, CUT, _WHY_CUT, memory)
            changed.append(stored.id)
    return changed
