"""The hand-off's lines: what is open from the last work or, after a compaction, from this session's own."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ..learning.work import Work
from ..model.hook_calls import DETACHED
from ..model.records import MODELS_SUMMARY, Record
from ..store.reading import servable
from ..text.counts import counted
from ..text.frame import inert
from ..text.items import Item, age, item_of, within
from .context import AgentContext
from .last_work import PastWork, find_handoff
from .own_work import own_work
from .quoting import DetailedItem, Quoter, labelled

MOST_CHARS = 1_200
_AT_WORK_SECONDS = 120
_BRIEF_SHARE = 0.55
_SCALES = (1.0, 0.75, 0.55, 0.4, 0.25)


def handoff(context: AgentContext, chars: int) -> list[Item]:
    """Returns the items that tell where the work stands, within so many characters."""
    wording = own_work(context) if context.began else _last_work(context)
    chars = min(chars, MOST_CHARS)
    for scale in _SCALES:
        items = [each for each in wording(Quoter(context.forgotten.hidden, scale)) if each.words]
        if sum(len(each.line) + 1 for each in items) <= chars:
            return items
    first = items[0] if items else None
    while isinstance(first, DetailedItem) and first.details and len(first.line) >= chars:
        items[0] = first = replace(first, details=first.details[:-1])
    return within(items, chars)


def _last_work(context: AgentContext) -> Callable[[Quoter], list[Item]]:
    """Finds the last work, and returns a function that words its items at a given length."""
    found = find_handoff(context)
    last, project = found.last, context.scopes[-1]
    episodes = {
        past.session.id: servable.episode_of(context.db, past.session.id)
        for past in (last, found.later, found.elsewhere)
        if past
    }
    after = last.session.active_at if last else 0
    stated = servable.last_unobserved_episode(context.db, project, context.author, context.session, after)

    def item(past: PastWork, source: str, words: str, details: Sequence[str] = ()) -> Item:
        record = episodes[past.session.id] or past.work.sources[0]
        agent = [past.session.agent] if context.agent and past.session.agent != context.agent else []
        label = ", ".join([record.id, age(context.now - past.session.active_at), source, *map(inert, agent)])
        return DetailedItem(record, label, words, details=tuple(details))

    def summary(episode: Record, source: str) -> Item:
        return item_of(context.quotable(episode), context.now, source=source)

    def wording(quote: Quoter) -> list[Item]:
        items = []
        source = "last session on this branch" if found.elsewhere else "last session"
        # Whichever matters less, open work here or the latest anywhere, is told in fewer words.
        brief = replace(quote, scale=quote.scale * _BRIEF_SHARE)
        mentioning = brief if last and last.work.is_open else quote
        if last and last.work.is_open:
            items.append(item(last, source, _story(last.work, quote), _open(context, last, quote)))
        elif last and not stated:
            episode = episodes[last.session.id]
            is_reworded = episode and (episode.lasting or f"\n{MODELS_SUMMARY}: " in episode.text)
            told = item(last, source, _story(last.work, brief if found.elsewhere else quote))
            items.append(summary(episode, source) if episode and is_reworded else told)
        if stated:
            items.append(summary(stated, "a later session" if items else "last session"))
        elif found.later:
            items.append(item(found.later, "a later session", _mention(found.later.work, mentioning)))
        if other := found.elsewhere:
            branch = other.session.branch or ""
            place = "a detached head" if branch == DETACHED else f"another branch, {quote.text(branch, 240)}"
            items.append(
                item(
                    other,
                    "later work" if last else "last session",
                    f"on {place}, {_mention(other.work, mentioning)}",
                )
            )
        return items

    return wording


def _story(work: Work, quote: Quoter) -> str:
    parts = {
        "began with": quote.text(work.goal, 180),
        "then": quote.text(work.follow_up, 110) if work.is_open or not work.committed else "",
        "committed": quote.text(work.committed, 100),
        "ended with": quote.text(work.result, 170),
    }
    return "; ".join(f"{verb} {words}" for verb, words in parts.items() if words)


def _mention(work: Work, quote: Quoter) -> str:
    """Returns a word on work that is not handed over: what it was about, and whether it is finished."""
    story = _story(replace(work, follow_up="", result="" if work.committed else work.result), quote)
    next_step = work.left[0] if work.left and not (work.listed or work.uncommitted) else ""
    states = {
        f"it left {counted(len(work.todos), 'to-do')}": work.todos and not next_step,
        f"next it named {quote.text(next_step, 170)}": next_step,
        "a check was failing": work.failing,
        f"it asked {quote.text(work.question, 170)}": work.question,
    }
    return "; ".join(filter(None, (story, *(words for words, holds in states.items() if holds))))


def _open(context: AgentContext, past: PastWork, quote: Quoter) -> list[str]:
    work, session = past.work, past.session
    may_run = not session.has_ended and context.now - session.active_at < _AT_WORK_SECONDS
    stopped = "It was cut off, or is still at work" if may_run else "It was cut off"
    is_told = work.unanswered in (work.goal, work.follow_up)
    asked = "" if is_told else quote.text(work.unanswered, 140)
    files = "Not committed" if past.is_verified else "Edited, and no commit seen since"
    return labelled(
        {
            "Still to do": quote.list(work.todos, 6, 130),
            "Failing": quote.checks(work.failing),
            "It asked, and had no answer": quote.text(work.question, 240),
            f"{stopped}, after the prompt": asked,
            files: quote.list(work.uncommitted, 4, 120),
        }
    ) + ([f"{stopped}."] if work.is_cut_off and not asked else [])
