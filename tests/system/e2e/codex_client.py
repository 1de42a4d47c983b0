"""The real Codex CLI, headless."""

import json
import sys
from pathlib import Path

from .isolation import install, run_isolated
from .scripted_model import URL, call

PACKAGE = "@openai/codex@0.177.3"
# The default model calls its tools from JavaScript, and this older one calls them directly.
DIRECT_MODEL = "gpt-5.5"
_PROVIDER = f'model_providers.scripted={{name="scripted", base_url="{URL}/v1", wire_api="responses"}}'
MODEL = ["-c", _PROVIDER, "-c", 'model_provider="scripted"']


def codex(user, *arguments, folder=None, turns=()):
    return _succeeded([install(PACKAGE, "codex"), *arguments], user, folder or user, turns)


def run_codex(user, folder, prompt, turns, *options):
    """A session that must succeed and play every turn. It finds Afterword only by what `setup` wrote."""
    # Its own sandbox cannot be nested in every container.
    headless = ["exec", "--json", "--skip-git-repo-check", "-c", 'sandbox_mode="danger-full-access"']
    return codex(user, *headless, *MODEL, *options, prompt, folder=folder, turns=turns)


def trust_hooks(user):
    script = Path(__file__).with_name("codex_trust.py")
    _succeeded([sys.executable, script, install(PACKAGE, "codex")], user, user, ())


def shell(command):
    return call("exec_command", cmd=command)


def patch(*lines):
    return {"tool": "apply_patch", "input": "\n".join(["*** Begin Patch", *lines, "*** End Patch"])}


def scripted(turn):
    """The same call, as the default model makes it."""
    if isinstance(turn, str):
        return turn
    script = f"text(await tools.{turn['tool'].replace('.', '__')}({json.dumps(turn['input'])}))"
    return {"tool": "exec", "input": script}


def told(request):
    """All that the model is told in a request's conversation."""
    kept = (each for each in request["input"] if each.get("role") != "assistant")
    return json.dumps([each.get("content") or each.get("output") for each in kept])


def last_result(request):
    return json.dumps([each["output"] for each in request["input"] if "output" in each][-1])


def _succeeded(command, user, folder, turns):
    run = run_isolated(command, dialect="responses_dialect", turns=turns, user=user, cwd=folder, env={})
    assert (run.code, len(run.requests)) == (0, len(turns)), run.stdout + run.stderr
    return run
