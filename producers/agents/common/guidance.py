"""What every agent is told about Afterword. Each word costs tokens in every session."""

from pathlib import Path

from .setup_items import MARK, OwnFile, SetupItem, TextBlock

_INSTRUCTIONS = """\
Afterword keeps a memory of past sessions. What applies arrives by itself, in `afterword-memory` tags.
Before redoing work or asking about earlier decisions, use the afterword `search` tool.
When asked to remember something, or after a hard-won lesson, use its `remember` tool."""

_SKILLS = {
    "afterword-recall": (
        "Look up earlier sessions, decisions and fixes. Use when asked what was done or decided before.",
        "Call the afterword `search` tool with a few distinctive words: a name, a file, an error.\n"
        "If nothing fits, reword it once. Answer with each memory's id and age, and check an old one\n"
        "against the code. If nothing is found, say so.",
    ),
    "afterword-remember": (
        "Save, correct or forget a rule, decision or lesson. Use when asked to remember or forget something.",
        "Call the afterword `remember` tool with one sentence that stands alone and gives the reason.\n"
        "If it bears on a command or a file, add a trigger such as `bash:deploy` or `path:migrations/`.\n"
        "To correct or forget a memory, `search` for its id first. Save no secrets.",
    ),
}


def instructions(file: Path) -> SetupItem:
    return TextBlock(what="instructions", file=file, text=_INSTRUCTIONS)


def skills(folder: Path) -> list[SetupItem]:
    return [
        OwnFile(
            what=f"skill {name}",
            file=folder / name / "SKILL.md",
            text=f"---\n# {MARK}\nname: {name}\ndescription: {description}\n---\n\n{steps}\n",
        )
        for name, (description, steps) in _SKILLS.items()
    ]
