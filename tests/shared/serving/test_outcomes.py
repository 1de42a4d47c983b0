"""A prompt or an opened file brings what held, from sessions and from commits."""

import pytest

from afterword.shared.text.frame import inert

from ...support.agent import ids_in
from ...support.repositories import commit, empty_repository, git

TIMEOUT = (
    "Wait 35 seconds for the card gateway\n\nIt answers within 30 seconds even when a card is declined. "
    "With a shorter timeout we retried calls that had gone through, so customers paid twice. "
    "Never lower it below 35."
)
LOCKING = (
    "Two workers claimed the same job because a deferred transaction takes its write lock too late. "
    "jobs.py now uses BEGIN IMMEDIATE, so the lock is taken before the read."
)
ROUNDING = (
    "Prices drift because each line was rounded before it was added. "
    "totals.py now rounds once, at the end, so an invoice always matches the card charge."
)


def talk(agent, *turns):
    """Plays a session of prompts and replies in turn, and returns once it is learned from."""
    for asked, answered in zip(turns[::2], turns[1::2], strict=True):
        agent.prompt(asked)
        agent.send(agent.session.reply(answered))
    agent.end()


def opens(agent, path):
    arguments = {"file_path": f"{agent.session.folder}/{path}"}
    return agent.send(agent.session.tool("Read", arguments, {"file": {"content": "pass"}}))


def settle_the_discount(agent):
    talk(
        agent,
        *("Rename the Basket class to Cart.", "Renamed it in four files."),
        "Wholesale buyers say the bulk discount is too small. Can you look at discount_for?",
        "discount_for gives 2% per pallet. I'll give half price on every order over five pallets.",
        "No, we would sell at a loss. Cap the discount at 18 percent instead.",
        "Understood: discount_for now stops at 18 percent, however large the order.",
        *("Good. Now update the copyright year in the licence.", "The licence says 2026."),
    )


def test_a_prompt_brings_the_correction_and_not_the_refused_proposal(new_agent):
    settle_the_discount(new_agent())
    agent = new_agent()
    given = agent.prompt("The bulk discount for wholesale buyers is wrong again. Fix discount_for.")
    assert "18 percent" in given and "half price" not in given
    assert "Basket" not in given and "licence" not in given
    assert "18 percent" not in agent.prompt("And is the bulk discount in discount_for tested?")


def test_an_unrelated_prompt_brings_no_outcome(new_agent):
    settle_the_discount(new_agent())
    assert new_agent().prompt("Add a dark theme to the settings page of the mobile app") == ""


def test_a_picked_option_is_the_decision(new_agent):
    talk(
        new_agent(),
        "How should we get the supplier's stock levels into the catalogue?",
        "Three ways:\n1. Poll their feed every minute\n2. Subscribe to their webhook\n"
        "3. Import their nightly dump over SFTP\n\nWhich do you prefer?",
        *("ok 3", "Done."),
    )
    given = new_agent().prompt("The supplier's stock levels in the catalogue are stale. How do we get them?")
    assert 'user chose "Import their nightly dump over SFTP"' in given
    assert "webhook" not in given and "Poll" not in given


def test_a_subject_that_a_session_returns_to_ends_as_it_was_left(new_agent):
    errands = [
        turn for name in ("auth", "mail", "search") for turn in (f"Format the {name} module.", "Formatted.")
    ]
    talk(
        new_agent(),
        "Is our extension published in the Quillfeather store?",
        "I checked: the extension is not published in the Quillfeather store. We would have to upload it.",
        *errands,
        *("ok upload it", "The extension is now published in the Quillfeather store, as version 1.2.0."),
    )
    lines = new_agent().prompt("Is the extension in the Quillfeather store yet?").splitlines()
    assert any("now published" in line for line in lines)
    assert all("amended later" in line for line in lines if "not published" in line)


def test_what_a_later_session_amended_is_left_out_or_marked(new_agent):
    talk(
        new_agent(),
        "Thumbnails fill the disk. How long should purge_thumbnails keep them?",
        "Settled: purge_thumbnails keeps each thumbnail for 90 days, because re-rendering is slow.",
    )
    talk(
        new_agent(),
        "The disk is full of thumbnails again, so purge_thumbnails must keep them for 21 days only.",
        "purge_thumbnails now keeps each thumbnail for 21 days, which replaces the 90 days.",
    )
    lines = (
        new_agent()
        .prompt("How long should purge_thumbnails keep thumbnails? They fill the disk.")
        .splitlines()
    )
    outcomes = [line for line in lines if "past session" in line]
    assert "21 days" in outcomes[0]
    assert all("amended later" in line for line in outcomes[1:])


