"""The hand-off that a prompt brings: that of the work on a pull request or an issue which it names."""

import re
from dataclasses import replace
from itertools import islice, takewhile

from ..learning.work import Work
from ..learning.work.subjects import subjects_of
from ..learning.work.summing_up import work_on
from ..learning.work.turns import WorkTurn, turns_of
from ..model.hook_calls import DETACHED
from ..model.records import Record
from ..store.memories import DAY
from ..store.reading import latest_work, servable
from ..store.reading.latest_work import SessionPlace
from ..text.items import Item, age
from .context import AgentContext
from .handoff import story_of
from .last_work import OPEN_DAYS, without_forgotten
from .quoting import Quoter
from .session_ends import FOR_HANDOFF, end_of

SESSIONS_SEARCHED = 20
SCALE = 0.75  # of the quotations

# With one digit, it is as likely to be an item of a list.
_NUMBERED = re.compile(
    r"(?:/(?:pull|issues|discussions|merge_requests)/|\b(?:PR|MR|issue|pull request) #?|\w/[\w.-]+#"
    r"|(?<![^\s(\[])#(?=\d{2,5}\b))(\d{2,7})(?!\w)",
    re.IGNORECASE,
)


def taken_up(context: AgentContext, prompt: str) -> list[Item]:
    """Returns a line on the person's last work on what the prompt names, whichever its branch or folder."""
    if context.subagent or not (named := _NUMBERED.search(prompt)):
        return []
    number = named[1]
    if not (session := _last_to_name(context, number)):
        return []
    work = _work_on(number, without_forgotten(context, end_of(context.db, session.id, FOR_HANDOFF).records))
    if not work or _is_told(context, session, work):
        return []
    quote = Quoter(context.forgotten.hidden, SCALE)
    branch = "" if session.branch in (DETACHED, context.branch) else quote.text(session.branch or "", 240)
    label = f"{work.sources[0].id}, {age(context.now - session.active_at)}, earlier work on #{number}"
    return [Item(work.sources[0], label, (f"on {branch}, " if branch else "") + story_of(work, quote))]


def _last_to_name(context: AgentContext, number: str) -> SessionPlace | None:
    """Returns the latest session that spoke of the number, unless this one has done so itself."""

    def names_it(session: int) -> bool:
        return number in _numbers_in(latest_work.talk_holding(context.db, session, number, context.now))

    if context.session and names_it(context.session):
        return None
    sessions = latest_work.latest_sessions(context.db, context.scopes[-1], context.author, context.session)
    recent = takewhile(lambda each: context.now - each.active_at < OPEN_DAYS * DAY, sessions)
    return next((each for each in islice(recent, SESSIONS_SEARCHED) if names_it(each.id)), None)


def _is_told(context: AgentContext, session: SessionPlace, work: Work) -> bool:
    episode = servable.episode_of(context.db, session.id)
    return any(each and each.id in context.served for each in (episode, *work.sources))


def _work_on(number: str, records: list[Record]) -> Work | None:
    """Returns the last real work that names the number, up to the last turn that does."""
    subjects = subjects_of(turns_of(records))
    for subject in reversed(subjects):
        naming = [at for at, turn in enumerate(subject, 1) if number in _numbers_in(_talk_of(turn))]
        # Of a turn's replies only the last is read, but with one subject any of them is about that.
        if naming or len(subjects) == 1:
            work = work_on([subject[: max(naming, default=None)]])
            if work.is_real:
                return replace(work, opening="", ends_with_result=False)
    return None


def _talk_of(turn: WorkTurn) -> list[str]:
    return [each.text for each in (turn.prompt, turn.last_reply) if each]


def _numbers_in(texts: list[str]) -> set[str]:
    return {number for text in texts for number in _NUMBERED.findall(text)}
