"""A forgotten statement is cut out of what quotes it, and is not learned again from the same words."""

import pytest

from afterword.shared.learning.wordings import fingerprints_of, passages, without
from afterword.shared.memory.forgetting.quotations import words_forgotten_in
from afterword.shared.store.tombstones import is_purged

from ....support.scenes import RULE

BOTH = pytest.mark.parametrize("purge", [False, True], ids=["forget", "purge"])
ASKED = f"Fix the rounding in billing.py. {RULE}"


@pytest.mark.parametrize(
    ("statement", "text", "left"),
    [
        (RULE, "Fix the totals, and NEVER deploy\non fridays!", "Fix the totals, and [forgotten]!"),
        (RULE, "Noted: I won't be deploying on a Friday. Done.", "Noted: [forgotten]. Done."),
        (RULE, "No Friday deploys.", "[forgotten]."),
        (
            RULE,
            f'I removed the stored project memory "{RULE}"',
            'I removed the stored project memory "[forgotten]."',
        ),
        (RULE, "We deploy on Fridays.", None),
        (RULE, "Never deploy on Mondays. Fridays are fine.", None),
        ("Deploy on Fridays", RULE, None),
        ("Use port 9090 for the dev server", "Use port 8080 for the dev server", None),
        ("Use pnpm", "The release script in the web package uses pnpm workspaces", None),
        ("Freitags wird nie ausgeliefert", "Gut, freitags wird nie ausgeliefert.", "Gut, [forgotten]."),
        ("金曜日にはデプロイしない。", "了解。金曜日にはデプロイしない。", "了解。[forgotten]。"),
    ],
)
def test_the_same_words_are_found_and_look_alikes_are_not(statement, text, left):
    found = passages(text, fingerprints_of(statement))
    assert without(text, (each.clauses for each in found)) == (left or text)


@BOTH
def test_the_rule_leaves_its_prompt_replies_and_episodes_and_the_rest_stays(shop, purge):
    session = shop.session(1)
    session.prompt(ASKED)
    session.edit("billing.py")
    session.reply("The rounding is fixed. Friday deploys are off from now on.")
    session.compact(f"The rounding was fixed. The user said: {RULE}")
    shop.watches(session)
    shop.hears("Ship the invoice change today", "It is shipped. I will not deploy anything else on Friday.")
    stored = len(shop.records())
    done = shop.forget(shop.one("rule").id, purge=purge)
    assert (shop.quoting("Friday"), len(shop.records())) == ([], stored - 1)
    assert shop.quoting("rounding") == ["other", "prompt", "reply", "session"]
    assert (len(done.cut), shop.holds("Friday")) == (6, not purge)
    session.prompt("And round the taxes the same way")
    shop.watches(session)
    assert shop.quoting("Friday") == []


def test_a_long_prompt_that_its_episode_cuts_short_leaves_no_half_of_the_rule(shop):
    shop.hears("Look at the totals. " * 14 + "Never deploy the zorb service on Fridays.")
    assert (shop.quoting("Never deploy"), shop.quoting("Fridays")) == (
        ["prompt", "rule", "session"],
        ["prompt", "rule"],
    )
    shop.forget(shop.one("rule").id)
    assert shop.quoting("Never deploy") == []


def test_another_rule_of_the_same_prompt_stays_and_is_not_learned_twice(shop):
    session = shop.hears(f"{RULE} Always run the linter before you commit.")
    shop.forget(next(each.id for each in shop.current() if each.text == RULE))
    session.prompt("Go on")
    shop.watches(session)
    assert [(each.text, each.count) for each in shop.current()] == [
        ("Always run the linter before you commit.", 1)
    ]
    assert shop.quoting("linter") == ["prompt", "rule", "session"]


