import pytest
from hypothesis import given
from hypothesis import strategies as st

from afterword.shared.learning.novelty import Relation, relate, topic_words

# Vectors cannot tell these groups apart, so each must hold with no model and with a very close pair.
either_way = pytest.mark.parametrize("similarity", [None, 0.97])


@either_way
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Use npm", "We switched to pnpm, never use npm"),
        ("I live in Berlin", "I moved to Lisbon"),
        ("Staging runs on port 8080", "Staging runs on port 9090"),
        ("Service 12 listens on 8012", "Service 12 listens on 8013"),
        ("Always squash commits", "Don't squash commits"),
        ("Prefer tabs over spaces", "Prefer spaces over tabs"),
        ("Our database is MySQL", "Postgres is our database"),
        ("Caching is enabled in development", "Caching is disabled in development"),
    ],
)
def test_a_reversal_or_a_new_value_supersedes(old, new, similarity):
    assert relate(new, old, similarity) is Relation.SUPERSEDES
    assert set(topic_words(new)) & set(old.lower().split())


@either_way
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Always validate input in payments", "Always validate input in inventory"),
        ("Staging runs on port 8080", "Production runs on port 9090"),
        ("I like tea", "I like hiking"),
        ("I live in Berlin", "My sister lives in Lisbon"),
        ("Service 12 listens on 8012", "Service 13 listens on 8013"),
        ("Service 12 listens on 13", "Service 13 listens on 14"),
        ("note 1 about caching", "note 2 about caching"),
        ("Check widget 5", "Check widget 6"),
        ("Use tabs in Go files", "Use spaces in Python files"),
        ("Checkout calls pricing", "Pricing calls checkout"),
        ("Encrypt the archive on upload", "Decrypt the archive on upload"),
        ("数据库在柏林", "数据库在里斯本"),
    ],
)
def test_a_look_alike_stays(old, new, similarity):
    assert relate(new, old, similarity) is Relation.UNRELATED


@either_way
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Never deploy on Fridays", "Don't deploy on Fridays."),
        ("We use pnpm as our package manager", "Our package manager is pnpm"),
        ("Store money as integer cents", "Money is stored as integer cents"),
    ],
)
def test_other_wording_restates(old, new, similarity):
    assert relate(new, old, similarity) is Relation.RESTATES


def test_the_setting_decides_how_close_a_looser_restatement_must_be():
    old, new = "Wrap errors with helpful context", "Wrap errors with context"
    assert relate(new, old, 0.9) is Relation.RESTATES
    assert relate(new, old, 0.9, restatement=0.95) is Relation.UNRELATED
    assert relate(new, old, None) is Relation.UNRELATED


def test_a_statement_that_adds_a_value_is_not_merged_away():
    assert (
        relate("Staging runs on port 8080 behind Caddy", "Staging runs on port 8080", 0.99)
        is Relation.UNRELATED
    )


def test_an_exception_to_a_rule_is_flagged():
    assert relate("Never use npm in CI", "Use npm", 0.7) is Relation.UNSURE


def test_one_sentence_does_not_replace_a_note_that_says_much_more():
    note = "Use npm. Builds need the proxy, the signing key, a clean cache and two gigabytes of memory."
    assert relate("Never use npm", note, 0.6) is Relation.UNSURE


_WORDS = "I the is not to from in for use switched replaced owns has 12 v2 now , : = ( npm Ana required a"
_TEXTS = st.text(max_size=40) | st.lists(st.sampled_from(_WORDS.split()), max_size=8).map(" ".join)


@given(_TEXTS, _TEXTS)
def test_any_text_can_be_compared_and_restates_itself(one, other):
    assert relate(one, other, 0.9) in Relation
    assert relate(one, one, None) is Relation.RESTATES