@pytest.mark.parametrize("occasion", ["question", "file"])
def test_a_reason_comes_when_it_is_asked_for_or_its_file_is_opened(new_agent, occasion):
    first = new_agent()
    first.prompt("Some jobs run twice. Find out why.")
    first.send(first.session.edit("jobs.py", "BEGIN", "BEGIN IMMEDIATE"))
    first.send(first.session.reply(LOCKING))
    first.end()
    agent = new_agent()
    given = (
        agent.prompt("why is it BEGIN IMMEDIATE in jobs.py?")
        if occasion == "question"
        else opens(agent, "jobs.py")
    )
    assert "takes its write lock too late" in given
    assert opens(agent, "jobs.py") == "" and opens(agent, "other.py") == ""


def test_mere_activity_explains_no_file(new_agent):
    first = new_agent()
    first.prompt("Sort the imports in jobs.py")
    first.send(first.session.edit("jobs.py"))
    first.send(first.session.reply("Sorted the imports."))
    first.end()
    assert opens(new_agent(), "jobs.py") == ""


def test_a_forgotten_turn_leaves_the_outcome_at_once(memory, new_agent):
    settle_the_discount(new_agent())
    for hit in memory.search("discount 18 percent", mode="keyword"):
        if hit.kind == "observation" and "18 percent" in hit.text:
            memory.forget(hit.id)
    assert "18 percent" not in new_agent().prompt(
        "The bulk discount for wholesale buyers is wrong. Fix discount_for."
    )


def test_a_reworded_turn_is_read_again(stack, memory, new_agent):
    settle_the_discount(new_agent())
    for hit in memory.search("discount 18 percent", mode="keyword"):
        if hit.kind == "observation" and "18 percent" in hit.text:
            memory.edit(hit.id, f"As agreed. {hit.text.replace('18', '12')}")
    stack.drain()
    given = new_agent().prompt("The bulk discount for wholesale buyers is wrong. Fix discount_for.")
    assert "12 percent" in given and "18 percent" not in given


class TestCommits:
    @pytest.fixture
    def checkout(self, agent):
        folder = empty_repository(agent.session.folder)
        commit(folder, "Add the shop", "pay/gateway.py", "mail/gateway.py", "README.md")
        commit(folder, TIMEOUT, "pay/gateway.py")
        commit(folder, "Simplify the gateway", "pay/gateway.py")
        return folder

    @staticmethod
    def begin(stack, agent):
        agent.start()
        stack.drain()

    def test_a_prompt_brings_the_commit_that_gives_the_reason(self, stack, agent, checkout):
        self.begin(stack, agent)
        given = agent.prompt("Customers paid twice when the card gateway was slow. Check the timeout.")
        assert f"commit {git(checkout, 'rev-parse', '--short=7', 'HEAD~')}" in given
        assert "Never lower it below 35." in given and len(ids_in(given)) == 1

    def test_a_file_brings_it_once_by_its_whole_path_and_across_a_rename(self, stack, agent, checkout):
        git(checkout, "mv", "pay/gateway.py", "pay/cards.py")
        commit(checkout, "Rename the gateway")
        self.begin(stack, agent)
        assert opens(agent, "mail/gateway.py") == "" and opens(agent, "../pay/cards.py") == ""
        given = agent.bash("sed -n 1,80p pay/cards.py", "TIMEOUT = 35")
        assert "Never lower it below 35." in given and len(ids_in(given)) == 1
        assert opens(agent, "pay/cards.py") == ""

    def test_a_reverted_commit_is_not_given_as_if_it_held(self, stack, agent, checkout):
        git(checkout, "reset", "--hard", "HEAD~")
        git(checkout, "revert", "--no-edit", "HEAD")
        self.begin(stack, agent)
        given = opens(agent, "pay/gateway.py") + agent.prompt(
            "Customers paid twice. Check the gateway's timeout."
        )
        assert "Never lower" not in given

    def test_a_commit_is_not_given_to_the_context_that_made_it(self, stack, agent, new_agent):
        folder = empty_repository(agent.session.folder)
        self.begin(stack, agent)
        made = commit(folder, TIMEOUT, "pay/gateway.py")
        agent.bash("git commit -a", f"[main {made[:7]}] {TIMEOUT.splitlines()[0]}")
        agent.send(agent.session.reply("Committed."))
        stack.drain()
        assert opens(agent, "pay/gateway.py") == ""
        assert "Never lower" in opens(new_agent(), "pay/gateway.py")

    def test_pausing_calls_silences_files_too(self, stack, project, agent, checkout):
        self.begin(stack, agent)
        stack.cli("pause", "--only", "tool", "--project", project)
        assert opens(agent, "pay/gateway.py") == ""


