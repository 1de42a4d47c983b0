"""Records as people read them."""

import json
from collections.abc import Sequence
from dataclasses import replace

from rich.cells import cell_len
from rich.text import Text

from ...shared.model.records import GENERAL, Hit, Kind, State
from ...shared.protocol.story import ShownRecord, Vitality
from ...shared.text.excerpt import one_line
from ..history.wording import FOR_A_PERSON, HASH_CHARS, short_session, standing_of
from ..passages import snippet, stems
from .output import complain, console, local_time, printable, say, table

SNIPPET_CHARS = 200
OUTCOMES_IN_FULL = 2
PROJECTS_HINT = "`afterword projects` lists the projects."


def print_found(hits: Sequence[Hit], nothing: str, query: str = "", marked: str | None = None) -> None:
    """Prints the hits, or else the words for there being none."""
    if hits:
        print_hits(hits, query, marked=marked)
    else:
        complain(nothing)


def note_if_all_general(hits: Sequence[Hit], project: str | None) -> None:
    """Says so if the named project gave none of the hits, since its name may be mistyped."""
    if project and project.lower() != GENERAL and {hit.project for hit in hits} == {GENERAL}:
        complain(f"All of these are general, and none is in the project {project}. {PROJECTS_HINT}")


def print_hits(hits: Sequence[Hit], query: str = "", *, marked: str | None = None) -> None:
    """Prints hits as a table. Without a query it is a listing, with times of day and no passages."""
    words = stems(query)
    several_projects = len({hit.project for hit in hits} - {GENERAL}) > 1
    rows = table("id", "when", "type", "project" if several_projects else "session", "text")
    cells = [
        (
            hit.id,
            local_time(hit.time)[: 10 if query else None],
            printable(_label(hit)),
            printable(hit.project if several_projects else short_session(_session_of(hit))),
        )
        for hit in hits
    ]
    screen, told = console(), set[str]()
    taken = sum(max(7, *map(cell_len, column)) + 2 for column in zip(*cells, strict=True))
    width = rows.columns[-1].max_width = max(20, screen.width - taken)
    rows.columns[-1].no_wrap = False
    for hit, (record_id, *facts) in zip(hits, cells, strict=True):
        text = Text(printable(one_line(hit.title, max(20, width - len(_remarks(hit))))))
        text.append(_remarks(hit), "dim")
        shows_passage = query or hit.kind is Kind.MEMORY
        if shows_passage and (passage := snippet(hit, words, min(SNIPPET_CHARS, 2 * width - 12))):
            text.append("\n" + printable(passage), "dim")
        if words:
            text.highlight_regex(f"(?i)(?:{'|'.join(words)})\\w*", "bold not dim")
        if hit.settlement and (query or hit.standing):
            wording = replace(FOR_A_PERSON, most_quotations=None if len(told) < OUTCOMES_IN_FULL else 1)
            is_told = hit.settlement.id in told
            text.append("\nOutcome: ", "green")
            text.append("as above" if is_told else wording.outcome(hit, told))
        if hit.explanation:
            text.append("\n" + _explained(hit, hit.explanation), "yellow")
        if hit.id == marked:
            text = Text.assemble(("▶ ", "bold"), text)
        rows.add_row(Text(record_id, "cyan"), *facts, text)
    screen.print(rows)


def print_record(shown: ShownRecord) -> None:
    record, story, vitality = shown.record, shown.story, shown.vitality
    commit = shown.background.commit
    marks = [mark for mark in ("pinned", "guard", "stale", "personal") if getattr(record, mark)]
    derived = shown.derived_triggers and f"{', '.join(shown.derived_triggers)} (derived from its words)"
    facts = {
        "id": record.id,
        "kind": f"{record.kind} ({record.type.replace('_', ' ')})",
        "project": record.project,
        "time": local_time(record.time),
        "session": record.session and f"{record.session} ({record.agent})",
        "made in": commit and commit.session and f"{commit.session} ({commit.agent})",
        "reverted": commit and commit.reverted_by and f"by {commit.reverted_by}",
        "author": record.author,
        "speaker": record.speaker,
        "hash" if commit else "ref": commit.hash if commit else record.ref,
        "outcome": record.outcome,
        "seen": record.count > 1 and f"{record.count} times",
        "state": record.state != State.CURRENT
        and " by ".join(filter(None, (record.state, record.replaced_by))),
        "marks": ", ".join([*marks, *standing_of(shown.background)]),
        "expires": record.expires and local_time(record.expires),
        "retention": vitality and _retention(vitality),
        "triggers": ", ".join(record.triggers) or derived,
        "served": ", ".join(f"{count} by {channel}" for channel, count in story.serves.items()),
        "files": ", ".join(record.files),
        "metadata": record.metadata and json.dumps(record.metadata, ensure_ascii=False),
    }
    say("".join(f"{name:<9} {value}\n" for name, value in facts.items() if value) + "\n" + record.text)
    sources = [f"{each.id}  {each.type}: {each.title}" for each in story.learned_from]
    ratings = [
        f"{local_time(each.time)}  {each.rating}  {'inferred from ' if each.inferred else ''}{each.evidence}"
        for each in story.ratings
    ]
    history = [
        f"{local_time(each.time)}  {each.action}: {each.cause}" + (f" ({each.other})" if each.other else "")
        for each in story.history
    ]
    rated = f"Ratings (useful at least {story.usefulness:.0%} of the time)"
    outcome = FOR_A_PERSON.outcome(shown.background, set())
    sections = {
        "Outcome": [outcome] if outcome else [],
        "Left open": FOR_A_PERSON.open_work(shown.left_open) if shown.left_open else [],
        "Learned from": sources,
        rated: ratings,
        "History": history,
    }
    for heading, lines in sections.items():
        if lines:
            say("\n  ".join([f"\n{heading}:", *lines]))
    for version in reversed(story.versions):
        say(f"\nUntil {local_time(version.replaced_at)}:\n{version.text}")


def _retention(vitality: Vitality) -> str:
    if not vitality.fades:
        return "never fades"
    return f"{vitality.retention:.2f} ({vitality.tier}), strength {vitality.strength:.2f}"


def _explained(hit: Hit, shares: dict[str, float]) -> str:
    parts = [f"{name} {share:+.3g}" for name, share in sorted(shares.items(), key=lambda each: -each[1])]
    relevance = "" if hit.relevance is None else f"; relevance {hit.relevance:.2f}"
    return f"score {hit.score:.3g} = {', '.join(parts)}{relevance}"


def _session_of(hit: Hit) -> str:
    return (hit.commit.session if hit.commit else hit.session) or ""


def _label(hit: Hit) -> str:
    if hit.kind is Kind.EPISODE:
        return hit.kind
    if hit.commit:
        return f"commit {hit.commit.hash[:HASH_CHARS]}"
    if hit.speaker and hit.kind is Kind.OBSERVATION:
        return one_line(hit.speaker, 13)
    return hit.type.replace("_", " ")


def _remarks(hit: Hit) -> str:
    remarks = (
        hit.outcome not in (None, "success") and hit.outcome,
        *standing_of(hit),
        hit.commit and hit.commit.reverted_by and "reverted",
        hit.count > 1 and f"{hit.count} times",
        hit.pinned and "pinned",
        hit.guard and "guard",
        hit.stale and "stale",
        hit.project == GENERAL and GENERAL,
        "personal" if hit.personal else hit.author,
    )
    return "".join(f" ({remark})" for remark in remarks if remark)
