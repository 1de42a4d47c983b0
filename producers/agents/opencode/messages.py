"""The messages in OpenCode's database, as events. Version 1's are first put into version 2's form."""

from collections.abc import Iterator
from dataclasses import replace

from ....shared.model.events import Event, EventKind
from ....shared.text.frame import TAG
from ..common.inputs import object_at
from ..common.messages import reply_events, user_events
from ..contract import Payload
from .tools import tool_use


def as_in_version_2(message: Payload, parts: list[Payload]) -> Payload:
    texts = [each for each in parts if each["type"] == "text" and not each.get("synthetic")]
    if message["role"] == "user":
        return {"type": "user", "text": "\n".join(each["text"] for each in texts if not each.get("ignored"))}
    content = [
        _call_as_in_version_2(each) if each["type"] == "tool" else each
        for each in parts
        if each["type"] == "tool" or each in texts
    ]
    return {"type": "assistant", "content": content, "time": message.get("time")}


def message_events(message: Payload, base: Event) -> Iterator[Event]:
    """Yields what is finished of a message. The client's and the plugin's own have other types."""
    match message["type"]:
        case "user" if not base.subagent:  # a subagent's prompt is in the call that started it
            yield from user_events(message["text"], base)
        case "assistant":
            yield from _of_assistant(message, base)
        case "compaction" if message.get("status") == "completed" and not base.subagent:
            if summary := message["summary"].strip():
                yield replace(base, kind=EventKind.SUMMARY, text=summary)


def _of_assistant(message: Payload, base: Event) -> Iterator[Event]:
    content, texts = message["content"], 0
    for position, item in enumerate(content):
        if item["type"] == "tool":
            yield from _of_call(item, base)
        elif item["type"] == "text":
            texts += 1
            is_followed, ended = position + 1 < len(content), object_at(item, "time").get("end")
            if is_followed or ended or object_at(message, "time").get("completed"):
                yield from reply_events(item["text"], replace(base, delivery=f"{base.delivery}:{texts}"))


def _of_call(call: Payload, base: Event) -> Iterator[Event]:
    state, metadata = call["state"], object_at(call, "state", "metadata")
    if state["status"] not in ("completed", "error"):
        return
    failed = state["status"] == "error"
    texts = (each["text"] for each in state.get("content") or () if each["type"] == "text")
    output = "\n".join(text for text in texts if not text.startswith(f"<{TAG}>"))
    given = {"id": call["id"], "tool": call["name"], "input": state.get("input")}
    given["text"] = state["error"]["message"] if failed else output
    given["exit"] = None if metadata.get("timeout") else metadata.get("exit", 0)
    ended = object_at(call, "time").get("completed")
    base = replace(base, delivery=call["id"], time=ended / 1000 if ended else base.time)
    yield from tool_use(given, failed=failed).events(base)


def _call_as_in_version_2(part: Payload) -> Payload:
    state = part["state"]
    result = {"content": [{"type": "text", "text": state.get("output") or ""}]}
    return {
        "type": "tool",
        "id": part["callID"],
        "name": part["tool"],
        "state": state | result | {"error": {"message": state.get("error")}},
        "time": {"completed": object_at(state, "time").get("end")},
    }
