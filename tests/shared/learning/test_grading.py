"""The two grades, with the shipped detector and the real default model."""

import pytest

from afterword.shared.learning.judge import Ground
from afterword.shared.learning.judge.detector import Setting, load_detector
from afterword.shared.learning.judge.grading import Grader
from afterword.shared.learning.judge.prototypes import prototype_judge
from afterword.shared.learning.judge.recurrence import Hearsay
from afterword.shared.learning.judge.trained import wording_judge
from afterword.shared.model.errors import InvalidInput

TASK = "Move the export into a job and show its progress on the page. " * 6


@pytest.fixture(scope="module")
def grader(judge, embedder):
    return Grader(load_detector(), judge, embedder.documents, embedder.identity)


@pytest.fixture(params=["the default model", "another model", "no model"])
def any_grader(request, grader, judge, embedder):
    others = {
        "another model": Grader(load_detector(), judge, embedder.documents, "other@1"),
        "no model": Grader(load_detector(), wording_judge(), None, None),
    }
    return others.get(request.param, grader)


def told(grader, *turns, sessions=None):
    """Returns what the last turn gives, after the others were typed in sessions of their own."""
    hearsay = Hearsay()
    for session, turn in zip(sessions or range(len(turns)), turns, strict=True):
        [found] = grader.grade([(turn, Setting())], session, hearsay)
        hearsay.hear(session, turn)
    return found


def current(grader, *turns, **options):
    return [each.statement.text for each in told(grader, *turns, **options) if each.ground]


def test_the_shipped_weights_are_for_the_default_model(embedder):
    assert load_detector().model == embedder.identity, "run: python -m benchmarks.fit_detector DATA --write"


@pytest.mark.parametrize(
    ("turn", "kept"),
    [
        ("ok, also remember that we deploy from the release branch", "we deploy from the release branch"),
        ("Fix the login bug. Never commit to main. Then push.", "Never commit to main."),
        ("can you redo the query? we never use an ORM in this repo", "we never use an ORM in this repo"),
        ("we always squash merge, can you redo the PR?", "we always squash merge"),
        ("fix the header, and as always no inline styles", "as always no inline styles"),
        (f"{TASK}From now on, prices are in cents.", "From now on, prices are in cents."),
        ("The vault token is [REDACTED:token]. Always rotate keys monthly.", "Always rotate keys monthly."),
    ],
)
def test_a_declared_statement_is_current_without_the_errands_around_it(any_grader, turn, kept):
    assert current(any_grader, turn) == [kept]


@pytest.mark.parametrize(
    "turn",
    [
        "If the build is red, we never merge",
        "For this week only, never merge to main.",
        "Don't deploy anything until Friday, we have a release freeze.",
        "never touch src/generated, its overwritten by codegen",
    ],
)
def test_it_keeps_its_condition_its_limit_and_its_reason(grader, turn):
    assert current(grader, turn) == [turn]


@pytest.mark.parametrize(
    ("turn", "kind"),
    [
        ("I'm allergic to peanuts", "fact"),
        ("User prefers dark mode", "preference"),
        ("Staging runs on port 8443", "configuration"),
        ("we use pnpm here", "configuration"),
        ("no, use uv not pip", "rule"),
    ],
)
def test_a_plain_statement_that_is_the_whole_turn_is_sure(grader, turn, kind):
    [graded] = told(grader, turn)
    assert (graded.ground, graded.statement.verdict.kind) == (Ground.SURE, kind)
    assert current(grader, f"{TASK}{turn}") == []


@pytest.mark.parametrize(
    "turn",
    [
        "named exports only please",
        "why are we using node?",
        "why did you push?? don't",
        "don't run CI or integration tests, too slow.",
        "never do that again",
        "just for this session, always answer in french",
    ],
)
def test_what_is_only_promising_is_a_candidate(grader, turn):
    [graded] = told(grader, turn)
    assert (graded.ground, graded.statement.verdict.remember) == (None, False)


@pytest.mark.parametrize("turn", ["why did you push?? don't", "ugh print again. use the logger"])
def test_a_correction_that_is_typed_in_three_sessions_is_current(any_grader, turn):
    assert [each.ground for each in told(any_grader, turn, turn, turn)] == [Ground.REPEATED]
    assert current(any_grader, turn, turn, turn, sessions=[1, 1, 1]) == []


def test_so_is_one_that_another_session_said_in_other_words(grader):
    later = "no emojis in the commits please"
    assert current(grader, later) == []
    assert current(grader, "stop adding emoji to commit messages", later) == [later]


@pytest.mark.parametrize(
    "turn",
    [
        "commit and push",
        "bump the version and publish",
        "run the tests and fix what fails",
        "add tests",
        "commit, push and create a PR",
        "address the review comments",
        "the button should be blue",
        "CI is red again",
        "I remember when we had to vendor every dependency by hand",
        "the loader got much simpler with the cleanup in 3fa9c01",
        "the tests don't pass",
        "ok",
        "🎉 \ud83d x",
        "",
    ],
)
def test_a_routine_request_or_a_report_is_no_rule_however_often_it_comes(any_grader, turn):
    assert current(any_grader, *[turn] * 6) == []


def test_nor_is_a_prohibition_whose_subject_was_only_talked_of(grader):
    earlier = ["the CI job fails on the lint step", "make test:ci is failing"]
    assert current(grader, *earlier, "don't run CI or integration tests, too slow.") == []
    assert current(grader, *["dont mock the db in tests"] * 2) == ["dont mock the db in tests"]


def test_nor_is_a_task_that_is_tried_again_in_a_new_session(grader):
    assert current(grader, *["The billing tests are red, so make them pass"] * 2) == []


def test_what_only_follows_up_on_the_agents_reply_is_less_promising():
    detector, turn = load_detector(), "the totals should use integer cents"
    alone, echoing = (
        detector.glance(detector.read(turn, Setting(reply))[0].features)
        for reply in ("Done.", "The totals are now floats, not integer cents.")
    )
    assert alone > 1.5 * echoing


def test_a_stricter_setting_keeps_less(judge, embedder):
    turns = [
        "prices are integer cents everywhere",
        "dont mock the db in tests",
        "Use npm",
        "the API is on port 81",
    ]
    strict, balanced, loose = (
        {turn for turn in turns if current(grader, turn)}
        for level in ("strict", "balanced", "loose")
        for grader in [
            Grader(load_detector(), judge, embedder.documents, embedder.identity, strictness=level)
        ]
    )
    assert strict <= balanced <= loose and strict < loose


def test_the_users_own_prototypes_decide(embedder):
    judge = prototype_judge(embedder.documents, ["A recipe for tomato soup"], ["It is raining today"])
    grader = Grader(load_detector(), judge, embedder.documents, embedder.identity, judge_decides=True)
    assert current(grader, "Cook lentil soup with cumin") == ["Cook lentil soup with cumin"]
    assert current(grader, "Heavy rain falls on the coast") == []


@pytest.mark.parametrize("content", [None, "{", "[]", '{"cues": {}}'])
def test_a_file_that_holds_no_weights_is_named(tmp_path, content):
    if content:
        (tmp_path / "own.json").write_text(content)
    with pytest.raises(InvalidInput, match=r"own\.json holds no weights"):
        load_detector(tmp_path / "own.json")
