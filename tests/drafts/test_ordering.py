"""The order that `after` asks for."""

import random

import pytest

from dsh_plan.drafts.ordering import in_order
from dsh_plan.drafts.records import Draft, DraftError


def drafts(after):
    return [Draft(name=f"{name}.md", after=tuple(names)) for name, names in after.items()]


def test_each_draft_comes_once_and_after_all_that_it_names():
    rng = random.Random(11)
    for _ in range(100):
        names = rng.sample("abcdefgh", 8)
        after = {name: rng.sample(names[:at], rng.randint(0, min(at, 3))) for at, name in enumerate(names)}
        order = [step.draft.stem for step in in_order(drafts(dict(sorted(after.items()))))]
        assert sorted(order) == sorted(names)
        assert all(order.index(other) < order.index(name) for name in names for other in after[name])


def test_drafts_that_wait_for_nothing_stay_as_given():
    assert [step.draft.stem for step in in_order(drafts({"c": "", "a": "", "b": ""}))] == ["c", "a", "b"]


def test_a_name_means_the_draft_in_the_same_folder():
    assert in_order(drafts({"x/a": "", "y/a": "", "y/b": "a"}))[-1].after[0].name == "y/a.md"


@pytest.mark.parametrize(
    ("after", "words"),
    [
        ({"a": "b", "b": "c", "c": "b"}, "cycle: b.md after c.md after b.md"),
        ({"a": "a"}, "cycle: a.md after a.md"),
        ({"schema": "", "b": ["shema"]}, 'did you mean "schema"'),
        ({"a": ["#12"]}, "dependsOn"),
        ({"x/a": "", "y/a": "", "b": "a"}, "x/a.md or y/a.md"),
    ],
)
def test_an_impossible_order_is_explained(after, words):
    with pytest.raises(DraftError, match=words):
        in_order(drafts(after))
