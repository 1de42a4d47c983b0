"""The real Claude Code, headless."""

import json
from dataclasses import replace

from .isolation import install, run_isolated
from .scripted_model import URL

PACKAGE = "@anthropic-ai/claude-code@2.1.358"


def run_claude(user, folder, prompt, turns, *options):
    """A session that must succeed and play every turn. It finds Afterword only by what `setup` wrote.

    The prompt is passed on as an editor passes on a person's, since a plain `-p` counts as a script.
    """
    turn = {"type": "user", "message": {"role": "user", "content": prompt}, "origin": {"kind": "human"}}
    piped = ["sh", "-c", 'printf "%s\\n" "$0" | "$@"', json.dumps(turn)]
    streaming = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
    quiet = ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER")
    (temporary := user / "tmp").mkdir(exist_ok=True)
    env = {"ANTHROPIC_API_KEY": "dummy", "ANTHROPIC_BASE_URL": URL, "CLAUDE_CODE_TMPDIR": str(temporary)}
    headless = ["--permission-mode", "default", "--allowedTools", "Bash", *streaming]
    run = run_isolated(
        [*piped, install(PACKAGE, "claude"), "-p", *headless, *options],
        dialect="anthropic_dialect",
        turns=turns,
        user=user,
        cwd=folder,
        env=env | dict.fromkeys(quiet, "1"),
    )
    assert (run.code, len(run.requests)) == (0, len(turns)), run.stdout + run.stderr
    [*_, result] = (line for line in run.stdout.splitlines() if json.loads(line)["type"] == "result")
    return replace(run, stdout=result)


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
