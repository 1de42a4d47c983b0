"""Telling people what a write replaced, and what a forget takes, spares and brings back."""

from collections.abc import Iterator

from ...shared.model.records import Brief, Forgotten, Kind, Record, State
from ...shared.text.counts import counted
from ...shared.text.excerpt import one_line

TEXT_CHARS = 160


def replacements(record: Record, *, is_new: bool = True) -> str:
    """Gives the lines that follow the report of a write which replaced a memory."""
    if record.state == State.ARCHIVED and record.replaced_by:
        return f"\nIts {_listed(_marks(record))} passed to {record.replaced_by}."
    lines = []
    for old in record.replaced:
        lines.append(f"It replaces {old.id}: {one_line(old.text, TEXT_CHARS)}")
        if passed := [mark for mark in _marks(old) if mark in _marks(record)]:
            lines.append(f"  It takes over the {_listed(passed)}: {', '.join(record.triggers)}".rstrip(": "))
    if lines:
        undo = f"forget {record.id}" if is_new else f"confirm {record.replaced[0].id}"
        lines.append(f"If that is a mistake, `afterword {undo}` brings the old one back.")
    return "".join(f"\n{line}" for line in lines)


def forget_foreseen(would: Forgotten, *, purge: bool) -> str:
    """Gives the report of a dry run."""
    return "\n".join(
        [
            f"This would {'purge' if purge else 'forget'} {_amounts(would)}.",
            *map(_line, would.memories),
            *_section("Would be current again", would.restored),
            *_section("Would stay, on other evidence", would.spared),
            *_section("Would take over the triggers, guard or pin", would.inherited),
            *_elsewhere(would, "would be"),
        ]
    )


def forget_done(done: Forgotten, *, purge: bool) -> str:
    """Gives the report of a forget, whose last line counts what went."""
    return "\n".join(
        [
            *_section("Gone", done.memories if len(done.ids) > 1 else []),
            *_section("Current again", done.restored),
            *_section("Kept, on other evidence", done.spared),
            *_section("Took over the triggers, guard or pin", done.inherited),
            *_elsewhere(done, "were"),
            f"{'Purged' if purge else 'Forgot'} {_amounts(done)}.",
        ]
    )


def _amounts(forgotten: Forgotten) -> str:
    memories_first = sorted(forgotten.counts.items(), key=lambda each: each[0] != Kind.MEMORY)
    parts = [counted(count, kind) for kind, count in memories_first]
    if len(forgotten.ids) == 1:
        parts = [f"{forgotten.ids[0]} ({parts[0]})"] if parts else forgotten.ids[:]
    if forgotten.others_personal:
        parts.append(f"{counted(forgotten.others_personal, 'memory')} that only another author can see")
    return _listed(parts) or "what is left of records that are already gone"


def _section(heading: str, memories: list[Brief]) -> list[str]:
    return [f"{heading}:", *map(_line, memories)] if memories else []


def _line(memory: Brief) -> str:
    marks = [mark for mark in ("guard", "pinned") if getattr(memory, mark)]
    return f"  {memory.id}  {', '.join([memory.type, *marks])}  {one_line(memory.text, TEXT_CHARS)}".rstrip()


def _elsewhere(forgotten: Forgotten, verb: str) -> Iterator[str]:
    """Yields the lines about its words in other records, and about the copies that cannot be reached."""
    if cut := len(forgotten.cut):
        yield f"Its words {verb} cut out of {counted(cut, 'other record')}; the rest of each stays."
    if forgotten.out_of_reach:
        yield "Out of reach:"
        yield from (f"  {copy}" for copy in forgotten.out_of_reach)


def _marks(memory: Brief | Record) -> list[str]:
    held = {"guard": memory.guard, "pin": memory.pinned, "triggers": bool(memory.triggers)}
    return [mark for mark in held if held[mark]]


def _listed(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))
