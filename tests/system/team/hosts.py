"""Hosts in network namespaces of their own, which run the services of docker-compose.yml."""

import os
import re
import subprocess
import threading
from contextlib import suppress

import yaml

from afterword.ops.setup import wiring

from ...support.commands import AFTERWORD
from ...support.harness import CHECKOUT, MODEL_SECONDS, Stack
from ...support.requirements import missing

COMPOSE_FILES = [CHECKOUT / "docker-compose.yml", CHECKOUT / "ops" / "compose.tls.yml"]
HUB = "10.77.0.1"


def services(**variables):
    """With the TLS file laid over, and the variables filled in."""
    merged = {}
    for file in COMPOSE_FILES:
        text = re.sub(r"\$\{(\w+):[?-]([^}]*)\}", lambda m: variables.get(m[1], m[2]), file.read_text())
        for name, service in yaml.safe_load(text)["services"].items():
            merged[name] = merged.get(name, {}) | service
    return merged


def ip(*arguments):
    subprocess.run(["ip", *arguments], check=True, capture_output=True)


class Network:
    """The first host is the hub, and each other has a cable to it."""

    def __init__(self):
        self._hosts = []

    def add(self):
        number = len(self._hosts)
        name = f"afterword-test-{os.getpid()}-{number}"
        try:
            ip("netns", "add", name)
        except (OSError, subprocess.CalledProcessError):
            missing("making network namespaces needs root and iproute2")
        self._hosts.append(name)
        ip("-n", name, "link", "set", "lo", "up")
        if not number:
            ip("-n", name, "address", "add", f"{HUB}/32", "dev", "lo")
            return name
        hub, cable = self._hosts[0], f"cable{number}"
        ip("-n", hub, "link", "add", cable, "type", "veth", "peer", "name", "eth0", "netns", name)
        for host, device, end in ((hub, cable, 1), (name, "eth0", 2)):
            ip("-n", host, "address", "add", f"10.77.{number}.{end}/24", "dev", device)
            ip("-n", host, "link", "set", device, "up")
        ip("-n", name, "route", "add", HUB, "via", f"10.77.{number}.1")
        return name

    def set_link(self, host, state):
        """At the hub's end, so that the host's packets vanish without an error."""
        ip("-n", self._hosts[0], "link", "set", f"cable{self._hosts.index(host)}", state)

    def remove(self):
        for name in self._hosts:
            ip("netns", "delete", name)


class Container(Stack):
    """A home and an environment on one host."""

    def __init__(self, host, user, **env):
        user.mkdir()
        super().__init__(user, **env)
        self.env["PATH"] = f"{AFTERWORD.parent}{os.pathsep}{self.env['PATH']}"
        self._enter = ["ip", "netns", "exec", host]
        self._stopping, self._keeper = threading.Event(), None

    def run(self, *command, cwd=None):
        return subprocess.run(
            [*self._enter, *map(str, command)],
            cwd=cwd or self.user,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=MODEL_SECONDS,
        )

    def hook(self, payload):
        command = f"{' '.join(self._enter)} {wiring.hook_command('claude-code', self.home)}"
        return super().hook(payload, command=command)

    def serve(self, service):
        """Again whenever it ends, as `restart: unless-stopped` would."""
        self._check = service["healthcheck"]["test"]

        def keep_running():
            with (self.user / "output").open("w") as log:
                while not self._stopping.is_set():
                    self._process = subprocess.Popen(
                        [*self._enter, *service["command"]],
                        cwd=self.user,
                        env=self.env,
                        stdout=log,
                        stderr=log,
                    )
                    while not self._stopping.wait(0.1) and self._process.poll() is None:
                        pass
                self._process.terminate()
                with suppress(subprocess.TimeoutExpired):
                    self.exit_code = self._process.wait(30)
                self._process.kill()

        self._keeper = threading.Thread(target=keep_running)
        self._keeper.start()

    def is_healthy(self):
        kind, *command = self._check
        return not self.run(*(["sh", "-c"] if kind == "CMD-SHELL" else []), *command).returncode

    def stop(self):
        self._stopping.set()
        if self._keeper:
            self._keeper.join()
