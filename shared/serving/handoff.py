"""The hand-off's lines: what is open from the last work or, after a compaction, from this session's own."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ..learning.judge.standalone import is_question
from ..learning.work import FailingCheck, Work, constraints_in
from ..model.events import ObservationType
from ..model.hook_calls import DETACHED
from ..model.records import MODELS_SUMMARY, Record, State
from ..store.reading import latest_work, servable
from ..text.counts import counted
from ..text.excerpt import FORGOTTEN_MARK, one_line
from ..text.frame import inert
from ..text.items import Item, age, item_of, within
from .context import AgentContext
from .last_work import PastWork, find_handoff, read_end
from .session_ends import FOR_COMPACTION

MOST_CHARS = 1_200
OWN_EDITS_READ = 200
_AT_WORK_SECONDS = 120
_BRIEF_SHARE = 0.55
_SCALES = (1.0, 0.75, 0.55, 0.4, 0.25)


@dataclass(frozen=True)
class DetailedItem(Item):
    """An item with further lines under its own."""

    details: tuple[str, ...] = ()

    @cached_property
    def line(self) -> str:
        return "\n  ".join([f"- [{self.label}] {inert(self.words)}", *map(inert, self.details)])


@dataclass(frozen=True)
class Quoter:
    """Quotes texts and lists, at some share of their full length."""

    hidden: Callable[[str], str]
    scale: float

    def text(self, text: str, chars: int) -> str:
        """Returns the quotation, or nothing if no word of it is left."""
        kept = one_line(self.hidden(text), max(40, int(chars * self.scale)))
        return json.dumps(kept, ensure_ascii=False) if kept.replace(FORGOTTEN_MARK, "").strip(" .!") else ""

    def list(self, texts: Sequence[str], most: int, chars: int) -> str:
        shown = max(2, round(most * self.scale))
        quoted = filter(None, (self.text(each, chars) for each in texts[:shown]))
        return ", ".join(quoted) + (f" and {len(texts) - shown} more" if len(texts) > shown else "")

    def checks(self, failing: Sequence[FailingCheck]) -> str:
        return "; ".join(
            " with ".join(filter(None, (self.text(each.command, 100), self.text(each.error, 140))))
            + (", not run since later changes" if each.is_edited_since else "")
            for each in failing[: max(1, round(len(failing) * self.scale))]
        )


def handoff(context: AgentContext, chars: int) -> list[Item]:
    """Returns the items that tell where the work stands, within so many characters."""
    wording = _own_work(context) if context.began else _last_work(context)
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
    return _labelled(
        {
            "Still to do": quote.list(work.todos, 6, 130),
            "Failing": quote.checks(work.failing),
            "It asked, and had no answer": quote.text(work.question, 240),
            f"{stopped}, after the prompt": asked,
            files: quote.list(work.uncommitted, 4, 120),
        }
    ) + ([f"{stopped}."] if work.is_cut_off and not asked else [])


def _own_work(context: AgentContext) -> Callable[[Quoter], list[Item]]:
    if not context.session:
        return lambda _: []
    work, records = read_end(context, context.session, FOR_COMPACTION)
    files = latest_work.files_edited_in(context.db, context.session, OWN_EDITS_READ)
    constraints = _constraints(context, [each for each in records if each.type == ObservationType.PROMPT])

    def wording(quote: Quoter) -> list[Item]:
        if not work.sources:
            return []
        goal = quote.text(work.goal, 260)
        follow_up = quote.text(work.follow_up, 160)
        is_told = work.unanswered in (work.goal, work.follow_up)
        details = {
            "The user's conditions, the latest first": quote.list(constraints, 8, 200),
            "Last asked": "" if is_told else quote.text(work.unanswered, 160),
            "Still to do": quote.list(work.todos, 6, 110),
            "Failing": quote.checks(work.failing),
            "Files edited": quote.list(files, 8, 120),
        }
        words = f"its goal is {goal or 'not known'}" + (f"; then {follow_up}" if follow_up else "")
        label = f"{work.sources[0].id}, this session before the compaction"
        return [DetailedItem(work.sources[0], label, words, details=tuple(_labelled(details)))]

    return wording


def _constraints(context: AgentContext, prompts: list[Record]) -> list[str]:
    """Returns what the person asked to keep to, the latest first, but for what was replaced or put away."""
    stated = latest_work.statements_from(context.db, [each.id for each in prompts])
    found: list[str] = []
    for prompt in reversed(prompts):
        own = [(state, text) for turn, state, text in stated if turn == prompt.id]
        over = [text for state, text in own if state in (State.SUPERSEDED, State.ARCHIVED)]
        candidates = [text for state, text in own if state == State.CANDIDATE and not is_question(text)]
        for words in (*constraints_in(context.forgotten.hidden(prompt.text)), *candidates):
            if not any(words in each or each in words for each in (*over, *found)):
                found.append(words)
    return found


def _labelled(parts: dict[str, str]) -> list[str]:
    return [f"{label}: {words}" for label, words in parts.items() if words]
