"""Finding the last real work on a branch, and what is still open of it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from ..learning.fixes import is_edit
from ..learning.work import Effort, Sequel, Work, still_open, work_in
from ..model.hook_calls import DETACHED
from ..model.records import Record
from ..projects.head import checkout_of, subjects_since
from ..projects.uncommitted import differing_from_head
from ..store.memories import DAY
from ..store.reading import latest_work
from ..store.reading.commits import commits_between
from ..store.reading.latest_work import Reach, SessionPlace
from .context import AgentContext
from .session_ends import FOR_HANDOFF, end_of, patience_with_git

SESSIONS_SEEN = 1_000
SESSIONS_READ = 25  # of this branch; an aside is short
INQUIRIES_PASSED = 2  # in the search for changes that are still open
OTHERS_READ = 3  # sessions of other branches
COMMITS_READ = 40
UNSEEN_SECONDS = DAY  # for which edits count as uncommitted, if nothing tells whether HEAD has moved
OPEN_DAYS = 30  # after which too much may have happened unseen
FINISHED_DAYS = 7  # for which finished work on a trunk is told
TRUNKS = ("main", "master", "trunk", "develop", DETACHED)
AT_WORK_SECONDS = 120
LATELY_SECONDS = 1_800  # for which a new branch or folder may take up work that was finished elsewhere


@dataclass(frozen=True)
class PastWork:
    session: SessionPlace
    work: Work
    records: list[Record]
    is_verified: bool = False  # the checkout itself shows that its uncommitted files are so

    def is_live(self, now: float) -> bool:
        return not self.session.has_ended and now - self.session.active_at < AT_WORK_SECONDS


@dataclass(frozen=True)
class Handoff:
    """The work that a new session takes over, and what came after it."""

    last: PastWork | None
    later: PastWork | None  # an inquiry on this branch, which left the changes before it open
    elsewhere: PastWork | None  # later work on another branch
    worked_at: float  # when this branch was last worked on, even if that is not told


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
    last, later = _chosen(context, since, elsewhere)
    worked_at = last.session.active_at if last else 0
    if last and _is_history(context, last, since):
        last = None
    is_told = elsewhere and (last or _may_be_taken_up(context, elsewhere))
    return Handoff(last, later, elsewhere if is_told else None, worked_at)


def _is_history(context: AgentContext, last: PastWork, since: list[PastWork]) -> bool:
    """Tells whether work was finished long ago on a trunk, which says nothing of what one comes for."""
    if context.branch not in TRUNKS or context.now - last.session.active_at < FINISHED_DAYS * DAY:
        return False
    as_left = next(each.work for each in since if each.session is last.session)
    return not (last.work.is_open or as_left.todos or as_left.failing)


def _may_be_taken_up(context: AgentContext, other: PastWork) -> bool:
    """Tells whether a branch with no work of its own may go on with another's."""
    work, idle = other.work, context.now - other.session.active_at
    is_here = _is_in_this_folder(context, other.session)
    has_findings = work.effort is Effort.INQUIRY and not work.is_cut_off  # which hold in any folder
    if idle < LATELY_SECONDS and (is_here or has_findings):
        return True
    is_unfinished = bool(work.listed or work.failing or (work.left and (is_here or work.uncommitted)))
    return is_unfinished and idle < DAY and not other.is_live(context.now)


def read_end(context: AgentContext, session: int, reach: Reach) -> tuple[Work, list[Record]]:
    """Sums up the end of a session, without the forgotten words that consolidation has yet to cut out."""
    end, hidden = end_of(context.db, session, reach), context.forgotten.hidden
    work, records = end.work, end.records
    # A quotation may end within such words, and then they could not be recognised in it.
    if any(hidden(each.text) != each.text for each in work.sources):
        records = without_forgotten(context, records)
        work = work_in(records)
    return work, records


def without_forgotten(context: AgentContext, records: list[Record]) -> list[Record]:
    hidden = context.forgotten.hidden
    return [each if each.command else replace(each, text=hidden(each.text)) for each in records]


def _on_this_branch(
    context: AgentContext, sessions: Iterator[SessionPlace], others: list[SessionPlace]
) -> Iterator[SessionPlace]:
    """Yields the sessions of this branch, and adds those that it passes over to `others`."""
    for session in islice(sessions, SESSIONS_SEEN):
        if DETACHED in (context.branch, session.branch):  # only its folder tells such a head's work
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
            work, records = read_end(context, session.id, FOR_HANDOFF)
            if not work.files and latest_work.files_edited_in(context.db, session.id, 1):
                work = replace(work, effort=Effort.CHANGE)  # before the part that was read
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
    work, ended, place = past.work, past.session.active_at, context.place
    if context.now - ended > OPEN_DAYS * DAY or not (work.is_open or work.files):
        return replace(past, work=work.closed())
    is_here = _is_in_this_folder(context, past.session)
    checkout = (
        checkout_of(place.root) if place and is_here and not (place.machine or place.outside_git) else None
    )
    patience = patience_with_git(context.settings)
    differing = differing_from_head(checkout, work.files, patience) if checkout and work.files else None
    sequel = _sequel(context, past, since, elsewhere)
    if checkout and (by_hand := subjects_since(checkout, ended)):  # the store may not have these yet
        gone = set(work.uncommitted).difference(work.uncommitted if differing is None else differing)
        sequel = replace(sequel, subjects=[*sequel.subjects, *by_hand], committed=sequel.committed | gone)
    work = still_open(work, sequel)
    if differing is not None:
        return replace(past, work=replace(work, uncommitted=tuple(differing)), is_verified=True)
    is_likely = is_here and not (place and place.outside_git) and _has_head_stayed(context, past, sequel)
    return replace(past, work=work if is_likely else replace(work, uncommitted=()))


def _sequel(
    context: AgentContext, past: PastWork, since: list[PastWork], elsewhere: PastWork | None
) -> Sequel:
    ended = past.session.active_at
    found = commits_between(context.db, context.scopes[-1:], ended, context.now + 1, COMMITS_READ)
    commits = [each.record for each in found]
    later = (each for other in reversed(since) if other is not past for each in other.records)
    return Sequel(
        records=[each for each in later if each.time.timestamp() > ended],
        subjects=[each.title for each in commits],
        committed=frozenset(latest_work.files_of_commits(context.db, [each.id for each in commits])),
        has_work_elsewhere=elsewhere is not None and elsewhere.session.root == past.session.root,
    )


def _has_head_stayed(context: AgentContext, past: PastWork, sequel: Sequel) -> bool:
    """Tells whether nothing suggests a commit, a stash or a switch by hand since the work's last edit."""
    edited = max((each.time.timestamp() for each in past.records if is_edit(each)), default=0)
    if context.checkout.moved_at:
        return context.checkout.moved_at < edited
    return not sequel.has_work_elsewhere and context.now - edited < UNSEEN_SECONDS
