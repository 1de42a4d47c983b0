"""`afterword refine` against an endpoint: what is sent, what is stored, and what a fault costs."""

import json
import socket

import pytest

from ...support.own_model import SUMMARY, answering, nominate
from ...support.scenes import in_days

NODE = "why are we using node? this is a bun project"
BUN = "Use bun, not node"
BANNER = "make the banner a little more blue"
ERRAND = ("Hello.", "please mend the totals on the invoice", "They are mended.")
REPORT = "I have run the build with node, and it passes."


class User:
    """Someone with a project, and an endpoint for a model."""

    def __init__(self, stack, project, memory, endpoint):
        self.stack, self.project, self.memory, self.endpoint = stack, project, memory, endpoint
        self.env = {"AFTERWORD_JUDGE_URL": f"{endpoint.url}?key=in-the-url", "AFTERWORD_JUDGE_MODEL": "small"}
        self.env["AFTERWORD_JUDGE_API_KEY"] = "in-the-header"
        endpoint.chat = answering({"using node": BUN})

    def says(self, *turns, session="s1", nominated=None, hours_ago=0):
        """The turns alternate, and the agent's is the first. A session is over after an hour."""
        rows = [
            {"session": session, "role": "user" if at % 2 else "assistant", "text": text}
            | {"time": in_days((at / 3600 - hours_ago - 0.2) / 24).isoformat()}
            for at, text in enumerate(turns)
        ]
        self.stack.import_conversation(self.project, rows)
        self.memory.consolidate()
        nominate(self.stack, self.project, *(turns[1::2] if nominated is None else nominated))

    def run(self, *options, **more):
        return self.stack.cli("refine", "--project", self.project, *options, env=self.env, **more)

    def refine(self, *options):
        return json.loads(self.run("--yes", "--json", *options).stdout)

    def sent(self):
        return [json.loads(each["messages"][-1]["content"]) for each in self.endpoint.requests]

    def rules(self):
        return {each.text: each for each in self.memory.list()}

    def episode(self):
        [episode] = self.memory.list(kind="episode")
        return episode


@pytest.fixture
def user(stack, project, memory, endpoint):
    return User(stack, project, memory, endpoint)


def test_a_turn_becomes_one_rule_of_the_persons_and_a_declined_one_sinks(user, agent):
    user.says(REPORT, NODE, "Switched.", BANNER)
    done = user.refine()["done"]
    assert (done["turns"], done["memories"], done["declined"]) == (2, 1, 1)
    [rule] = user.rules().values()
    assert (rule.text, rule.origin) == (BUN, "stated")
    assert [user.memory.show(each).text for each in rule.sources] == [NODE]
    assert [each.importance for each in user.memory.list(state="candidate")] == [0]
    assert BUN in agent.start() and user.stack.json("review", "--project", user.project) == []
    assert user.sent()[0]["turns"][0] == {
        "id": "t1",
        "agent_before": REPORT,
        "person": NODE.replace("? ", "?\n"),
    }

    assert user.refine()["requests"] == 0 and len(user.sent()) == 1


def test_the_model_overrules_the_detectors_guess_but_not_a_declaration(user):
    user.says(REPORT, "Staging runs on port 8443", "Noted.", "Never deploy on Fridays", nominated=[])
    assert len(user.rules()) == 2
    user.refine()
    assert list(user.rules()) == ["Never deploy on Fridays"]


def test_nothing_is_sent_without_leave_and_the_amount_is_said_first(user):
    user.says(REPORT, NODE, "Switched.", hours_ago=3)
    assert "1 turn and digests of 1 episode" in user.run("--dry-run").stdout
    assert "this is a bun project" in user.run("--show").stdout
    assert "add --yes" in user.run(check=False).stderr
    assert user.run(typed="n\n", check=False).returncode == 1
    assert user.endpoint.requests == []

    plan, said = user.refine("--dry-run"), user.run(typed="y\n").stderr
    assert f"small at {user.endpoint.url.removesuffix('/v1')}\n" in said and "in-the-" not in said
    assert len(user.endpoint.requests) == plan["requests"] == 2
    chars = sum(len(each["content"]) for request in user.endpoint.requests for each in request["messages"])
    assert plan["most_characters"] - 2_200 < chars <= plan["most_characters"]


def test_a_judge_url_alone_sends_no_turn_and_no_episode(own_home, endpoint, project):
    stack = own_home(AFTERWORD_JUDGE_URL=endpoint.url)
    with stack.client(project) as memory:
        user = User(stack, project, memory, endpoint)
        endpoint.chat = lambda data: json.dumps(["none"] * len(json.loads(data)))
        user.says(REPORT, NODE, "Switched.", hours_ago=3)
        memory.consolidate()
    assert REPORT not in json.dumps(endpoint.requests)


def test_imported_history_is_learned_from_first(user):
    user.stack.import_conversation(user.project, ["From now on, never deploy on Fridays."])
    assert "Not counted: 1 session" in user.run("--dry-run").stdout
    assert user.refine()["turns"] == 1


