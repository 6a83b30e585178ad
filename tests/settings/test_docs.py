import re
import shlex

import yaml

from dsh_plan.schemas import schema
from tests.support.user import PROJECT

PAGE = (PROJECT / "docs/settings.md").read_text("utf-8")
KEYS = schema("config")["properties"]
RESERVED = {key for key, rules in KEYS.items() if rules["description"].startswith("reserved")}


def test_the_table_has_each_acting_key_with_its_default_and_who_may_set_it():
    rows = re.findall(r"^\| `(\w+)` \| (.+?) \| (you|you, repo) \|", PAGE, re.MULTILINE)
    assert {key for key, _, _ in rows} == KEYS.keys() - RESERVED
    for key, default, who in rows:
        assert ("repo" in who) == KEYS[key].get("x-repo", False), key
        # That one list is too long for a table.
        assert key == "ignoreFiles" or yaml.safe_load(default.strip("`")) == KEYS[key]["default"], key


def test_the_reserved_keys_are_said_to_have_no_effect():
    (sentence,) = re.findall(r".* are accepted and have no effect\.", PAGE)
    assert set(re.findall(r"`(\w+)`", sentence)) == RESERVED


def test_the_examples_work(user, in_force):
    for command in re.findall(r"^dsh-plan (config .*)", PAGE, re.MULTILINE):
        user.run(*shlex.split(command))
    user.write(".dsh-plan.yaml", re.search(r"```yaml\n(.*?)```", PAGE, re.DOTALL)[1])
    assert (in_force()["holdLabels"], in_force()["drafts"]) == (["wontfix", "someday"], ["backlog/"])
