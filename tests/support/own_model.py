"""A stand-in for the user's own model, and turns that wait for it."""

import json
from contextlib import closing

from afterword.shared.learning.judge import Statement
from afterword.shared.memory.stating import add_statement
from afterword.shared.model.verdict import Verdict
from afterword.shared.store.database import open_database, transaction
from afterword.shared.store.records import get_record, get_stored
from afterword.shared.store.refining import unconfirmed_from

SUMMARY = "The person wanted the totals mended, and the agent mended them."


def answering(wordings=None, summary=SUMMARY):
    """A model that words each turn which holds a key of `wordings`, and finds nothing in the others.

    A value is the wording, or else the wording and some words of the rule that it updates.
    """

    def statement(value, rules):
        text, *old = [value] if isinstance(value, str) else value
        named = (rule["id"] for rule in rules if old and old[0] in rule["text"])
        return {"text": text, "updates": next(named, None)}

    def chat(data):
        shown = json.loads(data)
        answer = {each["id"]: summary for each in shown.get("episodes", [])}
        for turn in shown.get("turns", []):
            found = [value for words, value in (wordings or {}).items() if words in turn["person"]]
            answer[turn["id"]] = [statement(value, shown.get("rules", [])) for value in found]
        return f"Here it is:\n```json\n{json.dumps(answer)}\n```"

    return chat


def nominate(stack, project, *words):
    """Gives a statement to each prompt that holds any of the words, whatever the detector says."""
    turns = [each for each in stack.observations(project) if each.type == "prompt"]
    with closing(open_database(stack.home.database)) as db, transaction(db):
        for turn, said in ((turn, said) for turn in turns for said in words if said in turn.text):
            if not unconfirmed_from(db, turn.id):
                verdict = Verdict(remember=False, kind="rule", score=0.4, borderline=True)
                scope = get_stored(db, turn.id).project
                add_statement(db, scope, get_record(db, turn.id), Statement(said, said, verdict), "stated")


def configure(stack, **settings):
    stack.home.create()
    stack.home.settings_file.write_text(
        "".join(f"{name} = {json.dumps(v)}\n" for name, v in settings.items())
    )
