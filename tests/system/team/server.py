"""A Redis of the test's own, with a password and TLS, and the people who share it."""

import secrets
import socket
import subprocess
import threading
from contextlib import contextmanager, suppress

import redis

from afterword.config.settings import Settings
from afterword.ops.stack.programs import find_redis

from ...support.claude_session import ClaudeSession
from ...support.harness import wait_for


def make_certificate(folder, *addresses):
    """It signs itself, so it is also its own authority."""
    names = ",".join(f"IP:{address}" for address in addresses)
    files = ["-keyout", folder / "server.key", "-out", folder / "server.crt"]
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes"]
    subject = ["-subj", "/CN=afterword-test", "-addext", f"subjectAltName={names}"]
    subprocess.run(["openssl", "req", "-x509", *key, *subject, *files], check=True, capture_output=True)
    return folder / "server.crt"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


class Server:
    def __init__(self, folder):
        self.folder, self.port, self.password = folder, free_port(), secrets.token_hex(16)
        self.certificate = make_certificate(folder, "127.0.0.1")
        self.url = f"rediss://:{self.password}@127.0.0.1:{self.port}?ssl_ca_certs={self.certificate}"

    def start(self):
        options = {
            "port": 0,
            "tls-port": self.port,
            "bind": "127.0.0.1",
            "requirepass": self.password,
            "save": "",
        }
        options |= {"tls-cert-file": "server.crt", "tls-key-file": "server.key", "tls-auth-clients": "no"}
        flags = [word for name, value in options.items() for word in (f"--{name}", str(value))]
        self.process = subprocess.Popen(
            [find_redis(Settings()), *flags], cwd=self.folder, stdout=subprocess.DEVNULL
        )
        wait_for(self._answers)
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()

    def connect(self):
        return redis.Redis.from_url(self.url, protocol=2, socket_timeout=60)

    @contextmanager
    def overheard(self):
        """Yields a list that ends up holding every command that Redis was sent meanwhile."""
        heard, end = [], secrets.token_hex(8)
        with self.connect() as line, line.monitor() as monitor:

            def listen():
                while end not in (command := monitor.connection.read_response().decode()):
                    heard.append(command)

            (listener := threading.Thread(target=listen)).start()
            try:
                yield heard
            finally:
                line.echo(end)
                listener.join()

    def _answers(self):
        with suppress(redis.RedisError), self.connect() as line:
            return line.ping()


def clone(folder, origin):
    folder.mkdir(parents=True)
    for arguments in (["init", "-q"], ["remote", "add", "origin", origin]):
        subprocess.run(["git", *arguments], cwd=folder, check=True)
    return folder


class Developer:
    """Someone's machine, and their clone of a repository."""

    def __init__(self, stack, checkout):
        self.stack, self.checkout = stack, checkout

    def session(self):
        session = ClaudeSession(self.checkout, self.stack.user / "transcripts")
        session.follow_the_clock(behind=60)
        return session

    def send(self, payload):
        """What the hook adds to the agent's context."""
        said = (self.stack.hook(payload) or {}).get("hookSpecificOutput", {})
        return said.get("additionalContext") or said.get("permissionDecisionReason", "")

    def send_project(self):
        self.cli("projects", "send")

    def opening(self):
        return self.send(self.session().hook("SessionStart", source="startup"))

    def cli(self, *arguments, **options):
        return self.stack.cli(*arguments, cwd=self.checkout, **options)

    def json(self, *arguments, **options):
        return self.stack.json(*arguments, cwd=self.checkout, **options)

    def texts(self, *arguments):
        return [hit["text"] for hit in self.json(*arguments)]
