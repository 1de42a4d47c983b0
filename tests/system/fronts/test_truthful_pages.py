"""What the pages say in Chromium is so, of the past too."""

import re
import secrets
from contextlib import closing
from itertools import combinations

import pytest
from playwright.sync_api import expect

from ...support.agent import Agent
from ...support.browsing import button, leads, open_drawer, told
from ...support.site import site_of


@pytest.fixture
def agent(stack, project, tmp_path):
    return Agent(stack, project, tmp_path)


def edit(agent, file, new):
    agent.send(agent.session.edit(file, "old", new))


@pytest.mark.full
def test_every_page_follows_a_first_project_and_a_stack_that_stops_and_starts(own_stack, browser, tmp_path):
    site = site_of(stack := own_stack())
    with closing(browser.new_context()) as context:
        overview, listing = context.new_page(), context.new_page()
        overview.goto(site.link)
        listing.goto(f"{site.base}/memories")
        Agent(stack, "shop", tmp_path).prompt("Run the export")
        expect(overview.get_by_role("heading", level=1)).to_have_text("shop")
        expect(overview.get_by_role("link", name="Memories", exact=True)).to_have_attribute(
            "href", re.compile("shop")
        )
        expect(overview.locator("#tiles")).to_contain_text("1event")
        expect(listing.get_by_label("Project", exact=True).locator("option")).to_have_text(
            ["shop", "general"]
        )

        stack.down()
        for page in (overview, listing):
            expect(page.get_by_role("alert")).to_contain_text("afterword up")
        expect(overview.locator(".light.good:visible")).to_have_count(0)
        listing.reload()
        expect(listing).to_have_title("Stopped · Afterword")
        stack.up()
        expect(listing).to_have_title("Memories · Afterword")
        expect(overview.locator(".light.good:visible")).to_have_count(7)

        stack.down()
        overview.reload()
        button(overview, "Start it").click()
        expect(overview).to_have_title("Overview · Afterword", timeout=90_000)
    stack.cli("ui", "--stop")


def test_every_page_tells_of_a_pause_and_none_promises_events(page, stack, project, agent):
    agent.prompt("Run the export")
    stack.settle()
    page.goto(f"/search?project={project}")
    stack.cli("pause", "--project", project)
    expect(page.locator("#pauses")).to_contain_text("Paused: nothing is captured or injected in this project")
    page.goto(f"/sessions?project={project}&id={agent.id}")
    assert "New ones appear" not in page.locator("main").inner_text()
    page.goto(f"/?project={project}")
    expect(page.locator("#start")).to_contain_text("It will be told none of this")
    expect(page.locator("#pipeline")).to_contain_text("Capture is paused")
    stack.cli("resume", "--project", project)
    expect(page.locator("#pauses p")).to_have_count(0)


def test_the_overview_leads_with_the_handoff_the_next_start_and_what_was_handed_over(
    page, stack, memory, project, agent
):
    memory.remember("Always use pnpm")
    memory.remember("Ask before a deploy", triggers=["bash:deploy"], guard=True)
    agent.prompt("Add retries to the exporter")
    edit(agent, "src/export.py", "retries = 3")
    agent.before("Bash", command="./deploy.sh")
    agent.bash("pytest", error="Exit code 1\nFAILED tests/test_export.py::test_retry")
    agent.end()
    page.goto(f"/?project={project}")
    assert page.locator("h2").first.inner_text().startswith("Where the work stands")
    expect(page.locator("#handoff")).to_contain_text(re.compile("Add retries.*Failing", re.DOTALL))
    expect(page.locator("#handed")).to_contain_text(
        re.compile("Ask before a deploy.*stopped a call", re.DOTALL)
    )
    shown = page.locator(".told, .detail, .closing").all_inner_texts()
    started = Agent(stack, project, agent.session.folder).start()
    assert "Always use pnpm" in shown and all(line in started for line in shown)


def test_a_files_page_tells_its_own_story_with_dates_counts_and_a_way_to_the_rest(
    page, stack, project, tmp_path
):
    for file, task, times in (
        ("src/cart/index.ts", "Round the totals", 3),
        ("src/auth/index.ts", "Expire tokens", 1),
    ):
        (agent := Agent(stack, project, tmp_path)).prompt(task)
        for n in range(times):
            edit(agent, file, f"step{n}")
        agent.end()
    page.goto(f"/graph?project={project}&focus=src/cart/index.ts")
    expect(page.locator(".story .lead")).to_have_text(["Round the totals"])
    expect(page.locator(".story time")).to_have_text(re.compile(r"\d{4}-\d\d-\d\d"))
    page.get_by_role("link", name="3 edits in 1 session").click()
    expect(leads(page)).to_have_text([re.compile("src/cart/index.ts")] * 3)
    for typed, words in (("index.ts", "Which one?"), ("src/never/index.ts", "Nothing is known of a file")):
        page.goto(f"/graph?project={project}&focus={typed}")
        expect(page.locator("main")).to_contain_text(words)
        expect(leads(page)).to_have_text(["src/cart/index.ts", "src/auth/index.ts"])


