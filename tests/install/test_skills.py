import os
import stat

import pytest
import yaml

from dsh_plan.install import skills

BUNDLED = skills.bundled_skills()
WORK = ".agents/skills/issue-work/SKILL.md"


@pytest.fixture
def earlier(user, monkeypatch):
    """The copy that an earlier version installed."""
    with monkeypatch.context() as patch:
        patch.setattr(skills, "bundled_skills", lambda: {"issue-work": "---\nname: issue-work\n---\n\nOld advice.\n"})
        user.run("install", "skills")
    return user.clone / WORK


def files_under(folder):
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return sorted(path.as_posix() for path in paths if ".git" not in path.parts)


@pytest.mark.parametrize("name", BUNDLED)
def test_a_skill_opens_with_its_name_and_a_short_description(user, name):
    user.run("install", "skills")
    before, front, _ = (user.clone / f".agents/skills/{name}/SKILL.md").read_text().split("---\n", 2)
    assert (before, yaml.safe_load(front)["name"]) == ("", name)
    assert 0 < len(yaml.safe_load(front)["description"]) < 500


@pytest.mark.parametrize(("flags", "folder"), [([], ".agents"), (["--claude"], ".claude")])
def test_the_skills_and_nothing_else_go_to_the_root_of_the_work_tree(user, monkeypatch, flags, folder):
    (user.clone / "src").mkdir()
    monkeypatch.chdir(user.clone / "src")
    out = user.run("install", "skills", *flags).out
    assert files_under(user.clone) == [f"{folder}/skills/{name}/SKILL.md" for name in BUNDLED]
    assert out.count("Installed") == len(BUNDLED) >= 2


def test_outside_a_repo_they_go_to_the_current_folder(user, home, monkeypatch):
    monkeypatch.chdir(home)
    user.run("install", "skills")
    assert (home / WORK).read_text().startswith(BUNDLED["issue-work"])


def test_installed_skills_pass_the_linter(user):
    user.run("install", "skills")
    assert user.run("lint", ".agents", status=None).status == 0


def test_a_second_install_writes_nothing_even_after_line_ends_changed(user):
    user.run("install", "skills")
    converted = (user.clone / WORK).read_bytes().replace(b"\n", b"\r\n")
    user.write(WORK, converted)
    assert user.run("install", "skills").out.count("up to date") == len(BUNDLED)
    assert (user.clone / WORK).read_bytes() == converted


def test_an_unedited_copy_from_an_earlier_version_is_upgraded(user, earlier):
    assert f"Upgraded {WORK}" in user.run("install", "skills").out
    assert earlier.read_text().startswith(BUNDLED["issue-work"])


def test_a_copy_that_git_checked_out_with_crlf_is_upgraded(user, earlier):
    user.git("add", ".")
    earlier.unlink()
    user.git("-c", "core.autocrlf=true", "checkout", "--", ".")
    assert b"\r\n" in earlier.read_bytes()
    assert f"Upgraded {WORK}" in user.run("install", "skills").out


def test_a_copy_made_by_hand_is_not_taken_for_an_edit(user):
    user.write(WORK, BUNDLED["issue-work"])
    assert "kept" not in user.run("install", "skills").out


@pytest.mark.parametrize(
    "edit",
    [
        lambda data: data.replace(b"Old", b"My"),
        lambda data: data + b"One more rule.\n",
        lambda data: b"mine",
        lambda data: b"",
        lambda data: b"\xff\xfe\x00",
    ],
    ids=["changed", "appended", "rewritten", "emptied", "not-text"],
)
def test_an_edited_skill_is_kept_unless_forced(user, earlier, edit):
    earlier.write_bytes(edited := edit(earlier.read_bytes()))
    assert "kept" in user.run("install", "skills").out
    assert earlier.read_bytes() == edited
    assert "Replaced" in user.run("install", "skills", "--force").out
    assert earlier.read_text().startswith(BUNDLED["issue-work"])


@pytest.mark.parametrize(("mask", "mode"), [(0o022, 0o644), (0o002, 0o664)])
def test_a_new_skill_has_the_permissions_of_any_new_file(user, mask, mode):
    before = os.umask(mask)
    try:
        user.run("install", "skills")
    finally:
        os.umask(before)
    assert stat.S_IMODE((user.clone / WORK).stat().st_mode) == mode


@pytest.mark.parametrize("name", [".agents", ".agents/skills", ".agents/skills/issue-work", WORK])
def test_no_link_is_followed_out_of_the_work_tree(user, home, name):
    (outside := home / "outside").mkdir()
    (link := user.clone / name).parent.mkdir(parents=True, exist_ok=True)
    link.symlink_to(outside / "SKILL.md" if name == WORK else outside)
    assert f"{name} is a link" in user.run("install", "skills", "--force", status=1).err
    assert list(outside.iterdir()) == files_under(user.clone) == []


def test_a_link_to_agents_md_is_not_written_through(user):
    agents = user.write("AGENTS.md", "House rules")
    (user.clone / WORK).parent.mkdir(parents=True)
    (user.clone / WORK).symlink_to(agents)
    user.run("install", "skills", "--force", status=1)
    assert agents.read_text() == "House rules"


def test_two_agents_may_share_one_folder_through_a_link(user):
    (user.clone / ".claude").symlink_to(".agents")
    user.run("install", "skills", "--claude")
    assert user.run("install", "skills").out.count("up to date") == len(BUNDLED)


@pytest.mark.parametrize(("file", "message"), [(".agents", "is not a folder"), (f"{WORK}/x", "is not a file")])
def test_something_in_the_way_is_named(user, file, message):
    user.write(file, "")
    assert message in user.run("install", "skills", status=1).err
