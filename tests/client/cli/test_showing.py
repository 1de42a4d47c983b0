def test_show_gives_a_memorys_retention_ratings_history_and_old_text(stack, project):
    saved = stack.json("remember", "Invoices are numbered by year", "--project", project)["id"]
    stack.cli("edit", saved, "Invoices are numbered by month")
    stack.cli("rate", saved, "ignored")
    shown = stack.cli("show", saved).stdout
    headings = ("\nretention ", "\nRatings (useful at least ", "\nHistory:\n  ", "\nUntil ")
    assert all(heading in shown for heading in headings) and shown.endswith("numbered by year\n")


def test_show_gives_the_same_story_as_json(stack, project):
    saved = stack.json("remember", "Refunds go back to the first card", "--project", project)["id"]
    shown = stack.json("show", saved)
    assert shown["history"][0]["time"].endswith("+00:00") and shown["versions"] == [] and shown["tier"]
