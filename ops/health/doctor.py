"""Checks the path from each agent to the store and back, and repairs what is Afterword's to repair."""

import os
import shlex
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from enum import StrEnum

from ...config.home import Home
from ...config.membership import role_of
from ...config.settings import Settings, load_settings
from ...config.wired import Wired
from ...shared.memory.projects.mix_ups import find_mix_ups
from ...shared.model.errors import AfterwordError
from ...shared.model.location import MARKER
from ...shared.projects.locating import locate
from ...shared.store.database import check_store, open_database, transaction
from ..model_choice import MULTILINGUAL_COST, reason_for_multilingual
from ..setup import wiring
from ..stack import lifecycle, processes
from ..stack.deployment import deployment_of
from . import probes
from .status import read_status
from .verdicts import Status

_FIX = "Run `afterword doctor --fix`."


class Health(StrEnum):
    OK = "ok"
    FIXED = "fixed"
    PROBLEM = "problem"


@dataclass(frozen=True)
class Finding:
    """The result of one of `doctor`'s checks."""

    check: str
    state: Health
    detail: str
    remedy: str = ""  # unless the detail gives it


def examine(home: Home, *, fix: bool) -> Iterator[Finding]:
    try:
        settings = load_settings(home)
        deployment = deployment_of(home, settings)
    except AfterwordError as error:
        yield Finding("settings", Health.PROBLEM, str(error))
        return
    targets = wiring.known_targets(home)
    targets += [
        each for each in wiring.plugin_targets(home) if each not in targets and wiring.has_plugin(each)
    ]
    if not targets and fix:
        targets = [wiring.here(agent, home) for agent in wiring.installed_agents()]
    if not targets:
        yield Finding("agents", Health.PROBLEM, "No agent is set up.", "Run `afterword setup`.")
    readable = []
    for target in targets:
        try:
            yield from _check_wiring(target, home, fix)
            readable.append(target)
        except AfterwordError as error:
            yield Finding(target.agent, Health.PROBLEM, str(error))
    if deployment.role.keeps_store:
        try:
            check_store(home.database)
        except AfterwordError as error:
            yield Finding("store", Health.PROBLEM, str(error))
            return
        yield Finding("store", Health.OK, "nothing in it is damaged")
    try:
        check, detail = deployment.check_redis()
        yield Finding(check, Health.OK, detail)
        yield from _check_stack(home, settings, fix)
    except AfterwordError as error:
        yield Finding("stack", Health.PROBLEM, str(error))
        return
    if deployment.role.keeps_store and home.database.exists():
        yield from _check_projects(home)
    if tally := reason_for_multilingual(home, settings):
        remedy = f"Run `afterword model multilingual`. {MULTILINGUAL_COST}"
        yield Finding("language", Health.OK, tally.finding, remedy)  # advice, which must not fail a script
    if settings.refine_on_schedule and home.refine_error.exists():
        detail = f"The last scheduled run failed. {home.refine_error.read_text()}"
        yield Finding("refine", Health.PROBLEM, detail, "The next one tries again.")
    fails_elsewhere = deployment.role.in_team and not read_status(home, settings, counts=False).healthy
    if not (home.stopped_marker.exists() or fails_elsewhere):  # a probe would only be spooled
        for target in readable:
            yield from _check_path(target, home)


def _check_wiring(target: Wired, home: Home, fix: bool) -> Iterator[Finding]:
    faults, obstacles = wiring.drift(target, home), wiring.obstacles(target, home)
    if fix:
        wiring.wire([target], home)
    for fault in faults:
        yield (
            Finding(target.agent, Health.FIXED, fault)
            if fix
            else Finding(target.agent, Health.PROBLEM, fault, _FIX)
        )
    for obstacle in obstacles:
        yield Finding(target.agent, Health.PROBLEM, obstacle, "It is your setting: remove it from that file.")
    for notice in (notices := wiring.notices(target, home)):
        yield Finding(target.agent, Health.PROBLEM, notice)
    if not (faults or obstacles or notices):
        how = "set up for its plugin" if target.for_plugin else "set up"
        yield Finding(target.agent, Health.OK, f"{how} in {', '.join(target.places.values())}")


