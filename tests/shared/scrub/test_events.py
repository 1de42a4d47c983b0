import json
import random
from dataclasses import replace

import pytest

from afterword.shared.model.events import Event, EventKind, ObservationType, Outcome, Route, ToolCall
from afterword.shared.scrub import MARKER, Scrubber

from .generators import FORMATS, leaks, pem_lines

scrubber = Scrubber()
TOKEN = FORMATS["github-pat"](random.Random(1)).secret
EVENT = Event(kind=EventKind.TOOL, channel=Route.HOOK, agent="any", session="s", delivery="d")


def scrub_call(type, **fields):
    event = scrubber.event(replace(EVENT, tool=ToolCall(name="tool", type=type, **fields)))
    assert scrubber.event(event) == event
    return event.tool


def read(path, output, **fields):
    return shown(scrub_call(ObservationType.FILE_READ, files=(path,), output=output, **fields).output)


def run(command, output=""):
    return scrub_call(ObservationType.COMMAND, subject=command, output=output)


def shown(text):
    return MARKER.sub("§", text)


def test_no_field_keeps_a_token():
    texts = dict.fromkeys(["subject", "purpose", "arguments", "before", "after", "output"], TOKEN)
    call = ToolCall(name="tool", type=ObservationType.OTHER, files=(TOKEN,), **texts)
    names = ["session", "delivery", "ref", "project", "folder", "transcript", "speaker", "text"]
    event = replace(EVENT, tool=call, **dict.fromkeys(names, TOKEN))
    assert not leaks(TOKEN, json.dumps(scrubber.event(event).to_wire()))


def test_ids_and_paths_stay_usable():
    event = replace(EVENT, session="token=17", folder="/srv/password=1/shop", ref="secret: 12ab")
    assert Scrubber([r"\d+"]).event(event) == event


@pytest.mark.parametrize(
    "path", [".env", "/app/.env.local", "prod.env", r"C:\app\.env", "/home/ann/.aws/credentials", ".npmrc"]
)
def test_reading_a_settings_file_keeps_the_names(path):
    output = '     1→# was plum\n     2→[main]\n     3→HOST=plum\n     4→export B="plum tree"\n     5→EMPTY='
    assert read(path, output) == '     1→§\n     2→[main]\n     3→HOST=§\n     4→export B="§"\n     5→EMPTY='


@pytest.mark.parametrize("path", [".env.example", "env.py", ".env.d.ts", "id_rsa.pub", "src/secrets.go"])
def test_other_files_are_read_as_they_are(path):
    assert read(path, "HOST=plum") == "HOST=plum"


def test_files_without_names_go_line_by_line():
    assert read("/home/ann/.pgpass", "db:5432:shop:ann:plum\n") == "§\n"
    assert read("server.key", "\n".join(pem_lines(random.Random(2), size=100)[1:-1])) == "§\n§\n§"


def test_a_json_credentials_file_keeps_its_keys():
    assert read("credentials.json", '{\n  "id": "plum",\n  "n": 1\n}') == '{\n  "id": "§",\n  "n": §\n}'


@pytest.mark.parametrize(
    "message",
    [
        "File does not exist.",
        "<tool_use_error>File does not exist.</tool_use_error>",
        "cat: .env: No such file or directory",
        "EACCES: permission denied, open '/app/.env'",
    ],
)
def test_errors_survive(message):
    assert read(".env", message, outcome=Outcome.FAILURE) == message


def test_a_tools_own_note_after_the_file_survives():
    note = "\n\n<system-reminder>\nThis is a note.\n</system-reminder>\n"
    assert read(".env", "     1→A=plum" + note) == "     1→A=§" + note


def test_editing_a_secret_file():
    call = scrub_call(ObservationType.FILE_EDIT, files=(".env",), before="plum", after="A=pear\nB=fig")
    assert (shown(call.before), shown(call.after), call.files) == ("§", "A=§\nB=§", (".env",))


@pytest.mark.parametrize(
    "command",
    [
        "cat .env",
        "cd app && head -n 5 config/.env.production 2>/dev/null",
        "grep -v '^#' .env | sort",
        "sudo cat < .env",
        "git show HEAD:.env",
        "docker exec app cat /app/.env",
        "ssh host 'cat /srv/.env'",
        'bash -lc "sed -n 1,5p .env"',
    ],
)
def test_a_command_that_prints_a_secret_file(command):
    call = run(command, "HOST=plum\npear tree")
    assert (call.subject, shown(call.output)) == (command, "HOST=§\n§")


