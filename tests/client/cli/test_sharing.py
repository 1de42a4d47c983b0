import json
import secrets

import pytest

from ...support.scenes import said, texts

RULE, GUARD = "Migrations must be reversible", "Ask the release manager before a deploy"


@pytest.fixture
def file(tmp_path, project):
    """The shared file, in a folder of the test's project."""
    (tmp_path / ".afterword").write_text(project)
    return tmp_path / "afterword-shared.jsonl"


def share(stack, file, *arguments):
    (below := file.parent / "src").mkdir(exist_ok=True)
    return stack.json("share", *arguments, cwd=below)


def held(file):
    return sorted(json.loads(line)["text"] for line in file.read_text().splitlines()[1:])


def add_line(file, **fields):
    with file.open("a") as lines:
        lines.write(json.dumps(fields) + "\n")


def test_the_file_is_stable_and_leaves_out_what_is_personal(stack, memory, project, file):
    memory.remember(RULE)
    personal = memory.remember("I like short answers in my terminal")
    stack.import_conversation(project, [said("I prefer tabs over spaces.")])
    memory.consolidate()
    assert share(stack, file, "--dry-run")["added"] and not file.exists()
    assert personal.id in share(stack, file)["personal"]
    assert held(file) == [RULE]

    first = file.read_bytes()
    memory.remember(RULE)  # reinforced, which is no change to it
    share(stack, file)
    assert file.read_bytes() == first
    share(stack, file, personal.id)
    assert held(file) == [personal.text, RULE]
    share(stack, file, "--remove", personal.id)
    assert file.read_bytes() == first

    [rule] = [each.id for each in memory.list() if each.text == RULE]
    share(stack, file, "--remove", rule)
    assert (share(stack, file)["taken_out"], held(file)) == ([rule], [])
    share(stack, file, rule)
    assert file.read_bytes() == first
    file.write_bytes(first.splitlines(keepends=True)[0])  # a teammate deletes the line
    assert (share(stack, file)["taken_out"], held(file)) == ([rule], [])


def test_it_follows_the_users_changes_and_keeps_those_of_teammates(stack, memory, file):
    edited, theirs, gone = map(memory.remember, (RULE, "Logs are JSON lines", "The ibex host is retired"))
    share(stack, file)
    file.write_text(file.read_text().replace(theirs.text, "Logs are logfmt"))
    add_line(file, text="Reviews need two approvals", ticket="OPS-7")
    memory.edit(edited.id, "Migrations must be reversible and small")
    memory.forget(gone.id)
    share(stack, file)
    assert held(file) == [
        "Logs are logfmt",
        "Migrations must be reversible and small",
        "Reviews need two approvals",
    ]
    assert "OPS-7" in file.read_text()

    conflicted = file.read_text() + "<<<<<<< HEAD\n"
    file.write_text(conflicted)
    memory.remember("Feature flags expire in a month")
    assert "line 5" in stack.cli("share", cwd=file.parent, check=False).stderr
    assert file.read_text() == conflicted


def test_a_teammate_sees_it_first_and_only_imports_it_by_name(stack, elsewhere, memory, project, file):
    memory.remember(GUARD, triggers=["bash:deploy"], guard=True)
    share(stack, file)
    token = f"ghp_{secrets.token_hex(18)}"
    add_line(file, text=f"The bot signs in with {token}", pinned=True, origin="saved")

    assert "only when it is named" in elsewhere.cli("import", file.parent, "--yes", check=False).stderr
    unasked = elsewhere.cli("import", file, check=False)
    assert unasked.returncode and "--yes" in unasked.stderr and token not in unasked.stderr
    assert "A TEAMMATE'S GUARD" in unasked.stderr and GUARD in unasked.stderr
    with elsewhere.client(project) as there:
        assert answering(elsewhere, file, "\n") and not there.list()
        assert not answering(elsewhere, file, "y\n")
        found = {(each.origin, each.guard, each.pinned) for each in there.list()}
    assert found == {("shared", True, False), ("shared", False, False)}
    assert not elsewhere.files_holding(token)
    assert elsewhere.json("import", file)["known"] == 2  # nothing to ask about


def answering(stack, file, answer):
    """The exit code of an import at a terminal."""
    return stack.cli("import", file, typed=answer, check=False).returncode


@pytest.mark.full
def test_a_teammates_memory_never_replaces_the_users_own(stack, elsewhere, memory, project, file):
    own = "Use npm for installing packages"
    with elsewhere.client(project) as there:
        there.remember(own)
        memory.remember("We switched to pnpm, never use npm")
        memory.remember("The API listens on port 8080")
        share(stack, file)
        assert "may contradict yours" in elsewhere.cli("import", file, "--yes").stderr
        there.consolidate()
        assert texts(there.list()) == ["The API listens on port 8080", own]
        assert "contradiction" in [each["reason"] for each in elsewhere.json("review", "--project", project)]
        there.remember("The API listens on port 9090")
        assert texts(there.list()) == ["The API listens on port 9090", own]
    before = file.read_bytes()
    share(elsewhere, file, "--type", "rule")
    assert file.read_bytes() == before


@pytest.mark.full
def test_an_import_follows_the_file(stack, elsewhere, memory, project, file):
    words = (RULE, "Logs are JSON lines", "The ibex host is retired", "Flags expire in a month")
    reworded, contested, withdrawn, unwanted = map(memory.remember, words)
    share(stack, file)
    elsewhere.cli("import", file, "--yes")
    with elsewhere.client(project) as there:
        there.edit(contested.id, "Logs are logfmt")
        there.forget(unwanted.id)
        memory.edit(contested.id, "Logs are plain text")
        memory.edit(reworded.id, f"{RULE} and small")
        memory.archive(withdrawn.id)
        share(stack, file)
        [report] = elsewhere.json("import", file, "--yes")["stores"]
        assert {each["id"]: each["status"] for each in report["preview"]} == {
            reworded.id: "changed",
            contested.id: "kept",
            withdrawn.id: "withdrawn",
            unwanted.id: "forgotten",
        }
        assert texts(there.list()) == ["Logs are logfmt", f"{RULE} and small"]
