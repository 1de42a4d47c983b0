"""Which branch a rollout is on. Its header names the first, and git's own output any later one."""

import re

from ....shared.model.events import Event, ObservationType
from .threads import Thread

_SWITCHED = re.compile(
    r"^(?:Switched to (?:a new |and reset )?branch '([^\s']+)'"
    r"|\[(?!detached HEAD)(\S+) (?:\(root-commit\) )?[0-9a-f]{7,40}\] )",
    re.MULTILINE,
)
_RUNS_GIT = re.compile(r"\bgit (?:checkout|switch|commit)\b|\bgh pr checkout\b")
_ELSEWHERE = re.compile(r"\b(?:cd|pushd) ")


class BranchFollower:
    """Names a branch only where the rollout learns of it, since hooks know better in between."""

    def __init__(self) -> None:
        self._begun: set[str] = set()

    def news(self, thread: Thread, event: Event) -> str | None:
        """Returns the branch, if this is the thread's first event or a call that shows one."""
        if thread.subagent:
            return None
        is_first = thread.id not in self._begun
        self._begun.add(thread.id)
        call = event.tool
        is_command = call and call.type is ObservationType.COMMAND
        if call and is_command and _RUNS_GIT.search(call.subject) and not _ELSEWHERE.search(call.subject):
            for switched, committed in _SWITCHED.findall(call.output)[-1:]:
                return str(switched or committed)
        return thread.branch if is_first else None
