"""Completion, installed as a user would and then tried in each real shell."""

import os
import re
import select
import shutil
import subprocess
from contextlib import contextmanager

import pytest

from ...support.commands import AFTERWORD
from ...support.harness import environment_of, wait_for
from ...support.requirements import missing

START_UP_FILES = {"bash": ".bashrc", "zsh": ".zshrc", "fish": ".config/fish/config.fish"}


@contextmanager
def interactive(shell, user):
    """Yields a function that types into the shell, and waits until the screen shows a pattern."""
    env = environment_of(user) | {
        "PATH": f"{AFTERWORD.parent}{os.pathsep}{os.environ['PATH']}",
        "TERM": "dumb",
    }
    keyboard, screen = os.openpty()
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), screen)
    process = subprocess.Popen([shell, "-i"], cwd=user, env=env, preexec_fn=lambda: os.login_tty(0), **pipes)

    def type_until(keys, pattern):
        shown = bytearray()

        def has_appeared():
            while select.select([keyboard], [], [], 0)[0]:
                shown.extend(os.read(keyboard, 4096))
            return re.search(pattern, shown.decode(errors="replace"))

        os.write(keyboard, keys.encode())
        wait_for(has_appeared)

    try:
        yield type_until
    finally:
        process.kill()
        process.wait()
        os.close(keyboard)
        os.close(screen)


@pytest.mark.full
@pytest.mark.parametrize("name", START_UP_FILES)
def test_a_shell_completes_commands_options_values_and_files(name, tmp_path):
    if not (shell := shutil.which(name)):
        missing(f"{name} is not installed")
    (tmp_path / ".zshrc").write_text("autoload -Uz compinit; compinit -u")
    (tmp_path / ".config/fish").mkdir(parents=True)
    (tmp_path / "transcripts.jsonl").touch()
    with (tmp_path / START_UP_FILES[name]).open("a") as file:
        subprocess.run([AFTERWORD, "completion", name], stdout=file, env=environment_of(tmp_path), check=True)
    with interactive(shell, tmp_path) as type_until:
        for typed, completed in {
            "consol": "consolidate",
            "search --min-rel": "search --min-relevance",
            "list --type work": "list --type workflow",
            "projects ren": "projects rename",
            "import transc": "import transcripts.jsonl",
        }.items():
            # Ctrl-A goes to the start of the completed line, which is then printed and not run.
            type_until(
                f"afterword {typed}\t\x01printf '%s.' \n", rf"afterword\.{completed.replace(' ', '.')}\."
            )
    assert not (tmp_path / "afterword").exists()
