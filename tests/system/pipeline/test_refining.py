"""The user's own model beside a real stack: on the schedule, while it is slow, and when it is cut short."""

import signal
import subprocess
from contextlib import suppress

import psutil
import pytest

from afterword.ops.stack.processes import is_alive
from afterword.shared.model.own_sessions import OWN_SESSION_VARIABLE

from ...support.claude_session import ClaudeSession
from ...support.commands import AFTERWORD
from ...support.harness import Stack, wait_for
from ...support.own_model import configure, nominate

RULE = "Use bun, not node"
# It notes its process, and answers as the file `answer` says once there is one.
MODEL = 'echo $$ > "$0/pid"; until [ -e "$0/answer" ]; do sleep 0.1; done; . "$0/answer"'


@pytest.fixture(scope="module")
def _often_scheduled(tmp_path_factory):
    stack = Stack(tmp_path_factory.mktemp("refining"), AFTERWORD_CONSOLIDATE_MINUTES=0.03)
    try:
        yield stack.up()
    finally:
        stack.down()


@pytest.fixture
def waiting(_often_scheduled, project, tmp_path):
    """A stack with a turn that waits for a slow model."""
    stack = _often_scheduled.up()
    configure(stack, refine_command=["sh", "-c", MODEL, str(tmp_path)])
    stack.import_conversation(project, ["why are we using node? this is a bun project"])
    stack.cli("consolidate")
    nominate(stack, project, "why are we using node?")
    yield stack
    configure(stack)
    answer(tmp_path, "exit 1")
    wait_for(lambda: not any(map(is_refining, stack.processes())))
    if stack.processes():
        stack.cli("forget", "--project", project, "--yes")


def is_refining(process):
    with suppress(psutil.Error):
        return "afterword.client.refining" in process.cmdline()
    return False


def schedule(stack):
    stack.home.settings_file.write_text(f"{stack.home.settings_file.read_text()}refine_on_schedule = true\n")


def model_at_work(folder):
    return int(wait_for(lambda: (folder / "pid").exists() and (folder / "pid").read_text()))


def answer(folder, script):
    (folder / "draft").write_text(script)
    (folder / "draft").replace(folder / "answer")


def test_a_scheduled_run_stalls_nothing_and_its_failure_is_reported_and_made_up(waiting, project, tmp_path):
    schedule(stack := waiting)
    model = model_at_work(tmp_path)
    session = ClaudeSession(tmp_path)
    stack.hook(session.prompt("From now on, never deploy on Fridays."), f"{project}-live")
    stack.hook(session.prompt("Nobody keeps this."), f"{project}-live", env={OWN_SESSION_VARIABLE: "1"})
    stack.hook(session.hook("SessionEnd"), f"{project}-live")
    stack.drain()
    with stack.client(f"{project}-live") as live:
        assert len(stack.texts(f"{project}-live")) == len(live.list()) == 1
    stack.cli("forget", "--project", f"{project}-live", "--yes")
    assert stack.status().healthy and is_alive(model)
    assert "Another `refine` is at work" in stack.cli("refine", "--yes", check=False).stderr

    answer(tmp_path, "exit 7")
    wait_for(stack.home.refine_error.exists)
    assert "exited with status 7" in stack.cli("doctor", check=False).stdout

    answer(tmp_path, f"""echo '{{"t1": [{{"text": "{RULE}"}}]}}'""")
    wait_for(lambda: not stack.home.refine_error.exists())
    assert [each["text"] for each in stack.json("list", "--project", project)] == [RULE]


@pytest.mark.full
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_ends_its_model_and_loses_nothing(waiting, tmp_path, ending):
    with subprocess.Popen([AFTERWORD, "refine", "--yes"], env=waiting.env, stderr=subprocess.PIPE) as run:
        model = model_at_work(tmp_path)
        run.send_signal(ending)
        assert b"it was interrupted" in run.communicate()[1]
    assert not is_alive(model)
    assert waiting.json("refine", "--dry-run")["turns"] == 1


@pytest.mark.full
def test_down_ends_a_scheduled_run_and_its_model(waiting, tmp_path):
    schedule(waiting)
    model = model_at_work(tmp_path)
    waiting.down()
    assert not is_alive(model) and waiting.processes() == []
