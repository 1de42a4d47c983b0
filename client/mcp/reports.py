"""The tools' longer answers."""

import time
from dataclasses import replace

from ...ops.health.verdicts import Status
from ...shared.model.history import Recap
from ...shared.model.records import Brief, Forgotten, Record
from ...shared.protocol.episodes import ListedEpisode, SynthesisMaterial
from ...shared.protocol.pages import ListedDocument
from ...shared.protocol.search import Consulted
from ...shared.protocol.serving import ChosenLessons
from ...shared.text.counts import counted
from ...shared.text.excerpt import one_line
from ...shared.text.frame import inert
from ...shared.text.items import grouped, item_of
from ..history.recap_text import recap_lines
from ..history.wording import FOR_AN_AGENT
from .lines import hit_lines, line_of, listing, quoted

BRIEF_CHARS = 200
FILES_LISTED = 40
RECAP_CHARS = 5_000


def matches(found: Consulted, query: str, project: str | None) -> str:
    """Returns a search's answer, in one project or, with None, in all."""
    told: set[str] = set()
    strong, weak = (
        hit_lines(each, query, told, name_projects=not project) for each in (found.strong, found.weak)
    )
    nothing = f"Nothing {'else ' if found.held else ''}found in {project or 'any project'}."
    lines = [
        strong if strong or weak else nothing,
        weak and f"Weak matches:\n{weak}",
        *map(inert, found.cautions),
        f"Left out: {counted(found.held, 'hit')} that your context already holds." if found.held else "",
    ]
    return "\n".join(filter(None, lines))


def recap(told: Recap, project: str | None) -> str:
    wording = replace(FOR_AN_AGENT, names_projects=not project)
    return "\n".join(filter(None, recap_lines(told, project or "all projects", wording, RECAP_CHARS)))


def by_stance(chosen: ChosenLessons) -> str:
    lines = grouped(item_of(record, time.time()) for record in chosen.records)
    lines += map(inert, chosen.cautions)
    if chosen.more:
        lines.append(f"Not listed: {chosen.more:,} more. Give a query, or a higher limit.")
    return "\n".join(lines)


def kept(verb: str, record: Record, given: str) -> str:
    """Confirms a write, with the stored wording if scrubbing or an earlier memory has made that differ."""
    wording = "" if record.text == given else f" It reads:\n{line_of(record)}"
    return (
        f"{verb} in {inert(record.project)} as {record.id}.{wording}{_named('It replaces', record.replaced)}"
    )


def forgotten(done: Forgotten) -> str:
    gone, *derived = done.ids
    return (
        f"Forgot {gone}"
        + (f", and with it {', '.join(derived)}." if derived else ".")
        + (f" Its words were cut out of {', '.join(done.cut)}." if done.cut else "")
        + _named("Current again", done.restored)
        + _named("Kept, on other evidence", done.spared)
    )


def _named(heading: str, memories: list[Brief]) -> str:
    lines = [f"\n- [{each.id}] {quoted(one_line(each.text, BRIEF_CHARS))}" for each in memories]
    return f"\n{heading}:{''.join(lines)}" if lines else ""


def episodes(listed: list[ListedEpisode]) -> str:
    return "\n".join(f"{line_of(each.record)} ({_progress(each)})" for each in listed)


def left_open(listed: list[ListedEpisode]) -> str:
    if not listed:
        return "No episode was left open."
    return (
        f"Left open:\n{episodes(listed)}\n"
        "Reconcile again with an outcome to close those whose session is over, or add an id to close one."
    )


def synthesis_context(material: SynthesisMaterial | None) -> str:
    if not material:
        return "No finished episode awaits synthesis."
    happened = listing(material.observations, chars=BRIEF_CHARS)
    near = [
        line_of(memory) + (" (cannot be reworded)" if memory.id in material.fixed else "")
        for memory in material.memories
    ]
    lines = [
        f"Episode {material.episode.id}: {quoted(material.episode.text)}",
        f"What happened:\n{happened}" if happened else "",
        f"{material.left_out} lesser steps are left out." if material.left_out else "",
        "\n".join(["Memories near it:", *near]) if near else "No memory is near it.",
        "Call synthesize once for each lesson that will matter again, or with ignore if there is none.",
        f"Other episodes waiting: {material.waiting}." if material.waiting else "",
    ]
    return "\n".join(filter(None, lines))


def health(report: Status) -> str:
    counts = ", ".join(f"{kind} {count:,}" for kind, count in report.records.items())
    waiting = report.spool + sum(stage.backlog for stage in report.stages.values())
    lines = [
        "Afterword is working." if report.healthy else " ".join(report.problems),
        f"Records in all projects: {counts or 'not known'}. Waiting: {waiting:,}. "
        f"The model is {report.model.state}.",
        f"Set aside: {report.set_aside:,}; the last because {report.last_set_aside}."
        if report.set_aside
        else "",
        *(f"Paused in {each['project'] or 'every project'}: {each['what']}." for each in report.pauses),
        f"Home: {report.home}",
    ]
    return "\n".join(inert(line) for line in lines if line)


def holdings(project: str, documents: list[ListedDocument]) -> str:
    files = [f"{each.path} ({each.problem or each.sections})" for each in documents[:FILES_LISTED]]
    more = f" and {len(documents) - len(files)} more" if len(documents) > len(files) else ""
    listed = f" Documents, with their sections: {', '.join(files)}{more}." if files else ""
    return inert(f"This project: {project}.{listed}")


def _progress(episode: ListedEpisode) -> str:
    if episode.open:
        whose = (
            "yours" if episode.own else "its session is over" if episode.session_over else "may be running"
        )
        return f"open, {whose}"
    return "synthesized" if episode.synthesised else "finished" if episode.finished else "in progress"
