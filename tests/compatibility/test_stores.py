"""Each folder in `stores/` was written by the version that brought its format, and must open whole for ever.

It holds a store, the copy of its overrides, and in `expected.json` what that version read from them.
"""

import json
import shutil
from pathlib import Path

import pytest

from dsh_plan import open_repo
from dsh_plan.store.layout import MIGRATIONS

STORES = sorted(Path(__file__).with_name("stores").iterdir())


def reading():
    with open_repo("octo/shop") as workspace:
        plan = workspace.plan(offline=True)
        return {
            "packages": {package.id: package.status for package in plan.packages},
            "titles": {str(number): issue.title for number, issue in plan.issues.items()},
            "blockers": {
                str(n): [f"{one.ref} {one.source}" for one in own.blocked_by] for n, own in plan.issues.items()
            },
            "overrides": [override.to_json() for override in plan.overrides],
            "tiers": {str(number): record.tier for number, record in workspace.tiers().latest.items()},
            "corrections": len(workspace.corrected()),
            "notices": [notice.message for notice in workspace.notices],
        }


def test_each_format_has_a_store():
    assert [folder.name for folder in STORES] == [f"format-{number}" for number in range(1, len(MIGRATIONS) + 1)]


@pytest.mark.parametrize("folder", STORES, ids=lambda folder: folder.name)
@pytest.mark.parametrize("lost", ["nothing", "*.overrides.json"])
def test_a_store_opens_whole(home, folder, lost):
    shutil.copytree(folder, home / "dsh-plan/github.com", ignore=shutil.ignore_patterns(lost))
    assert reading() == json.loads((folder / "expected.json").read_text("utf-8"))


@pytest.mark.parametrize("folder", STORES, ids=lambda folder: folder.name)
def test_its_overrides_outlive_it(user, github, home, folder):
    shutil.copytree(folder, home / "dsh-plan/github.com", ignore=shutil.ignore_patterns("*.db"))
    expected = json.loads((folder / "expected.json").read_text("utf-8"))
    for number in expected["titles"]:
        github.open(int(number))
    user.run("sync")
    assert [reading()[key] for key in ("overrides", "tiers")] == [expected["overrides"], expected["tiers"]]
