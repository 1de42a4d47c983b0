"""What a typed prompt brings: the few memories, outcomes and commits with real evidence of bearing on it."""

from dataclasses import dataclass, replace

from ..learning.fixes import signatures
from ..model.records import Record, State
from ..model.signatures import Symptoms
from ..search.evidence import Evidence, Findings
from ..store.reading.tracked import find_tracked
from ..text.items import Item, within
from . import candidates
from .context import AgentContext
from .fixes import best_fix
from .nearness import Near, gated, latest_first
from .past import told
from .statements import ADDS
from .tasks import Task

SLOTS = 3
READ_CHARS = 3_000

_QUOTED_CHARS = 60
_BEARS, _NO_ROOM = "it is unconfirmed, and the prompt bears on it", "current memories took the room"


@dataclass(frozen=True)
class Weighed:
    """A record that comes near a prompt, and why it is served or not."""

    record: Record  # for a turn, the first of its stretch
    evidence: Evidence
    item: Item | None  # if it is served
    reason: str


def weigh(context: AgentContext, findings: Findings, task: Task, room: int) -> list[Weighed]:
    """Returns all that comes near a prompt: a pasted error's fix, current records, and then candidates."""
    weighed = _fix_for(context, findings, room)
    fixes = {each.record.id for each in weighed}
    near = [each for each in gated(context, findings, task) if each.recollection.id not in fixes]
    current = [each for each in near if each.recollection.record.state != State.CANDIDATE]
    weighed += _current(context, findings, current, _room_beside(weighed, room), SLOTS - len(fixes))
    doubtful = [each for each in near if each.recollection.record.state == State.CANDIDATE]
    return weighed + _doubtful(context, doubtful, weighed, _room_beside(weighed, room))


def _room_beside(weighed: list[Weighed], room: int) -> int:
    lines = [each.item.line for each in weighed if each.item]
    return room - sum(len(line) + 1 for line in lines) if len(lines) < SLOTS else 0


def _fix_for(context: AgentContext, findings: Findings, room: int) -> list[Weighed]:
    found = best_fix(context, Symptoms(signatures(findings.text)))
    return [
        Weighed(record, Evidence(record, ["the error's signature"], 1, 1), item, "the prompt holds its error")
        for item in within(found, room)
        if (record := find_tracked(context.db, item.record.id))
    ]


def _current(
    context: AgentContext, findings: Findings, current: list[Near], room: int, slots: int
) -> list[Weighed]:
    near = {each.recollection.id: each for each in current}
    passing = [(each.recollection.record, each.chance) for each in current if not each.shortfall]
    best = context.picks(passing, slots)
    chosen = latest_first([near[record.id] for record, _ in best])
    exploring = {record.id for record, is_exploring in best if is_exploring}
    served = {
        item.record.id: replace(item, exploring=item.record.id in exploring)
        for item in told(context, chosen, findings.rarities, room)[:slots]
    }

    def reason(each: Near) -> str:
        record, is_chosen = each.recollection.record, each.recollection in chosen
        if record.id not in served:
            no_room = "the budget has no room for it" if is_chosen else "better ones took the slots"
            return each.shortfall or context.objection(record) or no_room
        if names := each.evidence.names:
            return f"the prompt names its topic: {names}"
        return "it passes the gate" if is_chosen else "it amends one that passes the gate"

    for each in [near[record.id] for record, _ in best]:
        if (later := each.recollection.amendment) and later.id in served:
            near.setdefault(later.id, replace(each, recollection=later))
    order = {record_id: at for at, record_id in enumerate(served)}
    return [
        Weighed(each.recollection.record, each.evidence, served.get(record_id), reason(each))
        for record_id, each in sorted(near.items(), key=lambda each: order.get(each[0], SLOTS))
    ]


def _doubtful(context: AgentContext, near: list[Near], current: list[Weighed], room: int) -> list[Weighed]:
    """Weighs the candidates, of which the likeliest may come."""
    weighed: list[Weighed] = []

    def objection(each: Near) -> str | None:
        record = each.recollection.record
        if not each.features[ADDS]:
            return "it is unconfirmed, and adds nothing to the prompt"
        if each.shortfall:
            return f"it is unconfirmed: {each.shortfall}"
        if any(other.item and record.text[:_QUOTED_CHARS] in other.item.words for other in current):
            return "an outcome quotes it"
        if any(other.item or other.record.id in context.served for other in weighed):
            return "a prompt brings only the nearest unconfirmed statement"
        return candidates.objection(context, record) if room > 0 else _NO_ROOM

    for each in near:
        record, reason = each.recollection.record, objection(each)
        item = None if reason else next(iter(within([candidates.quoted(context, record)], room)), None)
        weighed.append(Weighed(record, each.evidence, item, reason or (_BEARS if item else _NO_ROOM)))
    return weighed
