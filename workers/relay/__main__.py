"""The relay: what hooks talk to when Redis is shared. It works whether or not that can be reached.

A hook sends its fields, marshalled. Once they are scrubbed and in the spool, it is told whether the stack
is well and for how many milliseconds to wait. A line to print may follow, which it confirms with one byte.
"""

import json
import marshal
import os
import socketserver
import time
from contextlib import suppress

import redis

from ...config.logs import without_text
from ...producers.agents.registry import hook_call_in
from ...producers.delivery.payloads import scrub_hook_entry
from ...producers.delivery.spool import write_spool
from ...shared.model.errors import AfterwordError, Unavailable
from ...shared.model.hook_calls import HookCall, HookReply
from ...shared.serving.due_openings import note_if_opening, opening_marker, remove_old_markers
from ..base.process import Process, log
from ..base.repairs import Repairs
from .uplink import Uplink

_HOOK_SECONDS = 5  # no hook lives longer


class Relay(socketserver.ThreadingUnixStreamServer):
    daemon_threads = True
    request_queue_size = 256

    def __init__(self, process: Process) -> None:
        self.process, self.uplink = process, Uplink(process)
        self.repairs = Repairs(process.home, process.settings)
        os.chdir(process.home.run)  # a socket's path must be short
        process.home.relay_socket.unlink(missing_ok=True)
        super().__init__(process.home.relay_socket.name, HookHandler)

    def run(self) -> None:
        remove_old_markers(self.process.home)
        self.uplink.start()
        log.info("started", stage="relay", pid=os.getpid())
        self.serve_forever(poll_interval=3600)

    def ask(self, hook_call: HookCall, delivery: str, until: float) -> HookReply | None:
        """Returns the reply to a hook, if any. A due opening stays noted until the query worker has it."""
        marker = opening_marker(self.process.home, hook_call)
        note_if_opening(self.process.home, hook_call)
        if time.time() >= until:
            return None
        due = None
        with suppress(FileNotFoundError):
            due = marker.read_text()
        if (answer := self.uplink.ask(hook_call, delivery, due, until)) is None:
            return None
        if due is not None:
            marker.unlink(missing_ok=True)
        return HookReply(**json.loads(answer)) if answer else None


class HookHandler(socketserver.StreamRequestHandler):
    server: Relay
    timeout = _HOOK_SECONDS

    def handle(self) -> None:
        """Serves one hook. After a failure here, a hook that has had no word spools for itself."""
        try:
            self._serve({name.decode(): value for name, value in marshal.load(self.rfile).items()})
        except (ConnectionError, TimeoutError, EOFError, redis.RedisError, Unavailable):
            pass  # the hook has gone, or the link has
        except (AfterwordError, OSError) as error:
            log.warning("an event could not be spooled", reason=str(error))
        except Exception as error:
            log.error("a hook could not be served", reason=without_text(error))

    def _serve(self, entry: dict[str, bytes]) -> None:
        relay, process, uplink = self.server, self.server.process, self.server.uplink
        if entry:  # `status` sends nothing
            write_spool(process.home, scrub_hook_entry(entry, process.scrubber))
            uplink.wake()
        patience = process.settings.inject_deadline_ms if uplink.serving else 0
        with suppress(ConnectionError):  # the hook may have given up, and its session still need its opening
            self.wfile.write(bytes([not process.needs_restart()]) + patience.to_bytes(4))
        agent, hook_call = hook_call_in(entry) if entry.get("payload") else (None, None)
        if not (agent and hook_call):
            return
        relay.repairs.check(hook_call)
        delivery = entry["delivery"].decode()
        if reply := relay.ask(hook_call, delivery, hook_call.time + patience / 1000):
            self.wfile.write(agent.render(hook_call, reply).encode() + b"\n")
            if self.rfile.read(1):
                uplink.confirm(delivery)


if __name__ == "__main__":
    Relay(Process()).run()
