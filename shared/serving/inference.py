"""Ratings that cost no token, since they are read from what the agent did after it was served something."""

import re
from collections.abc import Sequence

from ..learning.fixes import Fix, same_fix
from ..learning.fixes.runs import run_of
from ..learning.fixes.symptoms import symptoms_of
from ..model.events import ObservationType, ToolCall
from ..model.injections import Channel, Injection
from ..model.records import Record
from ..model.stance import Stance, stance_of
from ..model.triggers import matches
from ..model.usefulness import Rating
from ..text.shell import steps_of

Inferred = tuple[Rating, Record]  # with the event that shows it

_REMEDY = re.compile(r"^- (running `(.+)`|.+)$", re.MULTILINE)
_SEEN_IN_RECORDS = ("bash:", "path:", "tool:")


def infer_rating(
    served: Record, injection: Injection, session: Sequence[Record], fixes: Sequence[Fix]
) -> Inferred | None:
    """Rates a served record by the session's events, in time order, and the fixes that it found itself."""
    calls = [each for each in session if each.tool]
    later = [each for each in calls if each.time.timestamp() > injection.time and each.ref != injection.ref]
    if injection.channel == Channel.FAILURE:
        failure = next((each for each in calls if each.ref == injection.ref), None)
        return _of_fix(served, _errors_of(failure), later, fixes) if failure else None
    return _of_warning(served, later, stopped=injection.channel == Channel.GUARD)


def _errors_of(call: Record) -> set[str]:
    return set(symptoms_of(run).signatures) if (run := run_of(call)) and run.may_have_failed else set()


def _of_fix(served: Record, error: set[str], later: list[Record], fixes: Sequence[Fix]) -> Inferred | None:
    remedies = _REMEDY.findall(served.text)
    commands = {command for _, command in remedies if command}
    cured_by = {fix.evidence.id: fix for fix in fixes if error.intersection(fix.signatures)}
    verdict: Inferred | None = None
    run: set[str] = set()
    for call in later:
        run |= set(map(str, steps_of(call.command or "")))
        applied = bool(commands) and commands <= run
        if cure := cured_by.get(call.id):
            return Rating.SHAPED if applied or same_fix(served.text, cure.text) else Rating.IGNORED, call
        if error & _errors_of(call):
            if applied and len(commands) == len(remedies):  # whether an edit was copied cannot be told
                return Rating.MISLED, call
            verdict = verdict or (Rating.IGNORED, call)
    return verdict


def _of_warning(served: Record, later: list[Record], *, stopped: bool) -> Inferred | None:
    """Rates a warning. A matching call is the mistake only if a trigger names the very thing to avoid."""
    forbidden = [
        each
        for each in served.triggers
        if each.startswith(_SEEN_IN_RECORDS) and each.partition(":")[2].lower() in served.text.lower()
    ]
    if not forbidden or not later or stance_of(served) is not Stance.AVOID:
        return None
    for record in later:
        kind = ObservationType.COMMAND if record.command else ObservationType(record.type)
        call = ToolCall(
            name=record.tool or "", type=kind, subject=record.command or "", files=(*record.files,)
        )
        if any(matches(trigger, call) for trigger in forbidden):
            return Rating.IGNORED, record
    return (Rating.SHAPED, later[0]) if stopped else None
