"""The real GitHub Copilot CLI, headless, offline and with no account."""

from .isolation import install, run_isolated
from .scripted_model import URL, call

PACKAGE = "@github/copilot@1.0.102"
ENV = {"COPILOT_OFFLINE": "true", "COPILOT_PROVIDER_BASE_URL": f"{URL}/v1", "COPILOT_MODEL": "scripted"}


class Copilot:
    agent = "copilot"
    subagent = call(
        "task", agent_type="general-purpose", name="n", description="Count", prompt="Count the files"
    )

    def install(self):
        return install(PACKAGE, "copilot")

    def shell(self, command):
        return call("bash", command=command, description="Run it")

    def search(self, query):
        return call("afterword-search", query=query)

    def edit(self, path, old, new):
        return call("edit", path=str(path), old_str=old, new_str=new)

    def run(self, user, folder, prompt, turns):
        """A session that must succeed and play every turn."""
        run = run_isolated(
            [self.install(), "-p", prompt, "--allow-all-tools"],
            dialect="chat_completions_dialect",
            turns=turns,
            user=user,
            cwd=folder,
            env=ENV,
        )
        assert (run.code, len(run.requests)) == (0, len(turns)), run.stdout + run.stderr
        return run
