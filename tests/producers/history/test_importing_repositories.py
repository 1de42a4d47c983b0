"""`afterword import REPO`, on the repositories that people really have."""

import os
import subprocess

import pytest

from afterword.shared.model import limits

from ...support.harness import write_conversation
from ...support.histories import Checkout
from ...support.repositories import git

WHY = "The carrier refuses more than 14 euros, so the price must never go above that."


def test_a_commit_is_stored_with_its_message_files_and_date(checkout, memory):
    message = f"Cap the postage\n\n{WHY}\n\nFixes: #12\nSigned-off-by: Ann <ann@example.test>"
    name = checkout.commit(message, "shop/postage.py", "README.md", at=1_700_000_000)
    printed = checkout.stack.cli("import", checkout.folder, "--project", checkout.project).stdout
    assert f"Read 1 commit of {checkout.folder}: 1 stored." in printed

    [hit] = memory.search("carrier", mode="keyword")
    assert (hit.kind, hit.type, hit.session, hit.ref) == ("observation", "commit", None, name)
    assert (hit.title, hit.text) == ("Cap the postage", f"Cap the postage\n\n{WHY}\n\nFixes: #12")
    assert (hit.files, hit.time.timestamp()) == (["README.md", "shop/postage.py"], 1_700_000_000)
    assert memory.search("what limits the shipping fee", mode="vector")[0].id == hit.id
    assert checkout.imported() == {"known": 1}


def test_without_a_name_the_project_is_the_repositorys_own(checkout, stack):
    checkout.commit("Add the cart", "cart.py")
    stack.cli("import", ".", cwd=checkout.folder)
    assert checkout.subjects() == ["Add the cart"]


def test_a_dry_run_counts_and_stores_nothing(checkout, stack):
    checkout.commit("Add the cart", "cart.py")
    assert "Would import 1 commit of" in stack.cli("import", checkout.folder, "--dry-run").stdout
    assert checkout.stored() == []


def test_commits_make_no_session_no_activity_and_no_rule(checkout, stack, memory):
    checkout.commit(
        "Switch to tabs\n\nFrom now on, always use tabs. Never use spaces in this project.", "a.py"
    )
    checkout.imported()
    stack.cli("consolidate", "--project", checkout.project)
    assert len(checkout.stored()) == 1 and memory.list() == memory.list(state="candidate") == []
    of_project = "WHERE project = (SELECT id FROM projects WHERE name = ?)"
    for table in ("sessions", "activity"):
        assert stack.rows(f"SELECT * FROM {table} {of_project}", checkout.project) == []


def test_a_commit_does_not_fade(checkout, stack):
    checkout.commit("wip", "a.py")
    checkout.imported()
    stack.cli("consolidate", "--project", checkout.project, "--as-of", "2099-01-01")
    assert checkout.subjects() == ["wip"]


def test_secrets_in_a_message_or_a_path_reach_no_file(checkout, stack):
    token, password = "ghp_" + os.urandom(18).hex(), "Xk9" + os.urandom(6).hex()
    checkout.commit(f"Use {token}\n\nDATABASE_PASSWORD={password}", f"keys/{token}.txt")
    checkout.git("mv", f"keys/{token}.txt", "keys/new.txt")
    checkout.commit("Rename the key")
    assert checkout.imported() == {"stored": 2}
    assert "[REDACTED:" in checkout.subjects()[1]
    assert stack.files_holding(token) == stack.files_holding(password) == []


def test_a_folder_of_transcripts_in_a_repository_is_only_that(checkout, stack):
    write_conversation(checkout.folder / "chats" / "one.jsonl", ["The heron waits"])
    checkout.commit("Keep the chats")
    report = stack.json("import", checkout.folder / "chats", "--project", checkout.project)
    assert (report["events"], report["repositories"], checkout.stored()) == (1, [], [])


def test_a_folder_of_transcripts_that_is_kept_in_git_gives_both(checkout, stack):
    write_conversation(checkout.folder / "may" / "one.jsonl", ["The heron waits"])
    checkout.commit("Keep the chats", "README.md")
    report = stack.json("import", checkout.folder, "--project", checkout.project)
    assert (report["events"], report["stored"], report["skipped"]) == (1, 2, [])


