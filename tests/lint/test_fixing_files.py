"""`lint --fix` on files."""

import os
import re
from pathlib import Path

import pytest

from tests.support.drafts import BAD, GOOD

LOOSE = GOOD.replace("size: S", "Size: s")


def test_it_says_what_it_changed_and_keeps_the_mode(user):
    path = user.write("issues/a.md", LOOSE)
    path.chmod(0o640)
    printed = user.run("lint", "--fix", "--strict").out.splitlines()
    assert printed[0].startswith("issues/a.md:3:1: fixed:")
    assert printed[1:] == ["    - | Size: s", "    + | size: S"]
    assert (path.read_text(), path.stat().st_mode & 0o777) == (GOOD, 0o640)
    assert list(path.parent.iterdir()) == [path]


def test_findings_are_about_the_new_text(user):
    user.write("issues/a.md", LOOSE.replace("Size: s", "\n\nsize:l") + "\nThanks.\n")
    (file,) = user.run("lint", "--fix", "--json").json["files"]
    found = [(one["line"], one["column"], one["rule"]) for one in file["findings"]]
    assert (file["fixed"], found) == (True, [(3, 1, "non-canonical"), (6, 7, "size-large")])
    assert "text follows on line 9" in file["findings"][0]["message"]


@pytest.mark.parametrize(("text", "status"), [(GOOD, 0), (BAD.replace("v: 1", "V:1"), 1)])
def test_a_canonical_or_faulty_file_is_not_written(user, text, status):
    path = user.write("issues/a.md", text)
    inode = path.stat().st_ino
    assert not user.run("lint", "--fix", "--json", status=status).json["files"][0]["fixed"]
    assert (path.read_text(), path.stat().st_ino) == (text, inode)


def test_a_link_stays_a_link_and_a_long_name_is_no_obstacle(user):
    target = user.write("n" * 250 + ".md", LOOSE)
    (user.clone / "link.md").symlink_to(target.name)
    assert "non-canonical" not in user.run("lint", "--fix", "link.md", target).out
    assert (target.read_text(), (user.clone / "link.md").is_symlink()) == (GOOD, True)


def test_a_failed_write_loses_nothing_and_fails_the_run(user, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    path = user.write("issues/a.md", LOOSE)
    monkeypatch.setattr(os, "fsync", full_disk)
    outcome = user.run("lint", "--fix", status=1)
    assert "Cannot fix issues/a.md: No space left on device" in outcome.err
    assert re.findall(r"fixed|non-canonical", outcome.out) == ["non-canonical"]
    assert (path.read_text(), list(path.parent.iterdir())) == (LOOSE, [path])


def test_bad_settings_stop_it_before_any_change(user):
    user.write(".dsh-plan.yaml", "rules: {size-large: loud}")
    user.run("lint", "--fix", user.write("a.md", LOOSE), status=1)
    assert Path("a.md").read_text() == LOOSE


def test_standard_input_is_refused(user):
    assert "standard input" in user.run("lint", "--fix", "-", status=2).err
