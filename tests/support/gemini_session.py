"""The pieces of an invented Gemini CLI chat."""

HEADER = {"sessionId": "5a1e2d3c-0001", "projectHash": "0" * 64, "startTime": "2026-05-01T10:00:00Z"}


def message(number, kind, content, *calls):
    fields = {"id": f"m{number}", "timestamp": f"2026-05-01T10:00:{number:02}Z", "type": kind}
    return fields | {"content": content} | ({"toolCalls": list(calls)} if calls else {})


def call(name, arguments, output, status="success"):
    response = {"output" if status == "success" else "error": output}
    result = [{"functionResponse": {"name": name, "response": response}}]
    return {"id": f"{name}-1", "name": name, "args": arguments, "status": status, "result": result}
