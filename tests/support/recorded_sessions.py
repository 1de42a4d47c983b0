"""Sessions of Copilot CLI, OpenCode and Cursor, written to where the client would keep them.

Each step records itself, and returns the payloads that the client's hooks would get.
"""

import json
import re
import sqlite3
import time
import uuid
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from .harness import write_jsonl


def new_id():
    return str(uuid.uuid4())


def execute(database, statement, *parameters):
    database.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(database)) as db, db:
        db.execute("PRAGMA synchronous = OFF")
        if parameters:
            db.execute(statement, parameters)
        else:
            db.executescript(statement)


class Recorded:
    def __init__(self, folder, user=None, began=None):
        self.folder, self.user, self.id = str(folder), user or Path.home(), new_id()
        self.now = began or time.time()

    def tick(self):
        """Moves the clock on, and returns its milliseconds."""
        self.now += 0.01
        return int(self.now * 1000)

    def moment(self):
        return datetime.fromtimestamp(self.tick() / 1000, UTC).isoformat(timespec="milliseconds")


class CopilotLog(Recorded):
    agent = "copilot"

    def __init__(self, *place, **context):
        super().__init__(*place)
        self.source, self.rows = self.user / ".copilot" / "session-state" / self.id / "events.jsonl", []
        self.row("session.start", sessionId=self.id, context={"cwd": self.folder} | context)

    def row(self, kind, subagent=None, **data):
        row = {"type": kind, "data": data, "id": new_id(), "timestamp": self.moment()}
        self.rows.append(row | ({"agentId": subagent} if subagent else {}))
        write_jsonl(self.source, self.rows)

    def hook(self, event, **fields):
        place = {"session_id": self.id, "cwd": self.folder, "timestamp": self.rows[-1]["timestamp"]}
        return [{"hook_event_name": event} | place | fields]

    def prompt(self, text, **data):
        self.row("user.message", content=text, transformedContent=f"<current_datetime/>{text}", **data)
        return self.hook("UserPromptSubmit", prompt=text)

    def call(self, names, arguments, output="", error=None):
        """`names` are the log's and the hook's."""
        self.row(
            "tool.execution_start", toolCallId=(call := new_id()), toolName=names[0], arguments=arguments
        )
        given = {"tool_name": names[1], "tool_input": arguments}
        if error:
            self.row("tool.execution_complete", toolCallId=call, success=False, error={"message": error})
            return self.hook("PostToolUseFailure", error=error, **given)
        told = (
            f'{output}\n\nTool "{names[0]}" succeeded. Additional guidance from postToolUse hooks:\nBe brief'
        )
        self.row("tool.execution_complete", toolCallId=call, success=True, result={"content": told})
        return self.hook(
            "PostToolUse", tool_result={"result_type": "success", "text_result_for_llm": output}, **given
        )

    def ran(self, command, output, code):
        ended = f"{output}\n<shellId: 0 completed with exit code {code}>"
        return self.call(("bash", "Bash"), {"command": command}, ended)

    def edited(self, name, old, new):
        arguments = {"path": f"{self.folder}/{name}", "old_str": old, "new_str": new}
        return self.call(("edit", "Edit"), arguments, "File updated")

    def reply(self, text):
        self.row("assistant.message", content=text, toolRequests=[])
        return self.hook("Stop", transcript_path=str(self.source))


