"""The questions of the command line and the web UI."""

import time
from typing import Any

import structlog

from ..learning.judge.extraction import judge_text
from ..learning.judging import configured_judge
from ..memory import documents
from ..memory.observations import PROBE_KEY
from ..model.errors import NotFound
from ..model.verdict import Verdict
from ..protocol import pages
from ..protocol.projects import ListProjects, ShowProject
from ..protocol.serving import JudgeText, Stats, Why
from ..protocol.upkeep import LastProbe, ListSetAside, ReportStore
from ..serving.context import Context
from ..serving.server import Server
from ..store import mix_ups, projects, queues, serves
from ..store.database import get_meta
from ..store.vectors import current_model
from . import browsing, insight
from .context import ReadContext
from .explaining import explain
from .report import store_report

Fields = dict[str, Any]


def judge(context: ReadContext, request: JudgeText) -> Verdict:
    loaded = context.engine.model.load(current_model(context.db))
    chosen = configured_judge(
        context.settings,
        loaded[0] if loaded else None,
        lambda reason: structlog.get_logger().warning("no second opinion", reason=reason),
        may_fit=False,
    )
    strictness = request.strictness or context.settings.judge_strictness
    return judge_text(chosen, context.scrubber.text(request.text), strictness)


def why(context: ReadContext, request: Why) -> Fields:
    db, name = context.db, context.caller.session
    sessions = projects.sessions_named(db, name, context.scopes) if name else [None]
    if not sessions:
        raise NotFound("This project has no session with that id. `afterword show ID` gives a record's.")
    session = Context(
        db=db,
        settings=context.settings,
        projects=context.scopes,
        session=sessions[0],
        now=time.time(),
        author=context.caller.author,
        agent=projects.agent_of(db, sessions[0]),
    )
    return explain(Server(context.engine.evidence, context.scrubber.text), session, request.typed)


def stats(context: ReadContext, request: Stats) -> Fields:
    return serves.statistics(context.db, context.scopes, request.since)


def list_projects(context: ReadContext, request: ListProjects) -> Fields:
    return {"projects": projects.list_projects(context.db, context.caller.author)}


def show_project(context: ReadContext, request: ShowProject) -> Fields:
    db, asked = context.db, context.caller.place
    location = projects.as_accepted(db, asked)
    project = projects.find_project(db, location)
    return {"name": project and project.name, "refused_marker": asked.name if location != asked else None} | (
        mix_ups.describe_project(db, project.id) if project else {}
    )


def report_store(context: ReadContext, request: ReportStore) -> Fields:
    return store_report(context.db, context.caller.author, counts=request.counts)


def last_probe(context: ReadContext, request: LastProbe) -> str | None:
    return get_meta(context.db, PROBE_KEY)


def list_set_aside(context: ReadContext, request: ListSetAside) -> Fields:
    return {"items": queues.list_set_aside(context.db)}


def project_names(context: ReadContext, request: pages.ProjectNames) -> Fields:
    here = projects.find_project(context.db, context.caller.place)
    return {"names": browsing.project_names(context.db), "here": here and here.name}


def overview(context: ReadContext, request: pages.Overview) -> Fields:
    return browsing.overview(context.db, context.scopes)


def browse_memories(context: ReadContext, request: pages.BrowseMemories) -> Fields:
    return browsing.memories(context.db, context.scopes, vars(request), context.settings)


def show_life(context: ReadContext, request: pages.ShowLife) -> Fields:
    return browsing.life_of(context.db, request.id, context.settings)


def review(context: ReadContext, request: pages.Review) -> Fields:
    return insight.awaiting_review(context.db, context.scopes, slice(request.start, request.stop))


def profile(context: ReadContext, request: pages.Profile) -> Fields:
    return insight.profile_of(context.db, context.scopes[-1], context.caller.author)


def browse_sessions(context: ReadContext, request: pages.BrowseSessions) -> Fields:
    return browsing.sessions(context.db, context.scopes[-1], request.page)


def show_session(context: ReadContext, request: pages.ShowSession) -> Fields:
    return browsing.session(context.db, context.scopes, request.name, request.at, request.page)


def graph(context: ReadContext, request: pages.Graph) -> Fields:
    from .neighbourhood import neighbourhood  # it needs the index libraries

    indexes = context.engine.indexes
    indexes.refresh()
    if not indexes.keywords:
        return {"records": []}
    return neighbourhood(context.db, indexes.keywords, context.scopes, context.scrubber.text(request.focus))


def list_documents(context: ReadContext, request: pages.ListDocuments) -> Fields:
    return {"documents": documents.list_documents(context.db, context.scopes)}


def list_sections(context: ReadContext, request: pages.ListSections) -> Fields:
    return {"sections": browsing.sections(context.db, request.path)}


def count_redactions(context: ReadContext, request: pages.CountRedactions) -> dict[str, int]:
    return browsing.redactions(context.db, context.scopes)


def browse_changes(context: ReadContext, request: pages.BrowseChanges) -> Fields:
    return browsing.changes(context.db, context.scopes, request.page)
