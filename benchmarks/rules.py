"""What is learned from real prompts: how much of it is worthy, and how many retellings it would have spared.

    python -m benchmarks.rules DATA/prompts [--projects NAME...] [--show]
    python -m benchmarks.rules DATA/prompts --requests FILE [--answers FILE]

Each project is replayed through the real stack, session by session, with learning in between, and with a
detector that was fitted without it. The first form imports the sessions, so no agent helps.

The second sends them through Claude Code's hooks, and writes each request to the agent as a line of JSON.
To have a model play the agent, give it those lines, and run again with its answers: lines of `ref`, `save`,
the list of sentences that it would remember, and `update`, its new wording for the nearest memory if any.
"""

import argparse
import bisect
import json
import os
import re
import shutil
import subprocess
import time
from collections import Counter
from contextlib import closing, redirect_stdout, suppress
from io import StringIO
from pathlib import Path

from afterword.client import Client, InvalidInput
from afterword.client.cli import app
from afterword.client.client import client_on
from afterword.client.connection import Connection
from afterword.client.transport import open_transport
from afterword.config.home import Home
from afterword.ops.setup.wiring import hook_command
from afterword.producers.agents.claude_code.agent import AGENT
from afterword.shared.model.location import named
from afterword.shared.protocol.changes import Update
from afterword.shared.protocol.envelope import Caller
from afterword.shared.store.database import open_database
from afterword.shared.text.frame import REQUEST

from .fit_detector import Fitter, Vectors, write_detector
from .harness import DEFAULT_WORK, running_with_cache
from .prompts import Kept, Project, Scorecard, Session, line, projects_in, transcript_projects

# Each current memory that came from a typed turn, with that turn's ref and time.
_FROM_TURNS = """SELECT turn.ref, min(turn.time), m.text FROM records m JOIN sources s ON s.record = m.id
    JOIN records turn ON turn.id = s.source WHERE m.kind = 'memory' AND m.state = 'current'
    AND s.founding AND turn.type = 'prompt' GROUP BY m.id"""
_NEAREST = re.compile(r"nearest memory is \[(\w+)\]")


class Importer:
    """Plays a project's sessions as imported history."""

    def __init__(self, project: str, home: Home, memory: Client) -> None:
        self._project, self._home, self._memory = project, home, memory

    def play(self, turns: Session) -> None:
        (file := self._home.root / "session.jsonl").write_text(
            "".join(json.dumps(each) + "\n" for each in turns)
        )
        with redirect_stdout(StringIO()):
            app(["import", str(file), "--project", self._project, "--json"], standalone_mode=False)
        self._memory.consolidate(as_of=turns[-1]["time"])

    def current(self) -> list[Kept]:
        return [(ref, text) for ref, _, text in self._rows()]

    def _rows(self) -> list:
        with closing(open_database(self._home.database)) as db:
            return db.execute(_FROM_TURNS).fetchall()


