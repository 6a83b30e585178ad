import re

from tests.support.user import PROJECT


def test_the_docs_give_exactly_the_keys_of_the_report(mirror):
    section = (PROJECT / "docs/syncing.md").read_text("utf-8").partition("## `sync --json`")[2]
    keys = [key for cell in re.findall(r"^\| (`.*?) \|", section, re.MULTILINE) for key in re.findall(r"\w+", cell)]
    assert keys == list(mirror.sync().to_json())