def test_a_repository_gives_its_instructions_and_only_names_its_sample_transcripts(checkout, stack):
    sample = write_conversation(checkout.folder / "tests" / "one.jsonl", ["Never deploy on Fridays."])
    (checkout.folder / "package.json").write_text('{"name": "shop"}')
    (checkout.folder / "AGENTS.md").write_text("- Always use pnpm for installing.\n")
    checkout.commit("Start the shop")
    report = stack.json("import", checkout.folder, "--project", checkout.project)
    assert (report["events"], len(report["stores"]), report["stored"]) == (0, 1, 2)
    assert [each["file"] for each in report["skipped"]] == [str(sample)]


def test_a_folder_within_a_repository_names_the_remedy(checkout, stack):
    checkout.commit("Add the cart", "src/cart.py")
    failed = stack.cli("import", checkout.folder / "src", check=False)
    assert failed.returncode and f"import {checkout.folder}." in failed.stderr


def test_an_empty_repository_is_no_error(checkout, stack):
    assert "Read 0 commits" in stack.cli("import", checkout.folder).stdout


@pytest.mark.parametrize("form", ["bare", "git folder", "worktree", "detached", "sha256"])
def test_every_form_of_a_repository_is_read(form, checkout, stack, tmp_path):
    folder = checkout.folder
    if form == "sha256":
        git(tmp_path, "init", "--object-format=sha256", folder := tmp_path / "other")
        checkout = Checkout(stack, checkout.project, folder)
    checkout.commit("Add the cart", "cart.py")
    if form == "bare":
        git(tmp_path, "clone", "--bare", folder, folder := tmp_path / "shop.git")
    elif form == "worktree":
        checkout.git("worktree", "add", folder := tmp_path / "side")
    elif form == "detached":
        checkout.git("checkout", "--detach")
    stack.cli("import", folder / ".git" if form == "git folder" else folder, "--project", checkout.project)
    assert checkout.behind("cart.py") == ["Add the cart"]


def test_only_the_newest_are_read_and_a_higher_limit_brings_the_rest(checkout, stack):
    for number in range(3):
        checkout.commit(f"Step {number}", "a.py")
    arguments = ("import", checkout.folder, "--project", checkout.project)
    assert "`commit_limit`" in stack.cli(*arguments, env={"AFTERWORD_COMMIT_LIMIT": "2"}).stdout
    assert checkout.subjects() == ["Step 2", "Step 1"]
    assert checkout.imported() == {"known": 2, "stored": 1}


def test_commits_of_one_second_keep_their_order_and_stay_apart(checkout):
    for message, path in (
        ("Update", "a.py"),
        ("Update", "b.py"),
        ("Update\n\nAgain.", "b.py"),
        ("End", "b.py"),
    ):
        checkout.commit(message, path, at=1_600_000_000)
    assert checkout.imported() == {"stored": 4}
    assert [each.record.text for each in checkout.stored()] == ["End", "Update\n\nAgain.", "Update", "Update"]


def test_a_file_is_followed_across_renames_but_not_into_a_later_namesake(checkout):
    (checkout.folder / "old.py").write_text("".join(f"line {number}\n" for number in range(30)))
    checkout.commit("Write it")
    checkout.git("mv", "old.py", "middle.py")
    checkout.commit("Rename and change it", "middle.py")
    checkout.commit("Write another under the old name", "old.py")
    checkout.git("mv", "middle.py", "new.py")
    checkout.commit("Rename it again")
    checkout.imported()
    assert checkout.behind("new.py") == ["Rename it again", "Rename and change it", "Write it"]


