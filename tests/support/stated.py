"""Storing a statement in a stack, whatever the detector makes of it."""

import time
from contextlib import closing

from afterword.config.settings import Settings
from afterword.shared.learning.judge import Statement
from afterword.shared.memory.reconciling import reconcile
from afterword.shared.memory.stating import add_statement
from afterword.shared.model.verdict import Verdict
from afterword.shared.store.database import open_database, transaction
from afterword.shared.store.records import get_record, get_stored


def state(stack, agent, text, *, score=None, kind="rule", turn=None, by_agent=False):
    """Says it in a session that stays open, and returns the memory's id. With a score it is a candidate."""
    if by_agent:
        agent.send(agent.session.reply(text))
    else:
        agent.prompt(turn or text)
    stack.drain()
    [(said,)] = stack.rows(
        "SELECT id FROM records WHERE kind = 'observation' AND text = ? ORDER BY seq DESC LIMIT 1",
        turn or text,
    )
    verdict = Verdict(
        remember=score is None, kind=kind, score=1.0 if score is None else score, borderline=False
    )
    with closing(open_database(stack.home.database)) as db, transaction(db):
        scope, statement = get_stored(db, said).project, Statement(text, text, verdict)
        record_id = add_statement(db, scope, get_record(db, said), statement, "stated")
        reconcile(db, record_id, {}, Settings().restatement_similarity, time.time())
    stack.drain()
    return record_id
