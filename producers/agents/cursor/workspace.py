"""The folder of a Cursor transcript, which only the name of the folder that holds it hints at."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath

from ....shared.model.errors import WRONG_SHAPE
from ..common.spelled_folders import folders_spelled


def folder_of(transcript: Path, mentioned: Iterable[str]) -> str | None:
    """Returns the workspace, if the transcript is in its place. `mentioned` are the paths in its calls."""
    holders = (each.parent for each in transcript.absolute().parents if each.name == "agent-transcripts")
    if not (project := next(holders, None)):
        return None
    with suppress(OSError, *WRONG_SHAPE):
        return str(json.loads((project / ".workspace-trusted").read_bytes())["workspacePath"])
    spelling = _dashed(project.name)
    above = (str(folder) for path in mentioned for folder in PurePosixPath(path).parents)
    # One that is gone keeps a project of its own, under that spelling.
    return (
        next((folder for folder in above if _dashed(folder) == spelling), None)
        or next(folders_spelled(spelling, _dashed), None)
        or f"/{project.name}"
    )


def _dashed(path: str) -> str:
    return "".join(f"-{word}" for word in re.findall("[A-Za-z0-9]+", path))
