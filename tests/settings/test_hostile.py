import pytest

from dsh_plan.errors import SettingsError
from dsh_plan.settings.document import read_document


@pytest.mark.parametrize("opener", ["[", "{", "{a,"])
def test_endless_brackets_are_refused_at_their_line(opener):
    with pytest.raises(SettingsError, match=r"a\.yaml:2: this is nested deeper than any setting"):
        read_document("areas: [a]\ndrafts: " + opener * 2000, "a.yaml")


def test_a_list_with_no_brackets_splits_at_the_commas_outside_braces():
    assert read_document("drafts: a, b/{c,d}/e, f{,g", "a.yaml") == {"drafts": ["a", "b/{c,d}/e", "f{", "g"]}
