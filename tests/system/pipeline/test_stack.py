import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from afterword.client import Unavailable
from afterword.config.settings import Settings
from afterword.ops.stack.programs import find_redis

from ...support.claude_session import ClaudeSession
from ...support.harness import wait_for

PROCESSES = 9  # supervisor, Redis and seven stages


def test_status_shows_each_stage_the_counts_and_the_model(stack, memory):
    memory.remember("Something to count and to embed")
    stack.cli("drain")
    status = stack.json("status")
    assert {name: (stage["state"], stage["backlog"]) for name, stage in status["stages"].items()} == (
        dict.fromkeys(("intake", "scrub", "dedup", "embed", "index", "consolidate", "query"), ("ok", 0))
    )
    assert status["records"]["total"] == status["indexes"]["keyword"] > 0
    assert (status["model"]["state"], status["spool"], status["healthy"]) == ("ready", 0, True)


def test_up_leaves_a_running_stack_alone(stack):
    before = stack.processes("supervisor")
    assert "already running" in stack.cli("up").stdout
    assert stack.processes("supervisor") == before


def test_redis_has_no_port_and_writes_nothing_to_disk(stack):
    [redis] = stack.processes("redis")
    settings = (stack.home.run / "redis.conf").read_text().splitlines()
    assert {"port 0", 'save ""', "appendonly no"} <= set(settings)
    assert redis.cmdline()[1:] == ["--include", "redis.conf"]
    assert stack.home.run.stat().st_mode & 0o077 == 0


def test_status_of_a_stack_that_is_not_running_fails_and_starts_nothing(own_stack):
    stack = own_stack()
    result = stack.cli("status", check=False)
    assert (result.returncode, stack.processes()) == (1, [])
    assert "not running" in result.stderr


@pytest.mark.full
def test_five_hooks_at_once_start_one_stack_whatever_the_agents_environment(own_stack, tmp_path, project):
    (tmp_path / "redis.py").write_text("raise SystemExit('a module of the project')")
    stack = own_stack()
    agents = {"PATH": "/nonexistent", "PYTHONPATH": str(tmp_path)}
    payloads = [ClaudeSession(tmp_path).prompt(f"Session {number}") for number in range(5)]
    with ThreadPoolExecutor(5) as pool:
        list(pool.map(lambda payload: stack.hook(payload, project, env=agents), payloads))
    assert sorted(stack.texts(project)) == [payload["prompt"] for payload in payloads]
    stack.drain()
    assert len(stack.processes()) == PROCESSES
    assert (stack.home.logs / "supervisor.log").read_text().count("supervisord started") == 1


@pytest.mark.full
def test_a_long_home_with_odd_characters_works_from_setup_to_down(own_stack, session, project, tmp_path):
    user = tmp_path / "Zoé O'Neil 100% %(here)s; #1" / ("long" * 30)
    user.mkdir(parents=True)
    (user / "redis-server").symlink_to(find_redis(Settings()))
    stack = own_stack(user, AFTERWORD_REDIS_SERVER=user / "redis-server")
    stack.cli("setup")
    hooks = json.loads((user / ".claude" / "settings.json").read_text())["hooks"]
    stack.cli("remember", "The first command starts the stack")
    stack.hook(session.prompt("The caracal"), command=hooks["UserPromptSubmit"][0]["hooks"][0]["command"])
    assert not list(stack.home.spool.iterdir())
    assert stack.texts(project) == ["The caracal"]
    stack.cli("down")
    assert stack.processes() == []


@pytest.mark.full
def test_up_applies_new_pool_sizes_and_the_pools_store_each_event_once(own_stack, project):
    stack = own_stack().up()
    stack.home.settings_file.write_text("scrub_workers = 2\ndedup_workers = 3\n")
    stack.cli("up", env={"AFTERWORD_EMBED_WORKERS": "2"})
    sizes = {name: len(stack.processes(name)) for name in ("scrub", "dedup", "embed", "index")}
    assert sizes == {"scrub": 2, "dedup": 3, "embed": 2, "index": 1}
    turns = [f"turn {number}" for number in range(1_000)]
    stack.import_conversation(project, turns)
    assert stack.texts(project) == turns


