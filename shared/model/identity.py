"""The keys that tell when two events are the same event, and two calls the same action.

Keys are digests of scrubbed text, so that none can confirm a guessed secret.
"""

import base64
import hashlib
import json
import os
import re
from functools import lru_cache

from .events import Event, ObservationType, Outcome, Pairing, Route, ToolCall

# Only where a test runner or a build says how long it took: elsewhere a duration may be the result.
_DURATION = re.compile(
    r"(\bin |\(|^(?:ok|FAIL)\s{1,9}\S{1,200}\s{1,9}|^ {0,9}(?:Time|Duration):? {1,9})"
    r"(?:\d{1,9}(?:\.\d{1,9})? ?(?:[mµun]?s|secs?|seconds)\b|\(cached\))",
    re.MULTILINE,
)


def digest(*parts: object) -> bytes:
    return hashlib.blake2b(json.dumps(parts).encode(), digest_size=16).digest()


def record_id(*parts: object) -> str:
    return base64.b32encode(digest(*parts))[:12].decode().lower()


def session_key(event: Event, project: str) -> str:
    """Returns the key of the event's session. A conversation's `s1` is unique only within its project."""
    if event.channel is Route.CONVERSATION:
        return digest(project, event.agent, event.session).hex()
    return agent_session_key(event.agent, event.session)


@lru_cache(maxsize=1_024)  # each event asks for its own, and for those of the sessions beside it
def agent_session_key(agent: str, session: str) -> str:
    return digest("", agent, session).hex()


def clone_key(main_checkout: str, made_at: float | None, within: str = "") -> str:
    """Names a clone alike in all of its worktrees. The key of a folder within it begins with the clone's."""
    return record_id(main_checkout, made_at) + (record_id(within)[:4] if within else "")


def announcement(tool: str, arguments: dict[str, object]) -> str:
    """Names a call of one of our tools for a client that gives its hook and the MCP server no common id."""
    return record_id(os.uname().nodename, tool, json.dumps(arguments, sort_keys=True))


def delivery_key(session: str, event: Event) -> bytes:
    """Returns a key that stays the same when a route delivers an event again, or any route a call."""
    if event.tool and event.ref:
        return digest(session, "call", event.ref)
    # A transcript's rows have ids of their own, which hold even if the scrub patterns change.
    wording = "" if event.channel in (Route.TRANSCRIPT, Route.DATABASE) else event.text
    return digest(session, event.channel, event.kind, event.delivery, wording)


def wording_key(session: str, role: str, text: str) -> str:
    """Returns a key that is the same for the same words, however a hook or a transcript spaces them."""
    return digest(session, role, text.split()).hex()


def likeness_key(session: str, call: ToolCall, pairing: Pairing) -> str:
    """Returns a key that is the same for a call by any route, and for the calls that are like it."""
    agreed: object = None
    if pairing is Pairing.CONTENT:
        output = [] if call.outcome is Outcome.INTERRUPTED else call.output.split()
        agreed = (call.common, call.subject, call.files, call.arguments, call.after, call.outcome, output)
    elif call.type is ObservationType.COMMAND:
        agreed = (call.subject.split(), call.outcome is Outcome.SUCCESS)
    elif call.type in (ObservationType.FILE_READ, ObservationType.FILE_EDIT):
        agreed = [re.split(r"[/\\]", path)[-1] for path in call.files]
    elif call.type is ObservationType.OTHER:
        agreed = call.common
    return digest(session, "likeness", call.type, agreed).hex()


def action_key(call: ToolCall) -> bytes | None:
    """Returns a key for what a call asks, or None for a call that is never a mere repeat."""
    if call.type in (ObservationType.FILE_EDIT, ObservationType.SUBAGENT):
        return None
    return digest(call.name, call.subject, call.files, call.arguments)


def result_key(call: ToolCall) -> bytes:
    """Returns a key for a call's outcome and output, leaving out how long it took."""
    output = _DURATION.sub(r"\1", call.output) if call.type is ObservationType.COMMAND else call.output
    return digest(call.outcome, output)
