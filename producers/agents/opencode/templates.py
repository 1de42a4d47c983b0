"""The templates of OpenCode's slash commands. Its database holds one as if the user had typed it."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ....shared.text.sections import without_front_matter
from .agent import AGENT

_BUILT_IN = (
    "Create or update `AGENTS.md` for this repository.",
    "Please analyze this codebase and create an AGENTS.md file",
    "You are a code reviewer. Your job is to review code changes",
)
_FILES = ("command*/**/*.md", "skill*/*/SKILL.md")
_IN_SETTINGS = re.compile(r'"template"\s*:\s*("(?:[^"\\]|\\.)*")')
_PLACEHOLDER = re.compile(r"\$ARGUMENTS|\$\d+|!`[^`]*`")
_TELLING_CHARS = 20  # a person may well type a shorter passage


def template_passages(folder: str) -> list[str]:
    """Returns the longest fixed passage of each command that can be used in the folder."""
    lineage = (Path(folder), *Path(folder).parents)
    places = (AGENT.folder(), *(each / ".opencode" for each in lineage))
    templates = [text for place in places for text in _in_files(place)]
    templates += [text for place in (*places, *lineage) for text in _in_settings(place)]
    passages = (max(map(str.strip, _PLACEHOLDER.split(each)), key=len) for each in templates)
    return [*_BUILT_IN, *(" ".join(each.split()) for each in passages if len(each) >= _TELLING_CHARS)]


def is_expanded(prompt: str, passages: list[str]) -> bool:
    words = " ".join(prompt.split())
    return any(passage in words for passage in passages)


def _in_files(place: Path) -> Iterator[str]:
    for file in (file for pattern in _FILES for file in place.glob(pattern) if file.is_file()):
        with suppress(OSError, ValueError):
            yield without_front_matter(file.read_text(encoding="utf-8-sig"))[0]


def _in_settings(place: Path) -> Iterator[str]:
    for file in (place / "opencode.json", place / "opencode.jsonc"):
        with suppress(OSError, ValueError):
            yield from map(json.loads, _IN_SETTINGS.findall(file.read_text(encoding="utf-8-sig")))
