"""The real OpenCode, headless and with no account, in both of its major versions."""

import json

from .isolation import install, run_isolated
from .scripted_model import URL, call

PROVIDER = {
    "npm": "@ai-sdk/openai-compatible",
    "options": {"baseURL": f"{URL}/v1", "apiKey": "dummy"},
    "models": {"scripted": {}},
}
_QUIET = ("OPENCODE_DISABLE_AUTOUPDATE", "OPENCODE_DISABLE_MODELS_FETCH", "OPENCODE_DISABLE_DEFAULT_PLUGINS")
ENV = dict.fromkeys(_QUIET, "1") | {"npm_config_offline": "true"}


class OpenCode1:
    agent = "opencode"
    package = "opencode-ai@1.19.5"
    options = ()
    subagent = call("task", subagent_type="general", description="Count", prompt="Count the files")

    def install(self):
        return install(self.package, "opencode")

    def shell(self, command):
        return call("bash", command=command)

    def search(self, query):
        return call("afterword_search", query=query)

    def edit(self, path, old, new):
        return call("edit", filePath=str(path), oldString=old, newString=new)

    def run(self, user, folder, prompt, turns):
        """A session that must succeed and play every turn."""
        settings = json.dumps({"model": "mock/scripted", "provider": {"mock": PROVIDER}})
        (user / ".config" / "opencode" / "opencode.jsonc").write_text(f"// The user's own\n{settings}")
        run = run_isolated(
            # Word by word, since it puts quotes around an argument that holds a space.
            [self.install(), "run", *self.options, *prompt.split()],
            dialect="chat_completions_dialect",
            turns=turns,
            user=user,
            cwd=folder,
            env=ENV,
        )
        assert (run.code, len(run.requests)) == (0, len(turns)), run.stdout + run.stderr
        return run


class OpenCode2(OpenCode1):
    package = "@opencode/cli@2.2.5"
    options = ("--standalone",)  # or it leaves a server running
    subagent = call("subagent", agent="general", description="Count", prompt="Count the files")

    def shell(self, command):
        return call("shell", command=command)

    def search(self, query):
        return call("execute", code=f"return await tools.afterword.search({json.dumps({'query': query})})")

    def edit(self, path, old, new):
        return call("edit", path=str(path), oldString=old, newString=new)
