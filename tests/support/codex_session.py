"""An invented Codex session, written as the client writes its rollouts."""

import json
from datetime import UTC, datetime

from .harness import write_jsonl

START = 1_780_000_000


def time_ordered_id(seconds):
    digits = f"{seconds * 1000:012x}"
    return f"{digits[:8]}-{digits[8:]}-7000-8000-000000000000"


class CodexSession:
    def __init__(self, folder, start=START, **header):
        self.id = time_ordered_id(start)
        self.path = folder / f"rollout-2026-05-28T20-26-40-{self.id}.jsonl"
        self.rows = []
        self._clock = start
        self.row("session_meta", id=self.id, cwd="/work/shop", **header)

    def row(self, kind, **payload):
        self._clock += 1
        when = datetime.fromtimestamp(self._clock, UTC).isoformat()
        self.rows.append({"timestamp": when, "type": kind, "payload": payload})

    def message(self, role, text):
        self.row("response_item", type="message", role=role, content=[{"type": "input_text", "text": text}])

    def prompt(self, text):
        self.row("event_msg", type="task_started", turn_id=time_ordered_id(self._clock))
        self.message("user", text)
        self.row("event_msg", type="user_message", message=text)

    def reply(self, text):
        self.row("event_msg", type="agent_message", message=text)
        self.message("assistant", text)
        self.row("event_msg", type="task_complete")

    def ask(self, name, arguments, **more):
        call_id = f"call_{self._clock}"
        if isinstance(arguments, str):
            self.row("response_item", type="custom_tool_call", call_id=call_id, name=name, input=arguments)
        else:
            text = json.dumps(arguments)
            self.row(
                "response_item", type="function_call", call_id=call_id, name=name, arguments=text, **more
            )
        return call_id

    def answer(self, call_id, output):
        self.row("response_item", type="function_call_output", call_id=call_id, output=output)

    def call(self, name, arguments, output, **more):
        self.answer(call_id := self.ask(name, arguments, **more), output)
        return call_id

    def run(self, command, output, state="exited with code 0"):
        return self.call("exec_command", {"cmd": command}, _enveloped(output, state))

    def poll(self, process, output, state="exited with code 0"):
        self.call("write_stdin", {"session_id": process}, _enveloped(output, state))

    def fork(self, **header):
        fork = CodexSession(self.path.parent, self._clock + 100, forked_from_id=self.id, **header)
        fork.rows += [row | {"timestamp": fork.rows[0]["timestamp"]} for row in self.rows]
        return fork

    def write(self):
        return write_jsonl(self.path, self.rows)


def _enveloped(output, state):
    return (
        f"Chunk ID: 1a\nWall time: 0.1 seconds\nProcess {state}\nOriginal token count: 9\nOutput:\n{output}"
    )
