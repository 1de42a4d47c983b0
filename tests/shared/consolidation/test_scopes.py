"""What goes to `general`, by itself and on request, and what never does."""

import pytest

from afterword.client import InvalidInput
from afterword.shared.model.location import named
from afterword.shared.protocol.changes import Edit, Remember

EVERYWHERE = "never put Co-Authored-By in my commits, in any repo"
HABIT = "never add emoji to commit messages"


def places(shop):
    return sorted((each.project, each.text) for each in shop.current())


def told_in(shop, text, *projects, score=None):
    for days_ago, project in enumerate(reversed(projects), 1):
        shop.states(text, project=project, score=score, days_ago=days_ago)
    shop.consolidate()


def move(shop, memory, scope, project="shop", **caller):
    return shop.write(Edit(id=memory.id, scope=scope), location=named(project), **caller)


def test_what_is_said_of_every_repository_goes_to_general(shop):
    shop.hears(EVERYWHERE)
    assert places(shop) == [("general", EVERYWHERE)]


def test_a_sentence_that_only_widens_a_rule_moves_that_rule(shop):
    session = shop.session()
    shop.states("Never deploy on Fridays", session=session)
    session.prompt("That goes for all my projects.")
    shop.watches(session)
    assert places(shop) == [("general", "Never deploy on Fridays")]


def test_an_errand_for_every_repository_stays_a_candidate_here(shop):
    errand = shop.states("bump the version in all my repos", score=0.3)
    shop.consolidate()
    assert (shop.show(errand).project, shop.show(errand).state) == ("shop", "candidate")


@pytest.mark.parametrize("score", [None, 0.3])
def test_a_habit_that_is_told_in_several_projects_becomes_one_general_memory(shop, score):
    told_in(shop, HABIT, "shop", "blog", score=score)
    told_in(shop, HABIT, "wiki", score=score)
    assert [(each.project, each.text, each.count) for each in shop.current()] == [("general", HABIT, 3)]


@pytest.mark.parametrize(
    "text", ["Always use pnpm", "Never deploy on Fridays", "always ask before touching src/pay"]
)
def test_a_rule_about_a_projects_own_things_stays_in_each(shop, text):
    told_in(shop, text, "shop", "blog", "wiki")
    assert places(shop) == [("blog", text), ("shop", text), ("wiki", text)]


@pytest.mark.parametrize(
    ("text", "score", "projects", "is_general"),
    [
        ("always squash commits", None, 2, False),
        ("always squash commits", None, 3, True),
        ("no emoji", 0.3, 2, False),
        ("no emoji", 0.3, 3, True),
        ("commit and push", 0.3, 4, False),
    ],
)
def test_a_doubtful_habit_takes_more_projects_and_a_routine_request_never_goes(
    shop, text, score, projects, is_general
):
    told_in(shop, text, *"abcd"[:projects], score=score)
    assert (("general", text) in places(shop)) is is_general


def test_a_habit_in_other_words_is_the_same_habit(own_home):
    stack = own_home()
    for project, text in (
        ("shop", "From now on never use emoji in replies"),
        ("blog", "Never put emojis in your replies"),
    ):
        stack.import_conversation(project, [{"text": text, "session": "s1"}])
    with stack.client("wiki") as memory:
        memory.consolidate(all_projects=True)
        assert [(each.project, each.count) for each in memory.list()] == [("general", 2)]


@pytest.mark.parametrize("purge", [False, True])
def test_forgetting_a_project_leaves_a_habit_to_the_other_that_told_it(shop, purge):
    told_in(shop, HABIT, "shop", "blog")
    shop.forget(project="shop", purge=purge)
    assert places(shop) == [("blog", HABIT)]
    shop.forget(project="blog", purge=purge)
    assert places(shop) == []


def test_forgetting_the_project_takes_what_only_it_said_of_every_repository(shop):
    shop.hears(EVERYWHERE)
    shop.forget(project="shop")
    assert places(shop) == []


def test_forgetting_a_general_habit_takes_its_tellings(shop):
    told_in(shop, HABIT, "shop", "blog")
    shop.forget(shop.current()[0].id)
    assert shop.quoting("emoji") == []


def test_a_habit_that_the_user_moves_back_stays_there(shop):
    told_in(shop, HABIT, "shop", "blog")
    move(shop, shop.current()[0], "project")
    told_in(shop, HABIT, "shop", "blog")
    assert places(shop) == [("blog", HABIT), ("shop", HABIT)]


def test_moving_to_general_leaves_no_project_with_it_twice(shop):
    shop.remember("Always use pnpm", project="general")
    shop.states("Always use pnpm", project="blog")
    move(shop, shop.remember("Always use pnpm"), "general")
    shop.consolidate()
    assert places(shop) == [("general", "Always use pnpm")]


def test_a_move_keeps_the_id_the_history_and_the_marks(own_home):
    stack = own_home()
    with stack.client("shop") as shop, stack.client("blog") as blog:
        shop.remember("Use npm")
        rule = shop.remember("Use pnpm", triggers=["bash:npm"], guard=True)
        assert shop.edit(rule.id, scope="general").project == "general"
        assert [(each.id, each.guard) for each in blog.search("pnpm", mode="keyword")] == [(rule.id, True)]
        blog.observe("The project exists")
        assert "It is in blog." in stack.cli("edit", rule.id, "--project", "blog").stdout
        assert (shop.search("pnpm", mode="keyword", kind="memory"), blog.list()[0].id) == ([], rule.id)
        assert [each["text"] for each in stack.json("show", rule.id)["versions"]] == ["Use npm"]


def test_in_a_team_a_memory_goes_to_its_authors_own_general_scope(shop):
    rule = shop.write(Remember(text="Use pnpm"), location=named("shop"), author="ana")
    with pytest.raises(InvalidInput, match="a teammate's"):
        move(shop, rule, "general", author="bob")
    assert move(shop, rule, "general", author="ana").personal
    assert move(shop, rule, "project", author="ana").personal


def test_a_move_that_cannot_be_made_is_refused(shop):
    rule = shop.states("Use pnpm")
    for request, caller, reason in (
        (lambda: Edit(id=rule.id), {}, "Give a new text"),
        (lambda: Edit(id=rule.id, scope="world"), {}, "general"),
        (lambda: Edit(id=rule.sources[0], scope="general"), {}, "Only a memory"),
        (lambda: Edit(id=rule.id, scope="general"), {"is_agent": True}, "Only the user"),
    ):
        with pytest.raises(InvalidInput, match=reason):
            shop.write(request(), location=named("shop"), **caller)
    assert places(shop) == [("shop", "Use pnpm")]