class OpenCode2(Recorded):
    agent, table = "opencode", "session_v2"
    schema = """CREATE TABLE IF NOT EXISTS session_message
        (id, session_id, type, seq, time_created, time_updated, data)"""

    def __init__(self, *place, parent=None):
        super().__init__(*place)
        self.source = self.user / ".local" / "share" / "opencode" / "opencode.db"
        sessions = (
            f"CREATE TABLE IF NOT EXISTS {self.table} (id, parent_id, directory, time_created, time_updated)"
        )
        execute(self.source, f"PRAGMA journal_mode = WAL; {sessions}; {self.schema}")
        self.insert(self.table, self.id, parent, self.folder, self.tick(), self.tick())

    def insert(self, table, *values):
        execute(self.source, f"INSERT INTO {table} VALUES ({','.join('?' * len(values))})", *values)

    def message(self, kind, **data):
        at = self.tick()
        self.insert("session_message", message := new_id(), self.id, kind, at, at, at, json.dumps(data))
        return message

    def hook(self, event, **fields):
        place = {"session": self.id, "folder": self.folder, "transcript_path": f"{self.source}/{self.id}"}
        return [{"event": event} | place | fields]

    def record_prompt(self, text):
        return self.message("user", text=text)

    def record_call(self, call, tool, given, output, metadata):
        state = {"status": "completed", "input": given, "content": [{"type": "text", "text": output}]}
        item = {"type": "tool", "id": call, "name": tool, "state": state | {"metadata": metadata}}
        self.message("assistant", content=[{"type": "reasoning", "text": "Hmm"}, item])

    def record_reply(self, text, *, ended=True):
        times = {"completed": self.tick()} if ended else {}
        return self.message("assistant", content=[{"type": "text", "text": text}], time=times)

    def prompt(self, text):
        return self.hook("prompt", id=self.record_prompt(text), text=text)

    def call(self, tool, given, output, **metadata):
        self.record_call(call := new_id(), tool, given, output, metadata)
        return self.hook("after_tool", id=call, tool=tool, input=given, text=output, **metadata)

    def ran(self, command, output, code):
        return self.call("bash", {"command": command}, output, exit=code)

    def edited(self, name, old, new):
        return self.call(
            "edit", {"filePath": f"{self.folder}/{name}", "oldString": old, "newString": new}, "Done"
        )

    def reply(self, text):
        self.record_reply(text)
        return self.hook("reply", id=new_id(), text=text) + self.hook("idle")


class OpenCode1(OpenCode2):
    table = "session"
    schema = """CREATE TABLE IF NOT EXISTS message (id, session_id, time_created, time_updated, data);
        CREATE TABLE IF NOT EXISTS part (id, message_id, session_id, time_created, time_updated, data)"""

    def message(self, role, *parts):
        at = self.tick()
        self.insert("message", message := new_id(), self.id, at, at, json.dumps({"role": role}))
        for place, part in enumerate(parts):
            self.insert("part", f"{message}{place}", message, self.id, at, at, json.dumps(part))
        return message

    def record_prompt(self, text):
        return self.message(
            "user", {"type": "text", "text": text}, {"type": "text", "text": "Added", "synthetic": True}
        )

    def record_call(self, call, tool, given, output, metadata):
        state = {"status": "completed", "input": given, "output": output, "metadata": metadata}
        self.message(
            "assistant",
            {"type": "step-start"},
            {"type": "tool", "tool": tool, "callID": call, "state": state},
        )

    def record_reply(self, text, *, ended=True):
        return self.message(
            "assistant", {"type": "text", "text": text, "time": {"end": self.tick()} if ended else {}}
        )


class CursorTranscript(Recorded):
    """The transcript alone, as on a machine that the editor reaches over SSH."""

    agent = "cursor"

    def __init__(self, *place):
        super().__init__(*place)
        spelled = "-".join(re.findall("[A-Za-z0-9]+", self.folder))
        folder = self.user / ".cursor" / "projects" / spelled / "agent-transcripts" / self.id
        self.source = self.transcript = folder / f"{self.id}.jsonl"
        self.rows = []

    def row(self, role, block):
        self.tick()
        self.rows.append({"role": role, "message": {"content": [block]}})
        write_jsonl(self.transcript, self.rows)

    def hook(self, event, **fields):
        place = {"conversation_id": self.id, "generation_id": new_id(), "workspace_roots": [self.folder]}
        return [{"hook_event_name": event, "transcript_path": self.named_transcript()} | place | fields]

    def named_transcript(self):
        return str(self.transcript)

    def prompt(self, text):
        local = datetime.fromtimestamp(self.now + 7200, UTC)
        at = f"<timestamp>{local:%A, %b %d, %Y, %I:%M %p} (UTC+2)</timestamp>"
        self.row("user", {"type": "text", "text": f"{at}\n<user_query>\n{text}\n</user_query>"})
        return self.hook("beforeSubmitPrompt", prompt=text)

    def call(self, name, given, result):
        self.row("assistant", {"type": "tool_use", "name": name, "input": given})

    def ran(self, command, output, code):
        told = f"Exit code: {code}\n\nCommand output:\n\n```\n{output}\n```\n\nCommand completed in 9 ms."
        self.call("Shell", {"command": command}, told)
        given = {"tool_name": "Shell", "tool_input": {"command": command}, "tool_use_id": new_id()}
        if code:
            return self.hook("postToolUseFailure", error_message=output, failure_type="error", **given)
        return self.hook("postToolUse", tool_output=json.dumps({"output": output, "exitCode": 0}), **given)

    def edited(self, name, old, new):
        path = f"{self.folder}/{name}"
        self.call("StrReplace", {"path": path, "old_string": old, "new_string": new}, "The file was updated.")
        given = {"file_path": path, "content": new}
        return self.hook(
            "postToolUse", tool_name="Write", tool_input=given, tool_use_id=new_id(), tool_output="{}"
        )

    def reply(self, text):
        self.row("assistant", {"type": "text", "text": f"{text}\n\n[REDACTED]"})
        return self.hook("afterAgentResponse", text=text) + self.hook("stop", status="completed")


