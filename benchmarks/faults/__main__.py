"""Kills, freezes, damaged indexes and a full disk, under steady load. Exits 1 if a promise was broken.

    python -m benchmarks.faults [--seed N]

The seed fixes the faults and what each agent does, but not how they fall in time. The full disk needs
Linux and `unshare`; without them it is left out, and the report says so.
"""

import argparse
import json
import random
import signal
import statistics
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

from .disk import enter_namespace
from .load import Pace
from .plan import plan
from .trial import Report, run_trial


def describe(report: Report) -> str:
    def listed(counts: dict[str, int]) -> str:
        return f"{sum(counts.values()):,}" + "".join(
            f"\n    {count:>7,} {what}" for what, count in counts.items()
        )

    lines = [f"sent: {listed(report.sent)}", f"faults: {listed(report.done)}"]
    if not report.small_disk:
        lines.append("no disk was filled: `unshare --mount --map-root-user` cannot mount a tmpfs here")
    lines += [
        f"lifetimes of Redis: {report.redis_lifetimes}",
        f"lost as the design allows, having no transcript: {listed(report.excused)}",
        f"met the same mishaps, and were stored all the same: {listed(report.restored)}",
        f"set aside: {report.set_aside}",
        f"counted as lost by status: {report.counted_as_lost}",
    ]
    for name, cases in asdict(report.failures).items():
        lines.append(f"{name.replace('_', ' ')}: {len(cases)} {', '.join(cases[:5])}".rstrip())
    lines.append(f"\n{'seconds from the end of':<26}{'times':>6}{'to searchable':>18}{'to healthy':>18}")
    lines.append(" " * 32 + f"{'median':>10}{'worst':>8}" * 2)
    for label, times in report.recoveries.items():
        columns = (f"{statistics.median(each):>10.1f}{max(each):>8.1f}" for each in zip(*times, strict=True))
        lines.append(f"{label:<26}{len(times):>6}{''.join(columns)}")
    parts = ", ".join(f"{seconds:.0f} s {what}" for what, seconds in report.seconds.items())
    return "\n".join([*lines, f"\ntook {sum(report.seconds.values()):.0f} s: {parts}"])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--events", type=int, default=50_000, help="the least that are sent")
    parser.add_argument("--rate", type=float, default=42, help="events a second, of all agents together")
    parser.add_argument(
        "--hooked", type=float, default=0.25, help="the share of a transcript's calls that fire the hook too"
    )
    parser.add_argument("--kills", type=int, default=200, help="besides those of starts and full disks")
    parser.add_argument("--bursts", type=int, nargs="+", default=[1, 1, 4], help="kills at a time")
    parser.add_argument("--starts", type=int, default=3, help="kills while the whole stack starts")
    parser.add_argument("--freezes", type=int, default=9)
    parser.add_argument("--damages", type=int, default=8)
    parser.add_argument("--fills", type=int, default=5)
    parser.add_argument("--lulls", type=int, default=23, help="faults while the pools sleep or wake")
    parser.add_argument("--hold", type=float, default=12, help="most seconds of a freeze or a full disk")
    parser.add_argument("--keep", type=Path, help="a new folder for a copy of the home, with its logs")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    enter_namespace()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the stack is stopped
    counts = {
        name: vars(options)[name]
        for name in ("kills", "bursts", "starts", "freezes", "damages", "fills", "lulls", "hold")
    }
    with tempfile.TemporaryDirectory() as folder:
        report = run_trial(
            plan(random.Random(options.seed), **counts),
            Pace(options.events, options.rate, options.hooked),
            Path(folder).resolve(),
            seed=options.seed,
            keep=options.keep,
        )
    print(json.dumps(asdict(report)) if options.json else describe(report))
    sys.exit(any(asdict(report.failures).values()))


if __name__ == "__main__":
    main()
