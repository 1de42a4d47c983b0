"""Changing memories in Chromium: nothing is lost or changed that the person did not ask for."""

import re
import time
from contextlib import closing

import pytest
from playwright.sync_api import expect

from afterword.shared.store.conditions import condition_of
from afterword.shared.store.database import open_database

from ...shared.serving.test_channels import fix_an_error
from ...support.agent import Agent
from ...support.browsing import button, leads, open_drawer, told
from ...support.histories import Checkout
from ...support.site import Site


def conditions(stack, project):
    stack.drain()
    with closing(open_database(stack.home.database)) as db:
        query = (
            "SELECT r.id FROM records r JOIN projects p ON p.id = project WHERE name = ? AND kind = 'memory'"
        )
        return {each: condition_of(db, each) for (each,) in db.execute(query, (project,)).fetchall()}


def contradict(memory, old, new):
    pinned = memory.pin(memory.remember(f"Use {old}").id)
    return pinned, memory.remember(f"We switched to {new}, never use {old}")


@pytest.fixture
def review(page, stack, memory, project):
    """The review, with two contradictions. Gives the state of all memories."""
    contradict(memory, "npm", "pnpm"), contradict(memory, "black", "ruff")
    before = conditions(stack, project)
    page.goto(f"/review?project={project}")
    expect(page.locator("[data-row]")).to_have_count(2)
    expect(page.locator("[data-row]").first).to_be_focused()
    return before


def learned(stack, project, tmp_path, prompt="From now on always sign your commits."):
    (agent := Agent(stack, project, tmp_path)).prompt(prompt)
    agent.end()
    with stack.client(project) as memory:
        return memory.list()[0]


def test_a_memory_is_added_edited_guarded_archived_restored_and_forgotten(page, memory, project):
    memory.observe("The project exists")
    page.goto(f"/memories?project={project}")
    page.get_by_text("Add a memory", exact=True).click()
    page.get_by_label("What should be remembered").fill("Deploy from main")
    page.get_by_label("Type of the new memory").select_option("rule")
    page.get_by_label("Triggers").fill("shell:deploy")
    button(page, "Remember").click()
    told(page, "bash:TEXT")
    page.get_by_label("Triggers").fill("bash:deploy")  # the text is still there
    button(page, "Remember").press("Enter")
    told(page, f"Remembered “Deploy from main” for {project}.")
    assert memory.list()[0].type == "rule"

    open_drawer(page, "Edit")
    page.get_by_label("Text").fill("Deploy from a tag\nand nothing else")
    button(page, "Save").click()
    expect(page.get_by_text("Earlier versions")).to_be_visible()
    open_drawer(page, "Triggers")
    page.get_by_label("Guard").check()
    button(page, "Save triggers").click()
    told(page, "is a guard at bash:deploy.")
    open_drawer(page, "Type")
    page.get_by_label("Its type").select_option("decision")
    button(page, "Save the type").click()
    told(page, "is now of the type decision")
    button(page, "Pin").click()
    expect(button(page, "Unpin")).to_be_visible()
    [saved] = memory.list()
    assert (saved.text, saved.type) == ("Deploy from a tag\nand nothing else", "decision")
    assert saved.guard and saved.pinned

    button(page, "Archive").click()
    told(page, "Archived")
    assert memory.list() == []
    button(page, "Undo").click()
    told(page, "This is undone: Archived")
    assert [each.id for each in memory.list()] == [saved.id]

    button(page, "Forget").click()
    expect(page.get_by_role("dialog")).to_contain_text("1 memory")
    assert memory.list()
    button(page, "Forget for good").click()
    expect(page.get_by_text("Nothing is remembered yet")).to_be_visible()
    assert memory.search("deploy", kind="memory") == []


def test_an_undone_pair_returns_so_that_the_next_key_settles_that_pair(page, stack, memory, project, review):
    shown = page.locator("[data-row]").first.locator("blockquote a").all_inner_texts()
    page.keyboard.press("1")
    told(page, f"Kept “{shown[0]}”, and archived “{shown[1]}”.")
    page.keyboard.press("u")
    told(page, "This is undone")
    assert conditions(stack, project) == review
    page.keyboard.press("2")
    told(page, f"Kept “{shown[1]}”")
    assert [each.text for each in memory.list(state="archived")] == shown[:1]


