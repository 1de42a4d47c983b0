"""What the made-up user of a fixture does. It leaves a row in every table."""

import time
from contextlib import contextmanager

from afterword.shared.protocol.upkeep import Consolidate

from ..support.claude_session import ClaudeSession
from ..support.harness import wait_for, write_conversation
from ..support.histories import Checkout
from ..support.mcp_server import serving
from ..support.scenes import RULE, fix_billing, said, sibling

PROJECT = "shop"
# Nothing fades, so that a fixture is the same memory in ten years.
SETTINGS = """retention_rate = 0.0
archive_after_days = 100000
author = "ada@example.com"
scrub_patterns = ["ACME-[0-9]+"]
"""
DOCUMENTS = {
    "standards/errors.md": "# Errors\n\nEvery message names its remedy.\n",
    "projects/shop.md": "# Shop\n\n## Warehouses\n\nParcels leave from Rotterdam.\n",
}


def live(stack):
    """Returns what later versions must find, and what they must not."""
    (stack.user / PROJECT).mkdir()
    (stack.user / PROJECT / "billing.py").write_text("total = 0\n")
    stack.home.create()
    for name, text in (DOCUMENTS | {"config.toml": SETTINGS}).items():
        (stack.home.root / name).parent.mkdir(exist_ok=True)
        (stack.home.root / name).write_text(text)
    stack.cli("setup", "--agent", "claude-code")
    stack.up().drain()
    _work(stack)
    with stack.client(PROJECT) as memory:
        expected = _curate(stack, memory) | {"forgotten": _forget(stack, memory)}
        expected["forgotten_commit"] = _commit(stack, memory)
        _use(stack, memory, expected["edited"]["id"])
        memory.consolidate()
    stack.cli("pause", "--project", PROJECT)
    stack.cli("resume", "--project", PROJECT)
    stack.cli("pause", "--project", "diary")
    shared = stack.json("share", "--project", PROJECT, "--file", stack.user / "afterword-shared.jsonl")
    stack.drain()
    return expected | {"shared": sorted(each["text"] for each in shared["added"])}


@contextmanager
def interrupted(stack):
    """Meanwhile the store holds undone work, as it may at an upgrade."""
    frozen = stack.processes("index") + stack.processes("consolidate")
    for process in frozen:
        process.suspend()
    try:
        stack.hook(_session(stack).bash("make catalogue", "Printed the okapi catalogue"))
        with stack.client(PROJECT) as memory:
            memory._anywhere.post(Consolidate(dry_run=True))
        wait_for(lambda: stack.rows("SELECT 1 FROM runs, index_queue"))
        yield
    finally:
        for process in frozen:
            process.resume()


def go_on_while_stopped(stack):
    """Returns the texts that wait in the spool."""
    stack.down()
    session = _session(stack)
    stack.hook(session.prompt("Where did the quokka report go?"))
    stack.hook(session.bash("ls reports", "quokka.pdf"))
    stack.hook(b"{spooled, and no JSON")
    return ["Where did the quokka report go?", "$ ls reports\nquokka.pdf"]


def _session(stack):
    return ClaudeSession(stack.user / PROJECT, stack.user / "transcripts")


def _work(stack):
    live_one = fix_billing(_session(stack))
    live_one.hook("SessionEnd", reason="other")
    for payload in live_one.payloads:
        if payload["hook_event_name"] == "Stop":
            live_one.write()
        stack.hook(payload)
    stack.hook(b"{no JSON")
    imported = sibling(live_one)
    imported.prompt("From now on always use tabs in Makefiles.")
    imported.prompt("I always prefer short commit messages.")
    imported.tool("Read", {"file_path": f"{imported.folder}/Makefile"}, {})
    for _ in range(2):
        imported.bash("git status", "clean")
    imported.compact("The Makefile has tabs.")
    stack.cli("import", imported.write())
    turns = [said(RULE, days_ago=9), said("Rename the walrus module", "s2", 3)]
    talk = write_conversation(stack.user / "transcripts" / "talk.jsonl", turns)
    stack.cli("import", talk, "--project", PROJECT)
    stack.drain()


def _curate(stack, memory):
    memory.consolidate()
    memory.remember("Use npm for installing packages")
    memory.remember(
        "Never use npm for installing packages", expires="2099-12-31"
    )  # flagged, as it is passing
    memory.pin(memory.remember("Commits are signed").id)
    memory.remember("The staging port is 8080")
    memory.remember("The staging port is 9090")
    edited = memory.remember("Totals are in billing.py", metadata={"topic": "money"})
    memory.edit(edited.id, "Totals are in billing.py, in cents: 数据库")
    memory.remember("Ask Grace before a deploy", triggers=["bash:deploy"], guard=True)
    memory.remember("The sale ends with the century", expires="2099-12-31")
    memory.remember("Dates are written year first", scope="general")
    memory.archive(memory.remember("The old wiki is at wiki.example").id)
    orders = memory.remember("Customer orders are kept in Postgres")
    memory.observe("Ticket ACME-1234 is closed", outcome="success")
    with stack.client("journal") as other:
        other.remember("The plants are watered on Sundays")
    stack.cli("projects", "rename", "journal", "diary")
    return {
        "edited": {"id": edited.id, "earlier": edited.text},
        "by_meaning": {"id": orders.id, "query": "which database stores purchases"},
    }


def _forget(stack, memory):
    ids = memory.forget(memory.remember("The ibex host is being retired").id).ids
    return {"ids": ids + memory.forget(session="s2", project=PROJECT).ids, "words": ["ibex", "walrus"]}


def _commit(stack, memory):
    """Returns the message and the time of a commit that is forgotten."""
    checkout = Checkout(stack, PROJECT, stack.user / "ledger")
    forgotten = {"message": "Name the tapir customer", "at": 1_700_000_000}
    checkout.commit(forgotten["message"], "sums.py", at=forgotten["at"])
    checkout.git("mv", "sums.py", "ledger.py")
    checkout.commit("Rename the sums")
    agent = checkout.started()
    memory.forget(checkout.stored()[-1].record.id)
    agent.prompt("Refunds are off by a cent in ledger.py. Round half to even, because the bank does.")
    checkout.commit("Round half to even\n\nThe bank does, so refunds must.", "ledger.py", at=time.time())
    agent.bash('git commit -qam "Round half to even"')
    agent.send(agent.session.reply("Refunds in ledger.py now round half to even, because the bank does."))
    checkout.git("revert", "--no-edit", "HEAD")
    agent.end()
    return forgotten


def _use(stack, memory, useful):
    stack.drain()
    session = _session(stack)
    wait_for(lambda: stack.hook(session.hook("SessionStart", source="startup")))
    stack.settle()
    memory.rate([{"id": useful, "rating": "cited", "evidence": "quoted it"}], session=session.id)
    with serving(stack, session.folder, CLAUDE_CODE_SESSION_ID=session.id) as server:
        goal = server.call("episode", action="start", goal="Ship the refunds").split()[1].rstrip(".")
        server.call("episode", action="close", id=goal, outcome="success", summary="Shipped")
        lesson = {"text": "Refunds need the original currency", "outcome": "success"}
        server.call("synthesize", episode=goal, decision="new", **lesson)
