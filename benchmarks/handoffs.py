"""Writes the hand-off of each real start, beside the work before it and what the new session went on to do.

    python -m benchmarks.handoffs OUT.md TRANSCRIPTS... [--sample N] [--seed N]

Each folder of transcripts is one project. Its events are scrubbed and stored in time order, so a start knows
only the past, and nothing is consolidated or embedded. A real start is one at which a person asked for
something, after an earlier session. The transcripts bring no checkout, so no commit by hand is seen.
Each home folder in them counts as one person. A line on "earlier work" is what the first prompt brings.
"""

import argparse
import random
import re
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import groupby, zip_longest
from pathlib import Path, PurePosixPath

from afterword.config.settings import Settings
from afterword.shared.learning.work import HANDED_PLANS
from afterword.shared.memory.observations import ObservationWriter
from afterword.shared.memory.projects.recognising import find_project
from afterword.shared.memory.scopes import visible_from
from afterword.shared.model.events import Event, EventKind, ObservationType, Outcome
from afterword.shared.model.location import Location, named
from afterword.shared.scrub import Scrubber
from afterword.shared.serving.context import AgentContext
from afterword.shared.serving.handoff import MOST_CHARS, handoff
from afterword.shared.serving.taken_up import taken_up
from afterword.shared.store.database import Database, open_database, transaction
from afterword.shared.store.records import get_record
from afterword.shared.text.excerpt import excerpt, one_line
from afterword.shared.text.todos import HEADINGS
from afterword.shared.text.turns import is_automated

from .harness import percentiles
from .replay import sessions_in

PROJECT = "handoffs"
STEPS_SHOWN = 10
PROMPTS_SHOWN = 6
FIRST_PROMPTS_SHOWN = 3
LAST_PROMPTS_SHOWN = 30  # as many as a hand-off reads
OF_A_SORT_SHOWN = 3

_COMMITS = re.compile(r" commit\b|\bjj (?:desc|squash)")


@dataclass(frozen=True)
class Start:
    heading: str
    lines: list[str]  # of the hand-off
    before: dict[str, list[Event]]  # each session that it speaks of, up to the start, by a heading
    after: list[Event]
    seconds: float

    def __str__(self) -> str:
        parts = {
            "The hand-off": self.lines or ["(nothing)"],
            **{name: ending_of(each) for name, each in self.before.items()},
            f"The new session, in {self.after[0].folder}": beginning_of(self.after),
        }
        blocks = (f"### {name}\n\n````\n" + "\n".join(lines) + "\n````" for name, lines in parts.items())
        return "\n\n".join([f"## {self.heading}", *blocks])


def ending_of(events: list[Event]) -> list[str]:
    """Returns the prompts, the last steps, and the last of each sort of step that a hand-off may rest on."""
    shown = list(filter(is_shown, events))
    calls = [(each, each.tool) for each in shown if each.tool]
    prompts = list(filter(is_asked, shown))
    sorts = (
        list(filter(is_commit, shown)),
        [each for each, call in calls if call.common in HEADINGS],
        [each for each, call in calls if call.type is ObservationType.FILE_EDIT],
        [each for each, call in calls if call.outcome is Outcome.FAILURE],
        reports := reports_in(shown),
    )
    chosen = [*prompts[:FIRST_PROMPTS_SHOWN], *prompts[-LAST_PROMPTS_SHOWN:], *shown[-STEPS_SHOWN:]]
    chosen += [each for sort in sorts for each in sort[-OF_A_SORT_SHOWN:]]
    return steps(shown, chosen, in_full=reports[-2:])


def beginning_of(events: list[Event]) -> list[str]:
    """Returns the first steps and prompts, the first report and the first commit."""
    shown = list(filter(is_shown, events))
    prompts, reports = list(filter(is_asked, shown)), reports_in(shown)
    chosen = [
        *shown[:STEPS_SHOWN],
        *prompts[:PROMPTS_SHOWN],
        *reports[:1],
        *list(filter(is_commit, shown))[:1],
    ]
    return steps(shown, chosen, in_full=reports[:1])


def steps(shown: list[Event], chosen: list[Event], in_full: list[Event]) -> list[str]:
    lines = []
    for is_chosen, run in groupby(shown, lambda each: each in chosen):
        events = list(run)
        told = (step(each, is_full=each in in_full) for each in events)
        lines += told if is_chosen else [f"[{len(events)} not shown]"]
    return lines


def reports_in(shown: list[Event]) -> list[Event]:
    """Returns the replies that ended a turn."""
    pairs = zip_longest(shown, shown[1:])
    return [each for each, then in pairs if each.kind is EventKind.REPLY and (not then or is_asked(then))]


def is_commit(event: Event) -> bool:
    return bool(event.tool and _COMMITS.search(event.tool.subject))


