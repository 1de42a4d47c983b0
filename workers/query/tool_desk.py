"""The query worker's side of the MCP tools."""

import json
from collections.abc import Callable
from typing import Any

from ...shared.memory import episodes
from ...shared.memory.synthesis import finished_episode, is_the_agents
from ...shared.model.events import ObservationType, Outcome
from ...shared.model.location import Location
from ...shared.model.records import Kind, Record, State
from ...shared.model.stance import Stance, is_standing, stance_of
from ...shared.model.usefulness import fill_slots
from ...shared.protocol import keys
from ...shared.protocol.search import Filters, SearchRequest
from ...shared.search.engine import SearchEngine
from ...shared.store import callers, projects, serves
from ...shared.store.authors import visible_from
from ...shared.store.ratings import tallies
from ...shared.store.records import get_record, latest_records
from ..base.runtime import Runtime

Fields = dict[str, Any]

RELEVANT_FROM = 0.002  # a match in meaning alone scores about this, and chance a tenth of it
SHARE_OF_BEST = 0.02  # beside a clear match, a faint one is noise
CONSIDERED = 1_000  # the newest memories, when there is no query
OBSERVATIONS_SHOWN = 40
MEMORIES_SHOWN = 8
_ROUTINE = (ObservationType.FILE_READ, ObservationType.SEARCH)


class ToolDesk:
    def __init__(self, runtime: Runtime, engine: SearchEngine) -> None:
        self._redis, self._db, self._engine = runtime.redis, runtime.db, engine
        self._is_shared = bool(runtime.settings.server)
        self.operations: dict[str, Callable[[Fields], Fields]] = {
            "caller": self._caller,
            "lessons": self._lessons,
            "unrated": self._unrated,
            "episodes": self._episodes,
            "synthesis": self._synthesis,
        }

    def _caller(self, fields: Fields) -> Fields:
        """Asked here, since the hook that announces a call is ahead of it on the same stream."""
        location = fields["location"] and Location.from_wire(fields["location"])
        known = fields["named"]
        if announced := fields["call"] and self._take_announcement(fields["call"]):
            known = {"agent": announced["agent"], "session": announced["session"]}
            if announced.get("location") and not fields["chosen"]:  # its session may not be stored yet
                location = Location.from_wire(announced["location"])
        # A team's store never sees a private project's sessions, so it cannot rule them out.
        if not (known or location or self._is_shared):
            known = callers.only_one_at_work(self._db, fields["client"], fields["author"])
        return callers.identify(
            self._db, location, known, fields["otherwise"], chosen=fields["chosen"], author=fields["author"]
        )

    def _take_announcement(self, call: str) -> Fields | None:
        """Uses it up, so that a later call with the same arguments cannot be mistaken for this one."""
        announced, _ = self._redis.pipeline().get(keys.caller(call)).delete(keys.caller(call)).execute()
        return json.loads(announced) if announced else None

    def _lessons(self, fields: Fields) -> Fields:
        """Up to `limit` of each stance."""
        visible, limit = self._place(fields)[0], fields["limit"]
        if fields["query"].strip():
            found = self._memories_near(fields["query"], visible, 2 * len(Stance) * limit)
        else:
            newest = latest_records(self._db, visible, Kind.MEMORY, State.CURRENT, CONSIDERED)
            found = [(each, 3 if each.pinned else 1 if is_standing(each) else 0.8) for each in newest]
        rated = tallies(self._db, (record.id for record, _ in found))
        found = [(r, fit) for r, fit in found if not r.stale and (r.pinned or not rated[r.id].withheld)]
        picked = []
        for stance in Stance:
            group = [(record, fit) for record, fit in found if stance_of(record) is stance]
            slots = fill_slots([(fit, rated[record.id]) for record, fit in group], limit)
            picked += [(group[at][0], exploring) for at, exploring in slots]
        return {
            "records": [record.to_dict() for record, _ in picked],
            "exploring": [record.id for record, exploring in picked if exploring],
        }

    def _unrated(self, fields: Fields) -> Fields:
        ids = serves.unrated(self._db, self._place(fields)[1])
        return {"records": [get_record(self._db, each).to_dict() for each in ids]}

    def _episodes(self, fields: Fields) -> Fields:
        visible, session = self._place(fields)
        which = episodes.LEFT_OPEN if fields["left_open"] else episodes.ALL
        rows = episodes.standings(self._db, visible[-1], session, fields["author"], which, fields["limit"])
        return {
            "episodes": [dict(row) | {"record": get_record(self._db, row["id"]).to_dict()} for row in rows]
        }

    def _synthesis(self, fields: Fields) -> Fields:
        visible, session = self._place(fields)
        waiting = episodes.standings(self._db, visible[-1], session, fields["author"], episodes.TO_SYNTHESISE)
        if not (chosen := fields["episode"] or (waiting and waiting[0]["id"])):
            return {"episode": None}
        episode = finished_episode(self._db, chosen)
        observations = episodes.observations_in(self._db, episode.id)
        about = " ".join([episode.text, *(each.title for each in observations if each.origin)])
        near = [record for record, _ in self._memories_near(about[:2_000], visible, MEMORIES_SHOWN)]
        shown = {each.id for each in sorted(observations, key=_tells)[-OBSERVATIONS_SHOWN:]}
        return {
            "episode": episode.to_dict(),
            "observations": [each.to_dict() for each in observations if each.id in shown],
            "left_out": len(observations) - len(shown),
            "memories": [each.to_dict() for each in near],
            "fixed": [each.id for each in near if not is_the_agents(each)],
            "waiting": sum(row["id"] != episode.id for row in waiting),
        }

    def _memories_near(self, query: str, visible: list[int], limit: int) -> list[tuple[Record, float]]:
        request = SearchRequest(
            query=query, limit=limit, filters=Filters(kinds=[Kind.MEMORY]), min_relevance=RELEVANT_FROM
        )
        found = [(hit, hit.relevance or 0) for hit in self._engine.search(request, visible)]
        least = SHARE_OF_BEST * max((relevance for _, relevance in found), default=0)
        return [(hit, relevance) for hit, relevance in found if relevance >= least]

    def _place(self, fields: Fields) -> tuple[list[int], int | None]:
        """The projects that the caller sees, its own last, and its session if that is stored yet."""
        location = Location.from_wire(fields["location"])
        project = projects.find_project(self._db, location)
        session = projects.find_session(self._db, fields["caller"], project.id) if project else None
        return visible_from(self._db, project, fields["author"], location.submodule), session


def _tells(observation: Record) -> tuple[bool, bool, bool, float]:
    """The order in which a long episode's observations are left out."""
    spoken = bool(observation.origin) or observation.type == ObservationType.PROMPT
    failed = observation.outcome is Outcome.FAILURE
    return spoken, failed, observation.type not in _ROUTINE, observation.importance
