"""What the command line reports of the store as a whole, and of its projects."""

import time

from ..memory.observations import PROBE_KEY
from ..memory.projects.recognising import as_accepted, find_project
from ..model.memory_types import FIX, PREFERENCE, RULE
from ..protocol.projects import HistoryTotals, ListProjects, ProjectDetails, ProjectTotals, ShowProject, SumUp
from ..protocol.upkeep import LastProbe, ListSetAside, ReportStore, SetAsideItem, StoreFigures
from ..rescrub.progress import Rules, rescrub_report
from ..store import projects
from ..store.database import Database, get_meta
from ..store.pauses import pauses_in_force
from ..store.projects import checkouts_of
from ..store.reading import backlogs, holdings, session_lists, totals
from ..store.transcripts import count_due
from .context import ReadContext

SESSIONS_SHOWN = 200
PAYLOAD_CHARS = 20_000
MEMORIES_SHOWN = 3  # of each type


def store_report(
    db: Database, author: str | None, *, counts: bool, rules: Rules | None = None
) -> StoreFigures:
    """Returns what `status` needs of the store. Other machines get it through `report_store`."""
    transcripts_due, waiting = count_due(db), backlogs.backlogs(db)
    reasons, records = backlogs.set_aside_reasons(db), backlogs.record_counts(db) if counts else None
    return StoreFigures(
        transcripts_due=transcripts_due,
        queues={stage: (n, time.time() - since if since else 0) for stage, (n, since) in waiting.items()},
        pauses=pauses_in_force(db, author),
        set_aside=len(reasons),
        last_set_aside=reasons[-1] if reasons else None,
        rescrub=rescrub_report(db, rules),
        records=records,
        indexes=records and backlogs.index_counts(db, records["total"]),
    )


def report_store(context: ReadContext, request: ReportStore) -> StoreFigures:
    return store_report(context.db, context.caller.author, counts=request.counts)


def last_probe(context: ReadContext, request: LastProbe) -> str | None:
    return get_meta(context.db, PROBE_KEY)


def list_set_aside(context: ReadContext, request: ListSetAside) -> list[SetAsideItem]:
    return backlogs.set_aside_items(context.db, PAYLOAD_CHARS)


def list_projects(context: ReadContext, request: ListProjects) -> list[ProjectTotals]:
    return holdings.project_totals(context.db, context.caller.author)


def sum_up(context: ReadContext, request: SumUp) -> HistoryTotals:
    db, author = context.db, context.caller.author
    types = (RULE, PREFERENCE, "decision", FIX)
    return HistoryTotals(
        agents=totals.sessions_by_agent(db, author),
        projects=totals.sessions_by_project(db, author),
        learned={each: totals.learned_of_type(db, author, each, MEMORIES_SHOWN) for each in types},
    )


def show_project(context: ReadContext, request: ShowProject) -> ProjectDetails:
    db, asked = context.db, context.caller.place
    location = as_accepted(db, asked)
    project = find_project(db, location)
    known = checkouts_of(db, project.id) if project else []
    return ProjectDetails(
        name=project.name if project else None,
        refused_marker=asked.name if location != asked else None,
        former_names=projects.former_names(db, project.id) if project else [],
        remotes=sorted({each.origin for each in known if each.origin}),
        folders=sorted({each.folder for each in known if each.folder}),
        sessions=session_lists.latest_sessions(db, project.id, SESSIONS_SHOWN) if project else [],
    )
