"""Finding the memory that a person takes back, where only one can be meant."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..learning.judge.typed import typed_paragraphs
from ..learning.novelty import Refers, TypedRetraction, coverage
from ..model.events import ObservationType
from ..model.injections import OPENINGS, Channel
from ..model.records import Record, State
from ..model.stance import Stance, stance_of
from ..store.columns import StoredRecord
from ..store.database import Database
from ..store.records import get_record, get_stored
from ..store.serves import injections_of
from ..store.sources import sources_of

MOSTLY = 0.6  # the share of one text's telling words that another must have to be about the same

_CITES_A_RULE = re.compile(
    r"\b(?:rule|memory|policy|convention|instruction|not allowed|you(?:'ve)? (?:said|told me|asked me))s?\b",
    re.IGNORECASE,
)
_REPORTS_WORK = re.compile(
    r"\b(?:done|fixed|removed|replaced|changed|updated|added|rewrote)\b", re.IGNORECASE
)
_REPLY_CHARS = 600  # of its end, which is what the person answers


@dataclass(frozen=True)
class Exchange:
    """What came just before a turn: the last thing that the person typed, and what the agent did with it."""

    prompt: Record | None
    since: Sequence[Record]
    is_first: bool  # nothing was typed before it

    @classmethod
    def ending(cls, records: Sequence[Record]) -> "Exchange":
        prompts = [at for at, each in enumerate(records) if each.type == ObservationType.PROMPT]
        if not prompts:
            return cls(None, records, is_first=True)
        return cls(records[prompts[-1]], records[prompts[-1] + 1 :], is_first=len(prompts) == 1)

    @property
    def reply(self) -> str:
        replies = [each.text for each in self.since if each.type == ObservationType.REPLY]
        return replies[-1][-_REPLY_CHARS:] if replies else ""

    @property
    def was_only_talk(self) -> bool:
        has_calls = any(each.type != ObservationType.REPLY for each in self.since)
        return not (has_calls or _REPORTS_WORK.search(self.reply))


def named_by(
    db: Database, retraction: TypedRetraction, memories: list[StoredRecord], before: Sequence[Record]
) -> list[StoredRecord]:
    """Returns the memory that a retraction describes, or several if they all say just that."""
    about = retraction.about
    matching = [each for each in memories if coverage(about, each.text) > MOSTLY]
    exact = [each for each in matching if coverage(each.text, about) > MOSTLY]
    if retraction.refers is Refers.LOOSELY:  # "forget about the tests" may only set a task aside
        return [each for each in exact if len(about.split()) > 2]
    if exact:
        return exact
    found = _only([each for each in matching if each.state is State.CURRENT] or matching)
    if found and retraction.refers is Refers.TO_WORDS:
        # Words about that from earlier in this session are nearer to hand than a memory from another.
        said = {
            each.id
            for each in before
            if each.type == ObservationType.PROMPT and coverage(about, each.text) == 1
        }
        return found if not said or said & set(sources_of(db, found[0].id)) else []
    return found


def pointed_at(
    db: Database, retraction: TypedRetraction, memories: list[StoredRecord], turn: Record, last: Exchange
) -> list[StoredRecord]:
    """Returns the one memory that "that" can mean: just cited by the agent, just stated or just served."""
    session = get_stored(db, turn.id).session
    if retraction.refers is Refers.TO_A_BAN:
        memories = [each for each in memories if stance_of(get_record(db, each.id)) is Stance.AVOID]
    stated = _stated_in(db, last, memories, session)
    if retraction.refers is not Refers.TO_A_RULE:
        # After work, "that's fine now" and "scratch that" are about the work.
        stated = [each for each in stated if last.was_only_talk and _was_said_last(each, last)]
    if stated or retraction.refers in (Refers.LOOSELY, Refers.TO_WORDS):
        return _only([each for each in stated if each.state is State.CURRENT] or stated)
    current = [each for each in memories if each.state is State.CURRENT]
    cites = _CITES_A_RULE.search(last.reply) and not _REPORTS_WORK.search(last.reply)
    if cited := [each for each in current if cites and coverage(each.text, last.reply) > MOSTLY]:
        return _only(cited)
    served = _just_served(db, session, turn, last, only_guards=retraction.refers is Refers.TO_A_BAN)
    return _only([each for each in current if each.id in served])


def _stated_in(
    db: Database, last: Exchange, memories: list[StoredRecord], session: int | None
) -> list[StoredRecord]:
    if not last.prompt:
        return []
    recent = [each for each in memories if each.stated_at >= last.prompt.time.timestamp()]
    saved = [each for each in recent if each.session == session and not sources_of(db, each.id)]
    return [each for each in recent if last.prompt.id in sources_of(db, each.id)] or saved


def _was_said_last(memory: StoredRecord, last: Exchange) -> bool:
    paragraphs = typed_paragraphs(last.prompt.text) if last.prompt else []
    sentences = [sentence for paragraph in paragraphs for sentence in paragraph]
    return bool(sentences) and coverage(sentences[-1], memory.text) > MOSTLY


def _just_served(
    db: Database, session: int | None, turn: Record, last: Exchange, *, only_guards: bool
) -> set[str]:
    """Returns what the last exchange brought. A start counts only until the agent has got to work."""
    since = last.prompt.time.timestamp() if last.prompt else 0
    # What a turn's own hook brought, the person had not seen.
    seen = [each for each in injections_of(db, session) if each.time < turn.time.timestamp() and each.records]
    recent = [each for each in seen if each.time >= since]
    if only_guards:
        recent = [each for each in recent if each.channel == Channel.GUARD]
    elif not recent and last.was_only_talk and last.is_first:
        recent = [each for each in seen if each.channel in OPENINGS]
    return {record for each in recent for record in each.records}


def _only(memories: list[StoredRecord]) -> list[StoredRecord]:
    return memories if len(memories) == 1 else []
