"""The end of `setup`: what past sessions there are, their import, and what was learned from them."""

import sys
from collections.abc import Mapping

from ...producers.agents.registry import AGENTS
from ...shared.model.errors import Unavailable
from ...shared.model.memory_types import FIX, TYPES
from ...shared.protocol.projects import HistoryTotals, LearnedMemory, SumUp
from ...shared.protocol.upkeep import Consolidate
from ...shared.text.counts import counted
from ...shared.text.excerpt import one_line
from ..asking import ask
from ..importing import Importer
from .importing import run_import
from .output import console, say
from .past_sessions import confirmed, described, looked_for
from .progress import IN_THE_BACKGROUND, follow_embedding, is_watched

NAMES_SHOWN = 8
TEXT_CHARS = 90


def offer_import() -> None:
    """Says what there is and, on a terminal, imports what the user wants of it."""
    found = [each for each in looked_for() if each.count]
    if not found:
        say("No past sessions were found. `afterword import PATH` brings in any that you keep elsewhere.")
    elif not (sys.stdin.isatty() and sys.stdout.isatty()):
        say("\n".join([*map(described, found), "`afterword import` brings in past sessions."]))
    elif chosen := confirmed(found):
        run_import(importer := Importer(chosen, None, dry_run=False, named=False))
        is_done = _learn()
        _print_totals(ask(SumUp()), is_done=is_done)
        if importer.has_stored and is_done and is_watched():
            follow_embedding()
        elif importer.has_stored:
            say(IN_THE_BACKGROUND)


def _learn() -> bool:
    """Waits for learning, and tells whether it is done. If not, it goes on in the background."""
    try:
        with console(stderr=True).status("Learning from them. Ctrl-C leaves that to the background."):
            ask(Consolidate())
    except (Unavailable, KeyboardInterrupt):
        return False
    return True


def _print_totals(totals: HistoryTotals, *, is_done: bool) -> None:
    sessions = sum(totals.agents.values())
    titles = {AGENTS[name].title if name in AGENTS else name: count for name, count in totals.agents.items()}
    say(
        f"\nAfterword now holds {counted(sessions, 'session')} in {counted(len(totals.projects), 'project')}."
    )
    if sessions:
        say(f"  By agent:   {_listed(titles)}\n  By project: {_listed(totals.projects)}")
    for type_, learned in totals.learned.items():
        if learned.current:
            say(f"\n{TYPES[type_].heading} ({learned.current:,})")
        for memory in learned.newest:
            say(f"  {memory.id}  {memory.project}: {_in_brief(memory, type_)}")
    if candidates := sum(each.candidates for each in totals.learned.values()):
        say(f"\nIt is unsure of {candidates:,} more: see `afterword list --state candidate`.")
    if not is_done:
        say("\nLearning goes on in the background. `afterword list` in a project shows what it finds.")
    elif any(each.current for each in totals.learned.values()):
        say("\n`afterword list` in a project shows its memories, and `afterword forget ID` removes one.")
    else:
        say("\nNo rule, decision or fix stood out in them. `afterword search` finds all that they hold.")


def _in_brief(memory: LearnedMemory, type_: str) -> str:
    """Returns a memory on one line, or a fix's error with its first remedy below."""
    if type_ != FIX:
        return one_line(memory.text, TEXT_CHARS)
    remedy = next((line[2:] for line in memory.text.splitlines() if line.startswith("- ")), "")
    return f"{one_line(memory.title, TEXT_CHARS)}\n{'':{len(memory.id) + 6}}{one_line(remedy, TEXT_CHARS)}"


def _listed(counts: Mapping[str, int]) -> str:
    shown = [f"{name} ({count:,})" for name, count in list(counts.items())[:NAMES_SHOWN]]
    others = len(counts) - len(shown)
    return ", ".join(shown) + (f" and {others:,} more" if others else "")
