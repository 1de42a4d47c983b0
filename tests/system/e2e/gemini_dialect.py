"""Scripted turns in the form of Google's Gemini API."""

import json

_USAGE = {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2}


def is_scripted(path, body):
    """The client's side requests are not streamed."""
    return ":streamGenerateContent" in path


def respond(path, body, turn):
    if ":countTokens" in path:
        return "application/json", json.dumps({"totalTokens": 1})
    part = {"text": turn} if isinstance(turn, str) else {"functionCall": _call(turn)}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    answer = json.dumps({"candidates": [candidate], "usageMetadata": _USAGE})
    if is_scripted(path, body):
        return "text/event-stream", f"data: {answer}\n\n"
    return "application/json", answer


def _call(turn):
    return {"name": turn["tool"], "args": turn["input"]}
