import gc

import pytest

from dsh_plan.workspace.stored_plan import collector_paused


def test_the_collector_runs_again_after_a_failure():
    def fail():
        with collector_paused():
            raise KeyError(gc.isenabled())

    with pytest.raises(KeyError, match="False"):
        fail()
    assert gc.isenabled()


@pytest.mark.parametrize("first_to_end", [0, 1])
def test_pauses_that_overlap_leave_it_running(first_to_end):
    pauses = [collector_paused(), collector_paused()]
    for pause in pauses:
        pause.__enter__()
    pauses.pop(first_to_end).__exit__(None, None, None)
    pauses.pop().__exit__(None, None, None)
    assert gc.isenabled()


def test_a_collector_that_the_caller_stopped_stays_stopped():
    with collector_paused():
        with collector_paused():
            pass
        assert not gc.isenabled()