def test_no_two_labels_of_the_graph_meet_and_symbols_keep_their_spelling(page, memory, project):
    for n in range(14):
        names = " ".join(f"load_user_part{each}" for each in "abcdefgh")
        memory.remember(
            f"Note {n} says that parseHeaders is slow {'and long ' * 9}{names}", metadata={"n": n}
        )
    page.goto(f"/graph?project={project}&focus=parseHeaders")
    expect(page.locator("main")).to_contain_text("These are the weightiest of 14")
    assert {"parseHeaders", "load_user_parta"} < set(page.locator(".entity text").all_text_contents())
    boxes = [each.bounding_box() for each in page.locator(".graph text").all()]

    def meet(one, other):
        spans = (("x", "width"), ("y", "height"))
        return all(
            one[at] < other[at] + other[size] and other[at] < one[at] + one[size] for at, size in spans
        )

    assert len(boxes) > 15 and not any(meet(*pair) for pair in combinations(boxes, 2))


def test_the_past_is_shown_in_the_words_of_its_time(page, stack, memory, project, agent):
    saved = memory.remember("Always deploy from main")
    agent.start(), agent.prompt("Ship it")
    stack.settle()
    memory.edit(saved.id, "Always deploy from a tag")
    page.goto(f"/sessions?project={project}&id={agent.id}")
    expect(page.locator(".injected .linked")).to_have_text(["Always deploy from main reworded since"])
    page.goto(f"/audit?project={project}")
    edited, created = page.locator("[data-row]").all()
    expect(edited.locator("del, ins")).to_have_text(["Always deploy from main", "Always deploy from a tag"])
    expect(created).to_contain_text(re.compile("Always deploy from main.*saved by the user", re.DOTALL))


def test_the_audit_links_to_a_successor_explains_a_score_and_has_no_rows_for_a_copy(
    page, stack, memory, project, agent
):
    old = memory.remember("The API listens on port 8080")
    new, _ = (memory.remember("The API listens on port 9090") for _ in range(2))
    stack.rows(
        "INSERT INTO audit VALUES (NULL, 1e9, ?, 'scored', 'stated by the agent, and judged 0.42', NULL)",
        old.id,
    )
    page.goto(f"/audit?project={project}")
    assert "that is gone" not in page.locator("main").inner_text()
    expect(page.locator("main")).to_contain_text("judged 42% likely to be worth keeping")
    page.locator("[data-row]", has_text="a later statement replaces it").locator(".meta a").click()
    expect(page).to_have_url(re.compile(new.id))


def test_a_forgotten_session_is_not_counted_shown_or_audited_in_another_project(page, stack, project, agent):
    agent.prompt("From now on always sign your commits.")
    agent.end()
    with stack.client(other := f"{project}-blog") as elsewhere:
        elsewhere.observe("The project exists")
    stack.cli("forget", "--session", agent.id, "--yes")
    page.goto(f"/?project={project}")
    expect(page.locator("#tiles")).to_contain_text("0sessions")
    page.goto(f"/sessions?project={project}&id={agent.id}")
    expect(page.locator("#problem")).to_contain_text("may have been forgotten")
    for name, words in ((project, "A memory that is gone"), (other, "No changes yet")):
        page.goto(f"/audit?project={name}")
        expect(page.locator("main")).to_contain_text(words)


def test_no_notice_claims_what_did_not_happen(page, stack, memory):
    saved = memory.remember("The parser is in parse.py")
    memory.archive(saved.id)
    stack.rows("UPDATE records SET stale = 1 WHERE id = ?", saved.id)
    page.goto(f"/records/{saved.id}")
    button(page, "Pin").click()
    told(page, "is current now.")
    assert "session" not in page.get_by_role("status").inner_text()
    open_drawer(page, "Edit")
    button(page, "Save").click()
    told(page, "Nothing was changed")
    assert stack.json("show", saved.id)["versions"] == []
    stack.rows("UPDATE records SET expires_at = strftime('%s', 'now') - 1 WHERE id = ?", saved.id)
    page.reload()
    assert "It expired on" in (shown := page.locator("main").inner_text()) and "not fade" not in shown


