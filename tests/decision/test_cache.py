"""What a store of format 1 holds of a model's answers. They were paid for, so their keys must not change."""

import json
import shutil
from pathlib import Path

import pytest

from dsh_plan import open_repo

STORE = Path(__file__).parents[1] / "compatibility/stores/format-1"


@pytest.fixture
def folder(home):
    return shutil.copytree(STORE, home / "dsh-plan/github.com")


@pytest.mark.parametrize(("name", "cached"), [("stand-in", 33), ("another", 0)])
def test_stored_answers_count_for_the_model_that_gave_them(folder, configure, name, cached):
    configure({"model": name})
    with open_repo("octo/shop") as workspace:
        judgments = workspace.plan(offline=True).verdicts
    assert sum(not one.corrected for one in judgments) == cached
    assert [(one.question, one.issues, one.answer) for one in judgments if one.corrected] == [("size", (5,), "S")]


def test_stored_corrections_and_tiers_are_written_back_as_they_were(user, folder):
    copy = folder / "octo__shop.overrides.json"
    before = json.loads(copy.read_text())
    with open_repo("octo/shop") as workspace:
        workspace.defer(12)
    after = json.loads(copy.read_text())
    assert after["serial"] > before["serial"]
    assert (after["corrections"], after["tiers"]) == (before["corrections"], before["tiers"])
