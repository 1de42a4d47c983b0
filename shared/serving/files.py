"""What opening a file brings: the one or two decisions or lessons that explain it."""

import math
import posixpath
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import PurePosixPath

from ..learning.odds import Features
from ..memory.sessions import location_of
from ..model.bounded_cache import BoundedCache
from ..model.events import ObservationType, Outcome
from ..model.hook_calls import HookCall, HookPoint
from ..model.memory_types import STATEMENT_TYPES
from ..store.reading import history
from ..store.reading.commits import commits_behind
from ..store.reading.stretches import stretches_about
from ..text.analysis import code_names_in, index_terms
from ..text.compress import observe_call
from ..text.items import Item
from .context import AgentContext
from .gate import BARS, Gate, chance_at
from .namesakes import FileIdentity, endings_of
from .outcomes import SETTLED_FROM
from .past import Recollection, is_news, share_held, similarities, told
from .tasks import Task

SLOTS = 2
FILES_OF_A_CALL = 3
LATEST = 20  # of a file's stretches that settled something, and of its commits that say why
READ = 3  # of those: the most promising, and the nearest to the task
WORTH_READING = 0.15  # the chance before its words are weighed; from less, they seldom lift it to the bar
SILENCES_KEPT = 2_000
REASON_FROM = 0.3  # a commit that says less of why is mere activity


@dataclass(frozen=True)
class Explanation:
    """Something that may explain a file, with the chance that it is worth telling."""

    recollection: Recollection
    mention: str  # the path as it gave it
    features: Features

    @cached_property
    def chance(self) -> float:
        return chance_at(Gate.FILE, self.features)


# For each context and file, the task in hand when opening it last brought nothing.
_silences: BoundedCache[tuple[object, ...], Task] = BoundedCache(SILENCES_KEPT)


def opened_by(context: AgentContext, hook_call: HookCall) -> list[str]:
    """Returns the files of the checkout that a call has read or changed, from its root."""
    call, folder = hook_call.tool, hook_call.folder
    if not (call and folder and hook_call.point is HookPoint.AFTER_TOOL and call.outcome is Outcome.SUCCESS):
        return []
    seen = observe_call(replace(call, output="", before="", after=""), None)
    if seen.type not in (ObservationType.FILE_READ, ObservationType.FILE_EDIT):
        return []
    is_root = context.session and history.facts_of_session(context.db, context.session).root == folder
    root = folder if is_root else location_of(hook_call.location, folder).root or folder
    paths = (PurePosixPath(posixpath.normpath(posixpath.join(folder, file))) for file in seen.files)
    return [str(path.relative_to(root)) for path in paths if PurePosixPath(root) in path.parents]


def brought_by_opening(context: AgentContext, hook_call: HookCall, task: Task, room: int) -> list[Item]:
    """Returns a file's best explanations. If the context has them already, lesser ones do not follow.

    A file that brought nothing is not weighed again before the next prompt.
    """
    paths = opened_by(context, hook_call)[:FILES_OF_A_CALL]
    # An agent opens many files, and half of the budget is kept for prompts and failures.
    if not paths or context.spent > context.settings.inject_session_chars / 2:
        return []
    key = (hook_call.author, hook_call.agent, hook_call.session, context.subagent, context.began, *paths)
    if _silences.get(key) is task:
        return []
    passing = [each for path in paths for each in _passing(context, hook_call, path, task)]
    best = (each.recollection for each in sorted(passing, key=lambda each: -each.chance)[:SLOTS])
    if not (chosen := [each for each in best if not context.objection(each.record)]):
        _silences.set(key, task)
    return told(context, chosen, [PurePosixPath(path).stem for path in paths], room)[:SLOTS]


def _passing(context: AgentContext, hook_call: HookCall, path: str, task: Task) -> list[Explanation]:
    """Returns what passes the gate. Only then is it worth finding out which file a short name meant."""
    identity = cache(lambda: FileIdentity(context.db, context.scopes, path))
    return [
        each
        for each in explanations(context, hook_call, path, task, WORTH_READING)
        if each.chance >= BARS[Gate.FILE]
        for record in [each.recollection.record]
        if each.mention == path or identity().is_meant_by(each.mention, record.session_id, record.seconds)
    ]


def explanations(
    context: AgentContext, hook_call: HookCall, path: str, task: Task, least: float = 0
) -> list[Explanation]:
    """Returns the most promising of what may be about an opened file, if its chance unread is `least`."""
    name, call = PurePosixPath(path), hook_call.tool
    content = f"{call.output}\n{call.before}\n{call.after}" if call else ""
    weighed = []
    for each in (each for each in _shortlist(context, path, task) if each.chance >= least):
        sketch = each.recollection.sketch
        symbols = [word for word in code_names_in(sketch) if name.name not in word]
        features = each.features | {
            "(task's terms held)": share_held(set(index_terms(sketch)), task.terms) if task.terms else 0,
            "(names its stem)": name.stem.lower() in sketch.lower(),
            "(names what is in it)": math.log1p(sum(symbol in content for symbol in symbols)),
        }
        weighed.append(replace(each, features=features))
    return weighed


def _shortlist(context: AgentContext, path: str, task: Task) -> list[Explanation]:
    """Returns a file's few likeliest explanations, with the features for which no text has to be read."""
    found = _about(context, path)
    to_task = similarities(context, [each.recollection for each in found], task)
    found.sort(key=lambda each: -_promise(each.features) - to_task.get(each.recollection.id, 0))
    sure = [each for each in found if each.mention == path]
    listed = [*sure[:READ], *[each for each in found if each.mention != path][:SLOTS]]
    of_file = {
        "(rivals)": math.log(max(len(sure), len(listed), 1)) / 2,
        "(is prose)": path.lower().endswith((".md", ".rst", ".txt")),
    }
    for each in listed:
        each.features.update(of_file)
        if each.recollection.id in to_task:
            each.features["(meaning)"] = to_task[each.recollection.id]
    return listed


def _promise(features: Features) -> float:
    worth = features["(settled)"] + features["(gives a reason)"]
    return worth * math.sqrt(features["(share)"]) + features["(is recent)"] / 4


def _about(context: AgentContext, path: str) -> list[Explanation]:
    """Returns what gives a file's whole path, or else the end of that, which may mean a namesake."""
    db, scopes, endings = context.db, context.scopes, endings_of(path)
    found: dict[str, Explanation] = {}

    def add(each: Recollection, share: float, mention: str = path) -> None:
        own = {
            "(share)": share,
            "(whole path)": mention == path,
            "(memory)": not (each.stretch or each.commit),
        }
        found.setdefault(each.id, Explanation(each, mention, each.features(context.now) | own))

    for memory in history.memories_naming(db, scopes, endings[-1:], STATEMENT_TYPES, LATEST):
        if named := [each for each in endings if each in memory.files]:
            add(Recollection.of(db, memory), 1 / len(memory.files), named[0])
    for ending in endings:
        shares = stretches_about(db, scopes, ending)
        settled = [
            each for each in shares if each.settled >= SETTLED_FROM and each.session != context.session
        ]
        for stretch in settled[:LATEST]:
            add(Recollection(db, stretch.id, stretch), shares[stretch], ending)
    for commit in commits_behind(db, path, scopes, LATEST, REASON_FROM):
        if is_news(context, commit):
            add(Recollection(db, commit.record.id, commit=commit), 1 / max(commit.changed, 1))
    return list(found.values())
