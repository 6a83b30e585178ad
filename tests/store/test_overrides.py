import json
from contextlib import closing

import pytest

from dsh_plan.backlog import Claim, Override, Overrides
from dsh_plan.errors import StoreError
from dsh_plan.model import Ref
from dsh_plan.store.database import Database
from dsh_plan.store.overrides import read_overrides, restore_overrides, write_overrides

TOLD = Overrides(
    marks=(Override(1, "pin", "2027-01-01T00:00:00Z"), Override(2, "defer", until="2027-02-01")),
    claims=(Claim((4, 3), "2027-01-02T00:00:00Z", done=True),),
    added=((5, Ref(9, "other/lib")),),
    lifted=((6, Ref(1)),),
)


@pytest.fixture
def store(tmp_path):
    path = tmp_path / "octo__shop.db"
    within(path, write_overrides, TOLD)
    return path


@pytest.fixture
def copy(store):
    return store.with_name("octo__shop.overrides.json")


def within(path, action, *arguments):
    with closing(Database(path)) as database, database.writing():
        return action(database, *arguments)


@pytest.mark.parametrize("order", [1, -1])
def test_the_store_and_the_copy_restore_each_other(store, copy, order):
    for lost in [store, copy][::order]:
        lost.unlink()
        assert within(store, read_overrides) == TOLD
        within(store, restore_overrides)


def test_a_store_that_has_gone_back_in_time_gives_way_to_the_copy(store):
    earlier = store.read_bytes()
    within(store, write_overrides, Overrides())
    store.write_bytes(earlier)
    assert within(store, read_overrides) == Overrides()


@pytest.mark.parametrize("junk", [b"", b"\xff\x00", b"[]", b'{"format": 1, "serial": 9, "marks": [3]}'])
def test_a_damaged_copy_matters_only_when_it_is_the_last(store, copy, junk):
    copy.write_bytes(junk)
    assert within(store, read_overrides) == TOLD
    store.unlink()
    with pytest.raises(StoreError, match="only copy"):
        within(store, write_overrides, Overrides())
    assert copy.read_bytes() == junk


def test_a_copy_from_a_later_version_is_refused_untouched(store, copy):
    copy.write_text(json.dumps({"format": 2}))
    with pytest.raises(StoreError, match="Upgrade"):
        within(store, restore_overrides)
    assert json.loads(copy.read_text()) == {"format": 2}


def test_a_damaged_copy_is_kept_aside_when_it_is_written_again(store, copy):
    copy.write_text("{ half an edit")
    for _ in range(2):
        within(store, restore_overrides)
    assert [path.read_text() for path in store.parent.glob("*.damaged-*")] == ["{ half an edit"]
    store.unlink()
    assert within(store, read_overrides) == TOLD


def test_a_copy_that_cannot_be_read_is_named(store, copy):
    copy.unlink()
    copy.mkdir()
    with pytest.raises(StoreError, match=r"Cannot read .*overrides\.json"):
        within(store, read_overrides)
