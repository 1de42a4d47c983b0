"""Secrets that only their context gives away go through the whole stack, and every file is searched."""

import json
import random

from ...shared.scrub.forms import FOLDER, VALUES, read_forms
from ...support.harness import wait_for


def test_no_form_reaches_a_file(stack, session, project):
    forms = [form for name in ("asked", "documents", "said") for form in read_forms(FOLDER / f"{name}.txt")]
    # A value made of a few known words could stand in another test's text by chance.
    forms = [
        form for form in forms if "«random»" in form.body or "«hex»" in form.body or "<token>" in form.body
    ]
    secrets = []
    for form in forms:
        filled, values = form.filled(random.Random(f"{project}{form}{len(secrets)}"))
        secrets += [value.split()[0] for value in values if len(value) > 30]
        call = filled.call()
        if call:
            session.tool(*call)
        else:
            session.prompt(filled.body)
    commit = VALUES["sha1"](random.Random(project))
    session.bash("git rev-parse HEAD", commit)
    stack.cli("import", session.write())
    assert any(commit in text for text in stack.texts(project))
    assert [value for value in secrets if stack.files_holding(value[:16])] == []


def test_a_password_in_a_rule_is_neither_stored_nor_injected_nor_shared(stack, memory, session, project):
    password = VALUES["word"](random.Random(project)) + "pie"
    stack.hook(session.prompt(f"Remember that we always log in to staging as admin / {password}"))
    stack.hook(session.reply(f"Noted: I will log in to staging as admin / {password}."))
    stack.settle()
    memory.consolidate()
    memory.remember(f"The password for the backup server is {password}")

    start = session.hook("SessionStart", source="startup") | {"session_id": f"next-{project}"}
    injected = json.dumps(wait_for(lambda: stack.hook(start)))
    stack.json("share", cwd=session.folder)
    shared = (session.folder / "afterword-shared.jsonl").read_text()
    for text in (injected, shared):
        assert "staging as admin / [REDACTED:password]" in text
        assert password not in text
    assert stack.files_holding(password) == []