def test_the_output_of_other_commands_in_the_same_call_stays():
    output = run("cat .env; make test", "HOST=plum\nError: two tests failed\nMakefile").output
    assert shown(output) == "HOST=§\nError: two tests failed\nMakefile"


@pytest.mark.parametrize(
    "command",
    [
        "ls -la .env",
        "grep .env .gitignore",
        "echo .env >> .gitignore",
        "cat .env.example",
        "git diff -- a.py",
    ],
)
def test_a_command_that_only_names_one(command):
    call = run(command, "HOST=plum")
    assert (call.subject, call.output) == (command, "HOST=plum")


@pytest.mark.parametrize(
    "command",
    [
        "echo HOST=§ >> .env",
        'echo "HOST=§" | tee -a .env',
        "printf 'A=§\\nB=§\\n' > .env",
        "cat > .env <<'EOF'\nA=§\nB=§\nEOF\nC=1 make",
        "cat <<EOF > app/.env.local\nA=§\nEOF",
        "sed -i 's/^HOST=.*/HOST=§/' .env",
        "sh -c 'echo HOST=§ > .env'",
        "echo § > deploy.key",
    ],
)
def test_a_command_that_writes_a_secret_file(command):
    assert shown(run(command.replace("§", "plum")).subject) == command


@pytest.mark.parametrize(
    "output",
    [
        "app/.env:3:HOST=§\napp/main.py:4:HOST=1",
        "./.env:HOST=§\n.env-4-PORT=§",
        "diff --git a/.env b/.env\n--- a/.env\n+++ b/.env\n@@ -1 +1 @@\n-A=§\n+A=§\n B=§\n"
        "diff --git a/b b/b\n--- a/b\n+++ b/b\n@@ -1 +1 @@\n+A=1\n",
        "*** Begin Patch\n*** Add File: .env\n+A=§\n*** Add File: b\n+A=1\n*** End Patch",
        "==> .env <==\nA=§\n\n==> b <==\nA=1",
    ],
)
def test_lines_that_a_tool_attributes_to_a_secret_file(output):
    assert shown(run("make", output.replace("§", "plum")).output) == output


def test_metadata_keeps_its_shape():
    metadata = {
        "note": f"use {TOKEN}",
        TOKEN: [1, None, True],
        "db": {"password": 1234, "port": 5432, "api_key": ["plum", "pear"], "has_password": True},
        "env": [{"name": "DB_PASSWORD", "value": "plum"}],
        "max_tokens": 4096,
    }
    scrubbed = scrubber.value(metadata)
    assert json.loads(shown(json.dumps(scrubbed))) == {
        "note": "use §",
        "§": [1, None, True],
        "db": {"password": "§", "port": 5432, "api_key": ["§", "§"], "has_password": True},
        "env": [{"name": "DB_PASSWORD", "value": "§"}],
        "max_tokens": 4096,
    }
    assert scrubber.value(scrubbed) == scrubbed


def test_keys_that_become_the_same_marker_stay_apart():
    assert list(scrubber.value({TOKEN: 1, TOKEN + "a": 2}).values()) == [1, 2]


def test_metadata_nested_too_deep_is_dropped_rather_than_left_unscrubbed():
    nested = [TOKEN]
    for _ in range(5000):
        nested = [nested]
    assert not leaks(TOKEN, json.dumps(scrubber.value(nested)))


def test_an_unparsed_payload_is_safe_wherever_it_is_cut():
    output = f"first\n{TOKEN}\npassword: quince9\nHOST=damsons\nlast"
    payload = json.dumps({"hook_event_name": "PostToolUse", "tool_response": {"stdout": output}})
    for length in range(40, len(payload)):
        kept = scrubber.unparsed(payload[:length])
        assert "PostToolUse" in kept
        assert not any(leaks(secret, kept, 6) for secret in (TOKEN[4:], "quince9", "damsons"))


def test_an_unparsed_read_of_a_secret_file_keeps_next_to_nothing():
    payload = json.dumps(
        {"tool_name": "Read", "tool_input": {"file_path": "/app/.pgpass"}, "out": "a plum b"}
    )
    assert shown(scrubber.unparsed(payload[:-2])) == '"tool_name": "Read" §'
