"""The server's process: `python -m afterword.client.web FD`, as `launcher` starts it."""

import os
import socket
import sys

from .launcher import TOKEN_VARIABLE
from .server import serve

if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])), os.environ.pop(TOKEN_VARIABLE), stops_when_idle=True)
