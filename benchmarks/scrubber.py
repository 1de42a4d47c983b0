"""Measures the scrubber: misses, linearity, throughput, and what it redacts in real sessions.

python -m benchmarks.scrubber DATA_FOLDER [--only PART] [--list] [--sessions FOLDER...] [--forms FILE...]
"""

import argparse
import json
import random
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from afterword.producers.importing.importer import ImportReport, find_sources, read_sources
from afterword.shared.model.events import LIFECYCLE, Event
from afterword.shared.scrub import MARKER, Scrubber
from tests.shared.scrub.forms import FOLDER, Form, read_forms, texts_of
from tests.shared.scrub.generators import FORMATS, SURROUNDINGS, leaks
from tests.shared.scrub.hostile import HOSTILE, hostile_events

TOKENS_PER_CASE = 100
DRAWS_PER_FORM = 20
HOSTILE_LENGTH = 20_000  # characters
SCALE = 8
CONTEXT = 60  # characters on each side of a listed marker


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


def report_forms(path: Path) -> None:
    """In a file whose name begins with `kept`, nothing may change. In any other, every value must go."""
    forms = read_forms(path)
    wrong = [(count, form) for form in forms if (count := _wrong_draws(form, path.name.startswith("kept")))]
    draws = sum(count for count, _ in wrong) / (len(forms) * DRAWS_PER_FORM)
    print(
        f"{path.name}: {len(wrong)} of {len(forms)} forms went wrong at least once, in {draws:.1%} of draws"
    )
    for count, form in wrong:
        print(f"  {count:2} of {DRAWS_PER_FORM}  {str(form)[:100]!r}")


def _wrong_draws(form: Form, is_kept: bool) -> int:
    wrong = 0
    for seed in range(DRAWS_PER_FORM):
        filled, values = form.filled(random.Random(f"{form}{seed}"))
        scrubbed = Scrubber().event(filled.event())
        remains = "\n".join(texts_of(scrubbed))
        wrong += scrubbed != filled.event() if is_kept else any(leaks(value, remains) for value in values)
    return wrong


def report_linearity() -> None:
    seconds = {}
    for name in HOSTILE:
        lengths = HOSTILE_LENGTH, HOSTILE_LENGTH * SCALE
        seconds[name] = [min(_seconds_for(hostile_events(name, each)) for _ in range(2)) for each in lengths]
    print(f"Hostile input, {SCALE} times as long: linear is a ratio of {SCALE}, quadratic {SCALE**2}")
    for name, (short, long) in sorted(seconds.items(), key=lambda item: item[1][0] / item[1][1]):
        print(f"  {long / short:5.1f}  {long / (HOSTILE_LENGTH * SCALE) * 1e6:6.2f} s/MB  {name}")


def _seconds_for(events: list[Event]) -> float:
    """The processor time that an event takes, on average."""
    started = time.process_time()
    for event in events:
        Scrubber().event(event)
    return (time.process_time() - started) / len(events)


def report_sessions(folder: Path, *, listing: bool) -> None:
    report = ImportReport()
    read = read_sources(find_sources([folder], report), None, report, lambda size: None)
    events = [event for event in read if event.kind not in LIFECYCLE]
    scrubber = Scrubber()
    started = time.process_time()
    scrubbed = [scrubber.event(event) for event in events]
    seconds = time.process_time() - started
    megabytes = sum(len(text.encode(errors="replace")) for event in events for text in texts_of(event)) / 1e6
    print(f"{folder.name}: {len(events):,} events, {megabytes:.1f} MB, {megabytes / seconds:.1f} MB/s")

    found: Counter[tuple[str, str]] = Counter()
    places = {}
    changed = 0
    for event, result in zip(events, scrubbed, strict=True):
        pairs = zip(texts_of(event), texts_of(result), strict=True)
        new = {(kind, value): place for pair in pairs for kind, value, *place in redactions(*pair)}
        found.update(new.keys())
        places |= new
        changed += bool(new)
    print(f"  {changed} events have redactions, of {len(found)} distinct values")
    for kind, count in Counter(kind for kind, _ in found).most_common():
        print(f"  {count:5} {kind}")
    for (kind, value), (before, after) in sorted(places.items()) if listing else ():
        print(f"{found[kind, value]:4} {kind}: {before + '«' + value[:200] + '»' + after!r}")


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with secret-formats.jsonl, coding/ and sessions/")
    parser.add_argument("--only", choices=["misses", "forms", "linearity", "sessions"])
    parser.add_argument("--list", action="store_true", help="print each distinct redaction in context")
    parser.add_argument("--sessions", type=Path, nargs="+", help="other folders of transcripts")
    parser.add_argument(
        "--forms", type=Path, nargs="+", help="other files, as tests/shared/scrub/forms.py describes"
    )
    options = parser.parse_args()
    if options.only in (None, "misses"):
        report_misses(options.data)
    if options.only in (None, "forms"):
        for path in options.forms or sorted(FOLDER.glob("*.txt")):
            report_forms(path)
    if options.only in (None, "linearity"):
        report_linearity()
    if options.only in (None, "sessions"):
        projects = sorted(path for path in (options.data / "sessions").iterdir() if path.is_dir())
        for folder in options.sessions or [options.data / "coding" / "corpus", *projects]:
            report_sessions(folder, listing=options.list)


if __name__ == "__main__":
    main()
