"""The commands that steer what is injected, and show whether it helped."""

import time
from datetime import datetime
from functools import partial
from typing import Annotated, Any

from typer import Argument, Option

from ...shared.model.errors import InvalidInput
from ...shared.model.injections import CAPTURE, SWITCHES
from ...shared.model.records import Record
from ...shared.model.usefulness import Rating
from ...shared.protocol.feedback import Pause, Resume
from ...shared.protocol.serving import Stats, UsefulShare
from ...shared.text.counts import counted
from ...shared.text.excerpt import one_line
from ...shared.text.moments import duration_of, span_of
from ..asking import ask, preview_prompt
from ..client import Client
from ..connection import current_location
from .options import AsJson, OnlyProject, ProjectOption, offering
from .output import console, local_time, print_json, report, say, table
from .several import JoinedIds, change_each, ids_in

_PAUSABLE = [CAPTURE, *SWITCHES]
_SHOWN = 10

AllProjects = Annotated[bool, Option("--all-projects", help="Every project.")]
Paused = Annotated[
    list[str] | None,
    Option(
        "--only",
        help=f"{', '.join(_PAUSABLE)} or injection. May be repeated. Default: all.",
        autocompletion=offering([*_PAUSABLE, "injection"]),
    ),
]


def trigger(
    id: JoinedIds,
    triggers: Annotated[list[str] | None, Argument(metavar="TRIGGER")] = None,
    guard: Annotated[
        bool | None, Option("--guard/--no-guard", help="Whether it stops a matching call once.")
    ] = None,
    clear: Annotated[bool, Option("--clear", help="Remove its triggers.")] = False,
    as_json: AsJson = False,
) -> None:
    """Set the tool calls that bring a memory, such as bash:deploy, or make it a guard."""
    with Client() as memory:
        change = partial(memory.set_triggers, triggers=[] if clear else triggers or None, guard=guard)
        change_each(memory, [id], change, _describe_triggers, as_json=as_json)


def _describe_triggers(record: Record) -> str:
    verb = "guards against" if record.guard else "comes with"
    words = f"{verb} {', '.join(record.triggers)}" if record.triggers else "has no triggers"
    return f"{record.id} {words}."


def rate(
    id: JoinedIds,
    rating: Annotated[str, Argument(metavar="|".join(Rating), autocompletion=offering(Rating))],
    evidence: Annotated[str, Argument(metavar="EVIDENCE")] = "",
) -> None:
    """Say whether memories helped. All but `ignored` need a line of evidence."""
    ids = ids_in(id)
    with Client() as memory:
        memory.rate([{"id": each, "rating": rating, "evidence": evidence} for each in ids])
    say(f"Rated {', '.join(ids)}.")


def pause(
    duration: Annotated[
        str | None, Option("--for", help="Such as 30m, 2h or 1d. Default: until `resume`.")
    ] = None,
    only: Paused = None,
    project: ProjectOption = None,
    all_projects: AllProjects = False,
    as_json: AsJson = False,
) -> None:
    """Switch off capture and injection in a project. What happens meanwhile is never imported."""
    until = None if duration is None else time.time() + duration_of(duration).total_seconds()
    _switch(Pause(what=_chosen(only), since=time.time(), until=until), project, all_projects, as_json)


def resume(
    only: Paused = None,
    project: ProjectOption = None,
    all_projects: AllProjects = False,
    as_json: AsJson = False,
) -> None:
    """End a pause."""
    _switch(Resume(what=_chosen(only), at=time.time()), project, all_projects, as_json)


def describe_pauses(pauses: list[dict[str, Any]]) -> list[str]:
    grouped: dict[tuple[str | None, float | None], list[str]] = {}
    for each in pauses:
        grouped.setdefault((each["project"], each["until"]), []).append(each["what"])
    lines = []
    for (name, until), what in grouped.items():
        paused = "everything" if len(what) == len(_PAUSABLE) else ", ".join(what)
        end = local_time(until) if until else "`afterword resume`"
        lines.append(f"{paused} in {name or 'all projects'}, until {end}")
    return lines


def stats(
    project: OnlyProject = None,
    since: Annotated[str | None, Option(help="A date or time, 7d, 'last week'.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show what each channel served, what it cost, and how often it was of use."""
    start = span_of(since, datetime.now().astimezone())[0].timestamp() if since else 0
    found = ask(Stats(since=start), current_location(project) if project else None)
    if as_json:
        return print_json(found)
    if not (total := found.total).injections:
        return say("Nothing has been served yet. `afterword doctor` checks the hooks.")
    figures = ("injections", "serves", "characters", "useful, stated", "useful, inferred")
    rows = table("channel", *figures, numeric=figures)
    for name, each in (*found.channels.items(), ("total", total)):
        if each.injections:
            costs = (f"{cost:,}" for cost in (each.injections, each.serves, each.chars))
            rows.add_row(name, *costs, _share(each.stated), _share(each.inferred))
    console().print(rows)
    each_session = f"{total.chars // found.sessions:,} characters each"
    kept = f" In the slot kept for new memories: {_share(total.exploring)}." if total.exploring.rated else ""
    return say(f"\n{counted(found.sessions, 'session')}, {each_session}.{kept}")


def why(
    prompt: Annotated[str, Argument(metavar="PROMPT")],
    project: ProjectOption = None,
    session: Annotated[str | None, Option(help="As if typed in this session. Default: a new one.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show what a prompt would bring into the agent's context, and why the rest would not come."""
    found = preview_prompt(prompt, current_location(project), session or None)
    if as_json:
        return print_json(found)
    say(found.text or f"Nothing would be injected: {found.reason}.")
    if found.candidates:
        say("")
    for each in found.candidates[:_SHOWN]:
        meaning = "none" if each.similarity is None else f"{each.similarity:.2f}"
        say(f"{'+' if each.served else '-'} {each.id}  {each.type}: {one_line(each.title, 80)}")
        say(f"    {each.reason} (similarity {meaning}; words: {', '.join(each.words[:6]) or 'none'})")
    return None


def _chosen(only: list[str] | None) -> list[str]:
    names = [name.strip().lower() for name in only or _PAUSABLE]
    if not set(names) <= {*_PAUSABLE, "injection"}:
        raise InvalidInput(f"`--only` is one of: {', '.join(_PAUSABLE)}, injection.")
    return [each for each in _PAUSABLE if each in names or (each != CAPTURE and "injection" in names)]


def _switch(request: Pause | Resume, project: str | None, all_projects: bool, as_json: bool) -> None:
    pauses = list(map(vars, ask(request, None if all_projects else current_location(project))))
    lines = [f"Paused: {line}." for line in describe_pauses(pauses)]
    report(as_json, pauses, "\n".join(lines) or "Nothing is paused now.")


def _share(figures: UsefulShare) -> str:
    return f"{figures.rate:.0%} of {figures.rated:,}" if figures.rated else ""
