"""Finding the last real work on a branch, and what is still open of it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from ..learning.work import Effort, Sequel, Work, still_open, work_in
from ..model.hook_calls import DETACHED
from ..model.records import Record
from ..projects.head import checkout_of, subjects_since
from ..projects.uncommitted import differing_from_head
from ..store.reading import latest_work
from ..store.reading.commits import commits_between
from ..store.reading.latest_work import SessionPlace
from .context import AgentContext

SESSIONS_SEEN = 1_000
SESSIONS_READ = 25  # of this branch; an aside is short
INQUIRIES_PASSED = 2  # in the search for changes that are still open
OTHERS_READ = 3  # sessions of other branches
PROMPTS_READ, STEPS_READ = 10, 400  # from a session's end, whichever is reached first
COMMITS_READ = 40
UNSEEN_SECONDS = 86_400  # for which edits count as uncommitted, if nothing tells whether HEAD has moved
OPEN_DAYS = 30  # after which too much may have happened unseen


@dataclass(frozen=True)
class PastWork:
    session: SessionPlace
    work: Work
    records: list[Record]
    is_verified: bool = False  # the checkout itself shows that its uncommitted files are so


@dataclass(frozen=True)
class Handoff:
    """The work that a new session takes over, and what came after it."""

    last: PastWork | None
    later: PastWork | None  # an inquiry on this branch, which left the changes before it open
    elsewhere: PastWork | None  # later work on another branch


def find_handoff(context: AgentContext) -> Handoff:
    project = context.scopes[-1]
    sessions = latest_work.latest_sessions(context.db, project, context.author, context.session)
    others: list[SessionPlace] = []
    since: list[PastWork] = []
    for past in islice(_read(context, _on_this_branch(context, sessions, others)), SESSIONS_READ):
        since.append(past)
        inquiries = sum(each.work.effort is Effort.INQUIRY for each in since)
        if past.work.effort is Effort.CHANGE or inquiries > INQUIRIES_PASSED:
            break
    after = next((each.session.active_at for each in since if each.work.is_real), 0)
    newer = _read(context, (each for each in others if each.active_at > after))
    elsewhere = next((each for each in islice(newer, OTHERS_READ) if each.work.is_real), None)
    return Handoff(*_chosen(context, since, elsewhere), elsewhere)


def read_end(context: AgentContext, session: int, *, prompts: int, steps: int) -> tuple[Work, list[Record]]:
    """Sums up the end of a session, without the forgotten words that consolidation has yet to cut out."""
    records = latest_work.end_of_session(context.db, session, prompts=prompts, steps=steps)
    work, hidden = work_in(records), context.forgotten.hidden
    # A quotation may end within such words, and then they could not be recognised in it.
    if any(hidden(each.text) != each.text for each in work.sources):
        records = [each if each.command else replace(each, text=hidden(each.text)) for each in records]
        work = work_in(records)
    return work, records


def _on_this_branch(
    context: AgentContext, sessions: Iterator[SessionPlace], others: list[SessionPlace]
) -> Iterator[SessionPlace]:
    """Yields the sessions of this branch, and adds those that it passes over to `others`."""
    for session in islice(sessions, SESSIONS_SEEN):
        if context.branch == session.branch == DETACHED:  # only its folder tells one such head from another
            is_here = _is_in_this_folder(context, session)
        else:
            is_here = not (context.branch and session.branch) or context.branch == session.branch
        if is_here:
            yield session
        else:
            others.append(session)


def _is_in_this_folder(context: AgentContext, session: SessionPlace) -> bool:
    root = context.place.root if context.place else None
    return not (root and session.root) or root == session.root


def _read(context: AgentContext, sessions: Iterator[SessionPlace]) -> Iterator[PastWork]:
    for session in sessions:
        if latest_work.is_attended(context.db, session.id):
            work, records = read_end(context, session.id, prompts=PROMPTS_READ, steps=STEPS_READ)
            if work.effort is not Effort.UNATTENDED:
                yield PastWork(session, work, records)


def _chosen(
    context: AgentContext, since: list[PastWork], elsewhere: PastWork | None
) -> tuple[PastWork | None, PastWork | None]:
    """Returns the work to hand over, and a later inquiry. An aside counts only if there is no other."""
    if not (real := [each for each in since if each.work.is_real]):
        over = (each for each in since if each.session.has_ended or not each.work.is_cut_off)
        aside = next((each for each in over if each.work.has_subject), None)
        return aside and replace(aside, work=aside.work.closed()), None
    if real[-1].work.effort is Effort.CHANGE and len(real) > 1:
        changes = _as_of_now(context, real[-1], since, elsewhere)
        if changes.work.todos or changes.work.failing or (changes.work.uncommitted and changes.is_verified):
            return changes, real[0]
    return _as_of_now(context, real[0], since, elsewhere), None


def _as_of_now(
    context: AgentContext, past: PastWork, since: list[PastWork], elsewhere: PastWork | None
) -> PastWork:
    """Returns the work without what later sessions, later commits or the checkout show to be settled."""
    work, ended = past.work, past.session.active_at
    if context.now - ended > OPEN_DAYS * 86_400:
        return replace(past, work=work.closed())
    place, is_here = context.place, _is_in_this_folder(context, past.session)
    checkout = checkout_of(place.root) if place and is_here and not place.machine else None
    # A commit's date is in whole seconds.
    found = commits_between(context.db, context.scopes[-1:], int(ended), context.now + 1, COMMITS_READ)
    commits = [each.record for each in found if each.session != past.session.id]
    committed = latest_work.files_of_commits(context.db, [each.id for each in commits])
    subjects = [each.title for each in commits]
    differing = differing_from_head(checkout, list(work.files)) if checkout and work.files else None
    if checkout and (by_hand := subjects_since(checkout, ended)):  # the store may not have these yet
        subjects += by_hand
        committed |= set(work.uncommitted) - set(work.uncommitted if differing is None else differing)
    later = [
        each
        for other in since
        for each in other.records
        if each.time.timestamp() > ended and other is not past
    ]
    has_left = elsewhere is not None and elsewhere.session.root == past.session.root
    sequel = Sequel(
        records=later, subjects=subjects, committed=frozenset(committed), has_work_elsewhere=has_left
    )
    work = still_open(work, sequel)
    if differing is not None:
        return replace(past, work=replace(work, uncommitted=tuple(differing)), is_verified=True)
    moved_at = context.checkout.moved_at
    has_moved = moved_at >= int(ended) if moved_at else has_left or context.now - ended > UNSEEN_SECONDS
    is_unknown = has_moved or not is_here or (place and place.outside_git)
    return replace(past, work=replace(work, uncommitted=()) if is_unknown else work)
