"""A real stack in a throwaway home, driven as a user or an agent would drive it."""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

import psutil

from afterword.client import Client
from afterword.config.home import Home
from afterword.config.settings import load_settings
from afterword.ops.health.status import read_status
from afterword.ops.setup import wiring
from afterword.ops.stack import processes
from afterword.ops.stack.lifecycle import start, stop, wait_for_workers
from afterword.shared.embedding.model import compiled_model, model_folder
from afterword.shared.store.database import open_database

from .commands import run_here, run_process, terminal

CHECKOUT = Path(__file__).resolve().parents[2]
MODEL_CACHE = CHECKOUT / ".venv" / "test-cache"  # lasts between runs, so the model is compiled once
DEADLINE_SECONDS = 60
MODEL_SECONDS = 600  # the first run downloads and compiles it

_MANAGE_PROCESSES = ("up", "down", "demo", "setup", "doctor", "uninstall", "ui", "mcp")
_NEED_MODEL = ("embed", "consolidate")
_AGENTS = ("CLAUDE_", "CODEX_", "GEMINI_", "COPILOT_", "CURSOR_", "OPENCODE_")
_FOREIGN = ("AFTERWORD_", *_AGENTS, "XDG_", "GIT_", "HF_HUB_CACHE")


def environment_of(user):
    """The environment of a new user whose home folder is `user`."""
    return {name: value for name, value in os.environ.items() if not name.startswith(_FOREIGN)} | {
        "HOME": str(user),
        "AFTERWORD_HOME": str(user / "afterword"),
        "XDG_CONFIG_HOME": str(user / ".config"),
        "XDG_DATA_HOME": str(user / ".local/share"),
        "XDG_STATE_HOME": str(user / ".local/state"),
        "XDG_CACHE_HOME": str(user / ".cache"),
        "CLAUDE_CODE_MANAGED_SETTINGS_PATH": str(user / "policy"),  # or the developer's own would be read
        "AFTERWORD_INJECT_DEADLINE_MS": "1500",  # tests share a busy machine
        "AFTERWORD_IDLE_SECONDS": "3600",  # or a shared stack would sleep at some tests and not at others
        "AFTERWORD_UI_PORT": "0",
        "OPENBLAS_NUM_THREADS": "1",  # as in the workers; on a busy machine more make a fit ten times slower
        "AFTERWORD_REDIS_SERVER": os.environ.get("TEST_REDIS_SERVER", ""),  # empty: the one on PATH
        "HF_HOME": str(MODEL_CACHE / "huggingface"),
        "AFTERWORD_CACHE_DIR": str(MODEL_CACHE / "afterword"),
    }


def prepare_model():
    """Downloads and compiles the default model, once. If that fails, the tests that need it say why."""
    with (
        tempfile.TemporaryDirectory() as user,
        patch.dict(os.environ, environment_of(Path(user)), clear=True),
    ):
        settings = load_settings(Home(Path(user)))
        if not compiled_model(settings):
            compiler = [sys.executable, "-m", "afterword.shared.embedding.compiler"]
            subprocess.run(
                [*compiler, "embedding", settings.model, model_folder(settings)], capture_output=True
            )


def wait_for(condition, seconds=DEADLINE_SECONDS):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(0.05)
    return result


