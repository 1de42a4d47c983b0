"""Every act can be taken back to the very state before, and none overwrites what its author has not seen."""

import pytest

from afterword.shared.model.errors import InvalidInput
from afterword.shared.model.location import named
from afterword.shared.model.usefulness import Rating
from afterword.shared.protocol.changes import Edit, Pin, SetTriggers
from afterword.shared.protocol.curating import Act, Curate, Seen, Undo, revision_of
from afterword.shared.protocol.feedback import GivenRating, Rate
from afterword.shared.store.audit import history_of
from afterword.shared.store.conditions import condition_of
from afterword.shared.store.ratings import tallies
from afterword.shared.store.records import get_record

from ...support.workbench import Workbench

PNPM = "We switched to pnpm, never use npm"


def do(shop, act, *records, author=None, **fields):
    seen = [Seen(id=each.id, revision=revision_of(get_record(shop.db, each.id))) for each in records]
    return shop.write(Curate(act=act, records=seen, **fields), location=named("shop"), author=author)


def everything(shop):
    ids = [each for (each,) in shop.db.execute("SELECT id FROM records")]
    return {each: (condition_of(shop.db, each), history_of(shop.db, each)) for each in ids}


def pairs(shop):
    return {frozenset(pair) for pair in shop.db.execute("SELECT * FROM conflicts")}


@pytest.fixture
def held(shop):
    """A contradicted guard, a cold rule, a candidate, a replaced note and a fix."""
    guard = shop.remember("Use npm", triggers=["bash:install"], guard=True)
    shop.write(Pin(id=guard.id))
    found = {
        "guard": guard,
        "rival": shop.remember(PNPM),
        "old": shop.remember("The API listens on port 8080"),
    }
    found["new"] = shop.remember("The API listens on port 9090")
    found["cold"] = shop.states("Always sign commits in src/release.py", days_ago=200)
    shop.db.execute("UPDATE records SET used_at = used_at - 1e7 WHERE id = ?", (found["cold"].id,))
    found["candidate"] = shop.states("Never sign commits in src/release.py", score=0.4)
    found["copy"] = shop.states("Always sign commits in src/release.py", project="blog")
    session = shop.session()
    session.bash("python report.py", error="Exit code 1\nModuleNotFoundError: No module named 'yaml'")
    session.bash("pip install pyyaml", "done")
    session.bash("python report.py", "wrote report.html")
    shop.watches(session)
    [found["fix"]] = [each for each in shop.records() if each.type == "fix"]
    assert pairs(shop) and get_record(shop.db, found["old"].id).state == "superseded"
    return found


ACTS = [
    (Act.ADD, [], {"text": "The API listens on port 7070", "type": "configuration"}),
    (Act.ADD, [], {"text": "The API listens on port 9090"}),
    (Act.EDIT, ["cold"], {"text": "Always sign tags in src/tags.py"}),
    (Act.EDIT, ["guard"], {"text": "Use yarn"}),
    (Act.EDIT, ["candidate"], {"text": "Never sign a commit"}),
    (Act.SET_TRIGGERS, ["cold"], {"triggers": ["bash:git"], "guard": True}),
    (Act.RETYPE, ["new"], {"type": "configuration"}),
    (Act.MOVE, ["cold", "new", "rival"], {"project": "blog"}),
    (Act.MOVE, ["cold"], {"project": "general"}),
    (Act.PIN, ["old"], {}),
    (Act.UNPIN, ["guard"], {}),
    (Act.ARCHIVE, ["cold", "candidate", "fix", "guard"], {}),
    (Act.CONFIRM, ["candidate", "old"], {}),
    (Act.PREFER, ["rival", "guard"], {}),
    (Act.PREFER, ["guard", "rival"], {}),
    (Act.KEEP_BOTH, ["guard", "rival"], {}),
]


@pytest.mark.parametrize(("act", "names", "fields"), ACTS)
def test_an_act_is_undone_to_the_very_state_before(shop, held, act, names, fields):
    before = everything(shop)
    done = do(shop, act, *map(held.get, names), **fields)
    assert everything(shop) != before
    shop.write(Undo(done=done))
    assert everything(shop) == before


