"""The real Gemini CLI, headless."""

import json

from .isolation import install, run_isolated
from .scripted_model import URL, call

PACKAGE = "@google/gemini-cli@0.72.0"
# What a user has after signing in with a key, and a note of their own.
SETTINGS = """\
{
  // Ask Zoé before changing this.
  "security": {"auth": {"selectedType": "gemini-api-key"}}
}
"""


def run_gemini(user, folder, prompt, turns, *options):
    """A session that must succeed and play every turn. It finds Afterword only by what `setup` wrote."""
    env = {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": URL, "GEMINI_CLI_TRUST_WORKSPACE": "true"}
    allowed = ["--allowed-tools", "run_shell_command,write_file,replace,invoke_agent"]
    run = run_isolated(
        [install(PACKAGE, "gemini"), "--model", "gemini-2.5-pro", *allowed, *options, "--prompt", prompt],
        dialect="gemini_dialect",
        turns=turns,
        user=user,
        cwd=folder,
        env=env,
    )
    assert (run.code, len(run.requests)) == (0, len(turns)), run.stdout + run.stderr
    return run


def shell(command):
    return call("run_shell_command", command=command)


def told(request):
    """All that the model is told in a request's conversation."""
    return json.dumps([each for each in request["contents"] if each["role"] != "model"])


def last_result(request):
    parts = (part for each in request["contents"] for part in each["parts"])
    return json.dumps([part["functionResponse"] for part in parts if "functionResponse" in part][-1])
