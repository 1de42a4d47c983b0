"""The calls that a statement's own words say that it applies to."""

import pytest

from afterword.shared.learning.occasions import firing, triggers_in
from afterword.shared.model.events import ObservationType, ToolCall

RULES = {
    "we use pnpm here": (["npm install", "cd web && npx tsc", "yarn"], ["pnpm install", "echo npm install"]),
    "no, use uv not pip": (["pip3 install rich", "python -m pip list"], ["uv pip install rich"]),
    "We switched to bun, never use pnpm": (["pnpm install", "npm test"], ["bun install"]),
    "We are on uv, not using poetry": (["poetry add rich"], ["uv add rich"]),
    "Use bun, not node": (["node app.js"], ["bun app.js", "ls node_modules"]),
    "We moved from jest to vitest": (["npx jest"], ["npx vitest"]),
    "Never use sed for edits": (["sed -i s/a/b/ x.py"], ["git commit -m 'sed'"]),
    "always run npm test before pushing": (["git push origin x"], ["npm test", "pnpm install"]),
    "never push after committing": (["git push"], ["git status"]),
    "branch names are always SHOP-123-short-desc": (
        ["git checkout -b wishlist", "git switch -c wishlist"],
        ["git checkout main", "git branch"],
    ),
    "never put Co-Authored-By in my commits": (["git -C web commit -m x"], ["git log --grep commit"]),
    "Do not force-push": (["git push -f", "git push origin --force"], ["git push"]),
    "never skip the hooks with --no-verify": (["git commit --no-verify"], ["git commit"]),
    "PRs are never drafts": (["gh pr create --draft"], ["gh pr view 3"]),
    "Ask before you deploy": (["./deploy.sh", "make deploy"], ["cat deploy.sh", "git checkout deploy"]),
    "terraform apply needs the VPN": (["terraform apply"], ["terraform plan"]),
    "keep NOTES.md out of git": (["git add NOTES.md"], ["cat NOTES.md", "sed -n 1p NOTES.md"]),
    "Push notifications go through the gateway": ([], ["git push"]),
    "Never take the user's name from git": ([], ["git status"]),
    "just make the tests go faster": ([], ["make", "go test", "just build"]),
}


def fires(text, folder="/shop", **call):
    return bool(firing(triggers_in(text), ToolCall(name="tool", **call), folder))


@pytest.mark.parametrize("text", RULES)
def test_a_rule_applies_to_the_commands_that_it_is_about(text):
    wanted, others = RULES[text]
    assert [
        each for each in wanted + others if fires(text, type=ObservationType.COMMAND, subject=each)
    ] == wanted


@pytest.mark.parametrize(
    ("text", "path", "applies"),
    [
        ("never touch src/generated, its overwritten by codegen", "/shop/src/generated/api.ts", True),
        ("never touch src/generated, its overwritten by codegen", "/shop/src/generated_names.ts", False),
        ("Nothing in the vendor folder is ours", "/shop/vendor/x.go", True),
        ("Nothing in the vendor folder is ours", "/vendor/elsewhere/x.go", False),
        ("Always keep the changelog in past tense", "/shop/CHANGELOG.md", True),
        ("Don't edit *.lock files by hand", "/shop/uv.lock", True),
        ("`.env.local` is mine", "/shop/.env.local", True),
    ],
)
def test_a_rule_applies_to_an_edit_of_the_path_that_it_names(text, path, applies):
    assert fires(text, type=ObservationType.FILE_EDIT, files=(path,)) == applies


@pytest.mark.parametrize(
    "text", ["Validate all input/output", "We are on Next.js", "see https://a.io/b/c", "a/" * 9_999]
)
def test_prose_names_no_path(text):
    assert triggers_in(text) == ()
