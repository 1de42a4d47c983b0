"""What waits for the user's own model, and all that the model is shown of it."""

from collections.abc import Iterator
from itertools import chain, zip_longest

from ..learning.refining import excerpts
from ..memory.forgetting.forgotten_words import ForgottenWords
from ..memory.forgetting.quotations import words_forgotten_in
from ..memory.projects.recognising import find_project
from ..memory.refining import if_rule, if_waiting
from ..memory.worded import is_worded
from ..model.errors import NotFound
from ..model.events import ObservationType
from ..model.memory_types import STATEMENT_TYPES
from ..model.records import Kind, Record
from ..protocol.refining import Excerpt, Excerpts, ListUnrefined, ShowUnrefined, Unrefined
from ..protocol.search import Filters, Search
from ..store import refining
from ..store.columns import StoredRecord
from ..store.database import Database
from ..text.episodes import episode_lines
from ..text.excerpt import one_line
from .agent_tools import RELEVANT_FROM
from .context import ReadContext

RULES_PER_TURN = 2
_HITS_CONSIDERED = 10
_LINE_CHARS = 300  # of a digest's files, and of its outcome


def list_unrefined(context: ReadContext, request: ListUnrefined) -> list[Unrefined]:
    db, author = context.db, context.caller.author
    if not (location := context.caller.location):
        projects = refining.projects_with_sessions(db, author)
    elif project := find_project(db, location):
        projects = {project.id: project.name}
    else:
        raise NotFound("No project has that name. `afterword projects` lists them.")
    return [
        Unrefined(
            project=name,
            turns=[each for each in refining.nominated_turns(db, project, author) if not is_worded(db, each)],
            episodes=refining.unsummarised_episodes(db, project, author),
            unlearned=len(refining.unlearned_sessions_of(db, project, author)),
        )
        for project, name in projects.items()
    ]


def show_unrefined(context: ReadContext, request: ShowUnrefined) -> Excerpts:
    db, subjects, nearest = context.db, [], []
    forgotten = words_forgotten_in(db, context.scopes[-1], context.caller.author)
    for record in filter(None, (if_waiting(context, each) for each in request.ids)):
        is_turn = record.kind is Kind.OBSERVATION
        if excerpt := (_of_turn if is_turn else _of_episode)(db, record, forgotten):
            subjects.append(excerpt)
            if is_turn and request.with_rules:
                nearest.append([*_rules_near(context, excerpt)][:RULES_PER_TURN])
    # Each turn's nearest rule comes before any turn's second.
    rules = {rule.id: rule for rule in chain(*zip_longest(*nearest)) if rule}
    shown = [Excerpt(id=each.id, content={"text": each.text}, basis=[each.seq]) for each in rules.values()]
    return Excerpts(subjects=subjects, rules=shown)


def _of_turn(db: Database, turn: StoredRecord, forgotten: ForgottenWords) -> Excerpt | None:
    if not (sentences := excerpts.own_sentences(forgotten.hidden(turn.text, turn.time))):
        return None
    statements = [each.text for each in refining.unconfirmed_from(db, turn.id)]
    before = refining.reply_before(db, turn.id)
    content: dict[str, str | list[str]] = {
        "agent_before": "".join(excerpts.end_of(forgotten.hidden(each.text)) for each in before.values()),
        "person": excerpts.around_statements(sentences, statements),
    }
    return Excerpt(id=turn.id, content=content, basis=[turn.seq, *before])


def _rules_near(context: ReadContext, turn: Excerpt) -> Iterator[StoredRecord]:
    """Yields the rules nearest to a turn. A rule is shown whole or not at all, as an update replaces it."""
    own = [each.id for each in refining.unconfirmed_from(context.db, turn.id)]
    search = Search(
        query=str(turn.content["person"]),
        limit=_HITS_CONSIDERED,
        filters=Filters(kinds=[*STATEMENT_TYPES]),
        min_relevance=RELEVANT_FROM,
    )
    for hit in context.engine.search(search, context.scopes):
        if hit.id not in own and len(hit.text) <= excerpts.RULE_CHARS and (rule := if_rule(context, hit.id)):
            yield rule


def _of_episode(db: Database, episode: StoredRecord, forgotten: ForgottenWords) -> Excerpt | None:
    talk = [*refining.talk_in(db, episode.session).items()]
    # Of the replies between two prompts, the last is the report.
    replies = {at for at, (_, record) in enumerate(talk) if record.type == ObservationType.REPLY}
    turns = [each for at, each in enumerate(talk) if not {at, at + 1} <= replies]
    considered = excerpts.spread(len(turns))[: excerpts.TURNS_CONSIDERED]
    lines = [""] * len(turns)
    for at in considered:
        lines[at] = _line_of(turns[at][1], forgotten)
    kept = excerpts.fitting(lines, [at for at in considered if lines[at]], excerpts.DIGEST_CHARS)
    if len(kept) < 2:
        return None  # the episode quotes all that there is
    own = episode_lines(forgotten.hidden(episode.text))
    content: dict[str, str | list[str]] = {"talk": [lines[at] for at in kept]}
    content |= {
        name.lower(): one_line(own[name], _LINE_CHARS) for name in ("Files", "Outcome") if name in own
    }
    return Excerpt(id=episode.id, content=content, basis=[episode.seq, *(turns[at][0] for at in kept)])


def _line_of(record: Record, forgotten: ForgottenWords) -> str:
    if record.type == ObservationType.REPLY:
        return f"agent: {one_line(forgotten.hidden(record.text), excerpts.ANSWERED_CHARS)}"
    typed = " ".join(excerpts.own_sentences(forgotten.hidden(record.text, record.time.timestamp())))
    return typed and f"person: {one_line(typed, excerpts.ASKED_CHARS)}"
