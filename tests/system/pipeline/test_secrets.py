"""A secret goes in by each route, and then every file of the home is searched for it."""

import base64
import json
import random
import string

import pytest

from afterword.shared.model import limits

from ...support.harness import wait_for, write_conversation


class Secrets:
    """Made-up secrets of several forms, between two words that must stay."""

    def __init__(self):
        token, password, key, url, basic, nested, flag = self.values = [
            "".join(random.choices(string.ascii_letters + string.digits, k=length - 2)) + "x7"
            for length in (36, 10, 64, 14, 24, 20, 16)
        ]
        self.values[4] = basic = base64.b64encode(f"dev:{basic}".encode()).decode()
        self.text = "\n".join(
            [
                "pangolin",
                f"export TOKEN=ghp_{token}",
                f"DB_PASSWORD={password}",
                "-----BEGIN " + f"PRIVATE KEY-----\n{key}\n-----END PRIVATE KEY-----",
                f"postgres://app:{url}@db.example.test/shop",
                f"Authorization: Basic {basic}",
                json.dumps({"config": json.dumps({"api_key": nested})}),
                f"mysql --password={flag} shop",
                "echidna",
            ]
        )

    def leaks(self, stack):
        return [(value, file) for value in self.values for file in stack.files_holding(value[:10])]

    def are_gone_from(self, text):
        return "pangolin" in text and "echidna" in text and not any(value in text for value in self.values)


@pytest.fixture
def secrets():
    return Secrets()


def play(session, text):
    session.prompt(text)
    session.bash(text, text)
    session.bash("deploy", error=text)
    session.edit("settings.txt", old="", new=text)
    session.tool("mcp__vault__put", {"note": text}, [{"type": "text", "text": text}])
    session.compact(text)
    session.reply(text)


@pytest.mark.parametrize("route", ["hook", "import", "catch-up"])
def test_a_sessions_secrets_reach_no_file(stack, session, project, secrets, route):
    play(session, secrets.text)
    if route == "hook":
        for payload in session.payloads:
            stack.hook(payload)
    elif route == "import":
        stack.cli("import", session.write())
    else:
        session.write()
        stack.hook(session.hook("SessionEnd"))
    assert [secrets.are_gone_from(text) for text in stack.texts(project)] == [True] * 7
    assert secrets.leaks(stack) == []


def test_spooled_secrets_reach_no_file(own_stack, session, secrets):
    stack = own_stack()
    stack.down()
    play(session, secrets.text)
    for payload in session.payloads:
        stack.hook(payload)
    stack.hook(json.dumps(session.prompt(secrets.text)).encode()[:-2])
    assert len(stack.files_holding("pangolin")) == 8
    assert secrets.leaks(stack) == []


def test_an_event_set_aside_holds_no_secret(stack, session, secrets):
    payload = session.prompt(secrets.text)
    stack.hook(json.dumps(payload).encode()[:-2])
    stack.hook(payload | {"session_id": None})
    stack.hook(payload, project="x" * 200)
    stack.settle()
    latest = stack.rows("SELECT payload FROM set_aside ORDER BY rowid DESC LIMIT 3")
    assert ["pangolin" in kept for (kept,) in latest] == [True] * 3
    assert secrets.leaks(stack) == []


def test_a_conversations_secrets_reach_no_file(stack, project, secrets):
    token = f"ghp_{secrets.values[0]}"
    stack.import_conversation(
        project, [{"text": secrets.text, "session": token, "ref": token, "role": token}]
    )
    assert [secrets.are_gone_from(text) for text in stack.texts(project)] == [True]
    assert secrets.leaks(stack) == []


def test_a_memory_its_metadata_and_its_edit_hold_no_secret(stack, memory, secrets):
    metadata = {"deep": [{"note": secrets.text}], "password": secrets.values[1]}
    saved = memory.remember(secrets.text, metadata=metadata)
    edited = memory.edit(saved.id, f"Now: {secrets.text}", metadata=metadata | {"more": secrets.text})
    assert all(map(secrets.are_gone_from, (saved.text, edited.text, json.dumps(edited.metadata))))
    assert secrets.leaks(stack) == []


def test_a_query_and_an_unknown_id_leave_no_secret(stack, memory, secrets):
    memory.search(secrets.text)
    for command in ("show", "forget"):
        assert stack.cli(command, f"ghp_{secrets.values[0]}", check=False).returncode
    assert secrets.leaks(stack) == []


def test_a_secret_across_a_truncation_point_leaves_no_part(stack, session, project, secrets):
    line = f"ghp_{secrets.values[0]}"
    for shift in range(0, len(line), 8):
        stack.hook(session.bash(f"run {shift}", "x" * shift + f" {line}" * 400))
    stack.hook(session.prompt(f"{line} " * (limits.TEXT_CHARS // 20)))
    assert len(stack.observations(project)) == 6
    assert stack.files_holding(line[4:14]) + stack.files_holding(line[-10:]) == []


def test_the_contents_of_an_env_file_reach_no_file(stack, session, project, secrets):
    stack.hook(session.tool("Read", {"file_path": ".env"}, {"file": {"content": f"A={secrets.values[3]}"}}))
    assert len(stack.observations(project)) == 1
    assert secrets.leaks(stack) == []


@pytest.mark.full
def test_a_new_pattern_of_the_users_holds_on_every_route_at_once(own_stack, session, project):
    stack = own_stack().up()
    stack.home.settings_file.write_text('scrub_patterns = ["ACME-[0-9]+"]')
    stack.hook(session.prompt("hook ACME-90210"))
    stack.cli(
        "import", write_conversation(session.folder / "c.jsonl", ["import ACME-90210"]), cwd=session.folder
    )
    with stack.client(project) as memory:
        assert memory.remember("note ACME-90210").text == "note [REDACTED:custom]"
    wait_for(lambda: len(stack.texts(project)) == 2)
    stack.down()
    stack.hook(session.prompt("spool ACME-90210"))
    assert stack.files_holding("spool [REDACTED:custom]")
    assert stack.files_holding("ACME-90210") == []


def test_a_project_whose_name_looks_like_an_assignment_is_not_split(stack, project):
    with stack.client(f"token={project}x7") as memory:
        saved = memory.remember("Deploy on Mondays")
        assert [hit.id for hit in memory.list()] == [saved.id]
