"""What moving and forgetting in one project must not do to another."""

from functools import partial

import pytest

from afterword.shared.model.errors import InvalidInput
from afterword.shared.model.location import named
from afterword.shared.projects.locating import locate
from afterword.shared.protocol.changes import Forget, Update
from afterword.shared.protocol.projects import MergeProjects, Move, SplitProject
from afterword.shared.store.tombstones import is_purged

from ...support.claude_session import ClaudeSession
from ...support.repositories import repository
from ...support.scenes import fix_billing

RULE = "From now on always use pnpm, never npm."


def hears_in(shop, project, prompt):
    session = shop.session()
    session.prompt(prompt)
    shop.watches(session, project=project)


def test_a_move_takes_along_nothing_that_the_old_project_forgot(shop):
    shop.hears(RULE)
    [rule] = shop.current()
    shop.forget(rule.id)
    shop.write(Move(ids=[shop.remember("Prices are cents").id], into="other"))
    hears_in(shop, "other", RULE)
    assert [(each.project, each.text) for each in shop.current() if "pnpm" in each.text] == [("other", RULE)]
    shop.forget(project="other", purge=True)
    assert not is_purged(shop.db, rule.id)


def test_a_merge_takes_along_what_was_forgotten(shop):
    shop.hears(RULE)
    shop.forget(shop.current()[0].id)
    shop.remember("Prices are cents", project="other")
    shop.write(MergeProjects(project="shop", into="other"))
    hears_in(shop, "other", RULE)  # said before it was forgotten, and imported only now
    assert shop.rules() == ["Prices are cents"]


@pytest.mark.parametrize("fate", ["forgotten", "moved"])
def test_a_fix_is_not_learned_again_after_its_session_is_moved(shop, fate):
    shop.watches(session := fix_billing(shop.session()))
    fix = shop.one("fix")
    shop.forget(fix.id) if fate == "forgotten" else shop.write(Move(ids=[fix.id], into="third"))
    shop.write(Move(ids=[session.id], into="other"))
    session.prompt("Thanks, and now the changelog")
    shop.watches(session)
    assert [each.project for each in shop.current() if each.type == "fix"] == ["third"] * (fate == "moved")


@pytest.mark.parametrize("purge", [False, True])
def test_a_memory_that_was_moved_out_outlives_its_old_project(shop, purge):
    shop.hears(RULE)
    shop.write(Move(ids=[shop.current()[0].id], into="other"))
    shop.forget(project="shop", purge=purge)
    assert [(each.project, each.text) for each in shop.records()] == [("other", RULE)]


def test_a_repository_that_has_its_project_to_itself_is_not_split(shop, tmp_path):
    lone = repository(tmp_path / "lone")
    shop.hook(ClaudeSession(lone).hook("SessionStart", source="startup"), ClaudeSession(lone).prompt("Hello"))
    hears_in(shop, "lone", "Imported from elsewhere")
    with pytest.raises(InvalidInput, match="holds only this repository"):
        shop.write(SplitProject(), location=locate(str(lone)))


@pytest.mark.parametrize("change", [Forget, partial(Update, text="x")])
def test_an_agent_changes_nothing_in_another_project(shop, change):
    theirs = shop.remember("Prices are cents", project="other")
    with pytest.raises(InvalidInput, match="another project"):
        shop.write(change(id=theirs.id), is_agent=True, location=named("shop"))
    shop.write(change(id=theirs.id), is_agent=True, location=named("other"))
    assert "Prices are cents" not in shop.rules()
