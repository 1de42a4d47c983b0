"""A real store that imports, learns and is written to, with no stack around it. Wording alone decides."""

import json
import time
from contextlib import nullcontext

from afterword.config.settings import Settings
from afterword.shared.consolidation import steps
from afterword.shared.consolidation.context import Consolidation
from afterword.shared.learning.judge import Statement
from afterword.shared.learning.judge.trained import wording_judge
from afterword.shared.memory.forgetting.purged_copies import PURGES_KEY
from afterword.shared.memory.lifecycle import BY_USER
from afterword.shared.memory.reconciling import reconcile
from afterword.shared.memory.stating import add_statement
from afterword.shared.model.identity import digest
from afterword.shared.model.location import named
from afterword.shared.model.verdict import Verdict
from afterword.shared.portable.exporting import Selection, export_lines
from afterword.shared.protocol.changes import Forget, Remember
from afterword.shared.protocol.merging import Merge
from afterword.shared.protocol.messages import validated
from afterword.shared.scrub import Scrubber
from afterword.shared.store.audit import audit
from afterword.shared.store.database import transaction
from afterword.shared.store.identities import claim
from afterword.shared.store.records import delete_record, get_record, get_stored
from afterword.shared.store.tombstones import bury

from .claude_session import ClaudeSession
from .store import Store

PROJECT = "shop"


class Workbench(Store):
    def __init__(self, folder):
        super().__init__(folder / "afterword.db")
        self.folder = folder

    def remember(self, text, *, project=PROJECT, is_agent=False, session=None, **fields):
        request = Remember(text=text, **fields)
        return self.write(request, location=named(project), is_agent=is_agent, session=session)

    def forget(self, id=None, *, author=None, is_agent=False, **fields):
        return self.write(Forget(id=id, **fields), author=author, is_agent=is_agent)

    def forget_as_format_2(self, record, *, purge=False, writes=1):
        """That format left an audit entry for a memory, a grave, and a row for each write that named it."""
        [project] = self.db.execute("SELECT project FROM records WHERE id = ?", (record.id,)).fetchone()
        if record.kind == "memory":
            audit(self.db, record.id, "purged" if purge else "forgotten", BY_USER)
        delete_record(self.db, record.id)
        bury(self.db, record.id, project)
        for write in range(writes):
            claim(self.db, digest(record.id, write), 0, record.id)
        self.db.execute("DELETE FROM meta WHERE key = 'fingerprints_recovered'")

    def exported(self):
        return [json.loads(line) for line in export_lines(self.db, Selection(), Scrubber())][1:-1]

    def merge(self, entries, cause="imported"):
        return self.write(validated(Merge, {"entries": entries, "cause": cause}))

    def session(self, days_ago=0):
        """A session that took place some minutes ago, or else so many days ago."""
        session = ClaudeSession(self.folder)
        session.follow_the_clock(behind=600 + days_ago * 86_400)
        return session

    def hears(self, prompt, reply=None, *, days_ago=0, now=False):
        session = self.session(days_ago)
        if now:
            session.follow_the_clock(behind=-0.01)
        session.prompt(prompt)
        if reply:
            session.reply(reply)
        self.watches(session)
        time.sleep(0.01 if now else 0)
        return session

    def states(self, text, *, score=None, days_ago=0, project=PROJECT, kind="rule", session=None):
        """Stores a typed statement whatever the detector makes of it: a candidate, if it has a score."""
        session = session or self.session(days_ago)
        session.prompt(text)
        self.import_file(session.write(), project)
        turn = [each for each in self.records() if each.session == session.id and each.type == "prompt"][-1]
        verdict = Verdict(remember=score is None, kind=kind, score=score or 1.0, borderline=False)
        with transaction(self.db):
            scope = self.stored(turn).project
            record_id = add_statement(self.db, scope, turn, Statement(text, text, verdict), "stated")
            reconcile(self.db, record_id, {}, Settings().restatement_similarity, time.time())
        return get_record(self.db, record_id)

    def stored(self, record):
        return get_stored(self.db, record.id)

    def watches(self, *sessions, project=PROJECT):
        for session in sessions:
            self.import_file(session.write(), project)
        return self.consolidate()

    def consolidate(self):
        def fail(error):
            raise error

        run = Consolidation(
            db=self.db,
            settings=Settings(),
            judge=wording_judge(),
            embedder=None,
            progress=lambda: None,
            on_fault=fail,
            attempt=lambda _: nullcontext(0),
        )
        steps.consolidate(run, None)
        return run.done

    def show(self, record):
        return get_record(self.db, record.id)

    def current(self):
        return [each for each in self.records() if each.kind == "memory" and each.state == "current"]

    def rules(self):
        return [each.text for each in self.current()]

    def one(self, type_):
        [record] = [each for each in self.records() if each.type == type_ and each.state == "current"]
        return record

    def quoting(self, words):
        """The types of the records whose present wording holds the words."""
        return sorted(
            each.type for each in self.records() if words.lower() in (each.title + each.text).lower()
        )

    def holds(self, words):
        """Whether any row of any table has the words, but for the note that the index worker erases."""
        rows = (row for row in self.db.iterdump() if f"VALUES('{PURGES_KEY}'" not in row)
        return words.lower() in "\n".join(rows).lower()