class Agent(Importer):
    """Plays them through the hooks, and saves what a model has answered to each request."""

    def __init__(self, project: str, home: Home, memory: Client, answers: dict[str, dict]) -> None:
        super().__init__(project, home, memory)
        self._answers, self._command = answers, hook_command(AGENT.name, home)
        self._sent: list[tuple[float, str]] = []  # when each prompt's hook ended, and its ref
        self.requests: list[dict] = []

    def play(self, turns: Session) -> None:
        session, reply = turns[0]["session"], ""
        self._hook(session, "SessionStart", source="startup")
        for turn in turns:
            if turn["role"] != "user":
                self._hook(session, "Stop", last_assistant_message=(reply := turn["text"]))
                continue
            context = self._hook(session, "UserPromptSubmit", prompt=turn["text"])
            self._sent.append((time.time(), turn["ref"]))
            if REQUEST in context:
                request = context[context.index(REQUEST) :].rpartition("\n")[0]
                self.requests.append(
                    {"ref": turn["ref"], "reply": reply, "prompt": turn["text"], "request": request}
                )
                self._answer(session, request, self._answers.get(turn["ref"], {}))
            reply = ""
        self._hook(session, "SessionEnd", reason="other")
        self._memory.drain()

    def current(self) -> list[Kept]:
        return [(self._sent[bisect.bisect(self._sent, (when,))][1], text) for _, when, text in self._rows()]

    @property
    def prompts(self) -> int:
        return len(self._sent)

    def _answer(self, session: str, request: str, answer: dict) -> None:
        caller = Caller(location=named(self._project), agent=AGENT.name, session=session, is_agent=True)
        connection, sentences = Connection(open_transport(), caller), list(answer.get("save", []))
        if (text := answer.get("update")) and (nearest := _NEAREST.search(request)):
            with suppress(InvalidInput):  # it was replaced meanwhile
                connection.send(Update(id=nearest[1], text=text))
        elif text:
            sentences.append(text)
        for sentence in sentences:
            client_on(connection).remember(sentence)

    def _hook(self, session: str, event: str, **fields: str) -> str:
        payload = {"session_id": session, "cwd": str(self._home.root), "hook_event_name": event, **fields}
        environment = os.environ | {"AFTERWORD_PROJECT": self._project}
        done = subprocess.run(
            self._command,
            shell=True,
            input=json.dumps(payload),
            capture_output=True,
            text=True,
            env=environment,
        )
        return json.loads(done.stdout or "{}").get("hookSpecificOutput", {}).get("additionalContext", "")


def replay(project: Project, player: Importer, show: bool) -> Counter[str]:
    card = Scorecard(project.labels)
    for turns in project.sessions:
        card.begin_session(turns, player.current())
        player.play(turns)
    card.end(kept := player.current())
    if isinstance(player, Agent):
        card.count_asked([each["ref"] for each in player.requests], player.prompts)
    print(line(project.name, card.counts), flush=True)
    for ref, text in kept if show else ():
        print(f"    {', '.join(sorted(card.topics_of(ref, text))) or '-':<30} {text[:160]!r}")
    return card.counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data_set", type=Path)
    parser.add_argument("--projects", nargs="+", help="Default: the data set's. Also: coding, git-sync.")
    parser.add_argument("--show", action="store_true", help="Print each memory, with its topics.")
    parser.add_argument("--requests", type=Path, help="Go through the hooks, and write the requests here.")
    parser.add_argument("--answers", type=Path, help="What the agent saves when it is asked.")
    parser.add_argument("--work", type=Path, default=DEFAULT_WORK)
    options = parser.parse_args()
    own = projects_in(options.data_set)
    projects = {each.name: each for each in (*own, *transcript_projects(options.data_set))}
    rows = map(json.loads, options.answers.read_text().splitlines() if options.answers else [])
    answers, total, requests = {row["ref"]: row for row in rows}, Counter[str](), []
    fitter = Fitter(list(projects.values()), Vectors(options.work))
    os.environ["AFTERWORD_INJECT_DEADLINE_MS"] = "1500"  # this measures what is said, not how fast
    for project in [projects[name] for name in options.projects] if options.projects else own:
        # A home of its own, so that no project learns from another's sessions. It is kept, to look at.
        shutil.rmtree(root := options.work / "rules" / project.name, ignore_errors=True)
        root.mkdir(parents=True)
        write_detector(fitter.fit(without=project), weights := root / "detector.json")
        os.environ["AFTERWORD_JUDGE_WEIGHTS"] = str(weights)
        with running_with_cache(root, options.work) as home, Client(project.name, timeout=600) as memory:
            memory.drain()
            if options.requests:
                total.update(
                    replay(project, agent := Agent(project.name, home, memory, answers), options.show)
                )
                requests += agent.requests
                options.requests.write_text("".join(json.dumps(each) + "\n" for each in requests))
            else:
                total.update(replay(project, Importer(project.name, home, memory), options.show))
    print(line("All", total))


if __name__ == "__main__":
    main()
