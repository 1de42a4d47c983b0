"""Replays a project's sessions in time order, so that only the past is known, and logs what is served.

    python -m benchmarks.replay DATA/coding/corpus/PROJECT LOG.jsonl

A session is imported and learned from, on the real stack, when its last event has passed. Every start,
prompt and tool call is put to the code that answers hooks. benchmarks.serving reads the log.
"""

import argparse
import json
import tempfile
from collections import defaultdict
from collections.abc import Iterator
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
from afterword.shared.protocol.search import Search
from afterword.shared.scrub import Scrubber
from afterword.shared.search.engine import SearchEngine
from afterword.shared.search.indexes import Indexes
from afterword.shared.search.query_model import QueryModel
from afterword.shared.serving.context import AgentContext
from afterword.shared.serving.selection import Selector
from afterword.shared.store.database import open_database, transaction
from afterword.shared.store.records import get_record
from afterword.shared.text.turns import is_automated
from afterword.shared.views.explaining import preview

from .harness import DEFAULT_WORK, running_with_cache

PROJECT = "replay"
TEXT_CHARS = 1_500


def hook_calls_of(events: list[Event]) -> Iterator[HookCall]:
    first = events[0]
    yield (
        start := HookCall(
            point=HookPoint.START, agent=first.agent, session=first.session, time=first.time - 1
        )
    )
    for event in events:
        base = replace(start, time=event.time, ref=event.ref, subagent="subagent" * event.subagent)
        if event.kind is EventKind.PROMPT and not is_automated(event):
            yield replace(base, point=HookPoint.PROMPT, text=event.text)
        elif event.kind is EventKind.SUMMARY:
            yield replace(base, point=HookPoint.COMPACTED)
        elif event.tool and event.tool.type is ObservationType.SUBAGENT:
            yield replace(base, point=HookPoint.SUBAGENT, subagent=event.ref)
        elif event.tool:
            yield replace(base, point=HookPoint.AFTER_TOOL, tool=event.tool)


class Replay:
    def __init__(self, home: Home) -> None:
        self._db, self._settings, scrub = open_database(home.database), load_settings(home), Scrubber().text
        indexes, model = Indexes(home, self._db, print), QueryModel(self._settings, print)
        self._engine = SearchEngine(self._db, self._settings, indexes, model, scrub)
        self._selector = Selector(self._engine.evidence, scrub)
        self._injections: defaultdict[str, list[Injection]] = defaultdict(list)

    def meet(self, hook_call: HookCall) -> dict:
        injections = self._injections[hook_call.session]
        if hook_call.point is HookPoint.COMPACTED:
            injections.append(Injection(id=hook_call.ref, time=hook_call.time, channel=COMPACTION))
        call = hook_call.tool
        said = (
            f"{call.name} {call.subject[:300]} {' '.join(call.files)}\n{call.output[-900:]}" if call else ""
        )
        entry = {name: getattr(hook_call, name) for name in ("session", "ref", "point")}
        entry["text"] = said or hook_call.text[:TEXT_CHARS]
        with transaction(self._db, write=False):
            visible = visible_from(self._db, find_project(self._db, named(PROJECT)), None)
            context = AgentContext(
                db=self._db,
                settings=self._settings,
                scopes=visible,
                session=None,
                now=hook_call.time,
                subagent=hook_call.subagent,
                unstored=injections,
            )
            hook_call = replace(hook_call, text=typed_text(hook_call.text))
            if hook_call.text:
                entry |= self._alternatives(hook_call.text, context)
            offer = self._selector.answer(hook_call, context, opening_is_due=hook_call.point in OPENINGS)
            injections += (given := offer.injections if offer else [])
            entry["injections"] = [vars(each) for each in given]
            named_ids = [each["matched"] for each in entry.get("candidates", [])] + entry.get("search", [])
            entry["reply"] = offer and offer.reply.text
            entry["texts"] = {each: get_record(self._db, each).text[:TEXT_CHARS] for each in named_ids}
        return entry

    def _alternatives(self, prompt: str, context: AgentContext) -> dict:
        hits = self._engine.search(Search(query=prompt[:TEXT_CHARS], limit=3), context.scopes)
        return {
            "candidates": [vars(each) for each in preview(self._selector, context, prompt).candidates],
            "search": [hit.id for hit in hits],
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
    options = parser.parse_args()
    steps = []
    for events in sessions_in(options.transcripts, PROJECT):
        steps += [(each.time, each) for each in hook_calls_of(events)] + [(events[-1].time + 1, events)]

    options.work.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory() as root,
        running_with_cache(Path(root), options.work) as home,
        Client(PROJECT) as memory,
        options.log.open("w") as log,
    ):
        replay = Replay(home)
        for _, step in sorted(steps, key=lambda step: step[0]):
            if isinstance(step, list):
                learn(home, memory, [step])
            elif (entry := replay.meet(step))["injections"] or not step.tool:
                print(json.dumps(entry), file=log, flush=True)


if __name__ == "__main__":
    main()
