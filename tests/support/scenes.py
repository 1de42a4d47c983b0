"""What the tests of learning on a real stack say and do."""

from datetime import UTC, datetime, timedelta

from .claude_session import ClaudeSession

RULE = "Never deploy on Fridays."
NO_SUM = "{}:{}: TypeError: unsupported operand type(s) for +: 'float' and 'decimal.Decimal'"
ERROR_ELSEWHERE = NO_SUM.format("/srv/reports/monthly.py", 87)


def in_days(days):
    return datetime.now(UTC) + timedelta(days=days)


def said(text, session="s1", days_ago=0):
    return {"text": text, "session": session, "time": in_days(-days_ago).isoformat()}


def texts(records):
    return sorted(record.text for record in records)


def sibling(session):
    """Another session in the same folder."""
    return ClaudeSession(session.folder, session.transcript.parent)


def fix_billing(session, *, piped=False):
    error = NO_SUM.format("billing.py", 12)
    session.prompt("The billing tests are red. Can you fix them?")
    if piped:
        session.bash("pytest 2>&1 | tail -5", f"{error}\n1 failed, 3 passed in 0.3s")
    else:
        session.bash("pytest", error=f"Exit code 1\n{error}\n1 failed, 3 passed in 0.3s")
    session.edit("billing.py", "total = sum(prices)", "total = sum(map(Decimal, prices))")
    session.bash("pytest", "4 passed in 0.3s")
    session.reply("Done.")
    return session


class Learner:
    """A project whose sessions are imported and then consolidated."""

    def __init__(self, stack, project, memory):
        self.stack, self.project, self.memory = stack, project, memory

    def hears(self, *turns):
        self.stack.import_conversation(self.project, turns)
        return self.memory.consolidate()

    def watches(self, *sessions):
        self.stack.cli("import", *(session.write() for session in sessions), "--project", self.project)
        return self.memory.consolidate()

    def review(self):
        return self.stack.json("review", "--project", self.project)

    def history(self, record):
        query = "SELECT action FROM audit WHERE record = ? ORDER BY id"
        return [action for (action,) in self.stack.rows(query, record.id)]

    def quoting(self, words):
        """The project's records, in any state, that hold the words."""
        query = """SELECT r.id FROM records r JOIN projects p ON p.id = r.project
            WHERE p.name = ? AND instr(r.title || r.text, ?)"""
        return self.stack.rows(query, self.project, words)
