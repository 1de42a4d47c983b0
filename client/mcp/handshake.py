"""Declining `server/discover` before the SDK has loaded, so that the client goes on to `initialize`.

A client waits about three seconds for the answer. Were the SDK to give it later, it would take the connection
for one of the newer protocol, and refuse the `initialize` that the client has fallen back to.
"""

import io
import json
from contextlib import suppress
from typing import TextIO

METHOD_NOT_FOUND = -32601


def decline_discovery(requests: io.BufferedReader, replies: TextIO) -> None:
    with suppress(ValueError, LookupError, TypeError):  # anything else is the SDK's to answer
        opening = json.loads(requests.peek().partition(b"\n")[0])
        if opening["method"] == "server/discover":
            error = {"code": METHOD_NOT_FOUND, "message": "Method not found"}
            print(
                json.dumps({"jsonrpc": "2.0", "id": opening["id"], "error": error}), file=replies, flush=True
            )
            requests.readline()
