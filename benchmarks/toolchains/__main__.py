"""Write trials of fix recall: an error, its fix, and a later failure, with real tools' output.

    python -m benchmarks.toolchains OUT_FOLDER [--only ruby]

Each TOML file beside this one is a toolchain. To judge a change, write one that it was not made for.
A toolchain is skipped if a program that it `needs` is not on PATH. It has a small project (`files`, then
`setup`), that project's ordinary work (`before`, shown in every other error), and its errors.

An error's `files` and `setup` break the project, so that its `command` fails and `shows` a given text. After
the steps of its `fix`, `then_passed` passes, which by default is the same command. A right offer contains
`remedy`. Its tables `same`, `class` and `look-alike` each break the mended project again, and make one trial.

A step is a command that must pass, a command after "! " that must fail, or an edit: [path, old, new].
A trial records them as ["bash", command, output, status] and ["edit", path, old, new]. A status is what the
shell reports, so it is 0 for a failure that is piped into `tail`.
"""

import argparse
import json
import shutil
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.toolchains.project import Project, UnexpectedResult

Table = dict[str, Any]
OFFERS = {"same": "the fix", "class": "the fix", "look-alike": "nothing"}


def provoke(project: Project, scenario: Table) -> Table:
    """Break the project as the scenario says, and return the record of its failure."""
    files, setup = scenario.get("files", {}), scenario.get("setup", [])
    project.write(files)
    project.follow(setup)
    edited = [step[0] for step in setup + scenario.get("fix", []) if isinstance(step, list)]
    contents = project.read([*files, *edited])
    output, status = project.run(scenario["command"], fails=True)
    if scenario["shows"] not in output:
        raise UnexpectedResult(f"`{scenario['command']}` did not show {scenario['shows']!r}:\n{output}")
    return {"files": contents, "command": scenario["command"], "output": output, "status": status}


def mend(project: Project, error: Table) -> Table:
    """Follow the error's fix, and return its record with that of the passing run."""
    steps = project.follow(error.get("fix", []))
    command = error.get("then_passed") or error["command"]
    output, _ = project.run(command)
    done = [command, *(step[1] if step[0] == "bash" else step[3] for step in steps)]
    if not any(error["remedy"] in str(text) for text in done):
        raise UnexpectedResult(f"The remedy {error['remedy']!r} is in no command or edit of the fix.")
    return {"fix": steps, "then_passed": command, "passed_output": output}


def trials(toolchain: Table, error: Table, with_history: bool) -> Iterator[Table]:
    """Yield a trial for each of the error's later failures."""
    with tempfile.TemporaryDirectory() as home:
        project = Project(Path(home).resolve(), toolchain["project"])
        project.create(toolchain["files"])
        project.follow(toolchain.get("setup", []))
        before = project.follow(toolchain["before"]) if with_history else []
        first = provoke(project, error) | mend(project, error)
        for kind in (kind for kind in OFFERS if kind in error):
            with project.restored_afterwards():
                later = provoke(project, {key: error[key] for key in ("command", "shows")} | error[kind])
            yield {
                "project": project.shown_folder,
                "before": before,
                "first": first,
                "later": later,
                "offer": OFFERS[kind],
                "kind": kind,
                "remedy": error["remedy"],
            }


def write_trials(toolchain: Table, folder: Path) -> int:
    """Write a toolchain's trials, and return how many of its errors did not go as described."""
    folder.mkdir(parents=True, exist_ok=True)
    faults = 0
    for number, (name, error) in enumerate(toolchain["errors"].items()):
        try:
            for trial in list(trials(toolchain, error, with_history=number % 2 == 0)):
                (folder / f"{name}-{trial['kind']}.json").write_text(json.dumps(trial, indent=1) + "\n")
        except UnexpectedResult as fault:
            print(f"FAILED {folder.name}/{name}: {fault}", file=sys.stderr)
            faults += 1
    return faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("out_folder", type=Path)
    parser.add_argument("--only", default="*", help="a pattern for the toolchains' names")
    arguments = parser.parse_args()
    paths = sorted(Path(__file__).parent.glob(f"{arguments.only}.toml"))
    if not paths:
        parser.error(f"No toolchain matches {arguments.only!r}.")
    faults = 0
    for path in paths:
        toolchain = tomllib.loads(path.read_text())
        if absent := [program for program in toolchain["needs"] if not shutil.which(program)]:
            print(f"{path.stem}: skipped, for want of {', '.join(absent)} on PATH")
            continue
        print(f"{path.stem}: {len(toolchain['errors'])} errors", flush=True)
        faults += write_trials(toolchain, arguments.out_folder / path.stem)
    if faults:
        sys.exit(f"{faults} errors did not go as described, and their trials were not written.")


if __name__ == "__main__":
    main()
