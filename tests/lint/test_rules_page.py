"""docs/rules.md, checked against the table of rules and the command's real output."""

import re

import pytest

from dsh_plan.lint.rules import RULES
from dsh_plan.schemas import schema
from tests.support.drafts import GOOD
from tests.support.user import PROJECT

PAGE = (PROJECT / "docs/rules.md").read_text("utf-8")
SECTIONS = dict(re.findall(r"^### (\S+)\n(.*?)(?=^##|\Z)", PAGE, re.MULTILINE | re.DOTALL))
# The drafts for the other rules are in tests/data/rules.
UNPRINTABLE = {
    "too-large": GOOD.replace("-->", "files: [" + "src/cart.py, " * 2000 + "]\n-->").encode(),
    "encoding": GOOD.replace("Keep the cart", "買い物かご").encode("shift_jis"),
}


def shown_output(name):
    return re.search(r"^```text\n(.*?)^```", SECTIONS[name], re.MULTILINE | re.DOTALL)[1]


def test_the_page_has_every_rule_under_its_severity():
    assert list(SECTIONS) == list(RULES)
    below = re.findall(r"^### (\S+)", PAGE.partition("\n## Warnings")[2], re.MULTILINE)
    assert below == [rule.name for rule in RULES.values() if rule.severity == "warning"]


def test_the_rules_setting_takes_exactly_the_warnings():
    names = [name for name in schema("config")["properties"]["rules"]["x-warnings"] if not name.startswith("closes-")]
    assert names == [rule.name for rule in RULES.values() if rule.severity == "warning"]


def test_each_example_gives_the_output_that_is_shown(user, github):
    github.open(5, GOOD, title="Coupon codes are rejected at checkout")
    github.open(8, GOOD.replace("cart", "search"))
    user.write("src/cart/totals.py", "")
    user.write("issues/0.md", GOOD.replace("Keep the cart", "Empty the basket"))
    user.write("issues/old.md", "")
    user.git("add", ".")
    user.git("commit", "-m", "Start")
    user.git("rm", "issues/old.md")
    user.run("sync")
    for name, rule in RULES.items():
        user.write(".dsh-plan.yaml", "" if name == "missing-title" else "rules: {missing-title: off}")
        user.write("issues/a.md", UNPRINTABLE.get(name) or (PROJECT / f"tests/data/rules/{name}.md").read_bytes())
        printed = user.run("lint", status=int(rule.severity == "error")).out
        assert printed == shown_output(name)
        assert re.findall(r"^issues/.*: (error|warning): .* \[(\S+)\]$", printed, re.MULTILINE) == [
            (rule.severity, name)
        ]


@pytest.mark.parametrize("place", ["README.md", "docs", "dsh_plan/install/bundled_skills", "examples/drafts"])
def test_the_projects_own_markdown_has_no_findings(user, place):
    files = user.run("lint", "--strict", "--json", PROJECT / place).json["files"]
    assert files
    assert [file for file in files if file["findings"]] == []
