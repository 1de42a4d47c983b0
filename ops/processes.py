"""Finding and ending the stack's own processes, and no others."""

import os
import time
from contextlib import suppress

import psutil

from ..config.home import Home

OWNER_VARIABLE = "AFTERWORD_RUN_HOME"  # set only in the environment of supervisor and its children


def supervisor(home: Home) -> psutil.Process | None:
    try:
        process = psutil.Process(int((home.run / "supervisord.pid").read_text()))
    except (OSError, ValueError, psutil.Error):
        return None
    return process if _belongs(process, home) else None  # after a reboot the id may be anyone's


def stack_processes(home: Home) -> list[psutil.Process]:
    """Includes those that outlived their supervisor."""
    return [each for each in psutil.process_iter() if each.pid != os.getpid() and _belongs(each, home)]


def is_supervisor(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return "supervisor.supervisord" in process.cmdline()
    return False


def is_suspended(pid: int) -> bool:
    with suppress(psutil.Error):
        return psutil.Process(pid).status() == psutil.STATUS_STOPPED
    return False


def is_alive(pid: int) -> bool:
    with suppress(psutil.Error):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


def end(processes: list[psutil.Process], patience: float) -> None:
    """Asks first, and kills after `patience` seconds."""
    for send in (psutil.Process.terminate, psutil.Process.kill):
        for process in processes:
            with suppress(psutil.Error):
                send(process)
                process.resume()
        deadline = time.monotonic() + patience
        while (
            processes := [each for each in processes if is_alive(each.pid)]
        ) and time.monotonic() < deadline:
            time.sleep(0.02)


def _belongs(process: psutil.Process, home: Home) -> bool:
    with suppress(psutil.Error):
        return process.cwd() == str(home.run) and process.environ().get(OWNER_VARIABLE) == str(home.root)
    return False
