"""`scripted_model.py DIALECT SCRIPT RECORD COMMAND...`: serves a model on loopback while a client runs.

It runs in a new network namespace. A turn is a text, or `{"tool": NAME, "input": {...}}`.
A dialect is a module with `is_scripted(path, body)` and `respond(path, body, turn)`.
"""

import fcntl
import importlib
import json
import socket
import struct
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PORT = 8080  # always free, since the namespace is new
URL = f"http://127.0.0.1:{PORT}"
CLIENT_SECONDS = 150
_SET_INTERFACE_FLAGS, _UP = 0x8914, 0x1


def call(tool, **arguments):
    return {"tool": tool, "input": arguments}


def serve(dialect, turns, aside, record):
    class Model(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            scripted = dialect.is_scripted(self.path, body) and turns
            record["requests" if scripted else "asides"].append(body)
            content_type, content = dialect.respond(self.path, body, turns.pop(0) if scripted else aside)
            self.send_response(200)
            self.send_header("Content-Type", content_type)
            self.end_headers()
            self.wfile.write(content.encode())

        def log_message(self, *_):
            """Standard error is the client's."""

    with socket.socket() as handle:
        fcntl.ioctl(handle, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))
    server = ThreadingHTTPServer(("127.0.0.1", PORT), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()


if __name__ == "__main__":
    dialect_name, script, record_file, *command = sys.argv[1:]
    seen = {"requests": [], "asides": []}
    serve(importlib.import_module(dialect_name), *json.loads(Path(script).read_text()), seen)
    code = subprocess.run(command, timeout=CLIENT_SECONDS).returncode
    Path(record_file).write_text(json.dumps(seen))
    sys.exit(code)
