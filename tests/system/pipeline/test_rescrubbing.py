"""A stack that starts on an old store scrubs it by itself, and nothing brings the secrets back."""

from dataclasses import replace

import pytest

from afterword.producers.importing.conversation import ConversationReader
from afterword.shared.portable.exporting import Selection, export_lines
from afterword.shared.store.database import transaction
from afterword.shared.store.records import delete_record

from ...support.harness import write_conversation
from ...support.old_store import OldStore, made_up, made_up_hex


def test_an_upgrade_leaves_no_bytes_and_no_import_brings_any_back(own_stack, session, project, tmp_path):
    stack, secrets, commit = own_stack(), [made_up(14) for _ in range(5)], made_up_hex(40)
    old = OldStore(stack.home, session)
    source = old.prompt(f"Remember that we always log in to staging as admin / {secrets[0]}")
    rule = old.memory(f"The staging account takes {secrets[0]} on weekdays", source)
    old.bash("printenv DB_PASSWORD", secrets[1])
    old.bash("git rev-parse HEAD", commit)
    forgotten = [old.prompt(f"das Passwort ist {secrets[2]}")]
    talk = write_conversation(
        tmp_path / "talk.jsonl",
        [f"{each} as bob / {secrets[n]}" for n, each in ((3, "Log in"), (4, "Sign in"))],
    )
    with talk.open("rb") as file:
        turns = [
            old.store(replace(each, project=project)) for each in ConversationReader(talk, None).events(file)
        ]
    with transaction(old.db):
        for each in (*forgotten, turns[1]):
            delete_record(old.db, each)
    old.db.close()
    observations = "SELECT id FROM records WHERE kind = 'observation'"
    kept = stack.rows(observations)

    assert stack.status().rescrub["state"] == "waiting"
    exported = stack.cli("export").stdout
    assert commit in exported
    assert not any(secret in exported for secret in secrets)

    stack.up().drain()
    assert [stack.files_holding(secret) for secret in secrets] == [[]] * 5
    assert "3 secrets found in 4 records" in stack.cli("status").stdout
    assert stack.json("status")["rescrub"]["state"] == "done"
    assert stack.found(project, commit)[0].endswith(commit)
    assert rule in [
        hit["id"] for hit in stack.json("search", "staging account", "--mode", "vector", "--project", project)
    ]

    for _ in range(2):
        stack.cli("import", session.write(), talk, "--project", project)
    assert stack.rows(observations) == kept
    stack.drain()
    assert [stack.files_holding(secret) for secret in secrets] == [[]] * 5


def test_an_old_export_comes_in_without_its_secrets(stack, old, project, tmp_path):
    secret, commit = made_up(14), made_up_hex(40)
    old.prompt(f"It answers to {secret} I think")
    old.memory(f"Staging takes {secret}", old.bash("printenv DB_PASSWORD", secret))
    old.bash("git rev-parse HEAD", commit)
    export = tmp_path / "old.jsonl"
    export.write_text("".join(f"{line}\n" for line in export_lines(old.db, Selection(), None)))
    assert export.read_text().count(secret) >= 3
    stack.cli("import", export, "--project", project)
    assert len(stack.texts(project)) == 3
    assert stack.found(project, commit)
    assert stack.files_holding(secret) == []


@pytest.mark.full
def test_a_new_pattern_and_a_restored_backup_each_begin_one(own_stack, project, tmp_path):
    stack, code = own_stack().up(), "ACME-" + made_up_hex(8)
    with stack.client(project) as memory:
        saved = memory.remember(f"The contract is filed under {code}")
    stack.cli("backup", tmp_path / "backup.db")
    assert stack.status().rescrub is None
    stack.home.settings_file.write_text('scrub_patterns = ["ACME-[0-9a-f]+"]')
    for arguments in (["status"], ["restore", tmp_path / "backup.db"]):
        stack.cli(*arguments)
        stack.drain()
        assert stack.files_holding(code[5:]) == []
        assert stack.json("show", saved.id)["text"] == "The contract is filed under [REDACTED:custom]"