def is_asked(event: Event) -> bool:
    is_turn = event.kind is EventKind.PROMPT and not event.subagent
    return is_turn and (not is_automated(event) or event.text.startswith(HANDED_PLANS))


def is_shown(event: Event) -> bool:
    looks = event.tool and event.tool.type in (ObservationType.FILE_READ, ObservationType.SEARCH)
    return not (looks or event.subagent or event.kind is EventKind.SUMMARY)


def step(event: Event, *, is_full: bool) -> str:
    if call := event.tool:
        asked = one_line(call.subject or " ".join(call.files) or call.arguments, 200 if call.subject else 500)
        return f"{call.name} ({call.outcome}): {asked} => {one_line(call.output[-160:], 160)}".removesuffix(
            " => "
        )
    who = "AGENT" if event.kind is EventKind.REPLY else "USER" if is_asked(event) else "AUTOMATED"
    return f"{who}: {excerpt(event.text, 2_000, keep_errors=False) if is_full else one_line(event.text, 350)}"


def person_of(event: Event) -> str:
    return "/".join(PurePosixPath(event.folder or "").parts[1:3])


def starts_in(transcripts: Path, db: Database) -> Iterator[Start]:
    scrubber = Scrubber()
    sessions = {
        events[0].session: [replace(scrubber.event(each), author=person_of(events[0])) for each in events]
        for events in sessions_in(transcripts, PROJECT)
    }
    writer, seen = ObservationWriter(db, urgent=False), set()
    with transaction(db):
        for event in sorted((each for events in sessions.values() for each in events), key=lambda e: e.time):
            events = sessions[event.session]
            if event is events[0] and event.author in seen and any(map(is_asked, events)):
                yield start_of(db, transcripts.name, events, sessions)
            seen.add(event.author)
            writer.store(event)


def start_of(db: Database, project: str, events: list[Event], sessions: dict[str, list[Event]]) -> Start:
    first = events[0]
    context = AgentContext(
        db=db,
        settings=Settings(),
        scopes=visible_from(db, find_project(db, named(PROJECT)), first.author),
        session=None,
        now=first.time,
        author=first.author,
        agent=first.agent,
        branch=first.branch,
        place=Location(name=PROJECT, root=first.folder, machine="recorded"),
    )
    began = time.perf_counter()
    items = handoff(context, MOST_CHARS)
    seconds = time.perf_counter() - began
    context.served.update(each.record.id for each in items)
    items += taken_up(context, next(filter(is_asked, events)).text)
    earlier = [
        each for each in sessions.values() if each[0].time < first.time and each[0].author == first.author
    ]
    told_of = {each.record.id: sessions[get_record(db, each.record.id).session] for each in items}
    told_of = told_of or {"The session before": max(earlier, key=lambda each: until(first, each)[-1].time)}
    when = f"{datetime.fromtimestamp(first.time, UTC):%Y-%m-%d %H:%M}"
    branch = first.branch or "an unknown branch"
    return Start(
        heading=f"{project}, {when}: {first.agent} on {branch} ({first.session[-8:]})",
        lines=[each.line for each in items],
        before={f"{name}, {state_at(first, told)}": until(first, told) for name, told in told_of.items()},
        after=events,
        seconds=seconds,
    )


def until(start: Event, events: list[Event]) -> list[Event]:
    return [each for each in events if each.time < start.time]


def state_at(start: Event, events: list[Event]) -> str:
    """Returns where and when a session last worked before the start, and whether it went on afterwards."""
    last = until(start, events)[-1]
    branch = next(
        (each.branch for each in reversed(until(start, events)) if each.branch), "an unknown branch"
    )
    place = f"on {branch} in {events[0].folder}"
    goes_on = ", and went on afterwards" if last is not events[-1] else ""
    return f"{place}, last active {(start.time - last.time) / 60:.0f} min before{goes_on}"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("out", type=Path)
    parser.add_argument("transcripts", type=Path, nargs="+")
    parser.add_argument("--sample", type=int, help="how many starts of each project to write")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    written: list[Start] = []
    for transcripts in options.transcripts:
        with tempfile.TemporaryDirectory() as folder, closing(open_database(Path(folder) / "store.db")) as db:
            starts = list(starts_in(transcripts, db))
        if not starts:
            parser.error(f"{transcripts} holds no start that follows an earlier session")
        median, p95 = percentiles([each.seconds for each in starts])
        silent = sum(not each.lines for each in starts)
        print(f"{transcripts.name}: {len(starts)} starts, {silent} silent; {median:.1f} ms, p95 {p95:.1f} ms")
        count = min(options.sample or len(starts), len(starts))
        written += [
            starts[at] for at in sorted(random.Random(options.seed).sample(range(len(starts)), count))
        ]
    options.out.write_text("\n\n".join(map(str, written)) + "\n")


if __name__ == "__main__":
    main()
