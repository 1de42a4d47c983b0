"""Finding and ending the stack's own processes, and no others.

They are known by their user, command line and working folder, since macOS may hide their environment.
"""

import os
import time
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import psutil

from ...config.home import Home

HOME_OPTION = "--identifier"  # supervisor's command line names the home that it was started for
_SUPERVISOR = ("-m", "supervisor.supervisord")
_PROGRAMS = {
    _SUPERVISOR,
    ("--include", "redis.conf"),
    ("--config", "afterword.workers.rq_settings"),
    ("-m", "afterword.shared.embedding.compiler"),
    ("-m", "afterword.client.refining"),
}


@dataclass(frozen=True)
class _Member:
    """A process of one of the user's stacks."""

    process: psutil.Process
    folder: str  # the run folder, wherever it is now
    started_for: str | None  # the home that a supervisor names


def supervisor(home: Home) -> psutil.Process | None:
    """Returns the supervisor that serves this home. One that began before the home was moved does not."""
    found = _supervisor_named_in(home.run)
    if found and found.folder == str(home.run) and found.started_for in (None, str(home.root)):
        return found.process
    return None


def stack_processes(home: Home) -> list[psutil.Process]:
    """Returns a home's processes, also those that outlived their supervisor or a move of the home."""
    members = [member for each in psutil.process_iter() if (member := _as_member(each))]
    folders = {str(home.run), *(each.folder for each in members if each.started_for == str(home.root))}
    # A move to another disk copies the folder and deletes the first. A copy alone leaves its stack be.
    if (copied := _supervisor_named_in(home.run)) and copied != _supervisor_named_in(Path(copied.folder)):
        folders.add(copied.folder)
    return [each.process for each in members if each.folder in folders and each.process.pid != os.getpid()]


def pids_of_stage(home: Home, stage: str) -> list[int]:
    found = []
    for process in stack_processes(home):
        with suppress(psutil.Error):
            if any(word.split(".")[:3] == ["afterword", "workers", stage] for word in process.cmdline()):
                found.append(process.pid)
    return found


def is_supervisor(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return _SUPERVISOR in pairwise(process.cmdline())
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
    """Asks the processes to end, and kills those that have not after `patience` seconds."""
    for send in (psutil.Process.terminate, psutil.Process.kill):
        for process in processes:
            with suppress(psutil.Error):
                send(process)
                process.resume()
        deadline = time.monotonic() + patience
        while any(is_alive(each.pid) for each in processes) and time.monotonic() < deadline:
            time.sleep(0.02)


def _supervisor_named_in(run: Path) -> _Member | None:
    with suppress(OSError, ValueError, psutil.Error):
        process = psutil.Process(int((run / "supervisord.pid").read_text()))
        if is_supervisor(process) and (found := _as_member(process)):
            # After a reboot the id may be anyone's.
            return found if found.started_for or found.folder == str(run) else None
    return None


def _as_member(process: psutil.Process) -> _Member | None:
    with suppress(psutil.Error):
        words = process.cmdline()
        if _is_ours(words) and os.getuid() in (0, process.uids().real):
            return _Member(process, process.cwd(), dict(pairwise(words)).get(HOME_OPTION))
    return None


def _is_ours(words: list[str]) -> bool:
    retitled = bool(words) and words[0].startswith("rq:worker:")  # where setproctitle is installed
    return retitled or any(
        (option, value) in _PROGRAMS or (option == "-m" and value.startswith("afterword.workers."))
        for option, value in pairwise(words)
    )
