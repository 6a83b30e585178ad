"""The shortcuts in validation change no verdict."""

from itertools import product

import pytest
from jsonschema import Draft202012Validator

from dsh_plan.block.validate import objections
from dsh_plan.schemas import schema, validator

VALUES = [1, True, 1.0, 0, "1", "S", "", "A b", "../a", None, {}, [], [1, True], [1, 1], ["a", "/b", 3], [["a"]]]


@pytest.mark.parametrize("key", ["areas", "files", "acceptance"])
def test_what_the_schema_spares_its_rules_would_pass_them(key):
    rules = schema("block")["properties"][key]
    shortcut = rules.get("items", rules)
    is_checked, passes = (Draft202012Validator(shortcut[part]).is_valid for part in ("if", "then"))
    words = [*map(chr, range(0x500)), *map("".join, product("aC./\\:~->*\n", repeat=3)), ".", "..", "ab:/c"]
    spared = [word for word in words if not is_checked(word)]
    assert len(spared) > 40
    assert [word for word in spared if not passes(word)] == []


@pytest.mark.parametrize("key", ["v", "areas", "size", "dependsOn", "acceptance"])
def test_values_judged_apart_and_remembered_fare_as_under_the_whole_schema(key):
    for value in VALUES * 2:
        whole = {(*error.path, None)[:2] for error in validator("block").iter_errors({key: value}) if error.path}
        assert {(one.key, one.item) for one in objections({key: value})} == whole, value


def test_no_rule_of_a_list_looks_at_more_than_its_length_and_its_repeats():
    keywords = {key for rules in schema("block")["properties"].values() if "items" in rules for key in rules}
    assert keywords <= {"description", "examples", "type", "items", "minItems", "maxItems", "uniqueItems"}
