"""The whole process of `afterword search` and of `afterword --help`, against a bare start of Python.

    python -m benchmarks.command_line DATA/coding [--beside OTHER/.venv/bin/afterword]

The store and the queries are those of benchmarks.retrieval. The commands take turns, so that a busy moment
falls on all of them. Processor time is the command's own; the time on the clock includes the stack's answer.
"""

import argparse
import resource
import subprocess
import sys
import sysconfig
import time
from collections import defaultdict
from pathlib import Path

from .harness import DEFAULT_WORK, afterword, percentiles, questions, running
from .retrieval import prepared

BARE = "python -I -S -c pass"


def timed(command: list[object]) -> tuple[float, float]:
    """Returns the seconds on the clock and on the processor."""

    def clocks() -> tuple[float, float]:
        return time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = clocks()
    subprocess.run([*map(str, command)], stdout=subprocess.DEVNULL, check=True)
    after = clocks()
    return after[0] - before[0], after[1] - before[1]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data_set", type=lambda path: Path(path).resolve())
    parser.add_argument("--beside", type=Path, help="another installation's `afterword`, to be timed too")
    parser.add_argument("--runs", type=int, default=40)
    parser.add_argument("--work", type=Path, default=DEFAULT_WORK)
    options = parser.parse_args()
    program = Path(sysconfig.get_path("scripts"), "afterword")
    times = defaultdict(list)
    with running(prepared(options.data_set, options.work)):
        afterword("drain")
        for question in questions(options.data_set)[: options.runs]:
            search = ["search", question.query, "--project", question.project]
            commands = {BARE: [sys.executable, *BARE.split()[1:]], "search": [program, *search]}
            commands["--help"] = [program, "--help"]
            if options.beside:
                commands["search, beside"] = [options.beside, *search]
            for name, command in commands.items():
                times[name].append(timed(command))
    medians = {
        name: [percentiles(each)[0] for each in zip(*pairs, strict=True)] for name, pairs in times.items()
    }
    print(f"{'median':22}{'on the clock':>18}{'on the processor':>18}")
    for name, figures in medians.items():
        cells = (f"{ms:.0f} ms, {ms / bare:.1f} x" for ms, bare in zip(figures, medians[BARE], strict=True))
        print(f"{name:22}" + "".join(f"{cell:>18}" for cell in cells))


if __name__ == "__main__":
    main()