def _check_stack(home: Home, settings: Settings, fix: bool) -> Iterator[Finding]:
    if home.stopped_marker.exists() and not fix:
        yield Finding("stack", Health.PROBLEM, "It was stopped, so hooks only spool.", "Run `afterword up`.")
        return
    status = read_status(home, settings)
    ailing = _ails_here(home, settings, status)
    mended = status.problems if fix and (ailing or home.stopped_marker.exists()) else []
    if ailing and fix:
        lifecycle.stop(home)
    if fix or not ailing:
        lifecycle.bring_up(home, settings, renew=fix)
        status = read_status(home, settings)
    yield from (
        Finding("stack", Health.FIXED, problem) for problem in mended if problem not in status.problems
    )
    remedy = "`afterword doctor --fix` restarts it." if ailing and not fix else ""
    yield from (Finding("stack", Health.PROBLEM, problem, remedy) for problem in status.problems)
    if status.healthy:
        yield Finding("stack", Health.OK, f"running; the model is {status.model.state}")
    paused: dict[str | None, list[str]] = {}
    for pause in status.pauses:
        paused.setdefault(pause["project"], []).append(pause["what"])
    for project, what in paused.items():
        scope = f"--project {project}" if project else "--all-projects"
        detail = f"Paused in {project or 'all projects'}: {', '.join(what)}."
        yield Finding("pauses", Health.PROBLEM, detail, f"Run `afterword resume {scope}`.")


def _ails_here(home: Home, settings: Settings, status: Status) -> bool:
    """Tells whether a restart might mend the stack, which it cannot for a fault on another machine."""
    if role_of(home, settings).in_team and status.running:
        status = read_status(home, settings, counts=False, here=True)
    is_unwell = status.running and not (status.healthy or status.is_starting)
    return is_unwell and bool(processes.stack_processes(home))


def _check_path(target: Wired, home: Home) -> Iterator[Finding]:
    for name, probe, proven in (
        ("hook", probes.probe_hook, "a probe was answered and stored"),
        ("MCP server", probes.probe_mcp, "it answers"),
    ):
        try:
            probe(target, home)
        except AfterwordError as error:
            remedy = f"{_FIX} If that does not help, see {home.logs}."
            yield Finding(f"{target.agent} {name}", Health.PROBLEM, str(error), remedy)
        else:
            yield Finding(f"{target.agent} {name}", Health.OK, proven)


def _check_projects(home: Home) -> Iterator[Finding]:
    """Yields each mix-up of projects, with its remedy. A marker that is not followed does no harm."""
    with closing(open_database(home.database)) as db, transaction(db, write=False):
        found = find_mix_ups(db, locate(os.getcwd()))
    for each in found["remotes"]:
        yield Finding(
            "projects",
            Health.PROBLEM,
            f"The project {each['project']} holds several repositories: {', '.join(each['remotes'])}.",
            "Run `afterword projects split` in a clone of one that does not belong there. "
            f"If they are one, run `afterword projects confirm {shlex.quote(each['project'])}`.",
        )
    for each in found["strays"]:
        yield Finding(
            "projects",
            Health.PROBLEM,
            f"The repository in {each['folder']} has left the project {each['project']}, "
            f"which still holds {each['sessions']:,} of its sessions.",
            f"Run `afterword projects split {shlex.quote(each['folder'])}` to fetch them. "
            "If the two are one, use `afterword projects merge`.",
        )
    for each in found["markers"]:
        yield Finding(
            "projects",
            Health.OK,
            f"The {MARKER} file in {each['folder']} asks for the project {each['project']}, "
            "and is not followed.",
            f"If you trust it with that, run `afterword projects accept {shlex.quote(each['folder'])}`.",
        )
