import json
import re
import secrets
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest

from afterword.producers.agents.common.setup_items import MARK
from afterword.producers.importing.stores.instructions import instructions_in, place_of_file
from afterword.producers.importing.stores.statements import statements_in
from afterword.shared.model import limits

from ...support.claude_session import ClaudeSession
from ...support.files import fates
from ...support.scenes import texts

MAY, JUNE = "2026-05-04T12:00:00+00:00", "2026-06-01 08:30:00"
IN_MAY = datetime(2026, 5, 4, 12, tzinfo=UTC)


@pytest.fixture
def token():
    return f"ghp_{secrets.token_hex(18)}"


def fill(db, **tables):
    for table, rows in tables.items():
        db.execute(f"CREATE TABLE {table} ({', '.join({name: 0 for row in rows for name in row})})")
        for row in rows:
            insert = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
            db.execute(insert, list(row.values()))


def database(file, **tables):
    """With a virtual table whose extension is not to be had."""
    file.parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(file, isolation_level=None)) as db:
        db.execute("PRAGMA journal_mode = WAL")
        fill(db, **tables)
        db.executescript(
            """PRAGMA writable_schema = ON;
            INSERT INTO sqlite_master VALUES ('table', 'vectors', 'vectors', 0,
            'CREATE VIRTUAL TABLE vectors USING vec0(id TEXT PRIMARY KEY, embedding FLOAT[768])')"""
        )
    return file


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def import_twice(stack, file, *options):
    """The first report. The source must be left as it was, and the second import must store nothing."""
    before = contents(file.parent)
    [first], [second] = (stack.json("import", file, *options)["stores"] for _ in range(2))
    assert contents(file.parent) == before
    assert fates(second).keys() <= {"known", "kept"}
    return first


def left_out(store):
    return {(each["what"], each["reason"]): each["count"] for each in store["left_out"]}


def test_better_memory(stack, memory, project, tmp_path, token):
    def row(name, **fields):
        return {"id": f"{name}-{project}", "project": project, "created_at": MAY} | fields

    episode = {"started_at": MAY, "ended_at": JUNE, "goal": None, "summary": None, "outcome": None}
    lesson = {"use_cases": "changing the schema", "hints": '["Back up first"]', "updated_at": JUNE}
    counts = {"useful_count": 3, "times_ignored": 2, "times_misled": 1, "last_misled_at": MAY}
    file = database(
        tmp_path / "old" / "memory.db",
        observations=[
            row(
                "o1",
                content=f"The upload failed with {token}",
                outcome="failure",
                component="api",
                theme=None,
            ),
            row("o2", content="Retired note", status="archived", session_id="s1"),
        ],
        episodes=[
            row("e1", **episode | {"goal": "Ship uploads", "outcome": "success"}),
            row("e2", **episode),
        ],
        reflections=[
            row("r1", title="Editing migrations", polarity="dont", status="confirmed", **lesson | counts)
            | {"triggers": '["path:migrations/", "cron:daily"]'},
            row("r2", title="An older lesson", status="superseded", superseded_by=f"r1-{project}", **lesson),
        ],
        reflection_sources=[{"reflection_id": f"r1-{project}", "observation_id": f"o1-{project}"}],
        semantic_memories=[row("m1", content="The team works in UTC", scope="project", updated_at=MAY)],
        audit_log=[{"id": "a1"}],
    )
    report = import_twice(stack, file)
    assert report["read"] == {"observation": 2, "episode": 1, "memory": 3, "rating": 6, "trigger": 1}
    assert {what for what, _ in left_out(report)} == {"episodes", "triggers", "audit_log"}

    [observation], [episode] = memory.list(kind="observation"), memory.list(kind="episode")
    assert (observation.outcome, observation.time, observation.metadata) == (
        "failure",
        IN_MAY,
        {"component": "api"},
    )
    assert (episode.title, episode.outcome) == ("Ship uploads", "success")
    [lesson] = [each for each in memory.list() if each.type == "lesson"]
    assert lesson.text == "Editing migrations\nWhen: changing the schema\n- Back up first"
    assert (lesson.outcome, lesson.triggers, lesson.sources) == (
        "failure",
        ["path:migrations/"],
        [observation.id],
    )
    assert len(stack.json("show", lesson.id)["ratings"]) == 6
    assert [each.replaced_by for each in memory.list(state="superseded")] == [lesson.id]
    assert not stack.files_holding(token)
    assert fates(stack.json("import", file, "--project", project)["stores"][0]) == {"known": 6}

    memory.forget(lesson.id)
    assert stack.json("import", file, "--project", f"{project}-copy")["forgotten"] == 2


