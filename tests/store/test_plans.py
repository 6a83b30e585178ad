from contextlib import closing
from dataclasses import replace

from dsh_plan.plan.options import Options
from dsh_plan.planner.build import plan_backlog
from dsh_plan.store import plans
from dsh_plan.store.database import Database
from tests.support.backlogs import random_case
from tests.support.judgments import random_judgments


def test_a_stored_plan_reads_back_equal():
    parts = set()
    with closing(Database(None)) as database, database.writing():
        for seed in range(200):
            backlog, told, settings = random_case(seed)
            backlog = replace(backlog, judgments=random_judgments(seed, backlog) if seed % 2 else ())
            plan = plan_backlog(backlog, told, Options.from_settings(settings))
            plans.write_plan(database, plan, plans.plan_rows(plan), "")
            stored = plans.read_plan(database)
            assert (stored, list(stored.issues)) == (plan, list(plan.issues)), seed
            parts.update(part for part in ("cycles", "warnings", "overrides", "verdicts") if getattr(plan, part))
    assert len(parts) == 4
