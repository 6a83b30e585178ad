"""A hook runs on every commit, so it pays only for the imports that it uses."""

import re

import pytest

from tests.support.drafts import GOOD, NO_BLOCK

HEAVY = {"requests", "urllib3", "git", "jsonschema"}


@pytest.mark.parametrize("command", [["lint"], ["hook", "commit-msg"]], ids=" ".join)
@pytest.mark.parametrize("has_settings", [False, True])
@pytest.mark.parametrize(
    ("text", "needed"),
    [(NO_BLOCK, set()), (f"An example\n\n```\n{GOOD}```\n", set()), (GOOD, {"jsonschema"})],
    ids=["no block", "an example", "a block"],
)
def test_jsonschema_is_the_one_heavy_import_and_waits_for_a_block(user, github, command, has_settings, text, needed):
    if has_settings:
        user.write(".dsh-plan.yaml", "drafts: [issues]\ntrustedAuthors: [me]\n")
        user.write("../dsh-plan/config.yaml", "maxPackageSize: 6\nrules:\n  missing-block: off\n")
    printed = user.run_apart(*command, user.write("issues/a.md", text), env={"PYTHONPROFILEIMPORTTIME": "1"}).err
    imported = set(re.findall(r"\| +(\w+)", printed))
    assert "click" in imported
    assert imported & HEAVY == needed
    assert not github.seen
