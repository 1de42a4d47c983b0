from ...support.repositories import commit, empty_repository


def test_a(stack, project, memory, tmp_path):
    r = empty_repository(tmp_path / "shop")
    commit(r, "Start", "a.py")
    h = commit(
        r,
        "Cap postage\n\nThe carrier refuses more, so we must cap.\n\nSigned-off-by: A <a@b.c>",
        "b.py",
        "a.py",
    )
    print(stack.cli("import", r, "--project", project).stdout)
    print(stack.cli("import", r, "--project", project).stdout)
    print(memory.search("postage"))
    from afterword.shared.projects.blaming import commit_of_line

    assert commit_of_line(r, "a.py", 2) == h