def test_the_first_version_of_better_memory(stack, memory, project, tmp_path):
    common = {"id": project, "project": project, "component": None, "created_at": JUNE}
    file = database(
        tmp_path / "old" / "memory.db",
        observations=[common | {"content": "Retries hid the bug", "theme": "bug"}],
        insights=[common | {"title": "Retries", "content": "Log each retry.", "polarity": "do"}],
    )
    assert fates(import_twice(stack, file)) == {"stored": 2}
    assert texts(memory.list()) == ["Retries\nLog each retry."]


def test_fastmemory_with_rows_that_are_still_in_its_log(stack, memory, project, tmp_path, token):
    rows = [
        {"id": 1, "content": "Invoices are numbered by year", "metadata": json.dumps({"key": token, "n": 1})},
        {"id": 2, "content": "The cache lives an hour", "metadata": None},
        {"id": 3, "content": " ", "metadata": "{}"},
    ]
    running, crashed = tmp_path / "running", tmp_path / "crashed"
    running.mkdir()
    with closing(sqlite3.connect(running / "fast.db", isolation_level=None)) as db:
        db.execute("PRAGMA journal_mode = WAL")
        fill(db, memories=[each | {"embedding": b"\0" * 16, "created_at": MAY} for each in rows])
        shutil.copytree(running, crashed, ignore=shutil.ignore_patterns("*-shm"))
        report = import_twice(stack, running / "fast.db", "--project", project)
    assert (fates(report), left_out(report)) == ({"stored": 2}, {("memories", "it has no text"): 1})
    assert fates(import_twice(stack, crashed / "fast.db", "--project", project)) == {"known": 2}
    assert {(each.time, each.metadata.get("n")) for each in memory.list()} == {(IN_MAY, 1), (IN_MAY, None)}
    assert not stack.files_holding(token)


def test_agentmemory(stack, memory, project, tmp_path):
    password = secrets.token_hex(9)

    def observed(name, kind, title, narrative):
        return {
            "id": f"{name}{project}",
            "timestamp": MAY,
            "type": kind,
            "title": title,
            "narrative": narrative,
        }

    def saved(name, content, **fields):
        common = {
            "id": name + project,
            "createdAt": MAY,
            "type": "fact",
            "sessionIds": ["s1"],
            "isLatest": True,
        }
        return common | {"content": content} | fields

    export = {
        "version": "0.9.29",
        "exportedAt": JUNE,
        "sessions": [{"id": "s1", "project": project, "cwd": f"/home/nobody/{project}"}],
        "observations": {
            "s1": [
                observed("a", "conversation", "prompt_submit", "Why do the uploads fail?"),
                observed("b", "error", "Bash", '{"command":"pytest"} | {"stdout":"1 failed","stderr":""}'),
                observed(
                    "c", "command_run", "Bash", f'{{"command":"cat .env"}} | {{"stdout":"DSN={password}"}}'
                ),
                observed("d", "other", "post_tool_use", ""),
            ]
        },
        "memories": [
            saved("m1", "Uploads go to the old bucket", isLatest=False),
            saved("m2", "Uploads go to the media bucket", supersedes=[f"m1{project}"], concepts=["storage"]),
        ],
        "lessons": [saved("l1", "Retry uploads twice", project=project, deleted=True)],
        "accessLogs": [{"memoryId": "m1"}],
    }
    (tmp_path / "old").mkdir()
    (file := tmp_path / "old" / "export.json").write_text(json.dumps(export, indent=1))
    report = import_twice(stack, file)
    assert fates(report) == {"stored": 5}
    assert {what for what, _ in left_out(report)} == {"observations", "lessons", "accessLogs"}
    found = {each.ref[0]: each for each in memory.list(kind="observation")}
    assert (found["a"].type, found["a"].session, found["a"].time) == ("prompt", "s1", IN_MAY)
    assert (found["b"].text, found["b"].outcome) == ("$ pytest\n1 failed", "failure")
    assert stack.found(project, "storage") == texts(memory.list()) == ["Uploads go to the media bucket"]
    assert not stack.files_holding(password)
    assert "only when it is named" in stack.cli("import", tmp_path, check=False).stderr

    # A later export, on one long line. Its new memory names no session, and there is only one project.
    export["memories"][1]["isLatest"] = False
    newer = saved("m3", "Files are kept on disk", supersedes=[f"m2{project}"], createdAt=JUNE, sessionIds=[])
    export["memories"].append(newer)
    (later := tmp_path / "later.json").write_text(json.dumps(export | {"padding": "x" * limits.EVENT_BYTES}))
    assert fates(stack.json("import", later)["stores"][0]) == {"known": 4, "updated": 1, "stored": 1}
    stack.cli("import", file)
    assert [(each.project, each.text) for each in memory.list()] == [(project, newer["content"])]


