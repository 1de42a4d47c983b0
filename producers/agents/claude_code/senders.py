"""Whether a person or a program sent a turn, by the fields of Claude Code's rows and hooks."""

from ..common.inputs import as_object, latest_rows
from ..contract import Payload

SDK = "sdk"  # as a turn's source: an editor, or else a script

# The client's own editors and apps, which drive it through the SDK.
_EDITORS = ("claude-vscode", "claude-desktop", "local-agent", "remote")
_SCRIPTS = ("sdk-", "mcp", "claude-code-github-action")
_MACHINES_MARKS = ("isMeta", "wakeupSource", "textNotTyped")


def origin_of(row: Payload) -> str:
    return str(as_object(row.get("origin")).get("kind") or "")


def is_from_person(row: Payload) -> bool:
    """Tells whether a person sent a row's turn. A program on the SDK must say so, with the origin `human`."""
    if any(map(row.get, _MACHINES_MARKS)) or row.get("promptSource") == "system":
        return False
    return origin_of(row) == "human" if origin_of(row) else not is_scripted(row)


def is_scripted(row: Payload) -> bool:
    """Tells whether the client ran headless, and under none of its own editors."""
    entrypoint = str(row.get("entrypoint") or "")
    is_headless = entrypoint.startswith(_SCRIPTS) or row.get("promptSource") == SDK
    return is_headless and not entrypoint.startswith(_EDITORS)


def is_prompt_from_person(payload: Payload) -> bool:
    """Tells whether a person sent a hook's prompt, as far as can be known before its row is written."""
    source = payload.get("source") or "user"
    if payload.get("agent_id") or source not in ("user", SDK):
        return False
    return source == "user" or _has_a_person(payload.get("transcript_path"))


def _has_a_person(transcript: str | None) -> bool:
    if not (latest := next(latest_rows(transcript, '"entrypoint"'), None)):
        return False
    is_in_editor = str(latest.get("entrypoint")).startswith(_EDITORS)
    return is_in_editor or any(origin_of(row) == "human" for row in latest_rows(transcript, '"human"'))
