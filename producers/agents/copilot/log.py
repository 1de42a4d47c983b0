"""What only the end of Copilot CLI's log tells: the reply, refusals, and which turns nobody typed."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from ....shared.model.events import Event, Route
from ..common.inputs import as_object, latest_rows, object_at
from ..common.messages import remark_events, sent_by, user_events
from ..contract import Payload

_WAIT_SECONDS = 0.6
_REFUSAL = "The user rejected this tool call. User feedback: "
_MACHINES_SOURCES = ("schedule-", "agent-", "system")


def wait_for_log(log: str, moment: str) -> None:
    """Waits until the log reaches the moment. Copilot writes it in batches, a little after the hook."""
    deadline = time.monotonic() + _WAIT_SECONDS
    while (last := next(latest_rows(log, '"timestamp"'), None)) and time.monotonic() < deadline:
        if str(last.get("timestamp")) >= moment:
            return
        time.sleep(0.05)


def last_reply(log: str, stopped_at: str) -> Payload:
    """Returns the message that ended the turn, since no payload holds it. The log may have gone on."""
    for row in latest_rows(log, '"assistant.message"'):
        is_it = row.get("type") == "assistant.message" and not row.get("agentId")
        if is_it and str(row.get("timestamp")) <= stopped_at:
            return as_object(row.get("data"))
    return {}


def automated_turns(log: str, base: Event) -> Iterator[Event]:
    """Yields the turns that a schedule or an agent sent, which sets right what their hooks gave."""
    for row in reversed(list(latest_rows(log, '"user.message"'))):
        turn = as_object(row.get("data"))
        is_machines = turn.get("isAutopilotContinuation") or str(turn.get("source")).startswith(
            _MACHINES_SOURCES
        )
        if row.get("type") == "user.message" and is_machines and not row.get("agentId"):
            logged = replace(_at(row, base), channel=Route.TRANSCRIPT, delivery=str(row.get("id")))
            yield from user_events(str(turn.get("content") or ""), sent_by(logged, person=False))


def refusals(log: str, base: Event) -> Iterator[Event]:
    """Yields the reasons for which calls were turned down, since such a call may run no hook."""
    for row in reversed(list(latest_rows(log, _REFUSAL))):
        if row.get("type") == "tool.execution_complete":
            yield from refusal_events(str(object_at(row, "data", "error").get("message")), _at(row, base))


def refusal_events(error: str, base: Event) -> Iterator[Event]:
    """Yields the reason in a refusal. Its words alone identify it, as a hook and the log share no id."""
    if error.startswith(_REFUSAL):
        sender = sent_by(replace(base, delivery=""), person=True)
        yield from remark_events([error.removeprefix(_REFUSAL)], "refusal", sender)


def _at(row: Payload, base: Event) -> Event:
    with suppress(ValueError):
        return replace(base, time=datetime.fromisoformat(str(row.get("timestamp"))).timestamp())
    return base
