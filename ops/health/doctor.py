"""Checks the path from each agent to the store and back, and repairs what is Afterword's to repair."""

from collections.abc import Iterator
from dataclasses import dataclass

from ...config.home import Home
from ...config.membership import keeps_store
from ...config.settings import Settings, load_settings
from ...config.wired import Wired
from ...shared.model.errors import AfterwordError
from ...shared.store.database import check_store
from ..setup import wiring
from ..stack import lifecycle, processes
from ..stack.joining import reaching
from ..stack.programs import find_redis
from . import probes
from .project_checks import project_findings
from .status import read_status
from .verdicts import Status

_FIX = "Run `afterword doctor --fix`."


@dataclass(frozen=True)
class Finding:
    check: str
    state: str  # ok, fixed or problem
    detail: str
    remedy: str = ""  # unless the detail gives it


def examine(home: Home, *, fix: bool) -> Iterator[Finding]:
    try:
        settings = load_settings(home)
    except AfterwordError as error:
        yield Finding("settings", "problem", str(error))
        return
    targets = wiring.known_targets(home)
    if not targets and fix:
        targets = [wiring.here(agent, home) for agent in wiring.installed_agents()]
    if not targets:
        yield Finding("agents", "problem", "No agent is set up.", "Run `afterword setup`.")
    readable = []
    for target in targets:
        try:
            yield from _check_wiring(target, home, fix)
            readable.append(target)
        except AfterwordError as error:
            yield Finding(target.agent, "problem", str(error))
    if keeps_store(home, settings):
        try:
            check_store(home.database)
        except AfterwordError as error:
            yield Finding("store", "problem", str(error))
            return
        yield Finding("store", "ok", "nothing in it is damaged")
    try:
        if settings.server:
            with reaching(home, settings) as connection:
                connection.ping()
            yield Finding("redis", "ok", f"{settings.server} answers")
        else:
            yield Finding("redis-server", "ok", find_redis(settings))
        yield from _check_stack(home, settings, fix)
    except AfterwordError as error:
        yield Finding("stack", "problem", str(error))
        return
    if keeps_store(home, settings) and home.database.exists():
        yield from (Finding("projects", *finding) for finding in project_findings(home))
    fails_elsewhere = settings.server and not read_status(home, settings, counts=False).healthy
    if not (home.stopped_marker.exists() or fails_elsewhere):  # a probe would only be spooled
        for target in readable:
            yield from _check_path(target, home)


def _check_wiring(target: Wired, home: Home, fix: bool) -> Iterator[Finding]:
    faults, obstacles = wiring.drift(target, home), wiring.obstacles(target, home)
    if fix:
        wiring.wire([target], home)
    for fault in faults:
        yield Finding(target.agent, "fixed", fault) if fix else Finding(target.agent, "problem", fault, _FIX)
    for obstacle in obstacles:
        yield Finding(target.agent, "problem", obstacle, "It is your setting: remove it from that file.")
    for notice in (notices := wiring.notices(target, home)):
        yield Finding(target.agent, "problem", notice)
    if not (faults or obstacles or notices):
        yield Finding(target.agent, "ok", f"set up in {', '.join(target.places.values())}")


def _check_stack(home: Home, settings: Settings, fix: bool) -> Iterator[Finding]:
    if home.stopped_marker.exists() and not fix:
        yield Finding("stack", "problem", "It was stopped, so hooks only spool.", "Run `afterword up`.")
        return
    status = read_status(home, settings)
    ailing = _ails_here(home, settings, status)
    mended = status.problems if fix and (ailing or home.stopped_marker.exists()) else []
    if ailing and fix:
        lifecycle.stop(home)
    if fix or not ailing:
        lifecycle.start(home, settings, renew=fix)
        lifecycle.wait_for_workers(home, settings)
        status = read_status(home, settings)
    yield from (Finding("stack", "fixed", problem) for problem in mended if problem not in status.problems)
    for problem in status.problems:
        yield Finding(
            "stack", "problem", problem, "`afterword doctor --fix` restarts it." * (ailing and not fix)
        )
    if status.healthy:
        yield Finding("stack", "ok", f"running; the model is {status.model.state}")
    paused: dict[str | None, list[str]] = {}
    for pause in status.pauses:
        paused.setdefault(pause["project"], []).append(pause["what"])
    for project, what in paused.items():
        scope = f"--project {project}" if project else "--all-projects"
        detail = f"Paused in {project or 'all projects'}: {', '.join(what)}."
        yield Finding("pauses", "problem", detail, f"Run `afterword resume {scope}`.")


def _ails_here(home: Home, settings: Settings, status: Status) -> bool:
    """A restart mends nothing on another machine."""
    if settings.server and status.running:
        status = read_status(home, settings, counts=False, here=True)
    return (
        status.running
        and not status.healthy
        and not status.is_starting
        and bool(processes.stack_processes(home))
    )


def _check_path(target: Wired, home: Home) -> Iterator[Finding]:
    for name, probe, proven in (
        ("hook", probes.probe_hook, "a probe was answered and stored"),
        ("MCP server", probes.probe_mcp, "it answers"),
    ):
        try:
            probe(target, home)
        except AfterwordError as error:
            remedy = f"{_FIX} If that does not help, see {home.logs}."
            yield Finding(f"{target.agent} {name}", "problem", str(error), remedy)
        else:
            yield Finding(f"{target.agent} {name}", "ok", proven)
