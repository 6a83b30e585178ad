"""`batch plan` when its writing is cut short, or another run writes too."""

import shutil

import pytest

from dsh_plan.batch import folder, planning
from tests.batch.desk import LIBRARY

EDITED = LIBRARY.replace("a book", "a film").replace("## Opening hours", "## Hours") + "\n## Fines\n\n- Charge.\n"
SPLIT = "modules: [{title: Desk, sections: [Loans, Members]}]"


def without_state(files):
    return {name: content for name, content in files.items() if name != "plans/.state.json"}


@pytest.mark.parametrize(
    ("trouble", "status", "words"),
    [(OSError(28, "No space left"), 1, "Cannot write plans/.state.json: No space left"), (KeyboardInterrupt, 130, "")],
)
def test_a_full_disk_or_ctrl_c_leaves_all_as_it_was(desk, monkeypatch, trouble, status, words):
    desk.plan(LIBRARY)
    desk.user.write("needs.md", EDITED)
    write, before = folder.write_atomically, desk.files()

    def failing(path, *rest):
        if path.name == ".state.json":
            raise trouble
        write(path, *rest)

    monkeypatch.setattr(folder, "write_atomically", failing)
    assert words in desk.user.run("batch", "plan", "needs.md", status=status).err
    assert desk.files() == before


@pytest.mark.parametrize("flags", [(), ("--modules", "split.yaml")])
def test_after_a_kill_between_any_two_files_the_next_run_ends_as_a_whole_one(desk, home, monkeypatch, flags):
    desk.user.write("split.yaml", SPLIT)
    desk.plan(LIBRARY)
    desk.edit("plans/members.md", "## Notes", "<!-- Ask for a card -->\n## Notes")
    shutil.copytree(desk.root / "plans", home / "before")
    written = {}
    with monkeypatch.context() as patch:
        patch.setattr(planning, "write_all", lambda place, texts, new: written.update(texts))
        desk.plan(EDITED, *flags)
    ends = []
    for done in range(1, len(written) + 1):
        shutil.rmtree(desk.root / "plans")
        shutil.copytree(home / "before", desk.root / "plans")
        for path, text in list(written.items())[:done]:
            desk.user.write(path, text)
        desk.plan()
        ends.append(without_state(desk.files()))
    assert len(ends) > 4
    assert ends == [ends[-1]] * len(ends)


def test_a_run_that_another_overtakes_leaves_every_plan(desk, monkeypatch):
    def overtaken(*arguments):
        monkeypatch.setattr(planning, "write_all", folder.write_all)
        desk.plan()
        folder.write_all(*arguments)

    monkeypatch.setattr(planning, "write_all", overtaken)
    assert set(desk.changes(LIBRARY).values()) == {"new"}
    assert desk.changes() == {}
