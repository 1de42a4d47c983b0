"""A stand-in for an OpenAI-compatible service of embeddings and chat, on loopback."""

import json
import threading
import zlib
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Endpoint(ThreadingHTTPServer):
    """Embeds by counting words. Each entry of `script` replaces one answer: a status, "hang" or bytes.

    After those, `status_for` gives the status for each request's texts, and `chat` what the model says
    to a chat's last message.
    """

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.script = [], []
        self.status_for = lambda texts: 200
        self.chat = lambda data: ""
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


def counted(text, model):
    vector = [0.01] * (48 if model.startswith("wide") else 32)
    for word in text.lower().split():
        vector[zlib.crc32(f"{model}{word}".encode()) % len(vector)] += 1
    return vector


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(body | {"path": self.path, "key": self.headers["Authorization"]})
        self.server.last_headers = self.headers
        texts = body.get("input", [])
        step = self.server.script.pop(0) if self.server.script else self.server.status_for(texts)
        if step == "hang":
            self.server.closing.wait(10)
            return
        rows = [{"index": n, "embedding": counted(text, body["model"])} for n, text in enumerate(texts)]
        answer = {"data": rows[::-1]}
        if "messages" in body and step == 200:
            answer = {
                "choices": [{"message": {"content": self.server.chat(body["messages"][-1]["content"])}}]
            }
        self.send_response(step if isinstance(step, int) else 200)
        self.send_header("Retry-After", "0")
        self.send_header("Location", "/elsewhere")
        with suppress(ConnectionError):  # the client gave up, and a traceback would land in a later test
            self.end_headers()
            self.wfile.write(step if isinstance(step, bytes) else json.dumps(answer).encode())

    def log_message(self, *_):
        pass
