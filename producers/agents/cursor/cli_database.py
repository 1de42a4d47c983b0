"""What Cursor's command-line client keeps beside a chat's transcript: its folder, and its calls' results."""

import glob
import json
from collections import defaultdict, deque
from contextlib import suppress
from pathlib import Path

from ....shared.model.errors import WRONG_SHAPE
from ...reading.sqlite_files import in_short_queries
from ..common.tools import response_text
from ..contract import Payload
from .agent import AGENT

# The other blobs are binary, and say which messages are still in the model's context.
_MESSAGES = "SELECT CAST(data AS TEXT) FROM blobs WHERE CAST(substr(data, 1, 1) AS TEXT) = '{' ORDER BY rowid"

Results = defaultdict[str, deque[str]]  # of the calls that have one signature, in order


def chat_folder(session: str) -> Path | None:
    return next(AGENT.folder().glob(f"chats/*/{glob.escape(session)}"), None)


def workspace_of(chat: Path) -> str | None:
    with suppress(OSError, *WRONG_SHAPE):
        return str(json.loads((chat / "meta.json").read_bytes())["cwd"])
    return None


def signature(name: str, arguments: object) -> str:
    return json.dumps([name, arguments], sort_keys=True)


def results_in(database: Path) -> Results:
    with in_short_queries(database) as query:
        rows = query(_MESSAGES)
    parts: list[Payload] = []
    for (text,) in rows:
        with suppress(*WRONG_SHAPE):
            parts += [each for each in json.loads(text)["content"] if isinstance(each.get("toolCallId"), str)]
    calls = {each["toolCallId"]: each for each in parts if each.get("type") == "tool-call"}
    answers = {each["toolCallId"]: each for each in parts if each.get("type") == "tool-result"}
    results: Results = defaultdict(deque)
    for call_id, call in calls.items():
        answer = response_text(answers.get(call_id, {}).get("result"))
        results[signature(call.get("toolName", ""), call.get("args"))].append(answer)
    return results