def test_agentmemorys_global_memories_move_to_the_project_that_is_named(stack, memory, project, tmp_path):
    other, text = f"{project}-other", f"The quokka of {project} sleeps at noon"
    prompt = {"id": project, "timestamp": MAY, "title": "prompt_submit", "narrative": "Feed the quokka"}
    export = {
        "version": "0.9.29",
        "exportedAt": JUNE,
        "sessions": [{"id": name, "project": name} for name in (project, other)],
        "observations": {other: [prompt]},
        "memories": [{"id": f"m{project}", "createdAt": MAY, "content": text}],
    }
    (file := tmp_path / "export.json").write_text(json.dumps(export))
    assert "--project" in stack.cli("import", file).stdout
    assert text in stack.found(other, "quokka")
    assert fates(stack.json("import", file, "--project", project)["stores"][0]) == {"known": 1, "moved": 1}
    assert fates(stack.json("import", file)["stores"][0]) == {"known": 2}
    assert stack.found(project, "sleeps") == [text] and not stack.found(other, "sleeps")
    assert not memory.list(kind="observation")


def test_an_instruction_file_is_split_into_statements_that_stand_alone():
    page = """# CLAUDE.md
<!-- a remark for people -->
## Testing
Run the suite with:

```sh
# all of it
make test
```
Never:
- mock the database,
  not even in unit tests
- skip a test
## NEVER push to main
---
## Notes
## Release
1. Tag it.
2. Push the tag.

| Command | Use |
|---|---|
| `make dist` | Build |
"""
    assert list(statements_in(page)) == [
        ("Testing", "Run the suite with:\n```sh\n# all of it\nmake test\n```"),
        ("Testing: Never", "mock the database,\n  not even in unit tests"),
        ("Testing: Never", "skip a test"),
        ("", "NEVER push to main"),
        ("Notes", ""),
        ("Release", "1. Tag it.\n2. Push the tag."),
        ("Release", "Command: `make dist`; Use: Build"),
    ]


def test_what_an_agent_loads_itself_is_not_injected_again(stack, memory, session, token):
    both, claudes, others = "Always sign commits.", "Never force-push.", "Always squash merges."
    managed = f"<!-- BEGIN {MARK} -->\nAfterword keeps a memory.\n<!-- END {MARK} -->"
    claude, agents = session.folder / "CLAUDE.md", session.folder / "AGENTS.md"
    claude.write_text(f"\ufeff- {both}\r\n- {claudes}\r\n\r\n@docs/more.md\r\n\r\n{managed}\r\n")
    agents.write_text(f"- {both}\n- {others}\n- The bot's token is {token}\n")
    stack.cli("import", session.folder)
    loaded_by = {each.text: each.metadata["loaded_by"] for each in memory.list() if "token" not in each.text}
    codex_and_others = ["codex", "copilot", "cursor", "opencode"]
    assert loaded_by == {
        both: ["claude-code", *codex_and_others],
        claudes: ["claude-code"],
        others: codex_and_others,
    }
    assert not stack.files_holding(token)
    memory.drain(600)
    injected = json.dumps(stack.hook(session.hook("SessionStart", source="startup")))
    assert [rule for rule in loaded_by if rule in injected] == [others]

    original = claude.read_text()
    claude.write_text(original.replace(claudes, "Force-push only with a lease."))
    assert fates(stack.json("import", claude)["stores"][0]) == {"known": 1, "stored": 1, "withdrawn": 1}
    claude.write_text(original)
    stack.cli("import", claude)
    assert stack.found(session.folder.name, "force") == [claudes]

    claude.write_text(original.replace(both, ""))
    stack.cli("import", claude)
    assert [each.metadata["loaded_by"] for each in memory.list() if each.text == both] == [codex_and_others]
    agents.write_text(f"- {others}\n")
    stack.cli("import", agents)
    assert set(texts(memory.list())) == {claudes, others}


