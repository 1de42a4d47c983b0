"""Whether a script drives a Codex thread, which only the first row of its rollout says."""

import os
from contextlib import suppress

from ..common.inputs import object_at
from ..contract import Payload

_SCRIPTS = ("exec", "mcp")  # `codex exec`, the SDK, and Codex as another agent's tool
_HEADER_BYTES = 2**18  # the hook is waiting


def is_scripted(header: Payload) -> bool:
    return header.get("source") in _SCRIPTS


def is_scripted_rollout(path: str | None) -> bool:
    if path and os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            return is_scripted(object_at(file.readline(_HEADER_BYTES).decode(errors="replace"), "payload"))
    return False
