"""A scripted agent whose steps go through the real hook."""

import re

from .claude_session import ClaudeSession


class Agent:
    """A Claude Code session whose steps go through the real hook. Each returns the text that it is given."""

    def __init__(self, stack, project, folder):
        self.stack, self.project, self.session = stack, project, ClaudeSession(folder)
        self.id = self.session.id

    def send(self, payload):
        self.reply = self.stack.hook(payload, self.project) or {}
        said = self.reply.get("hookSpecificOutput", {})
        assert not said or said["hookEventName"] == payload["hook_event_name"]
        self.notice = self.reply.get("systemMessage", "")
        self.denied = said.get("permissionDecision") == "deny"
        return (
            said.get("additionalContext")
            or said.get("permissionDecisionReason")
            or self.reply.get("reason", "")
        )

    def event(self, name, **fields):
        return self.send(self.session.hook(name, **fields))

    def start(self, source="startup"):
        return self.event("SessionStart", source=source)

    def prompt(self, text):
        return self.send(self.session.prompt(text))

    def before(self, tool, agent=None, **arguments):
        subagent = {"agent_id": agent} if agent else {}
        return self.event(
            "PreToolUse", tool_name=tool, tool_input=arguments, tool_use_id="toolu_1", **subagent
        )

    def bash(self, command, output="", **options):
        return self.send(self.session.bash(command, output, **options))

    def end(self):
        """Returns once the session is learned from."""
        self.event("SessionEnd", reason="other")
        self.stack.drain()


def ids_in(text):
    return re.findall(r"^- \[(\w+)[,\]]", text, re.MULTILINE)
