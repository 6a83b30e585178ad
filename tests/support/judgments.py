"""What a decision model might say of a backlog."""

import random
from itertools import combinations

from dsh_plan.backlog import Answer, Judgment
from dsh_plan.decision.questions import meaning


def random_judgments(seed, backlog):
    """About any item and any pair, so also those that no sync would ask about."""
    rng, numbers = random.Random(seed), sorted(item.number for item in backlog.issues)
    pairs = list(combinations(numbers, 2))
    topics = [(question, (n,), 2) for question in ("size", "importance") for n in numbers if rng.random() < 0.8]
    topics += [("actionable", (n,), 1) for n in numbers if rng.random() < 0.5]
    topics += [(f"still_blocked_{b}", (a,), 1) for a in numbers for b in numbers if rng.random() < 0.5]
    topics += [(question, pair, 1) for question in ("merge", "direction") for pair in pairs if rng.random() < 0.3]
    return tuple(
        Judgment(question, issues, meaning(question, answer), answer)
        for question, issues, most in topics
        for choice in [rng.choice(("a-first", "b-first", "none"))]
        for answer in [Answer(rng.uniform(0, most), choice if question == "direction" else None)]
    )