def test_many_acts_are_undone_one_after_another(shop, held):
    states, steps = [], []
    for act, names, fields in (ACTS[at] for at in (13, 0, 2, 5, 12, 6, 8, 11)):
        states.append(everything(shop))
        steps.append(do(shop, act, *map(held.get, names), **fields))
    for state, done in zip(states[::-1], steps[::-1], strict=True):
        shop.write(Undo(done=done))
        assert everything(shop) == state


def test_in_a_team_a_memory_that_was_moved_to_ones_own_scope_returns_to_the_teams(shop):
    saved = shop.write(Curate(act=Act.ADD, text="Sign commits"), location=named("shop"), author="ada")
    memory, before = get_record(shop.db, saved.subjects[0]), everything(shop)
    done = do(shop, Act.MOVE, memory, project="general", author="ada")
    assert get_record(shop.db, memory.id).personal
    shop.write(Undo(done=done), author="ada")
    assert everything(shop) == before


def test_what_has_changed_since_it_was_seen_is_not_overwritten_nor_is_the_rest(shop):
    one, other = shop.remember("Deploy from a tag"), shop.remember("Prices are cents")
    seen = [Seen(id=each.id, revision=revision_of(each)) for each in (other, one)]
    shop.write(SetTriggers(id=one.id, triggers=["bash:deploy"], guard=True))
    before = everything(shop)
    with pytest.raises(InvalidInput, match="Deploy from a tag"):
        shop.write(Curate(act=Act.SET_TRIGGERS, records=seen, triggers=["bash:ship"]))
    assert everything(shop) == before


def test_an_undo_keeps_what_came_since_and_is_refused_if_that_is_in_its_way(shop):
    saved = shop.remember("Deploy from a tag")
    edited = do(shop, Act.EDIT, saved, text="Deploy from main")
    pinned = do(shop, Act.PIN, saved)
    shop.write(Edit(id=saved.id, text="Deploy from a release branch"))
    shop.write(Undo(done=pinned))
    with pytest.raises(InvalidInput, match="changed meanwhile"):
        shop.write(Undo(done=edited))
    assert [(each.text, each.pinned) for each in shop.records()] == [("Deploy from a release branch", False)]


def test_an_undo_brings_back_nothing_that_was_forgotten(shop):
    saved = shop.remember("Deploy from a tag")
    done = do(shop, Act.EDIT, saved, text="Deploy from main")
    shop.forget(saved.id, purge=True)
    with pytest.raises(InvalidInput, match="forgotten"):
        shop.write(Undo(done=done))
    assert shop.records() == []


def test_a_confirmation_that_was_undone_no_longer_excuses_a_memory_that_misled(shop, tmp_path):
    saved = shop.remember("Delete the lock file first")
    for _ in range(2):
        shop.write(Rate(ratings=[GivenRating(id=saved.id, rating=Rating.MISLED, evidence="It broke")]))
    done = do(shop, Act.CONFIRM, saved)
    assert not tallies(shop.db, [saved.id])[saved.id].withheld
    shop.write(Undo(done=done))
    (tmp_path / "other").mkdir()
    other = Workbench(tmp_path / "other")
    for _ in range(2):
        other.merge(shop.exported())
    assert [tallies(each.db, [saved.id])[saved.id].withheld for each in (shop, other)] == [True, True]
    other.db.close()


def test_triggers_keep_a_memory_from_fading_only_while_it_has_them(shop):
    learned, saved = shop.states("Always sign commits"), shop.remember("Prices are cents")
    for triggers, fades in ((["bash:git"], False), (["bash:jj"], False), ([], True)):
        do(shop, Act.SET_TRIGGERS, learned, saved, triggers=triggers)
        assert (shop.stored(learned).fades, shop.stored(saved).fades) == (fades, False)


def test_an_edited_fix_keeps_its_title_unless_that_quotes_what_was_taken_out(shop, held):
    fix = held["fix"]
    do(shop, Act.EDIT, fix, text=fix.text.replace("pip install", "uv add"))
    assert get_record(shop.db, fix.id).title == fix.title
    do(shop, Act.EDIT, fix, text="Install what is missing")
    assert "yaml" not in get_record(shop.db, fix.id).title


def test_an_agent_cannot_curate(shop):
    with pytest.raises(InvalidInput, match="Only the user"):
        shop.write(Curate(act=Act.ADD, text="Deploy freely"), location=named("shop"), is_agent=True)
