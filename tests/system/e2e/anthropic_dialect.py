"""Scripted turns in the streaming form of Anthropic's Messages API."""

import json
import secrets

_USAGE = {"input_tokens": 1, "output_tokens": 1}


def is_scripted(path, body):
    """The client's side requests offer no tools."""
    return "count_tokens" not in path and bool(body.get("tools"))


def respond(path, body, turn):
    if "count_tokens" in path:
        return "application/json", json.dumps(_USAGE)
    unique = secrets.token_hex(8)
    if isinstance(turn, str):
        block, delta, stop = {"type": "text", "text": ""}, {"type": "text_delta", "text": turn}, "end_turn"
    else:
        block, stop = (
            {"type": "tool_use", "id": f"toolu_{unique}", "name": turn["tool"], "input": {}},
            "tool_use",
        )
        delta = {"type": "input_json_delta", "partial_json": json.dumps(turn["input"])}
    message = {"id": f"msg_{unique}", "type": "message", "role": "assistant", "model": body["model"]}
    events = {
        "message_start": {"message": message | {"content": [], "usage": _USAGE}},
        "content_block_start": {"index": 0, "content_block": block},
        "content_block_delta": {"index": 0, "delta": delta},
        "content_block_stop": {"index": 0},
        "message_delta": {"delta": {"stop_reason": stop}, "usage": _USAGE},
        "message_stop": {},
    }
    stream = (
        f"event: {name}\ndata: {json.dumps({'type': name} | data)}\n\n" for name, data in events.items()
    )
    return "text/event-stream", "".join(stream)
