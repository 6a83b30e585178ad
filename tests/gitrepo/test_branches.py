import pytest

from dsh_plan.errors import RefusalError
from dsh_plan.gitrepo.branches import current_branch, switch_to
from tests.support.programs import write_script


def test_a_hook_that_lacks_a_program_is_not_taken_for_a_missing_git(user, monkeypatch):
    user.git("commit", "--allow-empty", "-m", "Start")
    write_script(user.clone / ".git/hooks/post-checkout", "no-such-program")
    with pytest.raises(RefusalError, match=r"`git switch` failed: .*no-such-program"):
        switch_to(user.clone, "issues/wp-1")
    assert current_branch(user.clone) == "main"
    monkeypatch.setenv("PATH", "")
    with pytest.raises(RefusalError, match="git is not installed"):
        switch_to(user.clone, "issues/wp-1")
