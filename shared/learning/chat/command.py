"""A model that is a program: it reads a request on standard input, and prints its answer."""

import os
import selectors
import shlex
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from ...model.own_sessions import OPENING_LINE, OWN_SESSION_VARIABLE, new_folder_name
from . import ANSWER_BYTES, NoAnswer, UnusableAnswer

_POLL_SECONDS = 0.05
_CHUNK_BYTES = 65_536


@dataclass(frozen=True, kw_only=True)
class ChatCommand:
    words: Sequence[str] = field(repr=False)
    environment: Mapping[str, str] = field(repr=False)

    def __str__(self) -> str:
        return f"the command `{shlex.join(self.words)}`"

    def answer(self, instructions: str, data: str, seconds: float) -> str:
        request = f"{OPENING_LINE}\n\n{instructions}\n\n{data}\n".encode(errors="replace")
        with _empty_folder() as folder, self._running(folder) as process:
            printed = _exchange(process, request, seconds)
        if process.returncode:
            # What it says of its fault is not shown, since it may quote the request or a key.
            raise NoAnswer(f"the command exited with status {process.returncode}; run it by hand to see why")
        return printed.decode(errors="replace")

    @contextmanager
    def _running(self, folder: Path) -> Iterator["subprocess.Popen[bytes]"]:
        """Starts the program in a process group of its own, all of which is ended afterwards."""
        try:
            process = subprocess.Popen(
                [os.path.expanduser(self.words[0]), *self.words[1:]],
                cwd=folder,
                env={**self.environment, "PWD": str(folder), OWN_SESSION_VARIABLE: "1"},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                bufsize=0,
                start_new_session=True,
            )
        except OSError as error:
            raise NoAnswer(f"the command's program could not be started ({error.strerror})") from None
        with process:
            try:
                yield process
            finally:
                with suppress(ProcessLookupError, PermissionError):  # macOS refuses to signal a zombie
                    os.killpg(process.pid, signal.SIGKILL)


@contextmanager
def _empty_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as private:
        (folder := Path(private, new_folder_name())).mkdir()
        yield folder


def _exchange(process: "subprocess.Popen[bytes]", request: bytes, seconds: float) -> bytes:
    """Writes and reads until the program exits, although a child of it may hold its output open."""
    assert process.stdin and process.stdout
    deadline, printed = time.monotonic() + seconds, b""
    os.set_blocking(process.stdin.fileno(), False)
    with selectors.DefaultSelector() as pipes:
        pipes.register(process.stdin, selectors.EVENT_WRITE)
        pipes.register(process.stdout, selectors.EVENT_READ)
        while time.monotonic() < deadline:
            has_exited = process.poll() is not None
            ready = [key.fileobj for key, _ in pipes.select(0 if has_exited else _POLL_SECONDS)]
            if process.stdout in ready:
                printed += (chunk := process.stdout.read(_CHUNK_BYTES))
                if len(printed) > ANSWER_BYTES:
                    raise UnusableAnswer("the command printed far more than an answer")
                if not chunk:
                    pipes.unregister(process.stdout)
            elif has_exited:
                return printed
            if process.stdin in ready:
                try:
                    request = request[process.stdin.write(request[:_CHUNK_BYTES]) or 0 :]
                except BrokenPipeError:
                    request = b""
                if not request:
                    pipes.unregister(process.stdin)
                    process.stdin.close()
    raise NoAnswer(f"the command timed out after {seconds:.3g} s")