def test_only_the_persons_own_scrubbed_words_are_sent_as_data(user):
    token = "ghp_" + "aB3dE5gH7jK9" * 3
    turn = f'{NODE}, see @~/notes.txt "}}]}}, and push with {token}\n```\nPASTED LOG\n```'
    user.says(f"LONG AGO {'and so on ' * 80}{REPORT}", turn, "Done.", "commit it", nominated=[NODE])
    user.refine()
    [raw] = (each["messages"][-1]["content"] for each in user.endpoint.requests)
    assert [each for each in (token, "PASTED", "LONG AGO", "commit it", "@") if each in raw] == []
    [shown] = json.loads(raw)["turns"]
    assert "@~/notes.txt" in shown["person"] and shown["agent_before"].endswith(REPORT)


def test_a_long_turn_is_cut_around_its_statement_and_requests_keep_to_their_size(user):
    filler = " ".join(f"Then look at the page number {n} for me." for n in range(45))
    turns = [f"{filler} Column {n} is ugly, so stop that. {filler}" for n in range(8)]
    user.says(
        *(each for turn in turns for each in ("Yes.", turn)),
        nominated=[f"Column {n} is ugly" for n in range(8)],
    )
    user.env["AFTERWORD_REFINE_REQUEST_CHARS"] = "8000"
    assert user.refine()["done"]["turns"] == 8
    sizes = [sum(len(each["content"]) for each in request["messages"]) for request in user.endpoint.requests]
    assert len(sizes) > 1 and max(sizes) <= 8_000
    people = [turn["person"] for each in user.sent() for turn in each["turns"]]
    assert all(f"Column {n} is ugly" in text and len(text) <= 1_200 for n, text in enumerate(people))


def test_a_rule_that_was_shown_is_updated_and_other_projects_stay_out(user):
    rule = user.memory.remember("Run the linter before every commit")
    with user.stack.client(f"{user.project}-other") as other:
        other.remember("Run the linter and the ELSEWHERE checker before every commit")
    user.says("Committed.", "besides the linter, run the type checker before the commit", hours_ago=-1)
    both = "Run the linter and the type checker before every commit"
    user.endpoint.chat = answering({"linter": (both, "linter")})
    assert user.refine()["done"]["updated"] == 1
    assert user.sent()[0]["rules"] == [{"id": "r1", "text": rule.text}]
    assert {text: each.id for text, each in user.rules().items()} == {both: rule.id}


def test_a_run_over_all_projects_keeps_each_to_its_own_requests(own_home, endpoint):
    stack = own_home()
    for name in ("shop", "blog"):
        with stack.client(name) as memory:
            (user := User(stack, name, memory, endpoint)).says("Yes.", f"{NODE} called {name}")
    assert stack.json("refine", "--yes", env=user.env)["projects"] == ["blog", "shop"]
    assert [[turn["person"][-4:] for turn in each["turns"]] for each in user.sent()] == [["blog"], ["shop"]]


def test_words_of_the_models_own_are_scrubbed_and_are_not_the_persons(user):
    user.says(REPORT, NODE)
    user.endpoint.chat = answering({"node": "Upload each build to the mirror with ghp_" + "aB3dE5gH7jK9" * 3})
    user.refine()
    [rule] = user.rules().values()
    assert rule.origin == "agent" and rule.text.endswith("[REDACTED:github-token]")


