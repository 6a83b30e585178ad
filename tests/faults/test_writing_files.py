import os
import sys

import pytest

from dsh_plan.disk import write_atomically

pytestmark = pytest.mark.skipif(os.name != "posix", reason="Elsewhere a folder cannot be flushed.")

KILLED_WRITER = """
import os, pathlib
from dsh_plan.disk import write_atomically
os.fsync = lambda descriptor: os.kill(os.getpid(), 9)
write_atomically(pathlib.Path("draft.md"), "new")
"""


def test_the_text_is_flushed_before_the_rename_and_the_folder_after_it(tmp_path, monkeypatch):
    path, flushed = tmp_path / "told.json", []
    monkeypatch.setattr(os, "fsync", lambda descriptor: flushed.append((os.fstat(descriptor).st_ino, path.exists())))
    write_atomically(path, "new")
    assert flushed == [(path.stat().st_ino, False), (tmp_path.stat().st_ino, True)]


def test_what_a_killed_writer_left_is_removed_once_it_is_old(user):
    def left_by_a_kill():
        before = set(user.clone.iterdir())
        user.shell(sys.executable, "-c", KILLED_WRITER, status=-9)
        (left,) = set(user.clone.iterdir()) - before
        return left

    draft, not_ours = user.write("draft.md", "old"), user.write(".draft.md.mine.tmp", "")
    old, recent = left_by_a_kill(), left_by_a_kill()
    assert draft.read_text() == "old"
    for path in (old, not_ours):
        os.utime(path, (0, 0))
    write_atomically(draft, "new")
    assert [path.exists() for path in (old, recent, not_ours)] == [False, True, True]
