"""The requests that cost the user a turn, and so are opt-in."""

import re

from ..model.events import ObservationType
from ..model.hook_calls import HookCall, HookPoint
from ..model.injections import Channel, Injection
from ..store.serves import unrated
from .context import AgentContext

SWEEP_TURNS = 10  # no hook knows which stop is the last, so it asks at the first and then seldom
SWEPT = 12

_COMMIT = re.compile(r"\bgit (?:-\S+ (?:\S+ )?)*commit\b")
_RECORD = "If this work taught something that a later session would need, save it with the afterword tools."
_KEEP = "List in the summary any rule, decision or lesson that a later session would need."
_RATE = "Before you finish, rate with the afterword tools whether these helped: {}. Then repeat your answer."


def reminder(context: AgentContext, hook_call: HookCall) -> str | None:
    if hook_call.point is HookPoint.STOP:
        return _sweep(context) if context.settings.rating_sweep else None
    if not context.settings.lesson_reminders or hook_call.subagent:
        return None
    if hook_call.point is HookPoint.BEFORE_COMPACTION:
        return _KEEP
    call = hook_call.tool
    commits = call and call.type is ObservationType.COMMAND and _COMMIT.search(call.subject[:2_000])
    at_commits = [each for each in _reminders(context.held) if each.ref not in tuple(HookPoint)]
    return _RECORD if hook_call.point is HookPoint.COMPACTED or (commits and not at_commits) else None


def _sweep(context: AgentContext) -> str | None:
    asked = [each.time for each in _reminders(context.injections) if each.ref == HookPoint.STOP]
    if asked and context.turns_since(asked[-1]) < SWEEP_TURNS:
        return None
    waiting = unrated(context.db, context.session)[:SWEPT]
    return _RATE.format(", ".join(waiting)) if waiting else None


def _reminders(injections: list[Injection]) -> list[Injection]:
    return [each for each in injections if each.channel == Channel.REMINDER]
