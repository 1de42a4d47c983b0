"""Measures the scrubber: misses, throughput, linearity, and what it redacts in real sessions.

python -m benchmarks.scrubber DATA_FOLDER [--only PART] [--list]
"""

import argparse
import gzip
import json
import random
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from afterword.shared.events import Channel, Event, EventKind, ObservationType, ToolCall
from afterword.shared.scrub import MARKER, Scrubber
from tests.scrub.generators import FORMATS, SURROUNDINGS, leaks
from tests.scrub.hostile import HOSTILE, hostile_text

TOKENS_PER_CASE = 100
HOSTILE_LENGTH = 50_000  # characters
SCALE = 8
CONTEXT = 60  # characters on each side of a listed marker

_TYPES = {
    "Bash": ObservationType.COMMAND,
    "Read": ObservationType.FILE_READ,
    "Edit": ObservationType.FILE_EDIT,
    "Write": ObservationType.FILE_EDIT,
    "Grep": ObservationType.SEARCH,
    "Glob": ObservationType.SEARCH,
}


def report_misses(data: Path) -> None:
    rows = (data / "secret-formats.jsonl").read_text().splitlines()
    listed = {json.loads(row)["gitleaks_id"] for row in rows}
    if absent := listed - FORMATS.keys():
        raise SystemExit(f"No generator for: {', '.join(sorted(absent))}")
    scrubber, rng = Scrubber(), random.Random(1)
    missed: Counter[tuple[str, str]] = Counter()
    for name, generate in FORMATS.items():
        for place, surround in SURROUNDINGS.items():
            for sample in (generate(rng) for _ in range(TOKENS_PER_CASE)):
                scrubbed = scrubber.text(surround(sample.text))
                missed[name, place] += leaks(sample.secret, scrubbed) or not MARKER.search(scrubbed)
    total = len(FORMATS) * len(SURROUNDINGS) * TOKENS_PER_CASE
    print(f"{len(FORMATS)} formats ({len(listed)} listed) in {len(SURROUNDINGS)} surroundings")
    print(f"Missed {missed.total()} of {total:,} tokens")
    for (name, place), count in (+missed).most_common():
        print(f"  {count:4} {name}, {place}")


def report_linearity() -> None:
    seconds = {}
    for name in HOSTILE:
        texts = hostile_text(name, HOSTILE_LENGTH), hostile_text(name, HOSTILE_LENGTH * SCALE)
        seconds[name] = [min(_seconds_for(text) for _ in range(2)) for text in texts]
    print(f"Hostile input, {SCALE} times as long: linear is a ratio of {SCALE}, quadratic {SCALE**2}")
    for name, (short, long) in sorted(seconds.items(), key=lambda item: item[1][0] / item[1][1]):
        print(f"  {long / short:5.1f}  {long / (HOSTILE_LENGTH * SCALE) * 1e6:6.2f} s/MB  {name}")


def _seconds_for(text: str) -> float:
    event = _event(tool=ToolCall(name="Bash", type=ObservationType.COMMAND, subject=text))
    started = time.process_time()
    Scrubber().event(event)
    return time.process_time() - started


def report_corpus(data: Path, *, listing: bool) -> None:
    events = [event for path in sorted(data.glob("coding/corpus/*/*.jsonl.gz")) for event in _events(path)]
    scrubber = Scrubber()
    started = time.process_time()
    scrubbed = [scrubber.event(event) for event in events]
    seconds = time.process_time() - started
    originals = [text for event in events for text in _strings(event)]
    megabytes = sum(len(text.encode(errors="replace")) for text in originals) / 1e6
    print(f"{len(events):,} events, {megabytes:.1f} MB: {seconds:.1f} s, {megabytes / seconds:.1f} MB/s")

    found: Counter[tuple[str, str, str, str]] = Counter()
    results = (text for event in scrubbed for text in _strings(event))
    for original, result in zip(originals, results, strict=True):
        found.update(redactions(original, result))
    distinct = {(kind, value) for kind, value, _, _ in found}
    print(f"{found.total()} redactions of {len(distinct)} distinct values")
    for kind, count in Counter(kind for kind, *_ in found.elements()).most_common():
        print(f"  {count:5} {sum(kind == each for each, _ in distinct):5} distinct  {kind}")
    if listing:
        for kind, value in sorted(distinct):
            places = [place for place in found if place[:2] == (kind, value)]
            _, _, before, after = places[0]
            count = sum(found[place] for place in places)
            print(f"{count:4} {kind}: {before + '«' + value[:200] + '»' + after!r}")


def redactions(original: str, scrubbed: str) -> Iterator[tuple[str, str, str, str]]:
    """The kind, the replaced text and the context of each new marker."""
    if original == scrubbed:
        return
    pieces = MARKER.split(scrubbed)
    position = len(pieces[0])
    for kind, following in zip(pieces[1::2], pieces[2::2], strict=True):
        end = original.find(following[:CONTEXT], position + 1) if following else -1
        end = end if end >= 0 else len(original)
        if not MARKER.fullmatch(value := original[position:end]):
            yield kind, value, original[max(0, position - CONTEXT) : position], following[:CONTEXT]
        position = end + len(following)


def _strings(event: Event) -> list[str]:
    call = event.tool
    return [call.subject, call.arguments, call.before, call.after, call.output] if call else [event.text]


def _event(text: str = "", tool: ToolCall | None = None) -> Event:
    kind = EventKind.TOOL if tool else EventKind.PROMPT
    return Event(
        kind=kind, channel=Channel.TRANSCRIPT, agent="any", session="s", delivery="d", text=text, tool=tool
    )


def _events(path: Path) -> Iterator[Event]:
    calls: dict[str, dict[str, Any]] = {}
    for block in _blocks(path):
        if block.get("type") == "text":
            yield _event(block["text"])
        elif block.get("type") == "tool_use":
            calls[block["id"]] = block
        elif block.get("type") == "tool_result":
            content = block.get("content") or ""
            output = content if isinstance(content, str) else "\n".join(b.get("text", "") for b in content)
            yield _event(tool=_tool_call(calls.pop(block["tool_use_id"], {}), output))


def _blocks(path: Path) -> Iterator[dict[str, Any]]:
    with gzip.open(path, "rt", errors="replace") as lines:
        for line in lines:
            try:
                content = json.loads(line)["message"]["content"]
            except (ValueError, KeyError, TypeError):
                continue  # a damaged line, or a row that is not a message
            yield from [{"type": "text", "text": content}] if isinstance(content, str) else content


def _tool_call(use: dict[str, Any], output: str) -> ToolCall:
    name, inputs = use.get("name", ""), dict(use.get("input", {}))
    return ToolCall(
        name=name,
        type=_TYPES.get(name, ObservationType.OTHER),
        subject=inputs.pop("command", "") or inputs.pop("pattern", ""),
        files=tuple(inputs.pop(key) for key in ("file_path", "path") if key in inputs),
        before=inputs.pop("old_string", ""),
        after=inputs.pop("new_string", "") or inputs.pop("content", ""),
        arguments=json.dumps(inputs, ensure_ascii=False) if inputs else "",
        output=output,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with secret-formats.jsonl and coding/")
    parser.add_argument("--only", choices=["misses", "linearity", "corpus"])
    parser.add_argument("--list", action="store_true", help="print each distinct redaction in context")
    options = parser.parse_args()
    if options.only in (None, "misses"):
        report_misses(options.data)
    if options.only in (None, "linearity"):
        report_linearity()
    if options.only in (None, "corpus"):
        report_corpus(options.data, listing=options.list)


if __name__ == "__main__":
    main()