class CursorCli(CursorTranscript):
    def __init__(self, *place):
        super().__init__(*place)
        self.database = self.user / ".cursor" / "chats" / "0a1b" / self.id / "store.db"
        execute(self.database, "CREATE TABLE blobs (id, data); INSERT INTO blobs VALUES ('root', x'0a20ff')")
        self.database.with_name("meta.json").write_text(json.dumps({"cwd": self.folder}))

    def named_transcript(self):
        return None

    def call(self, name, given, result):
        super().call(name, given, result)
        part = {"toolCallId": new_id(), "toolName": name}
        for more in ({"type": "tool-call", "args": given}, {"type": "tool-result", "result": result}):
            execute(
                self.database,
                "INSERT INTO blobs VALUES (?, ?)",
                new_id(),
                json.dumps({"content": [part | more]}).encode(),
            )


class CursorEditor(CursorTranscript):
    """The editor writes both its database and a transcript."""

    def __init__(self, *place):
        super().__init__(*place)
        self.source = self.user / ".config" / "Cursor" / "User" / "globalStorage" / "state.vscdb"
        self.create(self.source)
        self.chat = {"createdAt": self.tick(), "status": "completed", "fullConversationHeadersOnly": []}
        self.chat["workspaceIdentifier"] = {"uri": {"path": self.folder}}

    @staticmethod
    def create(database):
        for table in ("ItemTable", "cursorDiskKV"):
            execute(
                database,
                f"CREATE TABLE IF NOT EXISTS {table} (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB)",
            )

    def put(self, key, value):
        text = value if isinstance(value, str) else json.dumps(value)
        execute(self.source, "INSERT INTO cursorDiskKV VALUES (?, ?)", key, text.encode())

    def save(self, **changes):
        self.chat |= changes
        self.put(f"composerData:{self.id}", self.chat)

    def bubble(self, kind, **fields):
        self.chat["fullConversationHeadersOnly"].append({"bubbleId": (bubble := new_id())})
        self.put(f"bubbleId:{self.id}:{bubble}", {"type": kind, "createdAt": self.moment()} | fields)
        self.save()
        return bubble

    def tool(self, name, given, result, status="completed"):
        call = {
            "name": name,
            "toolCallId": new_id(),
            "params": json.dumps(given),
            "result": json.dumps(result),
        }
        return self.bubble(2, toolFormerData=call | {"status": status})

    def prompt(self, text):
        self.bubble(1, text=text)
        return super().prompt(text)

    def ran(self, command, output, code):
        self.tool("run_terminal_command_v2", {"command": command}, {"output": output, "exitCode": code})
        return super().ran(command, output, code)

    def edited(self, name, old, new):
        contents = {
            "beforeContentId": f"composer.content.{new_id()}",
            "afterContentId": f"composer.content.{new_id()}",
        }
        for key, text in zip(contents.values(), (old, new), strict=True):
            self.put(key, text)
        self.tool("edit_file_v2", {"relativeWorkspacePath": name}, contents)
        return super().edited(name, old, new)

    def reply(self, text):
        self.bubble(2, text=text)
        return super().reply(text)


CLIENTS = (CopilotLog, OpenCode1, OpenCode2, CursorCli, CursorEditor)
WORK = [
    ("prompt", None, "Get the shop running"),
    ("command", "failure", "No module named 'basket'"),
    ("file_edit", "success", "import cart"),
    ("command", "success", "serving"),
    ("reply", None, "It runs now."),
]


def work(session):
    """Records a turn that gives `WORK`, and returns the payloads of each of its steps."""
    return [
        session.prompt("Get the shop running"),
        session.ran("python shop.py", "No module named 'basket'", 1),
        session.edited("shop.py", "import basket", "import cart"),
        session.ran("python shop.py", "serving", 0),
        session.reply("It runs now."),
    ]


def outline(records):
    """Gives each record's type, outcome and last line, as often as it happened."""
    lines = [(each, each.text.splitlines()[-1].removeprefix("+")) for each in records]
    return [(each.type, each.outcome, line) for each, line in lines for _ in range(each.count)]