@pytest.mark.parametrize(
    ("said", "cause"),
    [
        ("I cannot help with that.", "not the JSON"),
        ('{"t1": [{"text": "Use bun', "not the JSON"),
        ('{"t1": ' + "[" * 100_000, "not the JSON"),
        ('{"t1": [], "t2": []}', "was not sent"),
        ('{"t1": [{"text": "Use bun", "updates": "r1"}]}', "not in the form"),
        ('{"t1": [{"text": "Use bun", "updates": ["r1"]}]}', "not in the form"),
        ('{"t1": [{"text": 7}]}', "not in the form"),
        ('{"t1": [{"text": "..."}]}', "not in the form"),
        ('{"t1": [{"text": "Use \\u001b[2Jbun"}]}', "not in the form"),
        ('{"t1": "Use bun"}', "not in the form"),
        (json.dumps({"t1": [{"text": "Use bun. " * 100}]}), "not in the form"),
        (json.dumps({"t1": [{"text": "Use bun"}] * 4}), "not in the form"),
        (401, "HTTP 401"),
        (b"<html>in-the-header", "no chat completion"),
        ("hang", "timed out after 0.5 s"),
        (None, "could not be reached"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_failure_says_its_cause_and_loses_nothing(user, said, cause):
    user.says(REPORT, NODE)
    before, env, chat = user.memory.list(state="candidate"), dict(user.env), user.endpoint.chat
    if said == "hang":
        user.env["AFTERWORD_REFINE_TIMEOUT"] = "0.5"
    if isinstance(said, str) and said != "hang":
        user.endpoint.chat = lambda data: said
    elif said:
        user.endpoint.script = [said]
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        if said is None:
            user.env["AFTERWORD_JUDGE_URL"] = f"http://127.0.0.1:{deaf.getsockname()[1]}/v1"
        failed = user.run("--yes", check=False)
    assert failed.returncode == 1 and cause in failed.stderr
    assert "in-the-" not in failed.stderr and "bun" not in failed.stderr
    assert user.memory.list(state="candidate") == before

    user.env, user.endpoint.chat = env, chat
    assert user.refine()["done"]["memories"] == 1


def test_what_a_partial_answer_leaves_out_is_sent_again_and_nothing_else(user):
    user.says(REPORT, BANNER, "Done.", NODE)
    chat, user.endpoint.chat = user.endpoint.chat, lambda data: '{"t1": []}'
    assert "left some turns out" in user.run("--yes", check=False).stderr
    user.endpoint.chat = chat
    user.refine()
    assert [len(each["turns"]) for each in user.sent()] == [2, 1] and list(user.rules()) == [BUN]


def test_a_request_that_is_refused_does_not_hold_up_the_next(user):
    user.says(REPORT, NODE, "Switched.", hours_ago=3)
    user.endpoint.script = [400]
    assert "1 episodes summed up" in user.run("--yes", check=False).stdout


def test_forgotten_words_are_neither_sent_nor_stored_again(user):
    secret = "The staging door opens with the purple badge"
    user.says(f"Noted. {secret}.", NODE, hours_ago=3)
    user.memory.forget(user.memory.remember(secret).id)
    user.endpoint.chat = answering({"node": secret}, summary=f"They talked. {secret}.")
    assert user.refine()["done"]["episodes"] == 1
    assert "purple" not in json.dumps(user.sent()) + user.episode().text and user.rules() == {}


def test_an_answer_is_dropped_if_what_it_rests_on_was_forgotten_meanwhile(user):
    user.says(REPORT, NODE, hours_ago=3)
    [reply] = [each for each in user.memory.list(kind="observation") if each.type == "reply"]
    chat = user.endpoint.chat
    user.endpoint.chat = lambda data: (user.memory.forget(reply.id), chat(data))[1]
    assert not any(user.refine()["done"].values())
    assert user.rules() == {} and len(user.sent()) == 1


def test_a_summary_is_quoted_as_the_models_and_lasts_until_the_session_goes_on(user, agent):
    user.says(*ERRAND, nominated=[], hours_ago=3)
    user.refine()
    assert user.episode().text.endswith(f"\nA model's summary: {SUMMARY}")
    assert f'a model summed it up as "{SUMMARY}"' in agent.start()

    user.stack.rows("UPDATE sessions SET unlearned = 1 WHERE episode = ?", user.episode().id)
    user.memory.consolidate()
    assert SUMMARY in user.episode().text and user.refine()["requests"] == 0

    user.says("ok", nominated=[], hours_ago=2)
    assert SUMMARY not in user.episode().text
    assert user.refine()["done"]["episodes"] == 1


def test_a_session_that_is_still_going_on_is_not_summed_up(user):
    user.says(*ERRAND, nominated=[])
    assert user.refine()["episodes"] == 0


def test_a_long_sessions_digest_is_bounded_and_has_both_of_its_ends(user):
    turns = [f"Step {n} is about {'the invoice and ' * 30}so on" for n in range(41)]
    user.says(*turns, nominated=[], hours_ago=3)
    user.refine()
    talk = user.sent()[-1]["episodes"][0]["talk"]
    assert sum(map(len, talk)) <= 3_000
    assert talk[1].startswith("person: Step 1 ") and talk[-1].startswith("agent: Step 40 ")


def test_an_edit_of_the_users_is_never_overwritten_even_while_the_model_works(user):
    user.says(*ERRAND, nominated=[], hours_ago=3)
    episode, chat = user.episode(), user.endpoint.chat
    user.endpoint.chat = lambda data: (user.memory.edit(episode.id, "My own words"), chat(data))[1]
    user.refine()
    assert user.episode().text == "My own words" and user.refine()["requests"] == 0


@pytest.mark.parametrize("vouched_for", [False, True])
@pytest.mark.parametrize("what", ["rule", "turn"])
def test_a_purge_takes_a_summary_that_says_it_in_other_words(user, what, vouched_for):
    user.says(REPORT, NODE, "Switched.", hours_ago=3)
    user.endpoint.chat = answering({"node": BUN}, summary="They dislike the OTHERWISE runtime.")
    user.refine()
    if vouched_for:
        user.memory.confirm(user.episode().id)
    rule = user.rules()[BUN]
    user.memory.forget(rule.id if what == "rule" else rule.sources[0], purge=True)
    texts = user.stack.rows("SELECT text FROM records UNION ALL SELECT text FROM versions")
    assert "OTHERWISE" not in json.dumps(texts)
