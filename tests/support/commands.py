"""Running `afterword` as a process, or without the second that a process takes to start."""

import io
import os
import subprocess
import sys
import sysconfig
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from unittest.mock import patch

from afterword.client import cli

AFTERWORD = Path(sysconfig.get_path("scripts"), "afterword")
PROCESS_SECONDS = 600


def run_process(arguments, cwd, env, stdin):
    pipes = {"stdin": stdin, "capture_output": True, "text": True}
    return subprocess.run([AFTERWORD, *arguments], cwd=cwd, env=env, timeout=PROCESS_SECONDS, **pipes)


def run_here(arguments, cwd, env, stdin):
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
    with (
        patch.dict(os.environ, env, clear=True),
        patch.multiple(sys, argv=["afterword", *arguments], stdin=stdin),
        chdir(cwd),
        redirect_stdout(out),
        redirect_stderr(err),
    ):
        try:
            cli.main()
        except SystemExit as exit:
            code = exit.code or 0
    stdout, stderr = (each.buffer.getvalue().decode() for each in (out, err))
    return subprocess.CompletedProcess(arguments, code, stdout, stderr)


@contextmanager
def terminal(typed):
    keyboard, screen = os.openpty()
    with open(keyboard, "w") as keys, open(screen) as stdin:
        keys.write(typed)
        keys.flush()
        yield stdin
