"""`doctor` finds each fault, names the way out, and changes nothing."""

import os
import shutil
import sqlite3
import sys
from contextlib import closing

import pytest

from tests.faults.disks import read_only
from tests.support.hub import Answer


@pytest.fixture
def doctor(user):
    """Each check, as `status: message remedy`."""

    def run(*flags, status=0):
        checks = user.run("doctor", "--json", *flags, status=status).json["checks"]
        return {one["check"]: f"{one['status']}: {one['message']} {one['remedy']}" for one in checks}

    return run


@pytest.fixture
def store(user, github, home):
    github.open(1)
    user.run("sync")
    return next(home.rglob("*.db"))


def test_a_sound_set_up_passes_every_check(user, github, store):
    github.allowance = 900
    user.run("install", "hooks")
    lines = user.run("doctor").out.splitlines()
    assert [line.split()[0] for line in lines] == ["ok"] * 7 + ["note"]
    assert "The one from GH_TOKEN belongs to maintainer" in lines[3]
    assert "898 requests are left; more come in 30 minutes." in lines[4]


def test_before_the_first_sync_it_makes_no_store(doctor, home):
    assert doctor()["store"] == "note: Nothing is stored yet. Run `dsh-plan sync`."
    assert not (home / "dsh-plan").exists()


def test_without_git_the_other_checks_still_run(doctor, monkeypatch):
    monkeypatch.setenv("PATH", "")
    found = doctor("-R", "octo/shop", status=1)
    assert found["git"].startswith("error: It is not installed")
    assert found["token"].startswith("ok")


def test_without_a_remote_github_is_not_asked(user, github, doctor):
    user.git("remote", "remove", "origin")
    found = doctor(status=1)
    assert "git remote add" in found["remote"]
    assert (found["token"], github.seen) == ("note: Not checked. ", [])


def test_offline_github_is_not_asked(github, doctor):
    assert (doctor("--offline")["rate limit"], github.seen) == ("note: Not checked. ", [])


def test_bad_settings(user, doctor):
    user.write(".dsh-plan.yaml", "maxPackageSize: big\n")
    assert "maxPackageSize cannot be" in doctor(status=1)["settings"]


def test_a_bad_token_and_none(github, doctor, monkeypatch):
    github.token = "another"
    assert doctor(status=1)["token"].startswith("error: GitHub refused the token from GH_TOKEN.")
    monkeypatch.delenv("GH_TOKEN")
    assert "gh auth login" in doctor()["token"]


@pytest.mark.parametrize(
    ("allowance", "status", "verdict"), [(9, 0, "warning: 7 requests"), (0, 1, "error: 0 requests")]
)
def test_a_low_rate_limit(github, doctor, allowance, status, verdict):
    github.allowance = allowance
    assert doctor(status=status)["rate limit"].startswith(verdict)


@pytest.mark.parametrize("offset", [0, 8192])
def test_a_damaged_store_is_reported_and_left_where_it_is(store, doctor, offset):
    data = store.read_bytes()
    store.write_bytes(damaged := data[:offset] + b"\xff" * 8192 + data[offset + 8192 :])
    assert "is damaged. Move it away, and run `dsh-plan sync`" in doctor(status=1)["store"]
    assert store.read_bytes() == damaged


def test_a_store_from_a_later_version_or_open_to_others(store, doctor):
    store.chmod(0o644)
    assert "chmod 600" in doctor()["store"]
    with closing(sqlite3.connect(store)) as connection:
        connection.execute("PRAGMA user_version = 99")
    assert "Upgrade dsh-plan." in doctor(status=1)["store"]


def test_a_file_in_the_place_of_the_data_folder(home, doctor):
    (home / "dsh-plan").write_text("")
    assert "DSH_PLAN_HOME" in doctor(status=1)["store"]


