"""Scripted turns in the form of OpenAI's Chat Completions API."""

import json
import secrets

_USAGE = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}


def is_scripted(path, body):
    """The client's side requests offer no tools."""
    return bool(body.get("tools"))


def respond(path, body, turn):
    unique = secrets.token_hex(8)
    if isinstance(turn, str):
        message, stop = {"role": "assistant", "content": turn}, "stop"
    else:
        function = {"name": turn["tool"], "arguments": json.dumps(turn["input"])}
        call = {"index": 0, "id": f"call_{unique}", "type": "function", "function": function}
        message, stop = {"role": "assistant", "tool_calls": [call]}, "tool_calls"
    head = {"id": f"chatcmpl-{unique}", "created": 1, "model": body["model"], "usage": _USAGE}
    if not body.get("stream"):
        choice = {"index": 0, "message": message, "finish_reason": stop}
        return "application/json", json.dumps(head | {"object": "chat.completion", "choices": [choice]})
    choices = ({"index": 0, "delta": message}, {"index": 0, "delta": {}, "finish_reason": stop})
    chunks = (json.dumps(head | {"object": "chat.completion.chunk", "choices": [each]}) for each in choices)
    return "text/event-stream", "".join(f"data: {chunk}\n\n" for chunk in (*chunks, "[DONE]"))


def told(request):
    """All that the model is told in a request."""
    return json.dumps([each for each in request["messages"] if each["role"] != "assistant"])


def last_result(request):
    return json.dumps([each for each in request["messages"] if each["role"] == "tool"][-1]["content"])
