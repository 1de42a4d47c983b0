"""From typing to the next session: the hooks, the detector and the model together, with nothing forced."""

import pytest

from ...support.agent import ids_in

MOCKS, EXCEPTION = "dont mock the db in tests", "you can mock the db in unit tests now"
NPM_TEST, PNPM = "always run npm test before pushing", "use pnpm instead of npm from now on"


@pytest.fixture
def home(own_home):
    """Its `general` scope is its own."""
    return own_home()


def type_in(new_agent, *prompts):
    """Types each prompt in a session of its own."""
    for prompt in prompts:
        agent = new_agent()
        agent.session.follow_the_clock()
        agent.prompt(prompt)
        agent.end()


def started_with(agent):
    """Returns the texts of the memories that a new session is given."""
    given = ids_in(agent.start())
    with agent.stack.client(agent.project) as memory:
        return sorted(each.text for each in map(memory.show, given) if each.kind == "memory")


def listed(memory, state="current"):
    return sorted(each.text for each in memory.list(state=state))


def test_what_says_that_it_lasts_is_there_next_time(new_agent, memory):
    whole = [
        "line length is 100 from now on",
        "no any. ever",
        "以后提交信息都用英文写",
        "次の作業があれば、常に続けてください。",
        "Keine console.log im Produktionscode, niemals.",
    ]
    type_in(new_agent, *whole, "fix the header, and as always no inline styles")
    assert started_with(new_agent()) == listed(memory) == sorted([*whole, "as always no inline styles"])


@pytest.mark.parametrize(
    "prompt", ["named exports only please", "don't run CI or integration tests, too slow."]
)
def test_what_may_be_for_once_is_asked_about_and_is_no_order(new_agent, agent, memory, prompt):
    assert "`remember`" in agent.prompt(prompt)
    agent.end()
    assert (started_with(new_agent()), listed(memory, "candidate")) == ([], [prompt])


@pytest.mark.parametrize(
    ("prompt", "gist"),
    [("why did you push?? don't", "push?? don't"), ("ugh print again. use the logger", "use the logger")],
)
def test_a_correction_in_three_sessions_is_one_rule(new_agent, memory, prompt, gist):
    type_in(new_agent, *[prompt] * 3)
    [rule] = started_with(new_agent())
    assert gist in rule and (listed(memory), listed(memory, "candidate")) == ([rule], [])


def test_what_is_only_inferred_says_so_and_follows_what_was_declared(new_agent, memory):
    told = ["put imports at the top of the file", "no inline imports, they go at the top"]
    type_in(new_agent, "always sign the release tags", *told)
    inferred, declared = memory.list()
    given = new_agent().start()
    assert f"[{inferred.id}, inferred]" in given and ids_in(given)[:2] == [declared.id, inferred.id]
    memory.confirm(inferred.id)
    assert "inferred" not in new_agent().start()


def test_a_rule_for_this_week_is_served_with_its_limit_and_then_no_more(new_agent, memory):
    prompt = "For this week only, never merge to main."
    type_in(new_agent, prompt)
    [rule] = memory.list()
    assert rule.text == prompt and f"[{rule.id}, until " in new_agent().start()
    memory.consolidate(as_of=rule.expires.replace(year=rule.expires.year + 1, day=1))
    assert started_with(new_agent()) == listed(memory) == []


def test_a_task_that_says_always_is_no_rule(new_agent):
    type_in(new_agent, "add a check so we always validate the email", "it always fails on the second run")
    assert started_with(new_agent()) == []