def test_hooks_that_are_configured_but_not_installed(user, doctor):
    user.write(
        ".pre-commit-config.yaml", "repos:\n- repo: local\n  hooks:\n  - id: dsh-plan-lint\n  - id: dsh-plan-closes\n"
    )
    user.shell("pre-commit", "install")
    assert "`pre-commit install --hook-type prepare-commit-msg`" in doctor()["hooks"]
    user.shell("pre-commit", "install", "--hook-type", "prepare-commit-msg")
    assert doctor()["hooks"] == "ok: dsh-plan runs at pre-commit and prepare-commit-msg. "


def test_a_plain_hook_that_was_overwritten(user, doctor):
    user.run("install", "hooks")
    user.write(".git/hooks/commit-msg", "#!/bin/sh\n")
    assert doctor()["hooks"].startswith("warning: commit-msg in ")


def test_the_model_needs_consent_and_a_key(user, doctor, monkeypatch):
    user.run("config", "set", "decision.provider", "liquid")
    assert "allowExternalJudgment" in doctor()["model"]
    user.run("config", "set", "allowExternalJudgment", "true")
    assert doctor()["model"].startswith("warning: LIQUID_API_KEY is not set.")
    monkeypatch.setenv("LIQUID_API_KEY", "made-up")
    assert doctor()["model"].startswith("ok: A sync will ask d1.2")


def test_plain_hooks_whose_python_is_gone(user, home, doctor, monkeypatch):
    monkeypatch.setattr("sys.executable", str(home / "it's old/python"))
    user.run("install", "hooks")
    assert doctor()["hooks"].startswith("ok")
    others = [folder for folder in os.get_exec_path() if not shutil.which("dsh-plan", path=folder)]
    monkeypatch.setenv("PATH", os.pathsep.join(others))
    assert "it's old/python is gone. Run `dsh-plan install hooks`." in doctor()["hooks"]


def test_plain_hooks_that_git_cannot_run_or_no_longer_looks_at(user, doctor):
    user.run("install", "hooks")
    script = user.clone / ".git/hooks/commit-msg"
    script.write_bytes(script.read_bytes().replace(b"\n", b"\r\n"))
    assert "has been edited" in doctor()["hooks"]
    for path in script.parent.iterdir():
        path.chmod(0o644)
    assert "no longer run dsh-plan" in doctor()["hooks"]
    user.git("config", "core.hooksPath", "tools")
    assert "core.hooksPath sends git to" in doctor()["hooks"]
    user.git("config", "core.hooksPath", os.devnull)
    assert "no folder for them" in doctor()["hooks"]


def test_a_read_only_store_in_a_folder_that_is_not(user, store):
    with read_only(store) as bound:
        printed = user.shell(*bound, sys.executable, "-m", "dsh_plan", "doctor", "--offline", status=1).out
    assert f"You cannot read and write {store}." in printed


def test_a_github_that_does_not_answer_is_not_said_to_have_no_limit(github, doctor, monkeypatch):
    monkeypatch.setattr("dsh_plan.github.client._PAUSES", (0, 0))
    github.fail(lambda seen: True)
    assert doctor(status=1)["rate limit"] == "note: Not checked. "


@pytest.mark.parametrize(
    ("answer", "status", "words"),
    [
        (Answer(451, {"message": "Repository access blocked"}), 1, "blocked octo/shop for legal reasons"),
        (
            Answer(403, {"message": "Protected"}, {"X-GitHub-SSO": "required; url=https://example.invalid/sso?a=1"}),
            4,
            "single sign-on, which the token lacks. Authorize it at https://example.invalid/sso?a=1",
        ),
        (Answer(403, {}, {"X-GitHub-SSO": "required"}), 4, "Authorize it in your settings"),
    ],
)
def test_a_legal_block_and_single_sign_on_are_named_here_and_by_a_sync(user, github, doctor, answer, status, words):
    github.fail(lambda seen: True, answer)
    assert words in doctor(status=1)["token"]
    assert words in user.run("sync", status=status).err


def test_the_repo_s_settings_are_not_checked_when_another_repo_is_named(user, doctor):
    user.write(".dsh-plan.yaml", "maxPackageSize: many")
    assert doctor("--offline", "-R", "octo/shop", status=1)["settings"].startswith("error")
    assert doctor("--offline", "-R", "octo/lib")["settings"] == "ok: The defaults apply. "
