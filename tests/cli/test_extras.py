import json
from importlib import metadata

import pytest

from dsh_plan.cli.extras import needing_extra
from dsh_plan.errors import DshPlanError


@pytest.mark.parametrize(
    ("origin", "wanted"),
    [
        ({"url": "file:///src/my%20tools", "dir_info": {}}, '"/src/my tools[mcp]"'),
        ({"url": "file:///src/tools", "dir_info": {"editable": True}}, '-e "/src/tools[mcp]"'),
        (
            {"url": "https://example.com/tools.git", "vcs_info": {"vcs": "git", "commit_id": "abc123"}},
            '"dsh-plan[mcp] @ git+https://example.com/tools.git@abc123"',
        ),
        (None, '"/path/to/dsh-plan[mcp]"'),
    ],
)
def test_the_install_command_names_where_this_copy_came_from(tmp_path, monkeypatch, origin, wanted):
    if origin:
        (tmp_path / "direct_url.json").write_text(json.dumps(origin))
    monkeypatch.setattr(metadata, "distribution", lambda name: metadata.PathDistribution(tmp_path))
    with pytest.raises(DshPlanError) as raised, needing_extra("mcp", "It is missing."):
        raise ImportError(name="mcp")
    assert str(raised.value).endswith(f"pip install {wanted}")
