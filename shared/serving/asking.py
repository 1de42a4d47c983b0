"""Asking the agent to word what a person may have meant to last."""

from ..model.hook_calls import HookCall
from ..search.evidence import Findings
from .context import AgentContext


def request(context: AgentContext, hook_call: HookCall, findings: Findings) -> list[str]:
    """Returns the lines of the request that a typed prompt brings, if it brings one."""
    return []
