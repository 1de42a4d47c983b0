"""What a failure brings, what a start says of failures that repeat, and what a fix's line must own up to."""

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime

from ..learning.fixes.fix import command_of, quotation_of
from ..learning.fixes.runs import Execution, run_of
from ..learning.fixes.sameness import is_applied_in
from ..learning.fixes.symptoms import causes_of, suspects, symptoms_of
from ..memory.lifecycle import has_faded
from ..model.events import ObservationType, ToolCall
from ..model.records import Kind, Record, State
from ..model.signatures import Symptoms, is_exact
from ..store import fixes as stored
from ..store.memories import DAY
from ..store.reading.tracked import TrackedRecord, find_tracked
from ..text.compress import DEFAULT_OUTPUT_CHARS, observe_call
from ..text.excerpt import excerpt, one_line
from ..text.items import Item, against_rule, item_of, repeated_failure_item
from .conflicts import rule_against
from .context import AgentContext

FIXES_WEIGHED = 6
REPEATED_SHOWN, REPEATED_DAYS = 3, 45
SAME_KIND = "for the same kind of error, not this very one"
ELSEWHERE = "in another project"
REMEDY_CHARS = 160
_CORRECTED = re.compile(r"instead running .*` \((with.*)\)$")
_NEXT_BEST = 0.8  # a fix's relevance, beside that of the one ranked before it

# A path or a file's name, unless it is one of the machine's own.
_PROJECTS_PATH = re.compile(
    r"""(?<![^\s`'"=(:])(?!/(?:usr|opt|etc|var/run|bin|lib)/|[~$][\w{}]*/\.)"""
    r"""(?:[^\s`'"=()]*/[^\s`'"=()]*|[\w-]+\.(?:py|[cm]?[jt]sx?|go|rs|java|rb|cs|[ch]|cpp|sh|sql|md)\b)"""
)


def failure_of(call: ToolCall, scrub: Callable[[str], str]) -> Execution | None:
    """Returns a call that failed, with the text that the store would keep of it."""
    if call.type is not ObservationType.COMMAND:
        return None
    seen = observe_call(replace(call, output=excerpt(call.output.strip("\n"), DEFAULT_OUTPUT_CHARS)), None)
    common = {name: getattr(seen, name) for name in ("type", "title", "text", "command", "outcome")}
    record = Record(id="", kind=Kind.OBSERVATION, project="", time=datetime.now(UTC), **common)
    if not ((run := run_of(record)) and run.may_have_failed):
        return None
    return run_of(replace(record, text=scrub(record.text), command=scrub(run.command)))


def brought_by_failure(context: AgentContext, run: Execution | None) -> list[Item]:
    if not run:
        return []
    return best_fix(
        context, symptoms_of(run, stored.wrapping_in(context.db, context.scopes[-1])), run.command
    )


def best_fix(context: AgentContext, symptoms: Symptoms, command: str = "") -> list[Item]:
    """Returns the fix for an error, if there is one to serve. The project's own come before another's."""
    known = _in_use(context, symptoms)
    # Once the context holds a fix for this error, a worse one would only be noise.
    if context.served.intersection(known):
        return []
    fixes = filter(None, (find_tracked(context.db, each) for each in known))
    untried = (fix for fix in fixes if not is_applied_in(fix.text, command))
    ranked = ((fix, _NEXT_BEST**rank) for rank, fix in enumerate(untried))
    return [_item(context, fix, known[fix.id], exploring) for fix, exploring in context.picks(ranked, 1)]


def repeated_failures(context: AgentContext) -> list[Item]:
    """Returns a line for each command that failed the same way in several sessions, with what then worked."""
    db, project, items = context.db, context.scopes[-1], []
    repeated = stored.repeated_failures(db, project, context.author, context.now - REPEATED_DAYS * DAY)
    wrapping = stored.wrapping_in(db, project) if repeated else set()
    for each in repeated[:REPEATED_SHOWN]:
        record = find_tracked(db, each.record)
        if not (record and (run := run_of(record)) and (causes := causes_of(run, wrapping))):
            continue
        if (steps := suspects(run, causes[0])) and not context.objection(record):
            fixes = best_fix(context, symptoms_of(run, wrapping))
            remedy = next((_remedy_line(fix.record.text) for fix in fixes if not fix.record.files), "")
            failure = command_of(steps), quotation_of(causes[0])
            item = repeated_failure_item(record, each.sessions, *failure, remedy)
            items.append(owning_up(context, item, fixes[0].record.text) if remedy else item)
    return items


def _in_use(context: AgentContext, symptoms: Symptoms) -> dict[str, stored.FixMatch]:
    db = context.db
    known = stored.fixes_for(db, symptoms, context.scopes)
    known = known or stored.fixes_from_anywhere(db, symptoms, context.author)
    return {e.id: e for e in known[:FIXES_WEIGHED] if e.state == State.CURRENT or has_faded(db, e.id)}


def _item(context: AgentContext, fix: TrackedRecord, match: stored.FixMatch, exploring: bool) -> Item:
    is_foreign = fix.scope not in context.scopes
    shown = replace(fix, text=_PROJECTS_PATH.sub("…", fix.text)) if is_foreign else fix
    item = item_of(shown, context.now, exploring=exploring)
    notes = [ELSEWHERE] * is_foreign + [SAME_KIND] * (not is_exact(match.signature))
    return replace(item, label=", ".join([item.label, *notes]))


def _remedy_line(text: str) -> str:
    """Returns a fix's commands on one line. Of one that was corrected, the difference is enough."""
    lines = re.findall(r"^- (.*)", text.partition("Fixed by:")[2], re.MULTILINE)
    return one_line(" and ".join(_CORRECTED.sub(r"running it \1", each) for each in lines), REMEDY_CHARS)


def owning_up(context: AgentContext, item: Item, fix_text: str) -> Item:
    """Returns a line with the user's rule that the fix's remedy goes against, if there is one."""
    rule = rule_against(context.db, context.scopes, fix_text, context.now)
    return against_rule(item, rule) if rule else item
