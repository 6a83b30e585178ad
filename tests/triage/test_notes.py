import json
import random
import re

import pytest

from dsh_plan.install.skills import bundled_skills
from dsh_plan.triage.notes import SIGNALS, read_counts, read_signals


@pytest.mark.parametrize(
    "text",
    [
        "## Difficulty signals\nchanged_files: 3\nui_change: false\n",
        "\ufeff# 3. Difficulty Signals (for triage)\r\n\r\n* **changed_files**: 3\r\n* **ui_change:** No\r\n",
        "##　難易度シグナル\n・changed_files：３件\n・ui_change：なし\n",
        "##Difficulty signals:\n1. `changed_files`: `3` (a.py, b.py)\n2. ui_change: False # no screen\n",
        "Difficulty signals\n---\n```yaml\nchanged_files: 3\nui_change: false\n```\n",
        "**Difficulty signals**\nChanged files: 3\nUI change: no\n",
        "## Difficulty signals\n\nchanged_files: 3\nui_change: false\n---\n",
        "## Difficulty signals\n| Key | Is | Why |\n|---|---|---|\n| changed_files | 3 | x |\n| ui_change | no | |\n",
        "ac_count: 9\n## Difficulty signals\n### Code\n- changed_files: 3\n- ui_change: no\n## Next\n- ac_count: 9\n",
        "## Difficulty signals\n- changed_files: 3\n<!-- ac_count: 9 -->\n- ui_change: no\n- ac_count:\n- owner: me\n",
        "## Difficulty signals\nac_count:\nchanged_files: 3\nui_change: no\n",
    ],
)
def test_signals_are_read_as_people_write_them(text):
    assert json.dumps(read_signals(text).values) == '{"changed_files": 3, "ui_change": false}'


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("0.25", 0.25),
        ("1,200", 1200),
        ("3 - 5", "3 - 5"),
        ("NaN", "NaN"),
        ("large", "large"),
        ("\n  - a\n  - b", ["a", "b"]),
    ],
)
def test_what_is_no_number_stays_as_written(written, value):
    text = f"# Difficulty signals\n- top_candidate_gap: {written}\n- ac_count: 1"
    assert read_signals(text).values == {"top_candidate_gap": value, "ac_count": 1}


def test_a_misspelt_or_repeated_signal_is_pointed_out():
    notes = read_signals("# Difficulty signals\n- changed_file: 1\n- ac_count: 1\n- ac_count: 2\n")
    assert notes.values == {"ac_count": 2}
    assert 'Did you mean "changed_files"' in notes.doubts[0]
    assert "twice" in notes.doubts[1]


@pytest.mark.parametrize(
    ("section", "items"),
    [
        ("- [ ] a\n  - detail\n  more\n\n- [x] b\n", 2),
        ("1. a\n1) b\n", 2),
        ("・a\n・b\n", 2),
        ("### Phase 1\n- a\n### Phase 2\n- b\n", 2),
        ("### Task 1: a\n- x\n- y\n- z\n### Task 2: b\n", 2),
        ("### 1. Server\n- [ ] a\n- [ ] b\n### 2. Client\n- [ ] c\n", 3),
        ("| # | What |\n|--|--|\n| 1 | a |\n| 2 | b |\n", 2),
        ("`a`, `b`\n", 2),
        ("These change:\n- a\n```\n- in code\n```\n<!-- - hidden -->\n---\n## Risks\n- b\n", 1),
        ("- None of the callers may break\n", 1),
        ("- None.\n", 0),
        ("- None — it only reads\n- N/A: no write\n- none, all is read-only\n", 0),
        ("- None, except `save`\n- nothing.js\n", 2),
        ("- なし（表示のみ）\n", 0),
        ("- (none)\n-\n- [ ]\n", 0),
        ("N/A\n", 0),
    ],
)
def test_a_plan_s_items_are_counted_without_their_detail(section, items):
    notes = read_counts(f"# Plan\n## Side effect identifiers\n{section}\n## タスク一覧\n{section}")
    assert (notes.values, notes.doubts) == ({"side_effect_identifiers": items, "tasks": items}, ())


def test_a_plan_without_a_heading_or_a_list_is_pointed_out():
    missing, unlisted = read_counts("## Tasks\nFirst this, then that.\n").doubts
    assert 'no heading "Side-effect identifiers"' in missing
    assert 'no list under "Tasks"' in unlisted


def test_the_skill_s_examples_are_read_in_full():
    research, plan = re.findall(r"```markdown\n(.*?)```", bundled_skills()["triage"], re.DOTALL)
    assert read_signals(research).values == dict(zip(SIGNALS, [3, 1, "large", 0, 0, False, 4], strict=True))
    assert read_counts(plan).values == {"side_effect_identifiers": 1, "tasks": 2}


def test_any_text_gives_values_that_json_can_hold():
    chance = random.Random(2)
    pieces = [*SIGNALS, *"\n\n\n::|-#*`(> \t,.", "```", "<!--", "1e999", "9" * 400, "inf", "3", "なし", "\n- "]
    for _ in range(400):
        text = "".join(chance.choices(pieces, k=30))
        assert set(
            json.loads(json.dumps(read_signals(f"# Difficulty signals\n{text}").values, allow_nan=False))
        ) <= set(SIGNALS)
        assert 0 <= read_counts(f"# Tasks\n{text}").values["tasks"] <= 30
