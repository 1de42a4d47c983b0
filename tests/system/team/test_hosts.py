"""docker-compose.yml, and its services on three hosts with a cable pulled. `-s` shows the figures."""

import json
import os
import secrets
import shutil
import subprocess
import time
from types import SimpleNamespace

import pytest
import yaml

from afterword.config.settings import Settings
from afterword.ops.stack.programs import find_redis
from afterword.producers.hook import DEADLINE_SECONDS

from ...support.harness import CHECKOUT, wait_for
from .hosts import COMPOSE_FILES, HUB, Container, Network, services
from .server import Developer, clone, make_certificate

CUT_SECONDS = 40  # longer than any timeout of a connection


def test_compose_publishes_no_port_but_the_ui_on_loopback_and_checks_every_service():

    declared = yaml.safe_load(COMPOSE_FILES[0].read_text())["services"]
    assert [port for each in declared.values() for port in each.get("ports", [])] == ["127.0.0.1:7424:7424"]
    assert all(each["healthcheck"]["test"] for each in declared.values())
    assert "${REDIS_PASSWORD:?}" in declared["redis"]["command"]
    users = [
        line for line in (CHECKOUT / "ops" / "Dockerfile").read_text().splitlines() if line.startswith("USER")
    ]
    assert users[-1].split()[1] not in ("root", "0")


@pytest.mark.parametrize("files", [COMPOSE_FILES[:1], COMPOSE_FILES], ids=["plain", "tls"])
def test_compose_accepts_the_files_only_with_a_password(files):
    for compose in (["docker", "compose"], ["docker-compose"]):
        if (
            shutil.which(compose[0])
            and not subprocess.run([*compose, "version"], capture_output=True).returncode
        ):
            break
    else:
        pytest.skip("Docker Compose is not installed")
    command = [*compose, "--env-file", os.devnull, *(f"--file={file}" for file in files), "config", "--quiet"]
    refused = subprocess.run(command, env=os.environ | {"UI_TOKEN": "t"}, capture_output=True, text=True)
    assert refused.returncode and "REDIS_PASSWORD" in refused.stderr
    subprocess.run(command, env=os.environ | {"UI_TOKEN": "t", "REDIS_PASSWORD": "p"}, check=True)


@pytest.fixture
def site(tmp_path):
    """Redis, the store, scrub and the UI on one host, embed on a second, and a developer on a third."""
    network, containers = Network(), {}
    password, token = secrets.token_hex(16), secrets.token_hex(16)
    url = f"rediss://:{password}@{HUB}:6380?ssl_ca_certs={make_certificate(tmp_path, HUB)}"
    try:
        hub, pool, laptop = (network.add() for _ in range(3))
        for name, service in services(REDIS_PASSWORD=password, UI_TOKEN=token).items():
            env = {
                key: value.replace("@redis:", "@127.0.0.1:") for key, value in service["environment"].items()
            }
            env |= {"AFTERWORD_UI_PORT": 7424} | ({"AFTERWORD_REDIS_URL": url} if name == "embed" else {})
            command = [word.replace("/tls/", f"{tmp_path}/") for word in service["command"]]
            if name == "redis":
                command[0] = find_redis(Settings())
            containers[name] = Container(pool if name == "embed" else hub, tmp_path / name, **env)
            containers[name].serve(service | {"command": command})
            wait_for(containers[name].is_healthy, 120)
        containers["laptop"] = Container(
            laptop, tmp_path / "laptop", AFTERWORD_REDIS_URL=url, AFTERWORD_INJECT_DEADLINE_MS=300
        )
        yield SimpleNamespace(network=network, pool=pool, developer=laptop, token=token, **containers)
    finally:
        for container in reversed(containers.values()):
            container.stop()
            container.down()
        network.remove()


@pytest.mark.full
def test_a_host_that_is_cut_off_and_rejoins_loses_nothing_and_holds_up_no_hook(site):
    ann = Developer(site.laptop, clone(site.laptop.user / "shop", "git@example.test:acme/shop.git"))
    session, sent, took = ann.session(), [], {}

    def afterword(*arguments):
        return site.laptop.run("afterword", *arguments, cwd=ann.checkout)

    afterword("projects", "send")

    def work(phase, seconds):
        until = time.monotonic() + seconds
        while time.monotonic() < until:
            session.follow_the_clock()
            sent.extend(
                f"{words} {len(sent)}" for words in ("Ship parcel", "Weighing parcel", "Shipped parcel")
            )
            payloads = [session.prompt(sent[-3])]
            session.remark(sent[-2])  # only the transcript has it
            payloads.append(session.reply(sent[-1]))
            session.write()
            for payload in payloads:
                began = time.monotonic()
                ann.send(payload)
                took.setdefault(phase, []).append(time.monotonic() - began)
            time.sleep(0.3)

    assert "this machine runs: relay" in afterword("up").stdout
    assert not afterword("remember", "Always weigh a parcel twice").returncode
    work("connected", 5)

    site.network.set_link(site.developer, "down")
    work("developer cut off", CUT_SECONDS)
    assert "cannot be reached" in afterword("status").stderr
    late = ann.session()
    assert ann.send(late.hook("SessionStart", source="startup")) == ""
    site.network.set_link(site.developer, "up")
    rejoined = time.monotonic()
    assert not (drained := afterword("drain")).returncode, drained.stderr
    caught_up = [time.monotonic() - rejoined]
    read = late.hook("PreToolUse", tool_name="Read", tool_input={"file_path": "a"}, tool_use_id="t")
    wait_for(lambda: "weigh a parcel twice" in ann.send(read))  # the opening that it missed

    site.network.set_link(site.pool, "down")
    work("embed pool cut off", CUT_SECONDS)
    assert "embed is down" in afterword("status").stderr and not site.embed.is_healthy()
    wait_for(lambda: sent[-1] in afterword("search", sent[-1], "--mode", "keyword", "--json").stdout)
    site.network.set_link(site.pool, "up")
    rejoined = time.monotonic()
    wait_for(site.embed.is_healthy)
    assert not (drained := afterword("drain")).returncode, drained.stderr
    caught_up.append(time.monotonic() - rejoined)

    stored = json.loads(afterword("list", "--kind", "observation", "--json").stdout)
    assert sorted(hit["text"] for hit in stored) == sorted(sent)
    embedded = "SELECT count(DISTINCT seq) FROM pieces JOIN records USING (seq) WHERE kind = 'observation'"
    assert site.store.rows(embedded) == [(len(sent),)]
    for phase, seconds in took.items():
        print(f"{phase}: {len(seconds)} hooks, the slowest {max(seconds) * 1000:.0f} ms")
        assert max(seconds) < DEADLINE_SECONDS
    print(f"{len(sent)} events; drained {caught_up[0]:.0f} s and {caught_up[1]:.0f} s after the rejoinings")

    url = f"http://127.0.0.1:7424/memories?project=shop&token={site.token}"
    page = site.ui.run("python", "-c", f"import urllib.request as r; print(r.urlopen({url!r}).read())")
    assert "Always weigh a parcel twice" in page.stdout, page.stderr
    site.store.stop()
    assert site.store.exit_code == 0 and site.store.processes() == []
