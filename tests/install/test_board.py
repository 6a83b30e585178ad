import re

from tests.support.user import PROJECT


def test_a_wheel_carries_the_boards_page(installed):
    shipped = {path.name for path in installed.parents[1].glob("lib/*/site-packages/dsh_plan/board/static/*")}
    assert shipped == {path.name for path in (PROJECT / "dsh_plan/board/static").iterdir()}


def test_without_its_extra_the_board_gives_an_install_command_with_a_path(stranger, installed):
    for words in (["board"], ["demo", "--board"]):
        assert re.search(r'pip install "/.*\[board\]"', stranger.shell(installed, *words, status=1).err)