@pytest.mark.full
def test_without_its_model_status_and_drain_say_why_and_keywords_work(own_stack, project, tmp_path):
    stack = own_stack(AFTERWORD_MODEL="nobody/nothing", HF_HUB_OFFLINE=1, AFTERWORD_CACHE_DIR=tmp_path).up()
    with stack.client(project) as memory:
        saved = memory.remember("Use pnpm")
        with pytest.raises(Unavailable, match="embed cannot get the model nobody/nothing"):
            memory.drain()
        assert [hit.id for hit in memory.search("pnpm")] == [saved.id]
    result = stack.cli("status", check=False)
    assert result.returncode == 1
    assert "Search runs on keywords" in result.stderr


def test_status_says_why_a_hook_could_not_start_the_stack(own_stack, session):
    stack = own_stack(AFTERWORD_REDIS_SERVER="/nonexistent/redis-server")
    stack.hook(session.prompt("Hi"))
    wait_for(lambda: "redis-server was not found. Correct `redis_server`" in stack.status().problems[0])
    assert stack.status().spool == 1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("scrub_workers = 0", "scrub_workers"),
        ("scrub_wrokers = 2", "scrub_wrokers: no such setting"),
        ("model = ", "cannot be read as UTF-8 TOML"),
        ('scrub_patterns = ["("]', "not a valid regular expression"),
    ],
)
def test_a_bad_setting_is_named_and_nothing_starts(own_stack, content, message):
    stack = own_stack()
    stack.home.create()
    stack.home.settings_file.write_text(content)
    result = stack.cli("up", check=False)
    assert (result.returncode, stack.processes()) == (1, [])
    assert message in result.stderr


@pytest.mark.full
def test_logs_are_rotated(own_stack, session):
    stack = own_stack(AFTERWORD_LOG_MAX_BYTES=500, AFTERWORD_LOG_BACKUPS=2).up()
    for _ in range(20):
        stack.hook(session.prompt("Refused, and so logged"), project="x" * 200)
        stack.settle()
    names = {path.name for path in stack.home.logs.glob("dedup*")}
    assert names == {"dedup-0.log", "dedup-0.log.1", "dedup-0.log.2"}


def test_every_line_logged_is_scrubbed_json_even_rqs_and_a_crash():
    code = """if True:
        import logging, rq.logutils, structlog
        from afterword.config.logs import configure_logs
        rq.logutils.setup_loghandlers("WARNING")
        configure_logs("info", lambda text: text.replace("hunter2", "[gone]"))
        logging.getLogger("rq.worker").error("job failed: %s", "hunter2")
        structlog.get_logger().info("ours", detail="hunter2")
        raise ValueError("hunter2")
    """
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "hunter2" not in result.stdout + result.stderr
    events = [json.loads(line)["event"] for line in result.stderr.splitlines()]
    assert events == ["job failed: [gone]", "ours", "crashed"]


@pytest.mark.full
def test_the_demo_answers_redacts_and_leaves_nothing_behind(own_stack, tmp_path):
    user = own_stack(TMPDIR=tmp_path)
    shown = user.cli("demo").stdout
    assert "Postgres" in shown.partition("shares no word")[2]
    assert "Never run migrations" in shown.partition("What it learned")[2].partition("A second session")[0]
    assert "editing billing.py" in shown.partition("reports/monthly.py:87")[2]
    assert (
        "Never run migrations" in shown.partition("A second session")[2].partition("reports/monthly.py:87")[0]
    )
    first, _, second = " ".join(shown.split()).partition("A second session")
    assert "<afterword-memory>" not in first
    assert 'Still to do: "show the cap' in second and "Never lower TIMEOUT" in second
    assert "Cap the surcharge at 6 euros" in second and "over 200 euros" not in second
    assert "STRIPE_KEY=[REDACTED:" in shown
    assert (list(tmp_path.glob("afterword-demo-*")), user.home.root.exists()) == ([], False)


@pytest.mark.full
def test_the_demo_learns_and_recalls_without_the_model(own_stack, tmp_path):
    user = own_stack(AFTERWORD_MODEL="nobody/nothing", HF_HUB_OFFLINE=1, AFTERWORD_CACHE_DIR=tmp_path)
    shown = user.cli("demo").stdout
    assert "Search by meaning is left out" in shown
    assert "Never run migrations" in shown.partition("What it learned")[2].partition("A second session")[0]
    assert "editing billing.py" in shown.partition("reports/monthly.py:87")[2]


@pytest.mark.full
def test_down_stops_a_stack_whose_home_was_deleted(own_stack):
    stack = own_stack().up()
    stack.drain()
    running = stack.processes()
    shutil.rmtree(stack.home.root)
    stack.cli("down")
    assert [each for each in running if each.is_running() and each.status() != "zombie"] == []
