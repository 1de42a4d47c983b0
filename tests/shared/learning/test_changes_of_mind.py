"""What the wording of a later sentence does to an earlier statement."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from afterword.shared.learning.novelty import (
    Relation,
    announces_change,
    change_to,
    only_retracts,
    relate,
    retraction_in,
)

MOCKS, MYPY = "dont mock the db in tests", "always run mypy before committing"


def effect(old, sentence):
    return change_to(sentence, old) if announces_change(sentence) else None


@pytest.mark.parametrize(
    ("old", "sentence"),
    [
        ("no, use uv not pip", "actually scrap uv, we are back on pip"),
        ("use winston for logging", "from now on use pino for logging"),
        ("use yarn", "ditch yarn, we're going back to npm"),
        ("always use jest for tests", "we switched to vitest"),
        ("we use pnpm here", "I changed my mind, use bun"),
        ("we use black for formatting", "we use ruff for formatting now"),
        ("staging db is on port 5433", "staging db moved to port 6543"),
        ("Remember that the dev server runs on port 3000", "fyi the dev server is on port 4000 now"),
        ("line length is 100 from now on", "line length is now 120"),
        ("the api base url is https://a.example/v1", "the api base url changed to https://b.example/v1"),
        ("the default branch is master", "we renamed the default branch to main"),
        ("Never deploy on Fridays", "ok you can deploy on fridays now"),
        ("never use default exports", "default exports are fine now"),
        ("no inline styles", "inline styles are allowed now"),
        ("never touch src/generated, its overwritten by codegen", "you can touch src/generated now"),
        ("never push without asking", "you can push without asking from now on"),
        (MYPY, "no need to run mypy anymore, ci does it"),
        (MYPY, "you no longer need to run mypy before committing"),
        (MYPY, "you don't have to run mypy before commits anymore"),
        ("always squash commits", "we don't squash commits anymore"),
    ],
)
def test_an_announced_change_replaces(old, sentence):
    assert effect(old, sentence) is Relation.SUPERSEDES


@pytest.mark.parametrize(
    ("old", "sentence"),
    [
        (MOCKS, "you can mock the db in unit tests now"),
        (MOCKS, "mocking the db is fine in unit tests now"),
        ("no console.log", "console.log is ok in scripts now"),
        ("never force push", "you may force push on feature branches from now on"),
        ("never push to main", "you can push to main now, but only for docs"),
        ("never push to main, and always rebase your branch", "you can push to main now"),
    ],
)
def test_a_narrower_permission_qualifies(old, sentence):
    assert effect(old, sentence) is Relation.QUALIFIES


@pytest.mark.parametrize(
    ("old", "sentence"),
    [
        ("always run npm test before pushing", "use pnpm instead of npm from now on"),
        ("always run flake8 before committing", "we switched from flake8 to ruff"),
        ("always run tests before pushing", "from now on run lint before pushing"),
        ("always add docstrings to public functions", "going forward add type hints to public functions"),
        ("always use hooks in components", "from now on use named exports in components"),
        ("always update the changelog after a release", "from now on update the docs after a release"),
        ("always write tests for new code", "from now on write docs for new code"),
        ("Use npm, and lint the code before every commit", "we switched to pnpm"),
        ("On 2026-03-02 the benchmark scored 71.2", "On 2026-03-09 the benchmark scored 74.8"),
        ("On March 2 the build took 9 minutes", "On March 9 the build took 4 minutes"),
        ("dont commit until I say so", "ok you can commit now"),
        ("never push without asking", "you can push now"),
        ("never merge to main", "you can merge it to main now"),
        ("never run migrations in production", "you can run migrations now"),
        ("dont mock the db in integration tests", "you can mock the db in unit tests now"),
        ("don't run the build", "the build is ok now"),
        ("don't run integration tests", "integration tests are fine now"),
        ("never deploy on Fridays", "can we deploy on Fridays now?"),
        ("never edit the main checkout, use the worktree", "you edited the main checkout, not the worktree"),
        ("always update the changelog", "you didn't update the changelog"),
        ("never open draft PRs", "open a PR"),
        ("review the diff for breaking changes", "don't introduce breaking changes"),
    ],
)
def test_the_older_statement_stays(old, sentence):
    assert relate(sentence, old, 0.9) in (Relation.UNRELATED, Relation.UNSURE)


@pytest.mark.parametrize(
    ("old", "sentence"),
    [
        ("use pnpm", "now use npm"),
        ("always update the changelog", "actually no need to update the changelog"),
        ("always run pytest", "actually no need to run pytest"),
        ("use pnpm", "we're back on npm for today"),
        ("always run the tests", "the tests don't run anymore"),
        ("Caching is enabled in development", "caching is disabled now"),
        ("never deploy on Fridays", "you can deploy on Fridays for now"),
    ],
)
def test_an_errand_a_bug_report_or_a_passing_exception_announces_nothing(old, sentence):
    assert effect(old, sentence) is None


@pytest.mark.parametrize(
    ("sentence", "about"),
    [
        ("Forget that rule.", ""),
        ("actually, scratch that", ""),
        ("that's fine now", ""),
        ("that rule no longer applies", ""),
        ("please disregard what I just said", ""),
        ("forget the thing about running mypy before commits, ci does it", "running mypy before commits"),
        ("ok you can drop the mypy rule now", "mypy"),
        ("Ignore what I said about tabs.", "tabs"),
        ("the rule about Fridays doesn't apply anymore", "Fridays"),
        ("never mind the Friday deploy thing", "Friday deploy"),
    ],
)
def test_a_retraction_says_what_it_is_about(sentence, about):
    assert (retraction_in(sentence).about, only_retracts(sentence)) == (about, True)


@pytest.mark.parametrize(
    "sentence",
    [
        "don't forget the rule about mypy",
        "never forget that rule",
        "did you forget the rule about mypy?",
        "why do you ignore that rule",
        "remove the no-console rule from eslint",
        "turn the ruff checks on, remove the old rule",
        "that job is mine, so ignore that one",
        "remove the thing about mypy",
        "you always forget the thing about mypy",
    ],
)
def test_a_reminder_or_an_edit_is_no_retraction(sentence):
    assert retraction_in(sentence) is None


def test_a_retraction_with_a_new_instruction_is_more_than_that():
    assert not only_retracts("forget the mypy rule, from now on use pyright")


_WORDS = "forget that the rule about you can now is fine no need to anymore we scrap , ? not on back"


@given(*[st.text(max_size=30) | st.lists(st.sampled_from(_WORDS.split()), max_size=8).map(" ".join)] * 2)
def test_any_two_texts_can_be_read(old, sentence):
    assert change_to(sentence, old) in (None, Relation.SUPERSEDES, Relation.QUALIFIES)