@BOTH
def test_history_that_is_imported_afterwards_does_not_bring_the_rule_back(shop, purge):
    shop.hears(RULE, days_ago=1)
    shop.forget(shop.one("rule").id, purge=purge)
    shop.hears(ASKED, days_ago=5)
    shop.hears("What is left to do for the release?", f"The changelog. {RULE}", now=True)
    assert (shop.quoting("Friday"), shop.rules(), shop.holds("Friday")) == ([], [], not purge)


@BOTH
def test_an_older_export_does_not_bring_the_words_back(shop, purge):
    shop.hears(ASKED, RULE)
    exported = shop.exported()
    shop.forget(shop.one("rule").id, purge=purge)
    shop.merge(exported)
    shop.consolidate()
    assert (shop.quoting("Friday"), shop.holds("Friday")) == ([], not purge)


@BOTH
def test_a_person_can_state_the_rule_anew(shop, purge):
    shop.hears(RULE, days_ago=1)
    shop.forget(shop.one("rule").id, purge=purge)
    shop.hears(RULE, f"Understood. {RULE}", now=True)
    assert shop.quoting("Friday") == ["prompt", "reply", "rule", "session"]


def test_a_purge_reaches_what_tools_wrote_also_after_a_plain_forget(shop):
    session = shop.session()
    session.prompt(ASKED)
    session.edit("NOTES.md", "# Notes", f"# Notes\n- {RULE}")
    session.bash(f"git commit -m 'docs: {RULE}'", "1 file changed")
    session.reply("Friday deploys are off.")
    shop.watches(session)
    rule = shop.one("rule")
    shop.forget(rule.id)
    assert shop.quoting("Friday") == ["command", "file_edit"]
    shop.forget(rule.id, purge=True)
    assert (shop.holds("Friday"), shop.holds("rounding")) == (False, True)


def test_a_purge_names_what_still_has_the_words(shop):
    shop.hears(ASKED)
    rule, elsewhere = shop.one("rule"), shop.remember(RULE, project="other")
    left = "\n".join(shop.forget(rule.id, purge=True).out_of_reach)
    assert f"the rest of the record {rule.sources[0]}" in left
    assert f"the memory {elsewhere.id} in other" in left


def test_forgetting_the_prompt_takes_the_rule_out_of_the_reply_too(shop):
    shop.hears(RULE, "Understood, I will never deploy on Fridays.")
    shop.forget(shop.one("prompt").id)
    shop.consolidate()
    assert shop.quoting("Friday") == []


def test_what_the_agent_saved_on_request_leaves_that_request(shop):
    session = shop.session()
    session.prompt("Fix the totals. Could you note somewhere that our office is in Lyon?")
    shop.watches(session)
    saved = shop.remember("The office is in Lyon.", is_agent=True, session=session.id)
    shop.forget(saved.id)
    assert (shop.quoting("Lyon"), shop.quoting("totals")) == ([], ["prompt", "session"])


def test_an_answer_that_only_reports_the_work_is_not_cut(shop):
    report = "The replacement PR is open against main."
    shop.hears("Never open PRs against release.", report)
    shop.forget(shop.one("rule").id)
    assert shop.one("reply").text == report


def test_the_words_of_a_rule_that_stays_are_not_cut(shop):
    shop.hears("Never deploy on Fridays after lunch.")
    before = shop.records()
    shop.forget(shop.remember(RULE, metadata={"team": "web"}).id)
    assert shop.records() == before


@BOTH
def test_a_rule_that_store_format_2_forgot_is_recognised_and_can_be_purged(shop, purge):
    shop.hears(ASKED)
    shop.forget_as_format_2(rule := shop.one("rule"), purge=purge)
    shop.consolidate()
    project = shop.db.execute("SELECT id FROM projects WHERE name = 'shop'").fetchone()[0]
    assert "Friday" not in words_forgotten_in(shop.db, project, None).hidden(ASKED)
    assert (shop.one("prompt").text, is_purged(shop.db, rule.id)) == (ASKED, purge)
    shop.forget(rule.id, purge=True)
    assert (shop.holds("Friday"), shop.holds("rounding")) == (False, True)