def test_several_steps_are_undone_also_from_another_page(page, stack, project, review):
    for left in (1, 0):
        page.keyboard.press("b")
        expect(page.locator("[data-row]")).to_have_count(left)
        told(page, "Kept both")
    page.goto(f"/audit?project={project}")
    button(page, "Undo the last change").click()
    told(page, "This is undone")
    button(page, "Undo the one before").click()
    expect(button(page, "Undo the last change")).to_be_hidden()
    assert conditions(stack, project) == review


def test_an_undo_that_is_asked_for_during_a_save_undoes_that_save(page, stack, memory, project, review):
    page.keyboard.press("1")
    told(page, "Kept")
    after_the_first, held = conditions(stack, project), []
    page.route("**/actions/curate", held.append)
    with page.expect_request("**/actions/curate"):
        page.keyboard.press("b")
    page.keyboard.press("u")
    held[0].continue_()
    told(page, "This is undone: Kept both")
    assert conditions(stack, project) == after_the_first


def test_a_held_key_settles_one_review(page, review):
    page.keyboard.down("b")
    told(page, "Kept both")
    page.keyboard.down("b")  # again, with no release
    assert page.locator("[aria-busy], .empty").count() == 0


def test_settling_one_of_a_memorys_two_contradictions_leaves_the_other(page, stack, memory, project):
    pinned, _ = contradict(memory, "npm", "pnpm")
    other = memory.remember("Prices are cents")
    stack.drain()
    stack.rows("INSERT INTO conflicts VALUES (?, ?)", other.id, pinned.id)
    page.goto(f"/review?project={project}")
    page.locator("[data-row]", has_text="pnpm").get_by_role("button", name="Keep the second").click()
    told(page, "Kept “Use npm”")
    expect(page.locator("[data-row] blockquote a")).to_have_text(["Prices are cents", "Use npm"])


def click_twice(page, target):
    """The page's clock stands still meanwhile, since a busy machine may take seconds over the first."""
    box = target.bounding_box()
    browser, began = page.context.new_cdp_session(page), time.time()
    place = {"x": box["x"] + 20, "y": box["y"] + 10, "button": "left", "clickCount": 1}
    for moment, words in ((began, re.compile("Kept|Archived")), (began + 0.35, "")):
        for half in ("mousePressed", "mouseReleased"):
            browser.send("Input.dispatchMouseEvent", place | {"type": half, "timestamp": moment})
        told(page, words)


def test_a_double_click_settles_one_row_and_archives_once(page, stack, memory, project, review):
    click_twice(page, page.get_by_role("button", name="Keep the first").first)
    [archived] = memory.list(state="archived")
    page.goto(f"/records/{memory.list()[0].id}")
    click_twice(page, button(page, "Archive"))
    stack.drain()
    assert len(memory.list(state="archived")) == 2 and memory.show(archived.id).state == "archived"


def test_a_form_that_arrives_twice_acts_once(page, memory, project):
    memory.observe("The project exists")
    form = {"once": project, "project": project, "act": "add", "text": "Prices are cents"}
    key = {"Authorization": f"Bearer {page.evaluate('localStorage.getItem(`key`)')}"}
    first, again = (page.request.post("/actions/curate", form=form, headers=key).json() for _ in range(2))
    assert first == again and [each.count for each in memory.list()] == [1]


def test_a_cold_memory_is_cold_again_after_an_undo_or_after_its_trigger_goes(page, stack, project, tmp_path):
    rule = learned(stack, project, tmp_path)
    stack.rows("UPDATE records SET lasting = 0, used_at = used_at - 100 * 86400 WHERE id = ?", rule.id)
    page.goto(f"/records/{rule.id}")
    expect(page.locator("figure .tier")).to_have_text("cold")
    button(page, "Archive").click()
    told(page, "Archived")
    page.keyboard.press("u")
    expect(page.locator("figure .tier")).to_have_text("cold")
    for triggers, words in (("bash:git", "comes at bash:git"), ("", "no triggers")):
        open_drawer(page, "Triggers")
        page.get_by_label("Triggers, one").fill(triggers)
        button(page, "Save triggers").press("Enter")
        told(page, words)
    expect(page.locator("figure .tier")).to_have_text("cold")