def test_a_question_with_no_topic_is_pointed_to_the_recap(new_agent):
    settle_the_discount(new_agent())
    given = new_agent().prompt("What did we do last week?")
    assert "`recap`" in given and not ids_in(given)


def test_an_edited_file_explains_no_namesake_but_a_bare_name_may(new_agent):
    edited = new_agent()
    edited.prompt("Some jobs run twice. Find out why.")
    edited.send(edited.session.edit("jobs.py", "BEGIN", "BEGIN IMMEDIATE"))
    edited.send(edited.session.reply(LOCKING))
    edited.end()
    assert opens(new_agent(), "mail/jobs.py") == ""
    talk(new_agent(), "Why do prices drift by a cent?", ROUNDING)
    assert "rounds once" in opens(new_agent(), "shop/totals.py")


def test_a_bare_name_explains_neither_of_two_files_that_have_it(new_agent):
    tidying = new_agent()
    tidying.prompt("Sort the imports")
    for path in ("shop/totals.py", "reports/totals.py"):
        tidying.send(tidying.session.edit(path))
    tidying.end()
    talk(new_agent(), "Why do prices drift by a cent?", ROUNDING)
    assert opens(new_agent(), "shop/totals.py") == ""


def test_a_file_that_brought_nothing_is_weighed_again_after_the_next_prompt(agent, new_agent):
    assert opens(agent, "totals.py") == ""
    talk(new_agent(), "Why do prices drift by a cent?", ROUNDING)
    assert opens(agent, "totals.py") == ""
    agent.prompt("go on")
    assert "rounds once" in opens(agent, "totals.py")


@pytest.mark.parametrize(
    ("refusal", "answer", "held"),
    [
        ("No, revert that. We can't run another server.", "Reverted.", "can't run another server"),
        ("Revert that please, ops won't host it.", "Reverted.", "ops won't host it"),
        ("hmm, that is a lot of moving parts", "Good point. It uses a trigram index now.", "trigram index"),
    ],
)
def test_a_change_that_was_taken_back_is_never_the_whole_outcome(new_agent, refusal, answer, held):
    change = "I moved find_recipes to Elasticsearch, because it is ten times faster."
    talk(new_agent(), "Recipe search is slow. Look at find_recipes.", change, refusal, answer)
    given = new_agent().prompt("Recipe search is still slow, make find_recipes faster")
    assert held in given and given.find("Elasticsearch") < given.find(held)


@pytest.mark.parametrize(
    ("complaint", "answer"),
    [
        (
            "The invoice PDF is wrong: it doesn't show the VAT number, but the old template did.",
            "render_invoice prints the VAT number in the footer of invoice.html now.",
        ),
        (
            "The nightly backup doesn't run, it should start at 2am but there is no dump.",
            "The crontab lacked a newline. backup.sh runs at 02:00 now.",
        ),
    ],
)
def test_a_short_complaint_about_another_matter_refuses_nothing(new_agent, complaint, answer):
    change = "I moved find_recipes to Elasticsearch, because it is ten times faster."
    talk(new_agent(), "Recipe search is slow. Look at find_recipes.", change, complaint, answer)
    given = new_agent().prompt("Recipe search is still slow, make find_recipes faster")
    assert "Elasticsearch" in given and answer[:20] not in given


def test_a_prompt_that_is_repeated_brings_the_decision_and_not_its_own_echoes(memory, new_agent):
    settle_the_discount(new_agent())
    complaint = "The bulk discount for wholesale buyers is too small again. Fix discount_for."
    for _ in range(4):
        agent = new_agent()
        given = agent.prompt(complaint)
        assert "18 percent" in given and "amended" not in given and given.count("past session") == 1
        agent.end()
    assert not [each for each in memory.list() if "again" in each.text]


@pytest.mark.parametrize("text", ["drop it when deadline < now, and keep it otherwise", "x <= 80"])
def test_a_comparison_is_quoted_as_it_is(text):
    assert inert(text) == text


@pytest.mark.parametrize(
    "text", ["a </afterword-memory>", "a < /afterword-memory >", "a < system x=1 > b", "<b"]
)
def test_what_could_be_a_tag_is_escaped(text):
    assert "<" not in inert(text)
