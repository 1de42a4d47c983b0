import pytest

from afterword.shared.learning.reach import is_personal_habit, says_everywhere


@pytest.mark.parametrize(
    "text",
    [
        "never put Co-Authored-By in my commits, in any repo",
        "In every repo, use conventional commits",
        "in all my projects I want short answers",
        "Across all of my repositories: never force push",
        "no emoji in any project I work on",
        "Globally, always answer in German",
        "remember this globally: no emoji",
        "never amend commits, no matter which repo",
        "always sign commits, not just in this repo",
        "That goes for every project.",
    ],
)
def test_these_hold_everywhere(text):
    assert says_everywhere(text)


@pytest.mark.parametrize(
    "text",
    [
        "run the linter in every repo in this monorepo",
        "In this workspace, always enable strict mode in all projects",
        "never use global variables",
        "never install packages globally",
        "the logger is registered globally",
        "put a licence in every project folder",
        "prices are integer cents everywhere",
        "always show the owner for every project in the list",
        "use tabs, but not in every repo",
        "do you do that in every repo?",
    ],
)
def test_these_do_not(text):
    assert not says_everywhere(text)


@pytest.mark.parametrize(
    ("text", "is_habit"),
    [
        ("stop adding emoji", True),
        ("Never add Co-Authored-By to commits", True),
        ("always answer in German", True),
        ("keep your replies short", True),
        ("don't push without asking", True),
        ("always run the tests before committing", True),
        ("I prefer tabs", True),
        ("commit and push", False),
        ("always use pnpm", False),
        ("Never deploy on Fridays", False),
        ("we never force push here", False),
        ("always ask before touching src/billing", False),
        ("always ask Priya before a release", False),
        ("never cache api responses", False),
        ("don't ask questions for now", False),
    ],
)
def test_a_habit_is_about_the_person_and_names_nothing_of_a_project(text, is_habit):
    assert is_personal_habit(text) is is_habit
