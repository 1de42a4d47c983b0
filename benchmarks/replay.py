"""Replays a project's sessions in time order, so that only the past is known, and logs what is served.

    python -m benchmarks.replay DATA/sessions/PROJECT LOGS/PROJECT.jsonl [--gate WEIGHTS.json]

A session is imported and learned from, on the real stack, when its last event has passed, and so are the
commits that it made. Every start, prompt and tool call is put to the code that answers hooks.
benchmarks.serving and benchmarks.fit_gate read the logs.
"""

import argparse
import json
import tempfile
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from afterword.client import Client
from afterword.config.home import Home
from afterword.config.settings import load_settings
from afterword.producers.agents.common.messages import typed_text
from afterword.producers.delivery.publisher import Publisher
from afterword.producers.importing.importer import ImportReport, find_sources, read_sources
from afterword.shared import bus
from afterword.shared.memory.projects.recognising import find_project
from afterword.shared.memory.scopes import visible_from
from afterword.shared.model.events import Event, EventKind, ObservationType
from afterword.shared.model.hook_calls import OPENINGS, HookCall, HookPoint
from afterword.shared.model.injections import COMPACTION, Injection
from afterword.shared.model.location import named
from afterword.shared.model.records import State
from afterword.shared.protocol.search import Search
from afterword.shared.scrub import Scrubber
from afterword.shared.search.engine import SearchEngine
from afterword.shared.search.indexes import Indexes
from afterword.shared.search.query_model import QueryModel
from afterword.shared.serving import candidates, files, gate
from afterword.shared.serving.context import AgentContext
from afterword.shared.serving.gate import Gate, gate_for
from afterword.shared.serving.nearness import gated
from afterword.shared.serving.past import Recollection
from afterword.shared.serving.selection import Selector
from afterword.shared.serving.tasks import task_of
from afterword.shared.store.database import open_database, transaction
from afterword.shared.store.reading.stretches import stretches_of_turns
from afterword.shared.text.turns import is_automated

from .harness import DEFAULT_WORK, running_with_cache
from .made_commits import add_commits, commits_in, import_repository

PROJECT = "replay"
TEXT_CHARS, SETTING_CHARS, QUOTED_CHARS = 1_500, 350, 600
SEARCHED = 3


def hook_calls_of(events: list[Event]) -> Iterator[tuple[HookCall, str]]:
    """Yields each call with the end of the conversation before it, by which a labeller can judge it."""
    first, asked, answered = events[0], "", ""
    start = HookCall(
        point=HookPoint.START,
        agent=first.agent,
        session=first.session,
        time=first.time - 1,
        folder=first.folder,
    )
    yield start, ""
    for event in events:
        base = replace(start, time=event.time, ref=event.ref, subagent="subagent" * event.subagent)
        before = f"USER: {asked[:SETTING_CHARS]}\nAGENT: …{answered[-SETTING_CHARS:]}" if asked else ""
        if event.kind is EventKind.PROMPT and not event.subagent:
            asked, answered = event.text, ""
            if not is_automated(event):
                yield replace(base, point=HookPoint.PROMPT, text=typed_text(event.text)), before
        elif event.kind is EventKind.REPLY and not event.subagent:
            answered = event.text
        elif event.kind is EventKind.SUMMARY:
            yield replace(base, point=HookPoint.COMPACTED), before
        elif event.tool and event.tool.type is ObservationType.SUBAGENT:
            yield replace(base, point=HookPoint.SUBAGENT, subagent=event.ref), before
        elif event.tool:
            yield replace(base, point=HookPoint.AFTER_TOOL, tool=event.tool), before


