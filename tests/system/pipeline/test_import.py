import gzip
import os
import pty
import signal
import subprocess
from contextlib import contextmanager

from ...support.claude_session import ClaudeSession
from ...support.commands import AFTERWORD
from ...support.harness import DEADLINE_SECONDS, MODEL_SECONDS, wait_for, write_conversation


def test_an_import_is_searchable_on_return_and_safe_to_repeat(stack, project):
    turns = [f"turn {number}" for number in range(3_000)] + ["the last okapi"]
    assert stack.import_conversation(project, turns)["stored"] == len(turns)
    assert stack.found(project, "okapi")[0] == "the last okapi"
    assert stack.rows("SELECT seq FROM index_queue WHERE NOT urgent") == []
    again = stack.import_conversation(project, turns)
    assert (again["stored"], again["known"]) == (0, len(turns))


def test_a_dry_run_counts_but_starts_and_stores_nothing(own_stack, tmp_path):
    stack = own_stack()
    report = stack.json("import", write_conversation(tmp_path / "c.jsonl", ["a", "b"]), "--dry-run")
    assert (report["files"], report["sessions"], report["events"], report["stored"]) == (1, 1, 2, 0)
    assert not stack.home.root.exists()


def test_a_damaged_line_is_named_by_file_and_line(stack, project, tmp_path):
    lines = write_conversation(tmp_path / "c.jsonl", ["one", "two"]).read_bytes().splitlines()
    file = tmp_path / "c.jsonl.gz"
    file.write_bytes(gzip.compress(b"\r\n".join([lines[0], b"{cut", lines[1]])))
    assert f"{file}:2: not valid JSON" in stack.cli("import", file, "--project", project).stderr
    assert stack.texts(project) == ["one", "two"]


def test_an_unknown_format_fails_and_says_what_is_read(own_stack, tmp_path):
    (tmp_path / "odd.jsonl").write_text('{"colour": "red"}')
    result = own_stack().cli("import", tmp_path / "odd.jsonl", check=False)
    assert result.returncode == 1
    assert "odd.jsonl: no known format. Afterword reads Claude Code, Codex" in result.stderr


def test_a_missing_path_fails_before_anything_is_imported(stack, project, tmp_path):
    good = write_conversation(tmp_path / "c.jsonl", ["one"])
    result = stack.cli("import", good, "absent.jsonl", "--project", project, check=False)
    assert (result.returncode, stack.texts(project)) == (1, [])
    assert "absent.jsonl does not exist" in result.stderr


def test_with_no_path_and_no_transcripts_it_says_where_it_looked(own_stack):
    stack = own_stack()
    result = stack.cli("import", check=False)
    assert result.returncode == 1
    assert str(stack.user / ".claude" / "projects") in result.stderr


def usual_folder(tmp_path, project):
    session = ClaudeSession(tmp_path / project, tmp_path / "claude" / "projects" / "slug")
    session.prompt("Hello")
    session.write()
    return {"CLAUDE_CONFIG_DIR": str(tmp_path / "claude")}


def test_with_no_path_and_no_terminal_it_only_offers(stack, project, tmp_path):
    env = usual_folder(tmp_path, project)
    assert "holds 1 Claude Code session." in stack.cli("import", env=env).stdout
    assert stack.texts(project) == []
    stack.cli("import", "--yes", env=env)
    assert stack.texts(project) == ["Hello"]


def test_with_no_path_it_imports_the_usual_folder_when_told_yes(stack, project, tmp_path):
    keyboard, terminal = pty.openpty()
    with open(keyboard, "wb", buffering=0) as keys, open(terminal) as stdin:
        keys.write(b"y\n")
        environment = os.environ | usual_folder(tmp_path, project)
        subprocess.run(
            [AFTERWORD, "import"], stdin=stdin, env=environment, timeout=DEADLINE_SECONDS, check=True
        )
    assert stack.texts(project) == ["Hello"]


@contextmanager
def importing_on_a_terminal(*arguments):
    """Gives the command's process, and a function that returns all that it has shown so far."""
    screen, terminal = pty.openpty()
    os.set_blocking(screen, False)
    shown = bytearray()
    with open(screen, "rb", buffering=0) as output, open(terminal) as both:

        def read():
            shown.extend(output.read() or b"")
            return shown.decode(errors="replace")

        command, environment = [AFTERWORD, "import", *arguments], os.environ | {"TERM": "xterm"}
        with subprocess.Popen(command, stdout=both, stderr=both, env=environment) as process:
            try:
                yield process, read
            finally:
                process.kill()


def test_on_a_terminal_it_follows_embedding_to_its_end(stack, project, tmp_path):
    file = write_conversation(tmp_path / "c.jsonl", [f"{project} turn {number}" for number in range(50)])
    with importing_on_a_terminal(file, "--project", project) as (process, shown):
        wait_for(lambda: "All are embedded." in shown(), MODEL_SECONDS)
        assert process.wait(DEADLINE_SECONDS) == 0 and "Keywords find them now." in shown()
    assert stack.rows("SELECT seq FROM embed_queue WHERE NOT urgent") == []


def test_leaving_the_embedding_loses_nothing(own_stack, tmp_path):
    (stack := own_stack().up()).drain()
    file = write_conversation(tmp_path / "c.jsonl", [f"{number} okapis " * 60 for number in range(400)])
    with importing_on_a_terminal(file, "--project", "zoo") as (process, shown):
        wait_for(lambda: " to go" in shown())
        process.send_signal(signal.SIGINT)
        wait_for(lambda: "Embedding goes on in the background" in shown())
        assert process.wait(DEADLINE_SECONDS) == 0
    stack.drain()
    embedded = "SELECT count(DISTINCT seq) FROM pieces JOIN records USING (seq) WHERE kind = 'observation'"
    assert stack.rows(embedded) == [(400,)]


def test_a_model_that_cannot_be_had_fails_no_import(own_stack, tmp_path):
    own_stack(AFTERWORD_MODEL=str(tmp_path / "absent"))
    with importing_on_a_terminal(write_conversation(tmp_path / "c.jsonl", ["one"])) as (process, shown):
        wait_for(lambda: "cannot get the model" in shown(), MODEL_SECONDS)
        assert process.wait(DEADLINE_SECONDS) == 0


def test_with_no_wait_it_leaves_the_embedding_at_once(stack, project, tmp_path):
    file = write_conversation(tmp_path / "c.jsonl", ["one"])
    with importing_on_a_terminal(file, "--project", project, "--no-wait") as (process, shown):
        wait_for(lambda: "Embedding goes on in the background" in shown())
        assert process.wait(DEADLINE_SECONDS) == 0
