"""Telling what an act did, from what it changed and not from what was asked."""

from collections.abc import Iterator

from ...shared.model.records import GENERAL, Forgotten, State
from ...shared.protocol.curating import Act, Condition, Curated, RecordChange
from ...shared.text.counts import counted
from ...shared.text.excerpt import one_line
from .labels import KIND_NOUNS

NAMED_CHARS = 70
EFFECTS_TOLD = 4

_LEADS = {
    Act.EDIT: "Saved {named}. The earlier wording is kept as a version.",
    Act.RETYPE: "{named} is now of the type {after.type}.",
    Act.MOVE: "Moved {named} to {place}.",
    Act.PIN: "Pinned {named}. It does not fade, and nothing that is learned replaces it unless you agree.",
    Act.UNPIN: "Unpinned {named}.",
    Act.ARCHIVE: "Archived {named}.",
    Act.CONFIRM: "Confirmed {named}, which will not fade.",
}


def notice_of(act: Act, done: Curated) -> str:
    changes = {each.id: each for each in done.changes}
    if not (own := [changes[each] for each in done.subjects if each in changes]):
        return "Nothing was changed, since it was so already."
    effects = list(dict.fromkeys(_effects(act, done, changes)))
    if untold := len(effects[EFFECTS_TOLD:]):
        effects[EFFECTS_TOLD:] = [f"The audit has {counted(untold, 'more change')}."]
    return " ".join([_lead(act, own), *effects])


def forgetting_notice(gone: Forgotten, *, purged: bool) -> str:
    went = ", ".join(counted(count, KIND_NOUNS[kind]) for kind, count in gone.counts.items())
    sentences = [
        f"{'Forgot and erased' if purged else 'Forgot'} {went or 'the session'}.",
        gone.cut and f"The words are cut out of {counted(len(gone.cut), 'record')}.",
        *(f"{_quoted(each.text)} is current again." for each in gone.restored),
        gone.others_personal and f"{gone.others_personal} of other authors' personal memories went too.",
        gone.out_of_reach and f"Out of reach: {'; '.join(gone.out_of_reach)}.",
    ]
    return " ".join(each for each in sentences if each)


def _lead(act: Act, own: list[RecordChange]) -> str:
    first = own[0].after
    place = "every project" if first.project == GENERAL else first.project
    if act is Act.ADD:
        known = f"{_name(first)} was remembered already, and now counts as said again."
        return known if own[0].before else f"Remembered {_name(first)} for {place}."
    if act is Act.PREFER:
        return f"Kept {_name(first)}, and archived {_name(own[1].after)}."
    if act is Act.KEEP_BOTH:
        return f"Kept both {_name(first)} and {_name(own[1].after)}."
    if act is Act.SET_TRIGGERS:
        what = "is a guard at" if first.guard else "comes at"
        return (
            f"{_name(first)} {what} {', '.join(first.triggers)}."
            if first.triggers
            else "It has no triggers now."
        )
    named = _name(first) if len(own) == 1 else counted(len(own), "record")
    return _LEADS[act].format(named=named, place=place, after=first)


def _effects(act: Act, done: Curated, changes: dict[str, RecordChange]) -> Iterator[str]:
    """Yields a sentence for each thing that happened beside what was asked."""
    settled = set()
    for change in done.changes:
        before, after = change.before, change.after
        is_asked = change.id in done.subjects and act in (Act.ARCHIVE, Act.CONFIRM, Act.PREFER)
        heir = changes.get(after.replaced_by or "")
        if before and before.state != after.state and after.state is State.SUPERSEDED and heir:
            how = "is folded into" if "reinforced" in heir.audited else "is replaced by"
            yield f"{_name(after)} {how} {_name(heir.after)}."
        elif before and before.state != after.state and not is_asked:
            yield f"{_name(after)} is {after.state} now."
        if "inherited" in change.audited:
            yield f"{_name(after)} has taken over {_marks_gained(before, after)}."
        if set(after.conflicts) - set(before.conflicts if before else ()):
            yield "A possible contradiction waits in the review."
        settled |= set(before.conflicts if before else ()) - set(after.conflicts)
    if others := len(settled) - (act in (Act.PREFER, Act.KEEP_BOTH)):
        yield f"That takes {counted(others, 'other contradiction')} out of the review."


def _marks_gained(before: Condition | None, after: Condition) -> str:
    gained = {
        "the triggers": after.triggers != (before.triggers if before else []),
        "the guard": after.guard and not (before and before.guard),
        "the pin": after.pinned and not (before and before.pinned),
    }
    return " and ".join(name for name, is_new in gained.items() if is_new)


def _name(condition: Condition) -> str:
    return _quoted(condition.title)


def _quoted(text: str) -> str:
    return f"“{one_line(text, NAMED_CHARS)}”"
