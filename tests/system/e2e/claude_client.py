"""The real Claude Code, headless."""

import json
from dataclasses import replace

from .isolation import install, run_isolated
from .scripted_model import URL

PACKAGE = "@anthropic-ai/claude-code@2.1.358"
_QUIET = ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER")


def run_claude(user, folder, prompt, turns, *options, env=None):
    """A session that must succeed and play every turn. It finds Afterword only by what `setup` wrote.

    The prompt is passed on as an editor passes on a person's, since a plain `-p` counts as a script.
    """
    turn = {"type": "user", "message": {"role": "user", "content": prompt}, "origin": {"kind": "human"}}
    piped = ["sh", "-c", 'printf "%s\\n" "$0" | "$@"', json.dumps(turn)]
    streaming = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
    headless = ["--permission-mode", "default", "--allowedTools", "Bash", *streaming]
    run = _run(
        [*piped, install(PACKAGE, "claude"), "-p", *headless, *options], user, folder, turns, env or {}
    )
    [*_, result] = (line for line in run.stdout.splitlines() if json.loads(line)["type"] == "result")
    return replace(run, stdout=result)


def claude_command(user, *arguments):
    """What a command such as `claude plugin list` prints. It must succeed."""
    return _run([install(PACKAGE, "claude"), *map(str, arguments)], user, user, [], {}).stdout


def install_plugin(user, marketplace):
    claude_command(user, "plugin", "marketplace", "add", marketplace)
    claude_command(user, "plugin", "install", "afterword@afterword")


def _run(command, user, folder, turns, env):
    (temporary := user / "tmp").mkdir(exist_ok=True)
    usual = {"ANTHROPIC_API_KEY": "dummy", "ANTHROPIC_BASE_URL": URL, "CLAUDE_CODE_TMPDIR": str(temporary)}
    env = usual | dict.fromkeys(_QUIET, "1") | env
    run = run_isolated(command, dialect="anthropic_dialect", turns=turns, user=user, cwd=folder, env=env)
    assert (run.code, len(run.requests)) == (0, len(turns)), run.stdout + run.stderr
    return run


def notices_shown(user):
    """What hooks have shown to the person, in all sessions so far."""
    transcripts = (user / ".claude" / "projects").rglob("*.jsonl")
    rows = (json.loads(line) for each in transcripts for line in each.read_text().splitlines())
    attached = (row.get("attachment", {}) for row in rows)
    return [each["content"] for each in attached if each.get("type") == "hook_system_message"]


def told(request):
    """All that the model is told in a request's conversation."""
    return json.dumps([each for each in request["messages"] if each["role"] != "assistant"])


def last_result(request):
    blocks = (
        block
        for each in request["messages"]
        if isinstance(each["content"], list)
        for block in each["content"]
    )
    return [block for block in blocks if block["type"] == "tool_result"][-1]
