"""What `doctor` says about projects: each mix-up in the store, with the command that mends it."""

import os
import shlex
from collections.abc import Iterator
from contextlib import closing

from ...config.home import Home
from ...shared.projects.locating import MARKER, locate
from ...shared.store.database import open_database, transaction
from ...shared.store.mix_ups import find_mix_ups


def project_findings(home: Home) -> Iterator[tuple[str, str, str]]:
    """Yields each finding's state, detail and remedy. A marker that is not followed does no harm."""
    with closing(open_database(home.database)) as db, transaction(db, write=False):
        found = find_mix_ups(db, locate(os.getcwd()))
    for each in found["remotes"]:
        yield (
            "problem",
            f"The project {each['project']} holds several repositories: {', '.join(each['remotes'])}.",
            "Run `afterword projects split` in a clone of one that does not belong there. "
            f"If they are one, run `afterword projects confirm {shlex.quote(each['project'])}`.",
        )
    for each in found["strays"]:
        yield (
            "problem",
            f"The repository in {each['folder']} has left the project {each['project']}, "
            f"which still holds {each['sessions']:,} of its sessions.",
            f"Run `afterword projects split {shlex.quote(each['folder'])}` to fetch them. "
            "If the two are one, use `afterword projects merge`.",
        )
    for each in found["markers"]:
        yield (
            "ok",
            f"The {MARKER} file in {each['folder']} asks for the project {each['project']}, "
            "and is not followed.",
            f"If you trust it with that, run `afterword projects accept {shlex.quote(each['folder'])}`.",
        )
