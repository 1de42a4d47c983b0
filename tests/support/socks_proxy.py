"""A stand-in for a SOCKS5 proxy. Whatever host is asked for, it connects to one port of loopback."""

import select
import socket
import threading
from socketserver import StreamRequestHandler, ThreadingTCPServer


class SocksProxy(ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, target_port):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.port, self.target_port, self.hosts = self.server_address[1], target_port, []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()


class _Handler(StreamRequestHandler):
    def handle(self):
        self.rfile.read(self.rfile.read(2)[1])  # the ways to authenticate
        self.wfile.write(b"\5\0")
        name_length = self.rfile.read(5)[4]
        self.server.hosts.append(self.rfile.read(name_length + 2)[:-2].decode())
        with socket.create_connection(("127.0.0.1", self.server.target_port)) as target:
            self.wfile.write(b"\5\0\0\1" + bytes(6))
            other_end = {self.connection: target, target: self.connection}
            while data := (ready := select.select(list(other_end), [], [])[0][0]).recv(1 << 16):
                other_end[ready].sendall(data)
