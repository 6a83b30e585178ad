import json
import os

import pytest

from dsh_plan.errors import SettingsError
from dsh_plan.settings.check import check
from dsh_plan.settings.document import read_document
from dsh_plan.settings.edit import set_value
from dsh_plan.settings.layers import MAX_FILE_BYTES, read_text


@pytest.mark.parametrize("opener", ["[", "{", "{a,"])
def test_endless_brackets_are_refused_at_their_line(opener):
    with pytest.raises(SettingsError, match=r"a\.yaml:2: this is nested deeper than any setting"):
        read_document("areas: [a]\ndrafts: " + opener * 2000, "a.yaml")


def test_a_list_with_no_brackets_splits_at_the_commas_outside_braces():
    assert read_document("drafts: a, b/{c,d}/e, f{,g", "a.yaml") == {"drafts": ["a", "b/{c,d}/e", "f{", "g"]}


def test_a_change_that_would_make_the_file_unreadably_large_is_refused(own_file):
    full = "maxPackageSize: 4\n".ljust(MAX_FILE_BYTES, "#")
    own_file.write_text(full)
    assert set_value(own_file, "maxPackageSize", "5") == 5
    with pytest.raises(SettingsError, match="would be over 32 KiB"):
        set_value(own_file, "maxPackageSize", "50")
    assert own_file.read_text() == full.replace("4", "5")


def test_a_pipe_is_refused_and_not_waited_for(own_file):
    os.mkfifo(own_file)
    with pytest.raises(SettingsError, match="is a pipe"):
        read_text(own_file)


@pytest.mark.parametrize("key", ["drafts", "ignoreFiles"])
def test_globs_are_counted_with_their_braces_spelled_out(user, key):
    hundred = "{0,1,2,3,4,5,6,7,8,9}" * 2
    thousand = [f"{letter}{hundred}" for letter in "abcdefghij"]
    user.run("config", "set", key, json.dumps(thousand))
    assert "over 100 brace alternatives" in user.run("config", "set", key, f"'{hundred}{{a,b}}'", status=1).err
    user.write(".dsh-plan.yaml", json.dumps({key: [*thousand, "k"]}))
    assert f"{key} has over 1,000 entries" in user.run("lint", user.write("a.md", "# A\n"), status=1).err


def test_twenty_faults_are_named():
    with pytest.raises(SettingsError) as refusal:
        check({f"key{number}": 1 for number in range(3000)}, "a.yaml")
    assert len(str(refusal.value).splitlines()) == 20
