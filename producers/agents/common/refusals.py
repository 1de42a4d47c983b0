"""Tells the Claude Code calls that never ran from those that failed. Standard library only.

The client marks both kinds as errors. Newer versions say in the transcript's row that a call was
refused; for older ones, and for hooks, only the wording tells.
"""

import re
from typing import Any

from ....shared.text.frame import TAG

_DECLINED = ("The user doesn't want to", "[Tool call refused by user")
_RAN = re.compile(r"Exit code -?\d+")
_PASSED_OVER = re.compile(
    r"Sibling tool call errored|Cancelled: parallel tool call|Streaming fallback|InputValidationError"
    r"|(?:Error: )?No such tool available|\[Tool call (?:skipped|not made|not run|result not in this copy)"
)
_STOPPED = re.compile(
    r"\[Tool call |\[Request interrupted by user|Interrupted by user|User (?:rejected|denied) tool use"
    r"|Permission (?:to (?:use|read|edit|write) |for this )|Claude requested permissions? to "
    r"|PreToolUse:\S+ hook|Hook PreToolUse:|Execution stopped by PreToolUse|\w+ operation blocked by hook"
    r"|Blocked(?::| by PreToolUse hook)|This (?:Bash )?command (?:requires approval|contains multiple operat)"
    r"|This call (?:was denied and )?did not run|[^\n]{0,200}denied by your permission settings"
)


def is_declined(error: str) -> bool:
    """Says whether the user turned the call down when asked."""
    return error.startswith(_DECLINED)


def is_guards_denial(reason: str) -> bool:
    return f"<{TAG}>" in reason


def was_passed_over(error: str) -> bool:
    """Says whether the client dropped the call without a judgement on it, so that it tells nothing."""
    return bool(_PASSED_OVER.match(error))


def was_stopped(error: str) -> bool:
    """Says whether a person, a permission rule or a hook kept the call from running or from finishing."""
    return bool(_STOPPED.match(error)) or (is_guards_denial(error) and not _RAN.match(error))


def is_marked_as_refused(row: dict[str, Any], error: str) -> bool:
    """Reads the marks of a transcript's row, which hold even where a hook chose the wording."""
    decision = row.get("permissionDecision")
    rejected = isinstance(decision, dict) and decision.get("decision") == "reject"
    return bool(rejected or row.get("toolDenialKind")) and not _RAN.match(error)
