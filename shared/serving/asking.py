"""Asking the agent to word what a person may have meant to last."""

import json

from ...config.settings import Settings
from ..learning.closeness import SHARED, shared_words
from ..learning.judge.claims import claims_in
from ..learning.novelty import only_retracts
from ..model.events import ObservationType
from ..model.hook_calls import HookCall
from ..model.injections import CAPTURE, Channel
from ..model.memory_types import STATEMENT_TYPES
from ..search.evidence import Evidence, Findings
from ..store import hearsay
from ..store.pauses import paused
from ..text.excerpt import one_line
from ..text.frame import inert
from .context import AgentContext

ONE_IN, AMONG = 5, 250  # the share of the latest prompts at which the agent may be asked
NEAR_FROM = 0.3  # the relevance from which a memory or an earlier prompt is considered
QUOTED_CHARS = 200
_EARLIER_CHARS = 1_000  # that are read of an earlier prompt

_REQUEST = (
    "If the user's message holds something that they would want known in later sessions (how to "
    "work, a correction, a preference, a fact about their set-up), save it with the afterword `remember` "
    "tool: one short sentence that stands alone, in their own words and language, with any limit or reason. "
    "Save nothing that is only for this task, and no routine request. Then carry on."
)
_SAID_BEFORE = "In another session they said {}. If that is the same wish, it is meant to last."
_NEAREST = "The nearest memory is [{}] {}. If they mean that one, `update` it instead, or leave it."


def request(context: AgentContext, hook_call: HookCall, findings: Findings) -> list[str]:
    """Returns the lines of the request that a typed prompt brings, if it brings one."""
    if not context.settings.ask_agent or hook_call.is_scripted:
        return []
    earlier = hearsay.turns_before(context.db, context.session, context.now)
    if not (promising := _promising_in(context.settings, hook_call.text, earlier)) or not _has_allowance(
        context
    ):
        return []
    if CAPTURE in paused(context.db, context.scopes[-1], context.now, context.author):
        return []
    near = sorted((each for each in findings.evidence if each.relevance >= NEAR_FROM), key=_rank)
    lines = [_REQUEST]
    if said := _said_before(context, promising, near):
        lines.append(_SAID_BEFORE.format(_quoted(said)))
    if memory := next((each.record for each in near if _can_be_updated(each)), None):
        lines.append(_NEAREST.format(memory.id, _quoted(memory.text)))
    return lines


def warm_up(settings: Settings) -> None:
    """Loads what the first prompt would wait for."""
    if settings.ask_agent:
        _promising_in(settings, "We never do that, can you undo it?", [])


def _promising_in(settings: Settings, prompt: str, earlier: list[tuple[str, str]]) -> list[str]:
    # It needs numpy, which the dedup pool must not load.
    from ..learning.judge.detector import load_detector, setting_after

    detector = load_detector(settings.judge_weights)
    readings = detector.read(prompt, setting_after(earlier))
    texts = (each.claim.text for each in readings if detector.is_promising(each))
    return [each for each in texts if not only_retracts(each)]


def _has_allowance(context: AgentContext) -> bool:
    prompts, asked = hearsay.prompts_and_requests(
        context.db, context.scopes[-1], context.author, context.now, AMONG - 1
    )
    asked |= {each.id for each in context.unstored if each.channel == Channel.ASK}
    return ONE_IN * len(asked) <= prompts


def _said_before(context: AgentContext, promising: list[str], near: list[Evidence]) -> str | None:
    """Returns the person's sentence from another session that is most like a promising one."""
    prompts = [each.record for each in near if each.record.type == ObservationType.PROMPT]
    shares = {
        claim.text: max(shared_words(claim.text, each, at_least=3) for each in promising[:3])
        for prompt in prompts[:4]
        if prompt.author == context.author
        for claim in claims_in(prompt.text[:_EARLIER_CHARS])
    }
    best = max(shares, key=shares.__getitem__, default="")
    return context.forgotten.hidden(best) if shares.get(best, 0) >= SHARED else None


def _can_be_updated(evidence: Evidence) -> bool:
    record = evidence.record
    return record.type in STATEMENT_TYPES and not (record.guard or record.pinned)


def _rank(evidence: Evidence) -> float:
    return -evidence.relevance


def _quoted(text: str) -> str:
    return inert(json.dumps(one_line(text, QUOTED_CHARS), ensure_ascii=False))
