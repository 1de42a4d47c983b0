"""What an agent is told of its own session, once a compaction has taken that from its context."""

from collections.abc import Callable

from ..learning.judge.standalone import is_question
from ..learning.work import constraints_in
from ..model.events import ObservationType
from ..model.records import Record, State
from ..store.reading import latest_work
from ..text.items import Item
from .context import AgentContext
from .last_work import read_end
from .quoting import DetailedItem, Quoter, labelled
from .session_ends import FOR_COMPACTION

OWN_EDITS_READ = 200


def own_work(context: AgentContext) -> Callable[[Quoter], list[Item]]:
    """Reads the session, and returns a function that words its item at a given length."""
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
        return [DetailedItem(work.sources[0], label, words, details=tuple(labelled(details)))]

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
