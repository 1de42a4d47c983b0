"""What opening a file brings: the one or two decisions or lessons that explain it."""

import math
import posixpath
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from ..learning.odds import Features
from ..memory.sessions import location_of
from ..model.events import ObservationType, Outcome
from ..model.hook_calls import HookCall, HookPoint
from ..model.memory_types import STATEMENT_TYPES
from ..model.stretches import ANY_FOLDER
from ..store.reading.commits import commits_behind
from ..store.reading.explanations import memories_naming
from ..store.reading.stretches import Stretch, stretches_about
from ..store.reading.tracked import tracked_by_id
from ..text.analysis import index_terms, is_code_name, query_words
from ..text.compress import observe_call
from ..text.items import Item
from .context import AgentContext
from .gate import BARS, Gate, chance_at
from .outcomes import SETTLED_FROM
from .past import LATER_CHARS, Recollection, is_news, share_held, similarities, told
from .tasks import Task

SLOTS = 2
FILES_OF_A_CALL = 3
LATEST = 20  # of a file's stretches that settled something, and of its commits that say why
READ = 3  # of those: the most promising, and the nearest to the task
REASON_FROM = 0.3  # a commit that says less of why is mere activity


@dataclass(frozen=True)
class Explanation:
    """Something that may explain a file, with the chance that it is worth telling."""

    recollection: Recollection
    features: Features
    chance: float


def opened_by(hook_call: HookCall) -> list[str]:
    """Returns the files of the checkout that a call has read or changed, from its root."""
    call, folder = hook_call.tool, hook_call.folder
    if not (call and folder and hook_call.point is HookPoint.AFTER_TOOL and call.outcome is Outcome.SUCCESS):
        return []
    seen = observe_call(replace(call, output="", before="", after=""), None)
    if seen.type not in (ObservationType.FILE_READ, ObservationType.FILE_EDIT):
        return []
    root = location_of(hook_call.location, folder).root or folder
    paths = (PurePosixPath(posixpath.normpath(posixpath.join(folder, file))) for file in seen.files)
    return [str(path.relative_to(root)) for path in paths if PurePosixPath(root) in path.parents]


def brought_by_opening(context: AgentContext, hook_call: HookCall, task: Task, room: int) -> list[Item]:
    """Returns a file's best explanations. If the context has them already, lesser ones do not follow."""
    if context.spent > context.settings.inject_session_chars / 2:
        return []  # an agent opens many files, and the rest is kept for prompts and failures
    paths = opened_by(hook_call)[:FILES_OF_A_CALL]
    weighed = [each for path in paths for each in explanations(context, hook_call, path, task)]
    passing = sorted(
        (each for each in weighed if each.chance >= BARS[Gate.FILE]), key=lambda each: -each.chance
    )
    best = (each.recollection for each in passing[:SLOTS])
    chosen = [each for each in best if not context.objection(each.record)]
    return told(context, chosen, [PurePosixPath(path).stem for path in paths], room)[:SLOTS]


def explanations(context: AgentContext, hook_call: HookCall, path: str, task: Task) -> list[Explanation]:
    """Returns the most promising of what is about a file that a call has opened, each with its chance."""
    found, name = _about(context, path), PurePosixPath(path)
    to_task = similarities(context, [each for each, _ in found], task)
    found.sort(key=lambda each: -_promise(each[1]) - to_task.get(each[0].record.id, 0))
    call = hook_call.tool
    content = f"{call.output}\n{call.before}\n{call.after}" if call else ""
    weighed = []
    for each, features in found[:READ]:
        quoted = each.item(context, LATER_CHARS, [name.stem]).words
        symbols = [
            word for word in query_words(quoted).values() if is_code_name(word) and name.name not in word
        ]
        features |= {
            "(task's terms quoted)": share_held(set(index_terms(quoted)), task.terms),
            "(names the file)": name.name.lower() in quoted.lower(),
            "(names its stem)": name.stem.lower() in quoted.lower(),
            "(names what is in it)": math.log1p(sum(symbol in content for symbol in symbols)),
            "(rivals)": math.log(len(found)) / 2,
            "(is prose)": name.suffix.lower() in (".md", ".rst", ".txt"),
        }
        if each.record.id in to_task:
            features["(meaning)"] = to_task[each.record.id]
        weighed.append(Explanation(each, features, chance_at(Gate.FILE, features)))
    return weighed


def _promise(features: Features) -> float:
    worth = features["(settled)"] + features["(gives a reason)"]
    return worth * math.sqrt(features["(share)"]) + features["(is recent)"] / 4


def _about(context: AgentContext, path: str) -> list[tuple[Recollection, Features]]:
    """Returns what is about a file: by its whole path or, in what was said, by the end of that."""
    db, scopes, parts = context.db, context.scopes, PurePosixPath(path).parts
    endings = ["/".join(parts[at:]) for at in range(len(parts))]
    found: dict[str, tuple[Recollection, Features]] = {}

    def add(each: Recollection, share: float, is_whole: bool = True) -> None:
        own = {"(share)": share, "(whole path)": is_whole, "(memory)": not (each.stretch or each.commit)}
        found.setdefault(each.record.id, (each, each.features(context.now) | own))

    for memory in memories_naming(db, scopes, STATEMENT_TYPES, parts[-1], LATEST):
        if named := [each for each in memory.files if each in endings]:
            add(Recollection(memory), 1 / len(memory.files), path in named)
    shares: dict[Stretch, tuple[float, bool]] = {}
    for name in (path, *(ANY_FOLDER + ending for ending in endings[1:])):
        for stretch, share in stretches_about(db, scopes, name).items():
            if (
                stretch.settled >= SETTLED_FROM
                and stretch.session != context.session
                and len(shares) < LATEST
            ):
                shares.setdefault(stretch, (share, name == path))
    commits = [
        each for each in commits_behind(db, path, scopes, LATEST, REASON_FROM) if is_news(context, each)
    ]
    records = tracked_by_id(db, [*(each.id for each in shares), *(each.record.id for each in commits)])
    for stretch, (share, is_whole) in shares.items():
        add(Recollection(records[stretch.id], stretch), share, is_whole)
    for commit in commits:
        add(Recollection(records[commit.record.id], commit=commit), 1 / max(commit.changed, 1))
    return list(found.values())