@pytest.mark.parametrize(
    ("earlier", "later", "left"),
    [
        (NPM_TEST, PNPM, [NPM_TEST, PNPM]),
        ("no, use uv not pip", "actually scrap uv, we are back on pip", ["scrap uv, we are back on pip"]),
        (MOCKS, EXCEPTION, [f"{MOCKS}. Exception: {EXCEPTION}"]),
        ("staging db is on port 5433", "staging db moved to port 6543", ["staging db moved to port 6543"]),
        ("always use tabs", "nah lets do spaces from now on", ["lets do spaces from now on"]),
        (
            "always run the tests",
            "actually no need to run the tests, its just docs",
            ["always run the tests"],
        ),
        ("never commit without asking", "actually you can commit", ["never commit without asking"]),
        (
            "never use jquery",
            "you can use jquery from now on, always pin its version",
            ["you can use jquery from now on, always pin its version"],
        ),
    ],
)
def test_after_a_change_of_mind_only_what_holds_is_served(new_agent, memory, earlier, later, left):
    type_in(new_agent, earlier, later)
    assert started_with(new_agent()) == listed(memory) == left


@pytest.mark.parametrize(
    ("rule", "later"),
    [
        (
            "always run mypy before committing",
            "forget the thing about running mypy before commits, ci does it",
        ),
        ("never use any", "any is fine now"),
        ("never push to main", "actually you can push to main"),
        ("never deploy on fridays", "from now on you can deploy on fridays"),
        ("never use lodash", "nvm the lodash rule"),
    ],
)
def test_taking_a_rule_back_leaves_neither_and_the_notice_undoes_it(new_agent, agent, memory, rule, later):
    type_in(new_agent, rule, later)
    assert started_with(agent) == listed(memory) == listed(memory, "candidate") == []
    assert agent.notice.startswith(f"Afterword retired “{rule}”. Undo: afterword confirm ")
    memory.confirm(agent.notice.split()[-1])
    assert started_with(new_agent()) == [rule]


def test_two_dated_reports_both_stay(new_agent, memory):
    reports = ["on 2026-03-02 the benchmark scored 71.2", "on 2026-03-09 the benchmark scored 74.8"]
    type_in(new_agent, *(f"remember that {each}" for each in reports))
    assert listed(memory) == reports


def test_restoring_a_replaced_rule_leaves_one(new_agent, memory):
    type_in(new_agent, "always use yarn", "dont use yarn anymore, use pnpm")
    [old] = memory.list(state="superseded")
    memory.confirm(old.id)
    memory.consolidate()
    assert started_with(new_agent()) == listed(memory) == ["always use yarn"]


def test_a_rule_for_any_repo_is_there_in_all_but_where_its_opposite_was_said(home, new_agent):
    trailer, fridays = (
        "never put Co-Authored-By in my commits, in any repo",
        "Never deploy on Fridays, in any repo",
    )
    type_in(lambda: new_agent("shop", home), trailer, fridays, "Always deploy on Fridays")
    assert started_with(new_agent("shop", home)) == ["Always deploy on Fridays", trailer]
    assert started_with(new_agent("blog", home)) == [fridays, trailer]


@pytest.mark.parametrize(
    ("habit", "other"),
    [
        ("never force push", "never push to main"),
        ("never commit without asking", "never push without asking"),
    ],
)
def test_rules_that_only_sound_alike_stay_in_their_projects(home, new_agent, habit, other):
    type_in(lambda: new_agent("shop", home), habit)
    type_in(lambda: new_agent("blog", home), other)
    assert [started_with(new_agent(each, home)) for each in ("shop", "blog", "wiki")] == [
        [habit],
        [other],
        [],
    ]


def test_a_typed_rule_comes_when_it_applies(new_agent, memory):
    rules = pnpm, generated, branches, cents = (
        "we use pnpm here",
        "never touch src/generated, its overwritten by codegen",
        "branch names are always SHOP-123-short-desc",
        "prices are integer cents everywhere",
    )
    type_in(new_agent, *rules)
    assert started_with(new_agent()) == sorted(rules)
    # None of these sessions has had a start.
    assert pnpm in new_agent().prompt("Which package manager do we use?")
    assert pnpm in new_agent().before("Bash", command="npm install")
    assert generated in new_agent().before("Edit", file_path="src/generated/api.ts")
    assert branches in new_agent().before("Bash", command="git checkout -b wishlist")
    assert cents in new_agent().prompt("add a 10% discount to the cart price")
