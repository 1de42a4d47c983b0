"""What is learned from one session costs the same, however much the project has seen."""

from afterword.shared.store.memories import rivals_of

from ...support.harness import write_conversation


def steps_to_learn(shop, rule):
    """Counts SQLite's own steps, in hundreds, which no other work on the machine changes."""
    session, steps = shop.session(), []
    session.prompt(rule)
    session.bash("make check", "All 12 checks passed")
    session.reply("Noted, and the checks pass.")
    shop.import_file(session.write(), "shop")
    shop.db.set_progress_handler(lambda: steps.append(1), 100)
    assert shop.consolidate()["memories"] == 1
    shop.db.set_progress_handler(None, 0)
    return len(steps)


def test_learning_reads_no_observations_of_other_sessions(shop, tmp_path):
    steps_to_learn(shop, "From now on always use pnpm.")
    before = steps_to_learn(shop, "From now on never deploy on a Friday.")
    turns = [{"role": "assistant", "text": f"Step {number} is done."} for number in range(3_000)]
    shop.import_file(write_conversation(tmp_path / "long.jsonl", turns), "shop")
    shop.consolidate()
    added = 100 * (steps_to_learn(shop, "From now on always sign your commits.") - before)
    assert added / len(turns) < 8  # the search for the latest prompts passes them in an index, at 5 each


def test_a_word_with_a_wildcard_in_it_finds_only_rivals_that_hold_that_word(shop):
    holding, _, new = (
        shop.stored(shop.remember(text, metadata={"n": n}))
        for n, text in enumerate(["Set MAX_AGE to 50%", "Set maxoage to 500", "Keep it short"])
    )
    assert [[each.id for each in rivals_of(shop.db, new, [word], 8, [])] for word in ("max_age", "50%")] == [
        [holding.id]
    ] * 2


def test_a_rival_is_found_by_a_word_that_it_capitalises_in_any_script(shop):
    holding, new = (shop.stored(shop.remember(text)) for text in ("Отступы делай табами", "Keep it short"))
    assert [each.id for each in rivals_of(shop.db, new, ["отступы"], 8, [])] == [holding.id]