def test_diagnostics_shows_the_harm_and_counts_no_overlooked_memory_as_help(
    page, stack, memory, project, agent
):
    overlooked, misleading = memory.remember("Always use pnpm"), memory.remember("The lock file can go")
    agent.start()
    stack.settle()
    rated = zip((overlooked, misleading), ("overlooked", "misled"), strict=True)
    memory.rate([{"id": each.id, "rating": rating, "evidence": "Seen"} for each, rating in rated])
    page.goto(f"/diagnostics?project={project}")
    expect(page.locator(".total")).to_contain_text(re.compile(r"\s0% of"))
    expect(page.locator("#ratings")).to_contain_text(re.compile(r"Misled\s*1"))
    expect(page.locator("#misleading .lead")).to_have_text(["The lock file can go"])


def test_a_count_of_redactions_leads_to_just_those_records(page, memory, project):
    memory.observe("We redacted the github token from the log")
    memory.observe(f"The push used ghp_{secrets.token_hex(18)} and failed")
    page.goto(f"/diagnostics?project={project}")
    page.locator("a[href^='/redactions']").click()
    expect(leads(page)).to_have_text([re.compile("The push used")])


def test_search_finds_an_id_and_no_nonsense_and_takes_every_kind_and_period(page, stack, memory, project):
    saved = memory.remember("We chose jose because it runs on the edge")
    stack.drain()
    for typed, titles in ((saved.id.upper(), [saved.title]), ("xqzvv+wkkjh", [])):
        page.goto(f"/search?project={project}&q={typed}")
        expect(leads(page)).to_have_text(titles)
    assert {"Rule", "Decision"} < set(page.get_by_label("Kind").locator("option").all_inner_texts())
    for period, count in (("since=6mo", 1), ("since=1y", 1), ("since=2020-01", 1), ("until=2020-01", 0)):
        page.goto(f"/search?project={project}&q=jose&{period}")
        assert (leads(page).count(), page.locator(".problem").count()) == (count, 0)


def test_the_list_of_keys_has_every_key_that_a_button_shows(page, memory, project):
    memory.pin(memory.remember("Use npm").id), memory.remember("We switched to pnpm, never use npm")
    for path in ("review", "memories"):
        page.goto(f"/{path}?project={project}")
        keys = {each.get_attribute("data-key") for each in page.locator("[data-key]").all()}
        assert keys and keys < set(page.locator("#keys kbd").all_text_contents())


def test_a_long_live_session_keeps_its_rows_and_what_is_open_and_jumps_to_a_failure(
    page, stack, project, agent
):
    agent.prompt("Run the export")
    agent.session.bash("make export", error="Exit code 2\nno rule to make export")
    for n in range(147):
        agent.session.bash(f"make step{n}")
    agent.session.write()
    agent.event("Stop")
    stack.settle()
    page.goto(f"/sessions?project={project}&id={agent.id}")
    page.locator(".failed summary").click()
    for n in range(5):
        agent.bash(f"make more{n}")
    agent.bash("make export", error="Exit code 2\nno rule to make export")  # which changes the open row
    expect(page.locator(".failed summary")).to_contain_text("× 2")
    expect(page.locator(".timeline [data-row]")).to_have_count(154)
    expect(page.locator(".failed details")).to_have_attribute("open", "")

    page.reload()
    expect(page.locator(".failed")).to_have_count(0)
    expect(page.get_by_role("link", name="Earlier events")).to_be_visible()
    page.get_by_text("1 failure").click()
    page.locator("#failures a").click()
    expect(page.locator(".failed")).to_be_in_viewport()


def test_knowledge_follows_its_files_and_shows_each_heading_once_and_each_indent(
    page, stack, memory, project
):
    memory.observe("The project exists")
    page.goto(f"/knowledge?project={project}&")
    (folder := stack.home.root / "projects" / project).mkdir(parents=True)
    (folder / "notes.md").write_text(
        "# Building\n\n    make all\n    make test\n\nReleasing\n---------\n\nTag it.\n"
    )
    expect(page.get_by_role("link", name=f"projects/{project}/notes.md")).to_be_visible()
    page.get_by_role("link", name=f"projects/{project}/notes.md").click()
    expect(page.locator(".sunk")).to_have_count(2)
    assert page.locator(".sunk").all_text_contents() == ["    make all\n    make test", "Tag it."]
