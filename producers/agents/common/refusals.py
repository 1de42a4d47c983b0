"""Tells the calls that never ran from those that failed, by their wording: clients mark both as errors."""

import re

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
    """Tells whether the user turned the call down when asked."""
    return error.startswith(_DECLINED)


def is_guards_denial(reason: str) -> bool:
    return f"<{TAG}>" in reason


def has_run(error: str) -> bool:
    return bool(_RAN.match(error))


def was_passed_over(error: str) -> bool:
    """Tells whether the client dropped the call without a judgement on it, so that it tells nothing."""
    return bool(_PASSED_OVER.match(error))


def was_stopped(error: str) -> bool:
    """Tells whether a person, a permission rule or a hook kept the call from running or from finishing."""
    return bool(_STOPPED.match(error)) or (is_guards_denial(error) and not has_run(error))