def test_odd_file_names_and_encodings_arrive_as_text(checkout):
    names = ["naïve 名前.py", 'tab\t"quote".py', "line\nbreak.py", "-rf", "R100", os.fsdecode(b"caf\xe9.py")]
    checkout.commit("Add odd names", *names)
    (message := checkout.folder / ".git" / "message").write_bytes(
        "Größe ändern\r\n\r\nWeiß.\r\n".encode("latin-1")
    )
    checkout.git("-c", "i18n.commitEncoding=ISO-8859-1", "commit", "--allow-empty", "-F", message)
    checkout.commit("", "silent.py", at=2_000_000_000)
    checkout.git("config", "i18n.logOutputEncoding", "UTF-16")
    checkout.imported()
    silent, german, odd = (each.record for each in checkout.stored())
    assert (silent.title, german.text) == ("(no message)", "Größe ändern\n\nWeiß.")
    assert set(odd.files) == {*names[:-1], "caf\ufffd.py"}


def test_a_commit_with_a_broken_date_and_undeclared_bytes_is_read(checkout):
    parent = checkout.commit("Start", "a.py")
    head = f"tree {checkout.git('write-tree')}\nparent {parent}\nauthor A <a> 99999999999999 +0000\n"
    raw = f"{head}committer A <a> 1700000000 +0000\n\nCaf".encode() + b"\xe9 \x1b[31mred\n"
    write = ["git", "hash-object", "-t", "commit", "-w", "--literally", "--stdin"]
    name = subprocess.run(write, cwd=checkout.folder, input=raw, capture_output=True, check=True).stdout
    checkout.git("update-ref", "HEAD", name.decode().strip())
    checkout.imported()
    assert {each.record.title: each.record.time.year for each in checkout.stored()}["Caf\ufffd red"] == 2023


def test_a_merge_claims_no_file_and_needs_no_vector(checkout, stack):
    checkout.commit("Start the shop", "a.py")
    checkout.git("checkout", "-b", "side")
    checkout.commit("Work on the side", "b.py")
    checkout.git("checkout", "main")
    checkout.git("merge", "--no-ff", "--no-edit", "side")
    checkout.imported()
    merge, side, _ = checkout.stored()
    assert (merge.changed, merge.reason, checkout.behind("b.py")) == (0, 0, ["Work on the side"])
    assert [len(stack.rows("SELECT 1 FROM pieces WHERE seq = ?", each.seq)) for each in (merge, side)] == [
        0,
        1,
    ]


def test_a_huge_commit_is_capped_and_keeps_its_renames(checkout):
    checkout.commit("Start", "zz/old.py")
    checkout.git("mv", "zz/old.py", "zz/new.py")
    paths = [f"vendor/{number}.py" for number in range(limits.COMMIT_PATHS + 5)]
    checkout.commit("Vendor it all\n\n" + "The heron waits by the water.\n" * 3_000, *paths)
    checkout.imported()
    huge = checkout.stored()[0]
    assert (huge.changed, len(huge.record.files)) == (len(paths) + 1, limits.COMMIT_PATHS_SHOWN)
    assert len(huge.record.text) <= limits.COMMIT_CHARS
    assert checkout.behind("zz/new.py") == ["Vendor it all", "Start"]


def test_a_bots_message_gives_no_reason_and_an_agents_does(checkout):
    checkout.commit(f"Update the carrier\n\n{WHY}", "a.py", GIT_AUTHOR_NAME="renovate[bot]")
    checkout.commit(f"Cap the postage\n\n{WHY}", "a.py", GIT_AUTHOR_NAME="claude[bot]")
    checkout.imported()
    assert [each.reason > 0.5 for each in checkout.stored()] == [True, False]


def test_a_marked_folder_gets_only_its_own_commits(checkout, stack):
    (checkout.folder / "billing").mkdir()
    (checkout.folder / "billing" / ".afterword").write_text(f"{checkout.project}-billing\n")
    checkout.commit("Start both", "billing/tax.py", "web/app.py")
    checkout.commit("Restyle the page", "web/app.py")
    stack.cli("import", checkout.folder / "billing")
    [own] = Checkout(stack, f"{checkout.project}-billing", checkout.folder).stored()
    assert (own.record.title, own.record.files) == ("Start both", ["billing/.afterword", "billing/tax.py"])
