"""Each folder in `files/` has what a released version wrote in a clone and in the data folder, besides the store."""

import shutil
from pathlib import Path

import pytest

FOLDERS = sorted(Path(__file__).with_name("files").iterdir())


@pytest.fixture(params=FOLDERS, ids=lambda folder: folder.name, autouse=True)
def written(request, user, home):
    shutil.copytree(request.param / "clone", user.clone, dirs_exist_ok=True)
    shutil.copytree(request.param / "data", home / "dsh-plan")


@pytest.mark.parametrize("has_state", [True, False])
def test_unchanged_requirements_revise_no_plan(user, has_state):
    if not has_state:
        (user.clone / "plans/.state.json").unlink()
    answer = user.run("batch", "plan", "needs.md", "--json").json
    found = [(module["slug"], module["rev"], module["action"]) for module in answer["modules"]]
    assert found == [("cart", 0, "no-op"), ("pay", 1, "no-op")]


def test_filed_drafts_are_known_even_after_a_move(user):
    (user.clone / "issues").rename(user.clone / "moved")
    drafts = user.run("publish", "moved", "plans", "--json").json["drafts"]
    assert {draft["title"]: draft["issue"] for draft in drafts} == {"Round totals": 21, "Cart": 22, "Pay": 23}


def test_a_triage_goes_on_from_its_record(user):
    record = user.run("triage", 3, "--set", "M", "--offline", "--json").json
    assert (record["previous_tier"], [earlier["tier"] for earlier in record["history"]]) == ("L", ["L"])


def test_settings_hold(user):
    assert [user.run("config", "get", key, "--json").json for key in ("maxPackageSize", "notify.sound")] == [6, False]