def write_jsonl(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def write_conversation(path, turns):
    """Each turn is a text, or a mapping that may leave out `session` and `role`."""
    rows = ({"text": turn} if isinstance(turn, str) else turn for turn in turns)
    return write_jsonl(path, ({"session": "s1", "role": "user"} | row for row in rows))


class Stack:
    """One user's Afterword. A change to `env` applies to all that is started after it."""

    def __init__(self, user, **env):
        self.user = user
        self._usual_env = environment_of(user)
        self.env = self._usual_env | {name: str(value) for name, value in env.items()}
        self.home = Home(Path(self.env["AFTERWORD_HOME"]).resolve())

    def up(self):
        with self._as_user():
            settings = load_settings(self.home)
            start(self.home, settings, renew=True)
            wait_for_workers(self.home, settings)
        return self

    def down(self):
        with self._as_user():
            stop(self.home)

    def client(self, project=None, **options):
        with self._as_user():
            return Client(project, **options)

    def cli(self, *arguments, check=True, cwd=None, env=None, typed=None):
        """Runs `afterword ARGUMENTS`. Its input is a terminal only if something is `typed` there.

        It gets a process of its own if it manages processes, or if more than a setting is changed.
        """
        env, arguments = self.env | (env or {}), [*map(str, arguments)]
        changed = {name for name, _ in env.items() ^ self._usual_env.items()}
        is_plain = arguments[0] not in _MANAGE_PROCESSES and all(n.startswith("AFTERWORD_") for n in changed)
        with open(os.devnull) if typed is None else terminal(typed) as stdin:
            result = (run_here if is_plain else run_process)(arguments, cwd or self.user, env, stdin)
        assert "Traceback (most recent call last)" not in result.stderr, result.stderr
        assert not (check and result.returncode), result.stdout + result.stderr
        return result

    def json(self, *arguments, **options):
        return json.loads(self.cli(*arguments, "--json", **options).stdout)

    def hook(self, payload, project=None, *, agent="claude-code", env=None, command=None):
        """Sends a mapping or raw bytes through the hook's command, which must succeed. Returns its reply."""
        result = subprocess.run(
            command or wiring.hook_command(agent, self.home),
            shell=True,
            cwd=self.user,
            env=self.env | ({"AFTERWORD_PROJECT": project} if project else {}) | (env or {}),
            input=payload if isinstance(payload, bytes) else json.dumps(payload).encode(),
            capture_output=True,
            timeout=wiring.HOOK_TIMEOUT_SECONDS,
        )
        assert (result.returncode, result.stderr) == (0, b"")
        return json.loads(result.stdout) if result.stdout else None

    def import_conversation(self, project, turns):
        """Returns the import's report, once keywords find the turns."""
        file = write_conversation(self.user / "imports" / f"{os.urandom(6).hex()}.jsonl", turns)
        return self.json("import", file, "--project", project)

    def status(self):
        with self._as_user():
            return read_status(self.home, load_settings(self.home))

    def settle(self):
        """Waits until all that was sent is stored and found by keyword. Needs no model."""

        def idle():
            status = self.status()
            backlog = any(stage.backlog for name, stage in status.stages.items() if name not in _NEED_MODEL)
            due = status.transcripts_due or status.repositories_due
            return status.running and not (backlog or status.spool or due)

        wait_for(lambda: idle() and idle())

    def drain(self):
        """Waits for the model and the vectors too."""
        with self.client() as memory:
            memory.drain(MODEL_SECONDS)

    def observations(self, project):
        """What the project captured, oldest first, once all that was sent is stored."""
        self.settle()
        with self.client(project) as memory:
            return memory.list(kind="observation")[::-1]

    def texts(self, project):
        return [observation.text for observation in self.observations(project)]

    def found(self, project, query):
        """The texts that a keyword search finds."""
        with self.client(project) as memory:
            return [hit.text for hit in memory.search(query, mode="keyword")]

    def rows(self, query, *parameters):
        with closing(open_database(self.home.database)) as db:
            return [tuple(row) for row in db.execute(query, parameters)]

    def processes(self, name=None):
        """The stack's own processes: all, or those of one stage, of "redis" or of "supervisor"."""
        mark = {None: "", "redis": "redis.conf", "supervisor": "supervisord.conf"}.get(
            name, f"afterword.workers.{name}"
        )
        return [each for each in processes.stack_processes(self.home) if mark in _command_line(each)]

    def files_holding(self, text):
        """The files in the home that hold the text, in any case."""
        needle = text.lower().encode()
        return [path for path in self.home.root.rglob("*") if needle in _content(path).lower()]

    def _as_user(self):
        return patch.dict(os.environ, self.env, clear=True)


def _command_line(process):
    try:
        return " ".join(process.cmdline())
    except psutil.Error:  # it has just ended
        return ""


def _content(path):
    try:
        return path.read_bytes() if path.is_file() else b""
    except FileNotFoundError:  # merged away by an index
        return b""
