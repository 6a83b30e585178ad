"""The schemas and the docs follow from the keys of the order. Run as a module, this refreshes the schemas."""

import json
import textwrap
from pathlib import Path

import pytest

from dsh_plan.plan.keys import KEYS

ROOT = Path(__file__).parents[2]
GENERATED = "generated from dsh_plan/plan/keys.py"
KINDS = [kind for key in KEYS.values() for kind in key.kinds]
MOVABLE = [name for name in KEYS if name != "tier"]


def with_keys(config):
    order = config["properties"]["order"]
    order["items"]["enum"] = order["default"] = MOVABLE
    return config


def with_reasons(plan):
    def name_of(rule):
        return rule["if"]["properties"]["kind"]["const"]

    reason, names = plan["$defs"]["reason"], [kind.name for kind in KINDS]
    others = [rule for rule in reason["allOf"] if "$comment" not in rule and name_of(rule) not in names]
    reason["allOf"] = others + [
        {
            "$comment": GENERATED,
            "description": kind.about,
            "if": {"properties": {"kind": {"const": kind.name}}},
            "then": {"required": list(kind.facts), "properties": {**kind.facts, **kind.optional}},
        }
        for kind in KINDS
    ]
    reason["properties"]["kind"]["examples"] = list(map(name_of, reason["allOf"]))
    return plan


SCHEMAS = {"config.schema.json": with_keys, "plan.schema.json": with_reasons}


def read(name):
    return json.loads((ROOT / "schema" / name).read_text("utf-8"))


def laid_out(value, lead="", indent=""):
    """What fits a line stays on one."""
    line = indent + lead + json.dumps(value, ensure_ascii=False)
    if len(line) < 130 or not isinstance(value, dict | list):
        return line
    if isinstance(value, dict):
        rows, ends = [laid_out(inner, f"{json.dumps(key)}: ", indent + "  ") for key, inner in value.items()], "{}"
    elif all(isinstance(inner, str) and " " not in inner for inner in value):
        words = textwrap.fill(json.dumps(value)[1:-1], 110, break_on_hyphens=False)
        rows, ends = [textwrap.indent(words, indent + "  ")], "[]"
    else:
        rows, ends = [laid_out(inner, "", indent + "  ") for inner in value], "[]"
    return f"{indent}{lead}{ends[0]}\n" + ",\n".join(rows) + f"\n{indent}{ends[1]}"


@pytest.mark.parametrize("name", SCHEMAS)
def test_the_schemas_follow_the_keys(name):
    assert read(name) == SCHEMAS[name](read(name)), f"schema/{name} is stale. Run: python -m tests.plan.test_keys"


def test_the_docs_have_a_row_for_each_key_and_name_each_reason():
    page = (ROOT / "docs/planning.md").read_text("utf-8")
    rows = [line for line in page.splitlines() if line.startswith("| `")]
    first_cells = [row.split("|")[1].strip() for row in rows]
    start = first_cells.index(f"`{MOVABLE[0]}`")
    assert first_cells[start : start + len(MOVABLE)] == [f"`{name}`" for name in MOVABLE]
    reasons = page.partition("### Reasons")[2].partition("###")[0]
    kinds = read("plan.schema.json")["$defs"]["reason"]["properties"]["kind"]["examples"]
    assert [kind for kind in kinds if f"`{kind}`" not in reasons] == []


def test_the_order_setting_takes_each_key_and_no_other(user):
    user.run("config", "set", "order", ",".join(reversed(MOVABLE)))
    for unknown in ("tier", "luck"):
        assert "importance" in user.run("config", "set", "order", unknown, status=1).err


if __name__ == "__main__":
    for name, refreshed in SCHEMAS.items():
        if (wanted := refreshed(read(name))) != read(name):
            (ROOT / "schema" / name).write_text(laid_out(wanted) + "\n", "utf-8", newline="\n")