class Replay:
    """Answers hook calls in this process, from a running stack's store, and tells what was weighed."""

    def __init__(self, home: Home) -> None:
        self._db, self._settings, scrub = open_database(home.database), load_settings(home), Scrubber().text
        indexes, model = Indexes(home, self._db, print), QueryModel(self._settings, print)
        self._engine = SearchEngine(self._db, self._settings, indexes, model, scrub)
        self._selector = Selector(self._engine.evidence, scrub)
        self._injections: defaultdict[str, list[Injection]] = defaultdict(list)
        self._opened: set[tuple[str, str]] = set()

    def meet(self, hook_call: HookCall, before: str = "", project: str = PROJECT) -> dict:
        injections = self._injections[hook_call.session]
        if hook_call.point is HookPoint.COMPACTED:
            injections.append(Injection(id=hook_call.ref, time=hook_call.time, channel=COMPACTION))
        entry = {
            "session": hook_call.session,
            "occasion": f"{hook_call.session} {hook_call.ref or hook_call.time}",
        }
        with transaction(self._db, write=False):
            context = AgentContext(
                db=self._db,
                settings=self._settings,
                scopes=visible_from(self._db, find_project(self._db, named(project)), None),
                session=None,
                now=hook_call.time,
                subagent=hook_call.subagent,
                unstored=injections,
            )
            paths = files.opened_by(context, hook_call)
            if hook_call.text:
                entry |= {"prompt": hook_call.text[:TEXT_CHARS], "near": list(self._near(hook_call, context))}
            elif paths and (hook_call.session, paths[0]) not in self._opened:
                self._opened.add((hook_call.session, paths[0]))
                weighed = files.explanations(context, hook_call, paths[0], task_of(hook_call))
                about = [Path(paths[0]).stem]
                near = [
                    _candidate(context, each.recollection, about, Gate.FILE, each.features)
                    for each in weighed
                ]
                entry["near"] = near
            offer = self._selector.answer(hook_call, context, opening_is_due=hook_call.point in OPENINGS)
            injections += (given := offer.injections if offer else [])
        served = {"injections": [vars(each) for each in given], "reply": offer.reply.text if offer else ""}
        return entry | served | {"before": before, "files": paths}

    def _near(self, hook_call: HookCall, context: AgentContext) -> Iterator[dict]:
        """Yields what the gate weighs for a prompt, and then what a plain search finds."""
        findings = self._selector.find(context, hook_call.text)
        for each in gated(context, findings, task_of(hook_call)):
            yield _candidate(
                context, each.recollection, findings.rarities, gate_for(each.evidence), each.features
            )
        request = Search(query=hook_call.text[:TEXT_CHARS], limit=SEARCHED)
        ids = [hit.id for hit in self._engine.search(request, context.scopes)]
        stretches = stretches_of_turns(self._db, ids)
        for found in ids:
            stretch = stretches[found][0] if found in stretches else None
            hit = Recollection(self._db, stretch.id if stretch else found, stretch, turn=found)
            yield _candidate(context, hit, findings.rarities, "search", {})


def _candidate(
    context: AgentContext, each: Recollection, about: Collection[str], by: str, features: dict
) -> dict:
    is_doubtful = each.record.state == State.CANDIDATE
    item = candidates.quoted(context, each.record) if is_doubtful else each.item(context, QUOTED_CHARS, about)
    return {
        "id": each.id,
        "gate": by,
        "features": features,
        "text": item.words,
        "held": each.id in context.served,
    }


def sessions_in(transcripts: Path, project: str) -> list[list[Event]]:
    sessions, report = defaultdict(list), ImportReport()
    for event in read_sources(find_sources([transcripts], report), project, report, lambda _: None):
        sessions[event.session].append(event)
    return [sorted(events, key=lambda event: event.time) for events in sessions.values()]


def learn(home: Home, memory: Client, sessions: list[list[Event]]) -> None:
    """Each is ended as a live one is, so that it alone is learned from."""
    ends = [replace(events[-1], kind=EventKind.SESSION_END, tool=None, text="") for events in sessions]
    with closing(bus.connect(home, 60)) as connection:
        publisher = Publisher(connection, urgent=True, patience=600)
        for batch in ((event for events in sessions for event in events), ends):
            publisher.publish(event.to_wire() for event in batch)
    memory.drain()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("transcripts", type=Path)
    parser.add_argument("log", type=Path)
    parser.add_argument("--work", type=Path, default=DEFAULT_WORK)
    parser.add_argument("--gate", type=Path, default=gate.SHIPPED, help="the gate's weights")
    options = parser.parse_args()
    gate.SHIPPED, steps = options.gate, []
    for events in sessions_in(options.transcripts, PROJECT):
        steps += [(each[0].time, each) for each in hook_calls_of(events)] + [(events[-1].time + 1, events)]

    options.work.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory() as root,
        running_with_cache(Path(root, "home"), options.work) as home,
        Client(PROJECT) as memory,
        options.log.open("w") as log,
    ):
        replay = Replay(home)
        for _, step in sorted(steps, key=lambda step: step[0]):
            if isinstance(step, list):
                if made := list(commits_in(step)):
                    add_commits(Path(root, "repository"), made)
                    import_repository(Path(root, "repository"), PROJECT)
                learn(home, memory, [step])
            elif (entry := replay.meet(*step))["injections"] or "near" in entry or not step[0].tool:
                print(json.dumps(entry), file=log, flush=True)


if __name__ == "__main__":
    main()
