"""Each folder in `stores/` was written by the version that brought its format, and must open whole for ever.

It holds a store, the copy of its overrides, and in `expected.json` what that version read from them.
"""

import json
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from dsh_plan import open_repo
from dsh_plan.store import readonly
from dsh_plan.store.database import Database
from dsh_plan.store.layout import MIGRATIONS
from dsh_plan.store.overrides import read_overrides
from dsh_plan.store.state import read_state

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


@pytest.mark.parametrize("folder", STORES, ids=lambda folder: folder.name)
def test_the_read_only_mode_reads_a_store_as_it_is(tmp_path, folder):
    copy = shutil.copytree(folder, tmp_path / "copy")
    store, expected = copy / "octo__shop.db", json.loads((folder / "expected.json").read_text("utf-8"))
    with readonly.reading_only(store) as database:
        issues = readonly.stored_issues(database, readonly.issue_digests(database))
        assert {str(issue.number): issue.title for issue in issues} == expected["titles"]
        assert readonly.listed_numbers(database)[0] == set(map(int, expected["titles"]))
        assert readonly.count_areas(database).keys() == {"shop"}
        assert list(map(str, readonly.open_blockers(database, [3])[3])) == ["#2", "octo/lib#1"]
        assert [mark.to_json() for mark in read_overrides(database).marks] == expected["overrides"]
    assert readonly.check_integrity(store).names == ["octo/shop"]
    assert [file.read_bytes() for file in sorted(copy.iterdir())] == [
        file.read_bytes() for file in sorted(folder.iterdir())
    ]


def test_a_store_of_format_1_is_migrated_and_has_the_next_sync_fetch_everything(tmp_path):
    copy = shutil.copytree(STORES[0], tmp_path / "data/copy")
    with closing(Database(copy / "octo__shop.db")) as database, database.reading():
        assert (database.format, read_state(database).full_due) == (len(MIGRATIONS), True)
