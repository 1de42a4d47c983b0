"""An invented Claude Code session, as its hooks and its transcript would each tell it."""

import time
import uuid
from datetime import UTC, datetime

from .harness import write_jsonl


class ClaudeSession:
    """Each step adds to `payloads` and `rows`, and returns its last payload."""

    def __init__(self, folder, transcripts=None):
        self.id = str(uuid.uuid4())
        self.folder = folder
        self.transcript = (transcripts or folder) / f"{self.id}.jsonl"
        self.payloads, self.rows = [], []
        self._subagents = {}
        self._turn = _new_id()
        self._clock = time.time() - 600

    def follow_the_clock(self, behind=0):
        """The next row is dated now, as a live session's would be."""
        self._clock = time.time() - behind - 1

    def hook(self, event, **fields):
        common = {"session_id": self.id, "transcript_path": str(self.transcript), "cwd": str(self.folder)}
        self.payloads.append(common | {"prompt_id": self._turn, "hook_event_name": event} | fields)
        return self.payloads[-1]

    def row(self, role, content, agent=None, **fields):
        self._clock += 1
        (self._subagents.setdefault(agent, []) if agent else self.rows).append(
            {
                "type": role,
                "uuid": _new_id(),
                "sessionId": self.id,
                "cwd": str(self.folder),
                "timestamp": datetime.fromtimestamp(self._clock, UTC).isoformat(),
                "isSidechain": bool(agent),
                "message": {"role": role, "content": content},
            }
            | fields
        )

    def prompt(self, text, *, recorded_as=None):
        self._turn = _new_id()
        self.row("user", recorded_as or text)
        return self.hook("UserPromptSubmit", prompt=text)

    def slash_command(self, name, arguments):
        recorded = (
            f"<command-message>{name}</command-message>\n<command-name>/{name}</command-name>\n"
            f"<command-args>{arguments}</command-args>"
        )
        payload = self.prompt(f"/{name} {arguments}", recorded_as=recorded)
        self.row("user", [{"type": "text", "text": "The command's own instructions."}], isMeta=True)
        return payload

    def remark(self, text, agent=None):
        """Text between tool calls, which no hook sees."""
        self.row("assistant", [{"type": "text", "text": text}], agent)

    def reply(self, text):
        self.remark(text)
        return self.hook("Stop", last_assistant_message=text)

    def tool(self, name, arguments, response=None, *, error=None, agent=None):
        ref = f"toolu_{_new_id()[:8]}"
        self.row("assistant", [{"type": "tool_use", "id": ref, "name": name, "input": arguments}], agent)
        result = {"type": "tool_result", "tool_use_id": ref, "content": error or "", "is_error": bool(error)}
        self.row("user", [result], agent, toolUseResult=f"Error: {error}" if error else response)
        call = {"tool_name": name, "tool_input": arguments, "tool_use_id": ref}
        call |= {"agent_id": agent} if agent else {}
        if error:
            return self.hook("PostToolUseFailure", **call, error=error)
        return self.hook("PostToolUse", **call, tool_response=response)

    def bash(self, command, output="", **options):
        return self.tool("Bash", {"command": command}, {"stdout": output, "stderr": ""}, **options)

    def edit(self, name, old="a - b", new="a + b", **options):
        change = {"file_path": f"{self.folder}/{name}", "old_string": old, "new_string": new}
        return self.tool("Edit", change, {"originalFile": "the whole file"}, **options)

    def subagent(self, task, command, report):
        agent = _new_id()[:8]
        self.row("user", task, agent)
        self.bash(command, "ok", agent=agent)
        self.remark(report, agent)
        self.hook(
            "SubagentStop",
            agent_id=agent,
            agent_type="general-purpose",
            agent_transcript_path=str(self._subagent_file(agent)),
            last_assistant_message=report,
        )
        response = {"status": "completed", "content": [{"type": "text", "text": report}]}
        return self.tool("Agent", {"description": task, "prompt": task}, response)

    def compact(self, summary):
        self.hook("PreCompact", trigger="auto")
        self.hook("SubagentStop", agent_id="compactor", agent_type="", last_assistant_message=summary)
        recorded = (
            f"This session is being continued from a previous conversation.\n\nSummary:\n{summary}\n\n"
            "If you need specific details from before compaction, read the full transcript."
        )
        self.row("user", recorded, isCompactSummary=True)
        return self.hook("PostCompact", compact_summary=f"<analysis>a</analysis><summary>{summary}</summary>")

    def write(self):
        for agent, rows in self._subagents.items():
            write_jsonl(self._subagent_file(agent), rows)
        return write_jsonl(self.transcript, self.rows)

    def _subagent_file(self, agent):
        return self.transcript.with_suffix("") / "subagents" / f"agent-{agent}.jsonl"


def play_everything(session):
    """One of each thing that both routes see. Returns the texts that must be stored, once each."""
    session.hook("SessionStart", source="startup")
    session.prompt("Fix the totals")
    session.bash("pytest", error="Exit code 1\n1 failed")
    session.edit("billing.py")
    session.bash("pytest", "1 passed")
    session.reply("Shall I commit?")
    session.prompt("yes")
    session.reply("Shall I commit?")
    session.prompt("yes")
    session.subagent("Check the docs", "make docs", "The docs are current.")
    session.compact("Totals are fixed.")
    session.slash_command("review", "the refund path")
    session.reply("No faults found.")
    session.hook("SessionEnd", reason="other")
    return sorted(
        [
            "Fix the totals",
            "$ pytest\nExit code 1\n1 failed",
            "Edit billing.py\n-a - b\n+a + b",
            "$ pytest\n1 passed",
            *["Shall I commit?", "yes"] * 2,
            "$ make docs\nok",
            "Subagent: Check the docs\nCheck the docs\nThe docs are current.",
            "Totals are fixed.",
            "/review the refund path",
            "No faults found.",
        ]
    )


def _new_id():
    return str(uuid.uuid4())
