"""What the MCP tools ask: whose call it is, the lessons, and the episodes."""

import time
from dataclasses import replace

from ..memory import sessions
from ..memory.synthesis import finished_episode, is_the_agents
from ..model.events import ObservationType, Outcome
from ..model.records import GENERAL, Kind, Record, State
from ..model.stance import Stance, is_standing_rule, stance_of
from ..model.usefulness import fill_slots
from ..protocol.envelope import Caller
from ..protocol.episodes import ListedEpisode, ListEpisodes, PrepareSynthesis, SynthesisMaterial
from ..protocol.messages import validated
from ..protocol.search import Filters, Search
from ..protocol.serving import ChosenLessons, Identify, Lessons, ListUnrated
from ..serving.conflicts import cautions_about
from ..serving.rulebook import rulebook_of
from ..store import episodes, serves
from ..store.ratings import tallies
from ..store.reading.contexts import context_at_work
from ..store.reading.servable import counts_by_type
from ..store.reading.tracked import find_tracked
from ..store.records import get_record, latest_records
from .context import ReadContext

RELEVANT_FROM = 0.002  # a match in meaning alone scores about this, and chance a tenth of it
SHARE_OF_BEST = 0.02  # beside a clear match, a faint one is noise
CONSIDERED = 1_000  # the newest memories, when there is no query
OBSERVATIONS_SHOWN = 40
MEMORIES_SHOWN = 8
_ROUTINE = (ObservationType.FILE_READ, ObservationType.SEARCH)


def identify(context: ReadContext, request: Identify) -> Caller:
    known = context.caller
    if announced := request.call and context.neighbours.take_announcement(request.call):
        location = known.location if request.is_chosen else announced.location
        known = replace(announced, author=known.author, is_agent=known.is_agent, location=location)
    # A team's store never sees a private project's sessions, so it cannot rule them out.
    may_guess = not (known.session or known.location or context.role.in_team)
    if may_guess and (only := sessions.only_one_at_work(context.db, request.client, known.author)):
        known = replace(known, agent=only.agent, session=only.session)
    known = sessions.identify(context.db, known, request.otherwise, is_chosen=request.is_chosen)
    if known.subagent is not None:
        return known
    return replace(known, subagent=context_at_work(context.db, replace(context, caller=known).find_session()))


def lessons(context: ReadContext, request: Lessons) -> ChosenLessons:
    limit, unread = request.limit, 0
    if request.query.strip():
        found = _memories_near(context, request.query, 2 * len(Stance) * limit)
    else:
        newest = latest_records(context.db, context.scopes, Kind.MEMORY, State.CURRENT, CONSIDERED)
        found = [(each, 3 if each.pinned else 1 if is_standing_rule(each) else 0.8) for each in newest]
        if len(newest) == CONSIDERED:
            counts = counts_by_type(context.db, context.scopes)
            unread = sum(count for kind, _, count in counts if kind == Kind.MEMORY) - CONSIDERED
    rated = tallies(context.db, (record.id for record, _ in found))
    found = [(r, fit) for r, fit in found if not r.stale and (r.pinned or not rated[r.id].withheld)]
    rulebook, now = rulebook_of(context.db, context.scopes), time.time()
    general = filter(None, (find_tracked(context.db, r.id) for r, _ in found if r.project == GENERAL))
    overruled = {each.id for each in general if not each.guard and rulebook.prevailing(each, now)}
    found = [(record, fit) for record, fit in found if record.id not in overruled]
    picked = []
    for stance in Stance:
        group = [(record, fit) for record, fit in found if stance_of(record) is stance]
        slots = fill_slots([(fit, rated[record.id]) for record, fit in group], limit)
        picked += [(group[at][0], exploring) for at, exploring in slots]
    exploring = [record.id for record, is_exploring in picked if is_exploring]
    more = 0 if request.query.strip() else len(found) - len(picked) + unread
    records = [record for record, _ in picked]
    cautions = cautions_about(context.db, context.scopes, records, now)
    return ChosenLessons(records=records, exploring=exploring, more=more, cautions=cautions)


def list_unrated(context: ReadContext, request: ListUnrated) -> list[Record]:
    return [get_record(context.db, each) for each in serves.unrated(context.db, context.find_session())]


def list_episodes(context: ReadContext, request: ListEpisodes) -> list[ListedEpisode]:
    db, which = context.db, episodes.Which.LEFT_OPEN if request.left_open else episodes.Which.ALL
    project, session, author = context.scopes[-1], context.find_session(), context.caller.author
    found = episodes.episode_statuses(db, project, session, author, which, request.limit)
    return [validated(ListedEpisode, vars(each) | {"record": get_record(db, each.id)}) for each in found]


def prepare_synthesis(context: ReadContext, request: PrepareSynthesis) -> SynthesisMaterial | None:
    db, session, author = context.db, context.find_session(), context.caller.author
    waiting = episodes.episode_statuses(db, context.scopes[-1], session, author, episodes.Which.TO_SYNTHESISE)
    if not (chosen := request.episode or (waiting and waiting[0].id)):
        return None
    episode = finished_episode(db, chosen)
    observations = episodes.observations_in(db, episode.id)
    about = " ".join([episode.text, *(each.title for each in observations if each.origin)])
    near = [record for record, _ in _memories_near(context, about[:2_000], MEMORIES_SHOWN)]
    shown = {each.id for each in sorted(observations, key=_worth)[-OBSERVATIONS_SHOWN:]}
    return SynthesisMaterial(
        episode=episode,
        observations=[each for each in observations if each.id in shown],
        left_out=len(observations) - len(shown),
        memories=near,
        fixed=[each.id for each in near if not is_the_agents(each)],
        waiting=sum(each.id != episode.id for each in waiting),
    )


def _memories_near(context: ReadContext, query: str, limit: int) -> list[tuple[Record, float]]:
    memories = Filters(kinds=[Kind.MEMORY])
    request = Search(query=query, limit=limit, filters=memories, min_relevance=RELEVANT_FROM)
    found = [(hit, hit.relevance or 0) for hit in context.engine.search(request, context.scopes)]
    least = SHARE_OF_BEST * max((relevance for _, relevance in found), default=0)
    return [(hit, relevance) for hit, relevance in found if relevance >= least]


def _worth(observation: Record) -> tuple[bool, bool, bool, float]:
    """Returns a key that sorts first the observations which a long episode leaves out first."""
    spoken = bool(observation.origin) or observation.type == ObservationType.PROMPT
    failed = observation.outcome is Outcome.FAILURE
    return spoken, failed, observation.type not in _ROUTINE, observation.importance