def test_an_edited_fix_keeps_its_title_and_a_pin_keeps_an_unsaved_edit(
    page, stack, memory, project, tmp_path
):
    fix_an_error(Agent(stack, project, tmp_path))
    [fix] = memory.list(type="fix")
    page.goto(f"/records/{fix.id}")
    open_drawer(page, "Edit")
    page.get_by_label("Text").fill(edited := fix.text.replace("pip install", "uv add"))
    button(page, "Pin").click()
    told(page, "Pinned")
    expect(page.get_by_label("Text")).to_have_value(edited)
    button(page, "Save").click()
    told(page, "Saved")
    assert [(each.title, each.text, each.pinned) for each in memory.list(type="fix")] == [
        (fix.title, edited, True)
    ]


def test_an_older_tab_does_not_remove_a_guard(page, memory):
    saved = memory.remember("Ask before a deploy", triggers=["bash:deploy"])
    page.goto(f"/records/{saved.id}")
    open_drawer(page, "Triggers")
    page.get_by_label("Triggers, one").fill("bash:ship")
    memory.set_triggers(saved.id, guard=True)
    button(page, "Save triggers").click()
    told(page, "Nothing was changed")
    assert (memory.show(saved.id).triggers, memory.show(saved.id).guard) == (["bash:deploy"], True)
    expect(page.get_by_label("Guard")).to_be_checked()
    expect(page.get_by_label("Triggers, one")).to_have_value("bash:ship")


def test_the_list_is_filtered_selected_and_curated_by_keyboard_in_its_place(page, stack, memory, project):
    for n in range(34):
        memory.remember(f"Okapi {n}", metadata={"n": n})
    memory.remember("Prices are cents")
    with stack.client(other := f"{project}-blog") as elsewhere:
        elsewhere.observe("The project exists")
        page.goto(f"/memories?project={project}")
        page.get_by_label("Words").fill("OKAPI")
        expect(page.locator("#count")).to_have_text("34 memories")
        page.get_by_role("link", name="Older").click()
        expect(leads(page)).to_have_text([f"Okapi {n}" for n in (3, 2, 1, 0)])
        page.wait_for_load_state()

        page.keyboard.type("jjn")
        told(page, "Archived “Okapi 2”.")
        expect(page.locator("[data-row]:focus")).to_contain_text("Okapi 1")
        page.keyboard.press("#")
        button(page, "Forget for good").click()
        told(page, "Forgot 1 memory.")
        expect(leads(page)).to_have_text(["Okapi 3", "Okapi 0"])
        assert "q=OKAPI" in page.url and "page=2" in page.url

        page.keyboard.type("*m")
        page.get_by_label("Move to").select_option(other)
        page.keyboard.press("Enter")
        told(page, f"Moved 2 records to {other}.")
        expect(page.locator("#count")).to_have_text("30 memories")
        assert sorted(each.text for each in elsewhere.list()) == ["Okapi 0", "Okapi 3"]
    page.get_by_label("State").select_option("archived")
    expect(leads(page)).to_have_text(["Okapi 2"])
    button(page, "Restore").click()
    told(page, "Confirmed “Okapi 2”")


def test_forgetting_on_a_memorys_page_returns_to_the_list_as_it_was(page, memory, project):
    memory.remember("Okapis eat leaves"), memory.remember("Okapis sleep little"), memory.remember("Use pnpm")
    page.goto(f"/memories?project={project}&q=okapis")
    leads(page).first.click()
    button(page, "Forget").click()
    button(page, "Forget for good").click()
    told(page, "Forgot 1 memory.")
    expect(leads(page)).to_have_text(["Okapis eat leaves"])


def test_nothing_is_forgotten_if_more_would_go_than_was_shown(page, stack, memory, project, tmp_path):
    (agent := Agent(stack, project, tmp_path)).prompt("Run the export")
    stack.settle()
    page.goto(f"/sessions?project={project}&id={agent.id}")
    button(page, "Forget this session").click()
    expect(page.get_by_role("dialog")).to_contain_text("1 event")
    agent.bash("make export")
    stack.settle()
    button(page, "Forget for good").click()
    told(page, "Nothing was forgotten")
    assert len(memory.list(kind="observation")) == 2


