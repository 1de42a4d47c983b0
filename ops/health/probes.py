"""Proves that the commands in an agent's configuration work, by running them as the agent would."""

import json
import os
import secrets
import subprocess
import time
from contextlib import suppress
from importlib.metadata import version
from threading import Timer

from ...config.home import Home
from ...config.settings import load_settings
from ...config.wired import Wired, value_at
from ...producers.agents.common.setup_items import JsonEntry
from ...shared import bus
from ...shared.model.errors import Unavailable
from ...shared.model.hook_calls import PROBE
from ...shared.protocol.envelope import Envelope
from ...shared.protocol.upkeep import LastProbe
from ..repair import names_home
from ..setup import wiring
from ..setup.foreign_file import ForeignFile
from ..setup.json_file import parse
from ..stack.deployment import deployment_of

_ANSWER_SECONDS = 5  # a worker that has just started may miss the first deadlines
_STORE_SECONDS = 15
_MCP_SECONDS = 30
_MCP_PROTOCOL = "2025-11-25"


def probe_hook(target: Wired, home: Home) -> None:
    """Raises Unavailable unless the query worker answers a session's start and the pipeline stores it."""
    deadline = time.monotonic() + _ANSWER_SECONDS
    while True:
        session = PROBE + secrets.token_hex(6)
        answered = session.encode() in _send_start(target, home, session)
        if answered or time.monotonic() > deadline:
            break
        time.sleep(0.5)
    stored = _reaches_store(home, session, _STORE_SECONDS if answered else _ANSWER_SECONDS)
    if not (answered or stored):
        raise Unavailable("A probe through the hook command was neither answered nor stored.")
    if not stored:
        raise Unavailable(f"A probe was answered, but was not stored within {_STORE_SECONDS} s.")
    if not answered:
        raise Unavailable("A probe was stored, but was not answered within `inject_deadline_ms`.")


def probe_mcp(target: Wired, home: Home) -> None:
    """Raises Unavailable unless the registered command answers `initialize`."""
    command, variables = _registered_mcp(target, home)
    client = {"name": "afterword-doctor", "version": version("afterword")}
    params = {"protocolVersion": _MCP_PROTOCOL, "capabilities": {}, "clientInfo": client}
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params})
    pipe, env = subprocess.PIPE, _agents_environment() | variables
    try:
        server = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, cwd=home.root, env=env)
        with server:
            assert server.stdin and server.stdout
            (watchdog := Timer(_MCP_SECONDS, server.kill)).start()
            # Its input stays open until it has answered, since a server may quit at the end of it.
            with suppress(BrokenPipeError):
                os.write(server.stdin.fileno(), f"{request}\n".encode())
            answer = server.stdout.readline()
            complaint = server.communicate()[1].decode(errors="replace").strip().rpartition("\n")[2]
            watchdog.cancel()
    except OSError as error:
        raise Unavailable(
            f"The MCP server's command {command[0]} cannot be run: {error.strerror}."
        ) from error
    with suppress(ValueError):
        if value_at(json.loads(answer), ("result", "serverInfo")):
            return
    raise Unavailable(f"The MCP server did not answer `initialize`. {complaint}".strip())


def _send_start(target: Wired, home: Home, session: str) -> bytes:
    event, payload = wiring.setup_of(target.agent).probe(session, str(home.root))
    hooks = wiring.configured_hooks(target, home)
    commands = hooks.get(event) or hooks.get(wiring.ANY_EVENT, [])
    if not (command := next((each for each in commands if names_home(each, home)), None)):
        raise Unavailable(f"No {event} hook leads to {home.root}.")
    try:
        return subprocess.run(
            command,
            shell=True,
            input=json.dumps(payload).encode(),
            capture_output=True,
            cwd=home.root,
            env=_agents_environment(),
            timeout=wiring.HOOK_TIMEOUT_SECONDS,
        ).stdout
    except subprocess.TimeoutExpired:
        raise Unavailable(f"The {event} hook ran for more than {wiring.HOOK_TIMEOUT_SECONDS} s.") from None


def _reaches_store(home: Home, session: str, seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    with deployment_of(home, load_settings(home)).reaching() as connection:
        while (left := deadline - time.monotonic()) > 0:
            with suppress(Unavailable):
                if bus.ask(connection, Envelope(LastProbe()), min(1, left)) == session:
                    return True
            time.sleep(0.05)
    return False


def _registered_mcp(target: Wired, home: Home) -> tuple[list[str], dict[str, str]]:
    """Returns the command and variables in the agent's entry. `drift` vouches for other forms."""
    for item in wiring.items_of(target, home):
        if isinstance(item, JsonEntry) and {"command", "args"} <= item.value.keys():
            match entry := value_at(parse(ForeignFile.read(item.file)), item.at):
                case {"command": str(program), "args": list(arguments)}:
                    given = entry["env"] if isinstance(entry.get("env"), dict) else {}
                    return [program, *map(str, arguments)], {key: str(each) for key, each in given.items()}
            raise Unavailable(f"No MCP server of Afterword's is registered in {item.file}.")
    commands = wiring.commands(target.agent, home)
    return commands.mcp, commands.mcp_env


def _agents_environment() -> dict[str, str]:
    """Returns the environment without AFTERWORD_HOME, since the command has to find the home by itself."""
    return {name: value for name, value in os.environ.items() if name != "AFTERWORD_HOME"}
