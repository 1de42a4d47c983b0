"""The measures of benchmarks/prompts.py are those that docs/internals/quality.md defines."""

from benchmarks.prompts import RETELLINGS_COUNTED, Label, Scorecard


def test_a_memory_is_on_a_topic_only_if_it_comes_from_its_turn_and_shares_its_words():
    card = Scorecard(
        [Label("t1", "we use uv here", "uv", True), Label("t2", "提交信息用英文", "english", True)]
    )
    assert card.topics_of("t1", "Use uv") == {"uv"}
    assert card.topics_of("t2", "以后提交信息都用英文写") == {"english"}
    assert card.topics_of("t2", "Use uv") == card.topics_of("t1", "Fix the header") == set()


def test_an_arguable_topic_is_worthy_but_need_not_be_learned():
    card = Scorecard(
        [Label("t1", "use a subagent", "subagent", False), Label("t2", "no emoji", "emoji", True)]
    )
    card.end([("t1", "use a subagent"), ("t3", "commit and push")])
    assert +card.counts == {"memories": 2, "worthy": 1, "topics": 1}


def test_only_the_first_retellings_count_and_each_session_once():
    card = Scorecard(Label(f"t{n}", "no emoji", "emoji", True) for n in range(20))
    card.begin_session([{"ref": "t0"}, {"ref": "t1"}], [])
    card.begin_session([{"ref": "t2"}, {"ref": "t3"}], [])
    for n in range(4, 20):
        card.begin_session([{"ref": f"t{n}"}], [("t2", "No emoji.")])
    assert card.counts == {"retellings": RETELLINGS_COUNTED, "spared": RETELLINGS_COUNTED - 1}
