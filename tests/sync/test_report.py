import re

from tests.support.user import PROJECT


def test_the_docs_give_exactly_the_keys_that_the_report_always_has(mirror):
    section = (PROJECT / "docs/syncing.md").read_text("utf-8").partition("## `sync --json`")[2]
    cells = re.findall(r"^\| (`[^|]*) \| (?!only with)", section, re.MULTILINE)
    keys = [key for cell in cells for key in re.findall(r"\w+", cell)]
    assert keys == list(mirror.sync().to_json())
