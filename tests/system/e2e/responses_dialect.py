"""Scripted turns in the streaming form of OpenAI's Responses API.

A tool's name is `NAME` or `NAMESPACE.NAME`. One whose input is text is a custom tool.
"""

import json
import secrets

_USAGE = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}


def is_scripted(path, body):
    """A subagent runs beside its parent, so it cannot share the script."""
    return "x-openai-subagent" not in body.get("client_metadata", {})


def respond(path, body, turn):
    unique = secrets.token_hex(8)
    events = {
        "response.created": {"response": {"id": f"resp_{unique}"}},
        "response.output_item.done": {"item": _item(turn, unique)},
        "response.completed": {"response": {"id": f"resp_{unique}", "usage": _USAGE}},
    }
    stream = (
        f"event: {name}\ndata: {json.dumps({'type': name} | data)}\n\n" for name, data in events.items()
    )
    return "text/event-stream", "".join(stream)


def _item(turn, unique):
    if isinstance(turn, str):
        content = [{"type": "output_text", "text": turn}]
        return {"type": "message", "role": "assistant", "id": f"msg_{unique}", "content": content}
    namespace, _, name = turn["tool"].rpartition(".")
    call = {"call_id": f"call_{unique}", "name": name} | ({"namespace": namespace} if namespace else {})
    if isinstance(turn["input"], str):
        return call | {"type": "custom_tool_call", "input": turn["input"]}
    return call | {"type": "function_call", "arguments": json.dumps(turn["input"])}
