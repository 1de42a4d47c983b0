"""The commands that connect agents to Afterword."""

from collections.abc import Callable
from contextlib import suppress
from typing import Annotated

import typer
from typer import Option

from ...config.home import Home
from ...config.membership import StackPart, role_of
from ...config.settings import Settings, current_home, load_settings
from ...config.settings_file import read_settings_file
from ...config.wired import Wired
from ...ops.conda_valkey import provide_redis
from ...ops.health.doctor import Health, examine
from ...ops.setup import wiring
from ...ops.stack import lifecycle, processes
from ...ops.stack.launch import last_launch
from ...producers.agents.registry import AGENTS
from ...shared.model.errors import AfterwordError, InvalidInput, Unavailable
from ..web.launcher import close_ui
from .first_import import offer_import
from .models import offer_multilingual
from .options import AsJson, offering
from .output import complain, print_json, say
from .stack import describe_part

Agents = Annotated[
    list[str] | None,
    Option(
        "--agent",
        help=f"One of: {', '.join(AGENTS)}. May be repeated. Default: all found.",
        autocompletion=offering(AGENTS),
    ),
]


def setup(
    agents: Agents = None,
    plugin: Annotated[
        bool,
        Option("--plugin", help="Write only what Claude Code's plugin needs, and no other agent's files."),
    ] = False,
) -> None:
    """Give your agents Afterword's hooks, MCP server, skills and instructions."""
    home = current_home()
    settings = load_settings(home)
    if plugin and agents:
        raise InvalidInput("`--plugin` is for Claude Code alone. Leave out either that or `--agent`.")
    if plugin:
        targets = wiring.plugin_targets(home)
    else:
        names = dict.fromkeys(agents or wiring.installed_agents())
        targets = [wiring.in_full(wiring.here(agent, home)) for agent in names]

    def set_up(target: Wired) -> None:
        _report(changes := wiring.wire([target], home), "written to")
        if not changes:
            say(f"{target.agent}: already set up.")
        for obstacle in wiring.obstacles(target, home) + wiring.notices(target, home):
            complain(f"{target.agent}: {obstacle}")

    if (refused := _for_each(targets, set_up)) == targets:
        raise typer.Exit(1)
    say("New sessions are captured from now on. `afterword doctor` checks that it all works.")
    lifecycle.allow_start_after_uninstall(home)
    if home.stopped_marker.exists():
        say("The stack was stopped, so hooks only spool until `afterword up`.")
    try:
        if role_of(home, settings).in_team:
            _join(home, settings)
        else:
            provide_redis(settings, say)
    except Unavailable as error:
        complain(f"Until this is put right, hooks only spool: {error}")
    else:
        offer_import()
        offer_multilingual()
    _fail_for(refused, "Not set up")


def _join(home: Home, settings: Settings) -> None:
    if "redis_url" not in read_settings_file(home):
        complain(f"An agent may not pass AFTERWORD_REDIS_URL on. Put `redis_url` in {home.settings_file}.")
    if (last := last_launch(home)) and last.server != role_of(home, settings).server and not home.is_down():
        lifecycle.start(home, settings, renew=True)  # or hooks would go on feeding the earlier one
        describe_part(home, settings)


def doctor(
    fix: Annotated[bool, Option("--fix", help="Repair Afterword's entries and its stack.")] = False,
    as_json: AsJson = False,
) -> None:
    """Check the agents' configuration and the stack, and send a probe through each agent's hook."""
    if fix:
        _fetch_missing_redis(current_home())
    findings = []
    for finding in examine(current_home(), fix=fix):
        findings.append(finding)
        if not as_json:
            say(f"{finding.state:<8}{finding.check}: {finding.detail}")
            if finding.remedy:
                say(f"{'':<8}{finding.remedy}")
    healthy = all(finding.state is not Health.PROBLEM for finding in findings)
    if as_json:
        print_json({"healthy": healthy, "findings": findings})
    if not healthy:
        raise typer.Exit(1)


def _fetch_missing_redis(home: Home) -> None:
    with suppress(InvalidInput):  # the examination reports faulty settings
        settings = load_settings(home)
        if not (role_of(home, settings).in_team or settings.redis_server):
            try:
                provide_redis(settings, complain)
            except Unavailable as error:
                complain(str(error))


def uninstall(agents: Agents = None) -> None:
    """Remove from your agents all that `setup` wrote. After the last, the stack stops. The data stays."""
    home = current_home()
    known = wiring.known_targets(home)
    targets = [each for each in known if not agents or each.agent in agents]
    targets += [each for agent in agents or () if (each := wiring.here(agent, home)) not in targets]
    changes: list[wiring.ChangedFile] = []
    refused = _for_each(targets, lambda target: changes.extend(wiring.unwire([target], home)))
    _report(changes, "removed from")
    if not (changes or refused):
        say("No agent has anything of Afterword's.")
    for target in targets:
        if target not in refused and wiring.has_plugin(target):
            _leave_to_plugin(target, home, was_in_full=target in known and not target.for_plugin)
    if not (refused or wiring.known_targets(home)):
        _stop_what_is_left(home)
    say(f"Your data stays in {home.root}.")
    _fail_for(refused, "Not removed from")


def _leave_to_plugin(target: Wired, home: Home, *, was_in_full: bool) -> None:
    """Lets the agent's plugin take over from a full set-up, or else says that it is still there."""
    if was_in_full:
        _report(wiring.wire([wiring.for_plugin(target)], home), "written to")
        say(
            f"{target.agent}: its plugin goes on capturing. To end that too, run `afterword uninstall` again."
        )
    else:
        say(f"{target.agent}: its plugin is now idle. `claude plugin uninstall afterword` removes it.")


def _stop_what_is_left(home: Home) -> None:
    if close_ui(home):
        say("The web UI has stopped.")
    if (last := last_launch(home)) and last.server and set(last.pools) != {StackPart.RELAY}:
        if processes.supervisor(home):
            say("This machine works for a team, so its stack runs on. `afterword down` stops it.")
    elif lifecycle.stop_until_setup(home):
        say("No agent is left, so the stack has stopped.")


def _for_each(targets: list[Wired], action: Callable[[Wired], None]) -> list[Wired]:
    """Acts on each, and returns those that were refused: one bad file does not hold up the others."""
    refused = []
    for target in targets:
        try:
            action(target)
        except AfterwordError as error:
            complain(f"{target.agent}: {error}")
            refused.append(target)
    return refused


def _fail_for(refused: list[Wired], outcome: str) -> None:
    if refused:
        complain(f"{outcome}: {', '.join(target.agent for target in refused)}.")
        raise typer.Exit(1)


def _report(changes: list[wiring.ChangedFile], verb: str) -> None:
    for change in changes:
        backup = f" (backup: {change.backup})" if change.backup else ""
        say(f"{change.agent}: {change.what} {verb} {change.file}{backup}")
