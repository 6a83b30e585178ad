"""Ready packages that are likely to change one file. Slower commands note them, so that `next` opens no index."""

from __future__ import annotations

from collections import defaultdict
from itertools import permutations
from typing import TYPE_CHECKING

from dsh_plan.errors import StoreError
from dsh_plan.plan.next import Companion
from dsh_plan.plan.records import Package
from dsh_plan.store import plans
from dsh_plan.store.database import Database, StoreDamaged, decoding
from dsh_plan.text.untrusted import one_line
from dsh_plan.workspace.context import Context
from dsh_plan.workspace.stored_plan import plan_rows

if TYPE_CHECKING:
    from dsh_plan.workspace.choosing import Guesses

_KEY = "companions"
_MOST_COMPARED = 30
# A file that is likely for more packages than this says little about any two.
_MOST_SHARING = 3


def note_companions(context: Context, guesses: Guesses) -> None:
    """It does nothing with no index, or if the store cannot be written."""
    from dsh_plan.planner.overlap import clashes

    if not guesses.search.is_ready:
        return
    try:
        with plan_rows(context) as database:
            stamp, ready = plans.plan_stamp(database), plans.StoredRows(database).packages("ready", most=_MOST_COMPARED)
            if database.get(_KEY, {}).get("stamp") == stamp:
                return
        files = {
            one.issues[0]: [file.path for number in one.issues for file in guesses.of(number) if file.confident]
            for one in ready
        }
        sharing = defaultdict(list)
        for number, (paths, _) in clashes(files, context.options.ignore_files).items():
            for path in sorted(paths):
                sharing[one_line(path)].append(number)
        few = {path: numbers for path, numbers in sharing.items() if len(numbers) <= _MOST_SHARING}
        pairs = [(*two, path) for path, numbers in few.items() for two in permutations(numbers, 2)]
        with context.database.writing(derived=True):
            context.database.set(_KEY, {"stamp": stamp, "pairs": pairs})
    except StoreDamaged:
        raise
    except StoreError:
        return


@decoding()
def companion_of(context: Context, database: Database, package: Package) -> Companion | None:
    """One that was noted, and that `group` would join with the package into one of a fitting size."""
    for own, number, path in database.get(_KEY, {}).get("pairs", ()):
        other = plans.StoredRows(database).package_of(number) if own in package.issues else None
        if not other or other == package or other.status != "ready" or other.reason("deferred"):
            continue
        together = (*package.issues, *other.issues)
        fits = package.size + other.size <= context.options.max_package_size
        if fits and set(together).isdisjoint(context.state.overrides.apart):
            return Companion(number, path, together)
    return None
