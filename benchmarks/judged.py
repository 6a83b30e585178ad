"""Fill a synced store with a made-up model's answer to each open question about each issue. No model is asked.

It runs in the clone, with a decision model in the settings.
"""

from __future__ import annotations

from random import Random

from dsh_plan import open_repo
from dsh_plan.backlog import Answer
from dsh_plan.decision.cache import AnswerCache, cache_answers
from dsh_plan.decision.questions import Topic
from dsh_plan.planner.facts import open_questions
from dsh_plan.store.backlog import read_backlog


def judge_all() -> None:
    with open_repo() as workspace:
        topics = [
            Topic(question, (number,))
            for number, issue in workspace.plan(offline=True).issues.items()
            for question in open_questions(issue.size_from, any(one.fact == "priority" for one in issue.stated))
        ]
        context, database, rng = workspace.context, workspace.database, Random(0)
        state = context.state.sync
        if not context.endpoint:
            raise SystemExit("No decision model is set and allowed.")
        with database.writing():
            backlog = read_backlog(database, context.repo, state)
            cache = AnswerCache(database, backlog, state.names, context.options, context.endpoint)
            cache_answers(database, ((cache.key(topic), Answer(round(rng.uniform(0.3, 1.6), 2))) for topic in topics))
            cache.save(topics)
        context.forget()
        if (judged := len(workspace.plan(offline=True).verdicts)) != len(topics):
            raise SystemExit(f"The plan goes by {judged} of {len(topics)} answers.")


if __name__ == "__main__":
    judge_all()
