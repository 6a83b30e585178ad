"""Paths on a `Files:` line."""

import pytest

from dsh_plan.evidence.files import named_files


@pytest.mark.parametrize(
    "text",
    [
        "Files: a.go, lib/b.go",
        "Intro\nfile(s): a.go and lib/b.go.",
        "**Files:** `a.go`; `lib/b.go`",
        '- **Files**: **a.go**, "lib/b.go"',
        "- [ ] Files: [a.go, lib/b.go]",
        "Files: a.go:10-20 (the loop), lib/b.go#L4",
        "Files: [a.go](https://example.com/a), [`lib/b.go`](../b)",
        "Files: a.go, lib/b.go but not c.go",
        "Files: a.go, lib/b.go. c.go is fine.",
        "File: a.go\nFile: lib/b.go",
        "ファイル：a.go（新規）、lib/b.go。c.go は対象外",
        "Files:\n- a.go\n- [ ] `lib/b.go` - new\n\nAlso:\n- c.go",
        "- Files:\n  - a.go\n  - lib/b.go\n- c.go",
        "### Files:\n\n1. a.go\n2. lib/b.go",
        "## Files to modify\n- `a.go` — round\n- **`lib/b.go`**: tax\n\n## Notes\n- c.go",
        "### Affected files\n\na.go\nlib/b.go",
        "## 📁 Files to Create/Modify\n### New\n- Create `a.go`\n### Changed\n- lib/b.go\n### Do not touch\n- c.go",
        "## Files\n\n| File | Change |\n|---|---|\n| `a.go` | round |\n| lib/b.go | tax |",
        "**Files to change:**\n- a.go\n- lib/b.go",
        "## Files affected\n- [ ] Update `a.go`\n- [ ] lib/b.go",
        "**Target files**\n- a.go\n- lib/b.go",
        "## 変更対象ファイル\n- a.go\n- lib/b.go",
    ],
)
def test_the_paths_on_or_under_the_line_are_read(text):
    assert named_files(text) == ["a.go", "lib/b.go"]


@pytest.mark.parametrize(
    "path", ["**/*.go", "lib/{a,b}.go", "web/(shop)/[id].vue", "__init__.py", ".gitignore", "Dockerfile", "LICENSE"]
)
def test_a_path_keeps_its_marks(path):
    assert named_files(f"Files: {path}") == named_files(f"Files:{path}") == [path]


def test_a_path_in_code_may_have_spaces_and_parentheses():
    assert named_files("File: `docs/plan (old).md`") == ["docs/plan (old).md"]


@pytest.mark.parametrize(
    "text",
    [
        "The bug is in lib/b.go.",
        "Log file: out.txt",
        "Profile: dev.json",
        "Files: N/A",
        "## Related files\n- a.go",
        "## Files not to modify\n- a.go",
        "## Log files\n- out.txt",
        "## Files to modify\n\n_No response_",
        "File: profile",
        "Files: probably a.go",
        "File: https://example.com/a.go",
        "```\nFile: a.go\n```",
        "> Files: a.go",
        "<!-- Files: a.go -->",
        "~~Files: a.go~~",
    ],
)
def test_anything_else_names_no_file(text):
    assert named_files(text) == []
