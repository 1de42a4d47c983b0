"""Finding the files that changed, and sending them down the pipeline like any other write."""

import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ...config.home import GENERAL_FOLDERS, PROJECTS_FOLDER, Home
from ...config.membership import Role
from ...config.settings_file import scrub_patterns
from ...shared import bus
from ...shared.model import identity
from ...shared.protocol.envelope import Envelope
from ...shared.protocol.upkeep import DocumentFile, SyncDocuments
from ...shared.scrub import Scrubber
from ...shared.store.database import Database
from ...shared.store.documents import document_stamps

SUFFIXES = (".md", ".markdown")
FILE_BYTES = 1_000_000
FILE_LINES = 20_000  # capture waits while a file is parsed, which takes time by the line
BATCH_CHARS = 1_000_000

Stamps = dict[str, list[int]]  # by path within the home; a stamp changes whenever its file does


def stamps_on_disk(root: Path) -> Stamps:
    return dict(
        found for folder in (*GENERAL_FOLDERS, PROJECTS_FOLDER) for found in _walk(str(root), folder, ())
    )


def publish_changes(home: Home, role: Role, on_disk: Stamps, db: Database, redis: bus.Redis) -> bool:
    """Sends the files that changed, and tells whether there were any. Sending one twice does no harm."""
    stored = document_stamps(db)
    paths = {identity.record_id("document", path): path for path in sorted(on_disk)}
    changed = [(name, path) for name, path in paths.items() if stored.get(name) != on_disk[path]]
    gone = sorted(stored.keys() - paths.keys())

    def send(files: list[DocumentFile], gone: list[str]) -> None:
        envelope = Envelope(SyncDocuments(files=files, gone=gone))
        bus.post(redis, envelope.scrubbed(Scrubber(scrub_patterns(home))) if role.in_team else envelope)

    batch: list[DocumentFile] = []
    for name, path in changed:
        if sum(len(each.text) for each in batch) > BATCH_CHARS:
            send(batch, [])
            batch = []
        batch.append(DocumentFile(id=name, path=path, stamp=on_disk[path], **_content(home.root / path)))
    if batch or gone:  # together, so that a renamed file's sections are recognised
        send(batch, gone)
    return bool(changed or gone)


def _walk(root: str, path: str, above: tuple[tuple[int, int], ...]) -> Iterator[tuple[str, list[int]]]:
    """Yields each Markdown file and its stamp. It follows links, since standards often have a repository."""
    with suppress(OSError):
        found = os.stat(whole := f"{root}/{path}")
        if stat.S_ISREG(found.st_mode) and path.lower().endswith(SUFFIXES):
            yield path, [found.st_size, found.st_mtime_ns, found.st_ctime_ns]
        elif stat.S_ISDIR(found.st_mode) and (folder := (found.st_dev, found.st_ino)) not in above:
            for name in os.listdir(whole):
                if not name.startswith(".") and name != "node_modules":
                    yield from _walk(root, f"{path}/{name}", (*above, folder))


def _content(file: Path) -> dict[str, str]:
    try:
        with file.open("rb") as opened:
            raw = opened.read(FILE_BYTES + 1)
        if len(raw) > FILE_BYTES or len(raw.splitlines()) > FILE_LINES:
            return {"problem": f"is over {FILE_BYTES:,} bytes or {FILE_LINES:,} lines; split it"}
        if b"\0" in raw:  # UTF-16 with no mark would pass for UTF-8
            return {"problem": "is not UTF-8 text, since it holds NUL bytes; save it as that"}
        return {"text": raw.decode("utf-8-sig")}
    except UnicodeDecodeError:
        return {"problem": "is not UTF-8; save it as that"}
    except OSError as error:
        return {"problem": f"cannot be read ({error.strerror})"}
