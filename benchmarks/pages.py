"""Each page of the web UI, at 10,000 and at 100,000 records.

    python -m benchmarks.pages DATA/longmemeval

The stores are copies of those of benchmarks.scale, each with one memory for every hundred records.
"""

import argparse
import http.client
import json
import shutil
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from urllib.parse import quote, urlsplit

from afterword.client import Client

from .harness import DEFAULT_WORK, afterword, percentiles, running, use_home
from .scale import PROJECT, SIZES, prepared, timed

ROUNDS = 25
RECORDS_PER_MEMORY = 100
# For the filters. The rare word fills more of the page in the larger store; the others fill all or none.
WORDS = {"common": "the", "rare": "camera", "absent": "quokkas"}


def pages_of(stack: ExitStack, root: Path, size: int) -> dict:
    """For each page, a call that fetches it."""
    stack.enter_context(running(root))
    with Client(PROJECT, timeout=600) as memory:
        memory.drain()
        turns = memory.list(size // RECORDS_PER_MEMORY, kind="observation")
        saved = [
            memory.remember(f"{turn.title} in notes.md", metadata={"n": n}) for n, turn in enumerate(turns)
        ]
        memory.drain()
    link = urlsplit(json.loads(afterword("ui", "--project", PROJECT, "--json"))["url"])
    stack.callback(lambda: use_home(root) and afterword("ui", "--stop"))

    def fetch(path: str) -> None:
        line = http.client.HTTPConnection(link.netloc)
        line.request("GET", path + link.query)
        if (answer := line.getresponse()).status != http.client.OK or not answer.read():
            raise SystemExit(f"{path} answered {answer.status}")

    paths = {
        "overview": "/?",
        "search": "/search?q=which+camera+lens+did+I+buy&",
        "memory": f"/records/{saved[0].id}?",
        "session": f"/sessions?id={quote(turns[0].session)}&",
        "a file's story": "/graph?focus=notes.md&",
        "a memory's map": f"/graph?focus={saved[0].id}&",
        "failed sessions": "/sessions?failed=true&",
    }
    for name in ("memories", "sessions"):
        paths |= {f"{name}, {kind} word": f"/{name}?q={word}&" for kind, word in WORDS.items()}
    lists = ["memories", "review", "sessions", "graph", "knowledge", "diagnostics", "audit", "frame"]
    paths |= {name: f"/{name}?" for name in lists}
    return {name: partial(fetch, path) for name, path in paths.items()}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("set", type=lambda path: Path(path).resolve())
    parser.add_argument("--work", type=Path, default=DEFAULT_WORK)
    options = parser.parse_args()
    with ExitStack() as stack:
        sites = []
        for size in SIZES:
            root = options.work / f"pages-{size}"
            shutil.copytree(
                prepared(options.set, size, options.work), root, ignore=shutil.ignore_patterns("run")
            )
            stack.callback(shutil.rmtree, root)
            sites.append(pages_of(stack, root, size))
        for name in sites[0]:
            pairs = [[timed(site[name]) for site in sites] for _ in range(ROUNDS)]  # interleaved
            (small, _), (large, _) = map(percentiles, zip(*pairs, strict=True))
            print(f"{name:<22} {small:6.1f} ms {large:6.1f} ms {large / small:5.2f} x", flush=True)


if __name__ == "__main__":
    main()
