"""Any text is a query, in any script, and finds what a person would expect."""

import pytest

from afterword.client import InvalidInput
from afterword.shared.protocol.search import MODES

PROJECT = "queries"
PENGUINS = "\n\n" + "Penguins huddle for warmth in Antarctica, and their chicks hatch on the ice. " * 6
TEXTS = {
    "plan": "The plan is to ship the importer on Monday",
    "vector": "Replace the raw array with std::vector in the parser",
    "windows": r"The build output lands in C:\x\out on the runner",
    "flag": "Pass -x to stop at the first failing case",
    "error": "The linker says error: foo is undefined",
    "chinese": "数据库连接池已经耗尽所以请求超时了",
    "japanese": "デプロイの前に必ずテストを実行してください",
    "korean": "데이터베이스 연결이 끊어졌습니다",
    "russian": "Миграции запускаются перед стартом сервера",
    "french": "Le déploiement a échoué à cause du certificat",
    "hindi": "सर्वर शुरू नहीं हुआ",
    "emoji": "Shipped the release 🚀",
    "identifier": "The bug is in resolveWorktreeRoot after a rebase",
    "typo": "Checkpoints are condensed when the branch is squashed",
    "compound": "We swapped in a faster deserializer",
    "hash": "Reverted 9fceb02d0ae598e95dc970b74767f19372d61af8 this morning",
    "postgres": "Keep customer orders in Postgres; SQLite locks up under concurrent checkouts",
    "dog": "My puppy chewed through the charger again",
    "long": "The quarterly review covered hiring and budgets. " * 40 + PENGUINS,
}
TRACEBACK = (
    "Traceback (most recent call last):\n  File \"a.py\", line 1, in <module>\nKeyError: 'x' [a TO z] ^~*"
)


@pytest.fixture(scope="module")
def memory(stack):
    stack.import_conversation(PROJECT, [{"ref": ref, "text": text} for ref, text in TEXTS.items()])
    stack.drain()
    with stack.client(PROJECT) as client:
        yield client


@pytest.mark.parametrize("mode", ["hybrid", "keyword"])
@pytest.mark.parametrize(
    ("query", "ref"),
    [
        ("what's the plan?", "plan"),
        ("std::vector", "vector"),
        (r"C:\x", "windows"),
        ("foo(", "error"),
        ("error: foo", "error"),
        ('"importer', "plan"),
        ("连接池", "chinese"),
        ("テスト", "japanese"),
        ("연결", "korean"),
        ("миграция", "russian"),
        ("deploiement echoue", "french"),
        ("सर्वर", "hindi"),
        ("🚀", "emoji"),
        ("resolve_worktree_root", "identifier"),
        ("worktree", "identifier"),
        ("resolveWork", "identifier"),
        ("resolveWorktreRoot", "identifier"),
        ("chekpoints", "typo"),
        ("sqaushed", "typo"),
        ("serializ", "compound"),
        ("9fceb02d0a", "hash"),
    ],
)
def test_the_right_record_is_first(memory, query, ref, mode):
    [hit] = memory.search(query, 1, mode=mode)
    assert (hit.ref, hit.text) == (ref, TEXTS[ref])


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    "query", ['"', "-x", "OR", "a AND", "*", "\\", "\x00", "a\ud800b", "x" * 5000, TRACEBACK]
)
def test_query_syntax_is_plain_text(memory, query, mode):
    assert {hit.ref for hit in memory.search(query, mode=mode)} <= TEXTS.keys()


@pytest.mark.parametrize("mode", MODES)
def test_an_empty_query_finds_nothing(memory, mode):
    assert memory.search("", mode=mode) == memory.search("  \n", mode=mode) == []


@pytest.mark.parametrize("mode", ["hybrid", "vector", "rrf"])
@pytest.mark.parametrize(
    ("query", "ref"),
    [("which database stores purchases", "postgres"), ("dog bit a cable", "dog"), ("polar birds", "long")],
)
def test_meaning_finds_what_shares_no_word(memory, query, ref, mode):
    assert memory.search(query, mode="keyword") == []
    assert memory.search(query, 1, mode=mode)[0].ref == ref


def test_the_floor_keeps_the_relevant_and_silences_the_unrelated(memory):
    assert [hit.ref for hit in memory.search("where do we keep orders?", min_relevance=0.5)] == ["postgres"]
    assert memory.search("banana bread recipe", min_relevance=0.5) == []
    assert memory.search("banana bread recipe")


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("by", ["record", "session"])
def test_an_explanation_adds_up_to_the_score(memory, mode, by):
    hits = memory.search("orders in the parser", mode=mode, by=by, explain=True)
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    assert [sum(hit.explanation.values()) for hit in hits] == pytest.approx([h.score for h in hits], abs=1e-4)


def test_classic_fusion_uses_ranks_alone(memory):
    [hit] = memory.search("customer orders Postgres", 1, mode="rrf", explain=True)
    assert hit.explanation == pytest.approx({"keywords": 0.4 / 61, "meaning": 0.6 / 61}, abs=1e-6)


def test_the_command_explains_and_takes_a_query_that_looks_like_a_flag(stack, memory):
    printed = stack.cli("search", "-x", "--project", PROJECT, "--explain", "--limit", 2).stdout
    assert TEXTS["flag"] in printed and "keywords +" in printed and "relevance" in printed


@pytest.mark.parametrize(
    "options",
    [
        {"mode": "fuzzy"},
        {"by": "file"},
        {"limit": 0},
        {"kind": "nonsense"},
        {"outcome": "great"},
        {"since": "03/04/2026"},
        {"since": "2026-02-01", "until": "2026-01-01"},
        {"where": {"a": {"b": 1}}},
        {"min_relevance": 2},
        {"min_relevance": 0.5, "mode": "keyword"},
    ],
)
def test_a_bad_option_is_refused(memory, options):
    with pytest.raises(InvalidInput):
        memory.search("plan", **options)
