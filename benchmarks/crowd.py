"""Many agents at once through the real hook, with a searcher beside them.

    python -m benchmarks.crowd [--agents 20] [--rate 2] [--seconds 180]

The store begins empty. The agents share five projects, and keep transcripts.
"""

import argparse
import json
import random
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

from afterword.client import Client
from afterword.config.home import Home
from afterword.config.settings import load_settings
from afterword.ops.health.status import read_status
from afterword.ops.setup.wiring import hook_command
from afterword.shared.model.stages import Stage

from .agents import Agent, paced, sentence
from .harness import afterword, percentiles, running, stack_cpu_seconds, stack_megabytes
from .pipeline import run
from .scale import timed

PROJECTS = 5
SEARCH_PAUSE_SECONDS = 0.5
PERIODS = 6
_BEFORE_KEYWORDS = (Stage.INTAKE, Stage.SCRUB, Stage.DEDUP, Stage.INDEX)

Sample = tuple[int, float, int]  # the keyword backlog, the age of its oldest, and the embedding backlog


def work(home: Home, folder: Path, number: int, rate: float, going_on: Callable[[], bool]) -> list[float]:
    rng = random.Random(number)
    command = f"AFTERWORD_PROJECT=p{number % PROJECTS} >/dev/null {hook_command('claude-code', home)}"
    seconds = []
    hooked = (step for step in Agent(rng, folder, folder).steps(going_on) if step.payload)
    for step in paced(hooked, rate, rng):
        if not going_on():
            break
        seconds.append(run(command, json.dumps(step.payload).encode()))
    return seconds


def search(going_on: Callable[[], bool]) -> list[float]:
    rng, seconds = random.Random(0), []
    with Client("p0") as memory:
        while going_on():
            time.sleep(SEARCH_PAUSE_SECONDS)
            seconds.append(timed(lambda: memory.search(sentence(rng))))
    return seconds


def backlogs(home: Home, going_on: Callable[[], bool]) -> list[Sample]:
    settings, samples = load_settings(home), []
    while going_on():
        stages = read_status(home, settings, counts=False).stages
        before = [stages[stage] for stage in _BEFORE_KEYWORDS]
        waiting, age = sum(each.backlog for each in before), max(each.age for each in before)
        samples.append((waiting, age, stages[Stage.EMBED].backlog))
        time.sleep(1)
    return samples


def cpu_seconds(home: Home) -> tuple[float, float]:
    """Of the hooks, which are this process's children, and of the stack."""
    return sum(psutil.Process().cpu_times()[2:4]), stack_cpu_seconds(home)


def print_backlogs(samples: list[Sample], seconds: float) -> None:
    print("until   keyword backlog: mean, most, oldest   waiting for vectors: most")
    for period in range(PERIODS):
        within = samples[period * len(samples) // PERIODS : (period + 1) * len(samples) // PERIODS]
        waiting, ages, unembedded = zip(*within, strict=True)
        print(
            f"{seconds * (period + 1) / PERIODS:3.0f} s {sum(waiting) / len(waiting):23.0f} {max(waiting):5}"
            f" {max(ages):5.1f} s {max(unembedded):27}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--agents", type=int, default=20)
    parser.add_argument("--rate", type=float, default=2, help="hooks a second, of each agent")
    parser.add_argument("--seconds", type=float, default=180)
    options, started = parser.parse_args(), time.monotonic()
    with tempfile.TemporaryDirectory() as scratch, running(Path(scratch, "home")) as home:
        afterword("drain")
        psutil.cpu_percent()
        before = cpu_seconds(home)
        end = time.monotonic() + options.seconds

        def going_on() -> bool:
            return time.monotonic() < end

        with ThreadPoolExecutor(options.agents + 1) as pool:
            agents = [
                pool.submit(work, home, Path(scratch), number, options.rate, going_on)
                for number in range(options.agents)
            ]
            searcher = pool.submit(search, going_on)
            samples = backlogs(home, going_on)
        busy, megabytes = psutil.cpu_percent(), stack_megabytes(home)
        used = [now - then for now, then in zip(cpu_seconds(home), before, strict=True)]
        hooks, searches = [each for agent in agents for each in agent.result()], searcher.result()
        print(f"{len(hooks):,} hooks, {len(hooks) / options.seconds:.1f} a second; CPU {busy:.0f}% busy")
        each_hook = (1000 * seconds / len(hooks) for seconds in used)
        print("CPU for each: {:.0f} ms in the hook, {:.0f} ms in the stack".format(*each_hook))
        print_backlogs(samples, options.seconds)
        print(
            "hook: median {:.0f} ms, p95 {:.0f} ms, worst {:.0f} ms".format(
                *percentiles(hooks), max(hooks) * 1000
            )
        )
        print("search: median {:.0f} ms, p95 {:.0f} ms, of {}".format(*percentiles(searches), len(searches)))
        print(f"the stack at the end: {megabytes:.0f} MB PSS")
        print(f"drained, vectors included, {timed(lambda: afterword('drain')):.0f} s later")
        status = read_status(home, load_settings(home))
        print(f"{status.records['observation']:,} observations; {status.hook_failures} hooks failed")
    print(f"took {time.monotonic() - started:.0f} s")


if __name__ == "__main__":
    main()
