import re
import shlex

import yaml

from dsh_plan.schemas import schema
from tests.support.user import PROJECT

PAGE = (PROJECT / "docs/settings.md").read_text("utf-8")
KEYS = schema("config")["properties"]


def test_the_table_has_each_key_with_its_default_and_who_may_set_it():
    rows = re.findall(r"^\| `(\w+)` \| (.+?) \| (you|you, repo) \|", PAGE, re.MULTILINE)
    assert {key for key, _, _ in rows} == KEYS.keys()
    for key, default, who in rows:
        assert ("repo" in who) == KEYS[key].get("x-repo", False), key
        too_long_for_a_table = key in ("ignoreFiles", "decision", "notify")
        assert too_long_for_a_table or yaml.safe_load(default.strip("`")) == KEYS[key]["default"], key


def test_the_examples_work(user, in_force):
    for command in re.findall(r"^dsh-plan (config .*)", PAGE, re.MULTILINE):
        user.run(*shlex.split(command))
    user.write(".dsh-plan.yaml", re.search(r"```yaml\n(.*?)```", PAGE, re.DOTALL)[1])
    assert (in_force()["holdLabels"], in_force()["drafts"]) == (["wontfix", "someday"], ["backlog/"])