def test_claude_code_is_told_of_agents_md_only_where_it_does_not_read_it(stack, memory, session):
    (session.folder / "AGENTS.md").write_text("- Always squash merges.\n")
    stack.cli("import", session.folder)
    memory.drain(600)

    def opening():
        reply = stack.hook(ClaudeSession(session.folder).hook("SessionStart", source="startup"))
        return json.dumps(reply.get("hookSpecificOutput"))

    assert "squash" not in opening()
    (session.folder / "CLAUDE.md").write_text("- Use tabs.\n")
    assert "squash" in opening()


def test_a_line_is_the_same_memory_from_any_clone(stack, memory, project, tmp_path):
    unwanted, kept, dropped = f"Ask {project} first.", "Tag every release.", "Lint on Fridays."
    first, second = (tmp_path / name / "CLAUDE.md" for name in (project, "clone"))
    for file in (first, second):
        (git := file.parent / ".git").mkdir(parents=True)
        (git / "HEAD").write_text("ref: refs/heads/main\n")
        (git / "config").write_text(f'[remote "origin"]\nurl = https://git.example/{project}\n')
    first.write_text(f"- {unwanted}\n- {kept}\n- {dropped}\n")
    second.write_text(f"- {unwanted}\n- {kept}\n## Notes\n")
    stack.cli("import", first)
    memory.forget(*(each.id for each in memory.list() if each.text == unwanted))

    assert fates(stack.json("import", first, "--project", project)["stores"][0]) == {
        "known": 2,
        "forgotten": 1,
    }
    [report] = stack.json("import", second)["stores"]
    assert fates(report) == {"known": 1, "forgotten": 1, "withdrawn": 1}
    assert [what for what, _ in left_out(report)] == ["headings"]
    assert texts(memory.list()) == [kept]
    assert stack.json("import", first, "--project", f"{project}-copy")["forgotten"] == 1


def test_claude_codes_memory_folder(stack, memory, session, tmp_path):
    folder = tmp_path / "projects" / re.sub("[^A-Za-z0-9]", "-", str(session.folder)) / "memory"
    folder.mkdir(parents=True)
    (folder / "MEMORY.md").write_text(
        "# Memory\n- [Testing](testing.md) — no mocks\n- CI takes ten minutes\n"
    )
    (folder / "testing.md").write_text(
        "---\nname: testing\ndescription: No mocks\ntype: feedback\n---\nUse a real store.\n\nWhy: drift.\n"
    )
    stack.cli("import", folder)
    assert {(each.type, each.text, *each.metadata["loaded_by"]) for each in memory.list()} == {
        ("note", "CI takes ten minutes", "claude-code"),
        ("lesson", "No mocks\nUse a real store.\n\nWhy: drift.", "claude-code"),
    }


def test_a_memory_file_in_a_repository_does_not_make_notes_of_its_other_pages(tmp_path):
    for name in ("README.md", "testing.md"):
        (tmp_path / name).write_text("Some text\n")
    (tmp_path / "MEMORY.md").write_text("- [Testing](testing.md)\n")
    assert [file.name for file in instructions_in(tmp_path)] == ["MEMORY.md", "testing.md"]


@pytest.mark.parametrize(
    ("agent", "variable", "file"),
    [
        ("claude-code", "CLAUDE_CONFIG_DIR", "CLAUDE.md"),
        ("codex", "CODEX_HOME", "AGENTS.md"),
        ("copilot", "COPILOT_HOME", "copilot-instructions.md"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/GEMINI.md"),
        ("opencode", "XDG_CONFIG_HOME", "opencode/AGENTS.md"),
    ],
)
def test_a_users_own_instructions_follow_a_moved_folder(monkeypatch, tmp_path, agent, variable, file):
    monkeypatch.setenv(variable, str(tmp_path))
    location, agents = place_of_file(tmp_path / file)
    assert (location.name, agents) == ("general", [agent])


@pytest.mark.full
def test_a_users_own_instructions_are_for_every_project(own_stack):
    stack = own_stack()
    (file := stack.user / ".codex" / "AGENTS.md").parent.mkdir()
    file.write_text("Answer briefly.\n")
    stack.cli("import", file, "--project", "shop")
    [found] = stack.json("list")
    assert (found["project"], found["metadata"]["loaded_by"]) == ("general", ["codex"])
