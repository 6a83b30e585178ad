"""`batch plan` when its writing is cut short, or another run writes too."""

import shutil

import pytest

from dsh_plan.batch import folder, planning
from tests.batch.author import LIBRARY

EDITED = LIBRARY.replace("a book", "a film").replace("## Opening hours", "## Hours") + "\n## Fines\n\n- Charge.\n"
SPLIT = "modules: [{title: Desk, sections: [Loans, Members]}]"


def without_state(files):
    return {name: content for name, content in files.items() if name != "plans/.state.json"}


@pytest.mark.parametrize(
    ("trouble", "status", "words"),
    [(OSError(28, "No space left"), 1, "Cannot write plans/.state.json: No space left"), (KeyboardInterrupt, 130, "")],
)
def test_a_full_disk_or_ctrl_c_leaves_all_as_it_was(author, monkeypatch, trouble, status, words):
    author.plan(LIBRARY)
    author.user.write("needs.md", EDITED)
    write, before = folder.write_atomically, author.files()

    def failing(path, *rest):
        if path.name == ".state.json":
            raise trouble
        write(path, *rest)

    monkeypatch.setattr(folder, "write_atomically", failing)
    assert words in author.user.run("batch", "plan", "needs.md", status=status).err
    assert author.files() == before


@pytest.mark.parametrize("flags", [(), ("--modules", "split.yaml")])
def test_after_a_kill_between_any_two_files_the_next_run_ends_as_a_whole_one(author, home, monkeypatch, flags):
    author.user.write("split.yaml", SPLIT)
    author.plan(LIBRARY)
    author.edit("plans/members.md", "## Notes", "<!-- Ask for a card -->\n## Notes")
    shutil.copytree(author.root / "plans", home / "before")
    written = {}
    with monkeypatch.context() as patch:
        patch.setattr(planning, "write_all", lambda place, texts, new: written.update(texts))
        author.plan(EDITED, *flags)
    ends = []
    for done in range(1, len(written) + 1):
        shutil.rmtree(author.root / "plans")
        shutil.copytree(home / "before", author.root / "plans")
        for path, text in list(written.items())[:done]:
            author.user.write(path, text)
        author.plan()
        ends.append(without_state(author.files()))
    assert len(ends) > 4
    assert ends == [ends[-1]] * len(ends)


def test_a_run_that_another_overtakes_leaves_every_plan(author, monkeypatch):
    def overtaken(*arguments):
        monkeypatch.setattr(planning, "write_all", folder.write_all)
        author.plan()
        folder.write_all(*arguments)

    monkeypatch.setattr(planning, "write_all", overtaken)
    assert set(author.changes(LIBRARY).values()) == {"new"}
    assert author.changes() == {}