def test_a_summary_is_not_passed_off_as_its_session_which_can_be_forgotten_too(
    page, stack, memory, project, tmp_path
):
    learned(stack, project, tmp_path)
    [summary] = memory.list(kind="episode")
    memory.archive(summary.id)
    page.goto(f"/memories?project={project}&state=archived")
    page.get_by_label("Kind").select_option("episode")
    expect(page.locator("[data-row] .tag").first).to_have_text("session summary")
    leads(page).click()
    button(page, "Forget").click()
    expect(page.get_by_role("dialog")).to_contain_text("only sums up a session, whose events stay")
    button(page, "Forget the whole session instead").click()
    expect(page.get_by_role("dialog")).to_contain_text("sign your commits")
    button(page, "Forget for good").click()
    told(page, "Forgot 1 event, 1 summary, 1 memory.")
    assert memory.list() == memory.list(kind="observation") == []


def test_sessions_are_dated_filtered_and_forgotten_from_their_list(page, stack, memory, project, tmp_path):
    (failing := Agent(stack, project, tmp_path)).prompt("Run the export")
    failing.bash("make export", error="Exit code 2\nno rule")
    Agent(stack, project, tmp_path).prompt("Rename the basket")
    stack.settle()
    page.goto(f"/sessions?project={project}")
    expect(page.locator("[data-row] time").first).to_have_text(re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d"))
    for field, typed, titles in (
        ("Words", "BASKET name", ["Rename the basket"]),
        ("Words", "basket export", []),
        ("Words", failing.id[:8], ["Run the export"]),
        ("Until", "2020-01", []),
    ):
        page.get_by_label(field).fill(typed)
        expect(leads(page)).to_have_text(titles)
        page.get_by_label(field).fill("")
    page.get_by_label("With failures").check()
    expect(leads(page)).to_have_text(["Run the export"])
    button(page, "Forget").click()
    button(page, "Forget for good").click()
    told(page, "Forgot 2 events.")
    assert stack.texts(project) == ["Rename the basket"]


def test_a_candidate_is_reviewed_with_what_came_before_it_and_its_other_tellings(
    page, stack, memory, project, tmp_path
):
    for reply in ("I have added a comment to each line.", "The parser is commented throughout."):
        (agent := Agent(stack, project, tmp_path)).prompt("Write the parser")
        agent.send(agent.session.reply(reply))
        agent.prompt("Don't add comments to the code")
        agent.end()
    [said] = [each for state in ("current", "candidate") for each in memory.list(state=state)]
    stack.rows("UPDATE records SET state = 'candidate', lasting = 0 WHERE id = ?", said.id)
    before = conditions(stack, project)
    page.goto(f"/sessions?project={project}&id={agent.id}")
    expect(page.locator(".prompt .linked .tag")).to_have_text(["candidate"])  # once, and not "learned"
    page.goto(f"/review?project={project}")
    expect(page.locator(".setting")).to_contain_text(
        re.compile("a comment to each line.*1 more time", re.DOTALL)
    )
    page.keyboard.press("y")
    told(page, "Confirmed")
    stack.drain()
    page.keyboard.press("u")
    told(page, "This is undone")
    assert conditions(stack, project) == before


@pytest.mark.full
def test_the_first_rule_of_an_empty_home_is_its_repositorys(own_stack, browser, tmp_path):
    stack = own_stack()
    checkout = Checkout(stack, None, tmp_path / "shop")
    site = Site(stack.json("ui", cwd=checkout.folder)["url"])
    with closing(browser.new_page()) as page:
        page.goto(site.link)
        page.get_by_role("link", name="Memories", exact=True).click()
        page.get_by_text("Add a memory", exact=True).click()
        page.get_by_label("What should be remembered").fill("Deploy from a tag")
        button(page, "Remember").click()
        told(page, "for shop.")
    stack.cli("ui", "--stop")
    assert [each["project"] for each in stack.json("list", cwd=checkout.folder)] == ["shop"]
