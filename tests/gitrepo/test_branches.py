import sys

import pytest

from dsh_plan.errors import RefusalError
from dsh_plan.gitrepo.branches import current_branch, switch_to
from tests.support.programs import write_script


def test_a_hook_that_lacks_a_program_is_not_taken_for_a_missing_git(user, monkeypatch):
    user.git("commit", "--allow-empty", "-m", "Start")
    write_script(user.clone / ".git/hooks/post-checkout", "no-such-program")
    with pytest.raises(RefusalError, match=r"`git switch` failed: .*no-such-program"):
        switch_to(user.clone, "issues/wp-1", None)
    assert current_branch(user.clone) == "main"
    monkeypatch.setenv("PATH", "")
    with pytest.raises(RefusalError, match="git is not installed"):
        switch_to(user.clone, "issues/wp-1", None)


def test_a_start_that_fails_leaves_no_mark_and_one_that_is_cut_short_can_be_resumed(user):
    user.git("commit", "--allow-empty", "-m", "Start")
    before = (user.clone / ".git/config").read_text()
    lock = user.write(".git/refs/heads/issues/wp-1.lock", "")
    with pytest.raises(RefusalError, match="lock"):
        switch_to(user.clone, "issues/wp-1", None)
    assert (user.clone / ".git/config").read_text() == before
    lock.unlink()
    write_script(user.clone / ".git/hooks/post-checkout", 'rm "$0"; kill -9 "$(cat ../caller)"')
    start = "from dsh_plan.gitrepo.branches import *; switch_to(Path.cwd(), 'issues/wp-1', None)"
    user.shell("sh", "-c", 'echo $$ >../caller; exec "$@"', "sh", sys.executable, "-c", start, status=-9)
    assert switch_to(user.clone, "issues/wp-1", None).base is None
