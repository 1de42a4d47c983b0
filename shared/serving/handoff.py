"""The hand-off's lines: what is open from the last work or, after a compaction, from this session's own."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ..learning.work import AGREED, Work
from ..model.hook_calls import DETACHED
from ..model.records import MODELS_SUMMARY, Record
from ..store.memories import DAY
from ..store.reading import servable
from ..text.frame import inert
from ..text.items import Item, age, item_of, within
from .context import AgentContext
from .last_work import PastWork, find_handoff
from .own_work import own_work
from .quoting import DetailedItem, Quoter, labelled

MOST_CHARS = 1_200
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
    after = found.worked_at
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
        which = "an earlier session" if stated or found.later else "last session"
        source = f"{which} on this branch" if found.elsewhere else which
        # Whichever matters less, open work here or the latest anywhere, is told in fewer words.
        brief = replace(quote, scale=quote.scale * _BRIEF_SHARE)
        mentioning = brief if last and last.work.is_open else quote
        if last and last.work.is_open:
            items.append(item(last, source, story_of(last.work, quote), _open(context, last, quote)))
        elif last and not stated:
            episode = episodes[last.session.id]
            is_reworded = episode and (episode.lasting or f"\n{MODELS_SUMMARY}: " in episode.text)
            told = item(last, source, story_of(last.work, brief if found.elsewhere else quote))
            items.append(summary(episode, source) if episode and is_reworded else told)
        if stated:
            items.append(summary(stated, "a later session" if items else "last session"))
        elif found.later:
            items.append(item(found.later, "a later session", story_of(found.later.work, mentioning)))
        if other := found.elsewhere:
            branch = other.session.branch or ""
            place = "a detached head" if branch == DETACHED else f"another branch, {quote.text(branch, 240)}"
            is_alone = not last or (not last.work.is_open and context.now - after > DAY)
            words = f"on {place}, {_mention(other.work, mentioning, is_alone=is_alone)}"
            items.append(item(other, "later work" if last else "last session", words))
        return items

    return wording


def story_of(work: Work, quote: Quoter) -> str:
    """Returns what was asked, committed and reported. Each verb claims only what its quotation shows."""
    goal = "" if work.is_goal_doubtful or work.goal == work.opening else work.goal
    is_opening_told = (work.goal == work.opening and not work.is_goal_doubtful) or not work.committed
    opening = work.opening if is_opening_told else ""
    asked = "later " * bool(opening) + ("agreed to" if goal.startswith(AGREED) else "was asked")
    is_steered = work.uncommitted and work.follow_up != work.unanswered
    parts = {
        "began with": quote.text(opening, 160 if goal else 280),
        asked: quote.text(goal.removeprefix(AGREED), 280),
        "then": quote.text(work.follow_up, 140) if is_steered else "",
        "committed": quote.text(work.committed, 160),
        "ended with" if work.ends_with_result else "reported": quote.text(work.result, 300),
    }
    return "; ".join(f"{verb} {words}" for verb, words in parts.items() if words)


def _mention(work: Work, quote: Quoter, *, is_alone: bool) -> str:
    """Returns a word on another branch's work. Only if it stands alone are its to-dos named."""
    story = story_of(replace(work, follow_up=""), quote)
    if not is_alone:
        return story + "; it is unfinished" * bool(work.todos or work.failing)
    left = {
        "still to do there": quote.list(work.todos, 2, 130),
        "failing there": quote.checks(work.failing[:1]),
    }
    return "; ".join([story, *labelled(left)])


def _open(context: AgentContext, past: PastWork, quote: Quoter) -> list[str]:
    work = past.work
    stopped = "It gave no last reply" + " yet" * past.is_live(context.now)
    asked = "" if work.unanswered == work.goal else quote.text(work.unanswered, 140)
    files = "Not committed" if past.is_verified else "Edited, and no commit seen since"
    return labelled(
        {
            "Still to do": quote.list(work.todos, 6, 130),
            "Failing": quote.checks(work.failing),
            "It asked, and had no answer": quote.text(work.question, 240),
            f"{stopped} to": asked,
            files: quote.list(work.uncommitted, 4, 120),
        }
    ) + ([f"{stopped}."] if work.is_cut_off and not asked else [])
