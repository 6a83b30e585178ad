import random
import sys

from dsh_plan.planner.graph import closing_edges, count_waiting, cyclic_groups, in_order, shortest_cycle

DEEP = 3 * sys.getrecursionlimit()


def leads_to(edges, start, goal):
    found = {start}
    while more := {blocker for node, blocker in edges if node in found} - found:
        found |= more
    return goal in found


def test_the_edges_left_out_are_enough_and_each_is_needed():
    rng, refusals = random.Random(0), 0
    for _ in range(500):
        edges = rng.sample([(a, b) for a in range(8) for b in range(8) if a != b], rng.randint(4, 16))
        fixed, offered = edges[: (cut := rng.randrange(len(edges)))], edges[cut:]
        refused = closing_edges({node: [b for a, b in fixed if a == node] for node, _ in fixed}, offered)
        kept = set(edges) - refused
        assert refused == {(node, blocker) for node, blocker in offered if leads_to(kept, blocker, node)}
        refusals += len(refused)
    assert refusals > 500


def test_a_chain_may_be_deeper_than_the_stack():
    chain = {node: [node + 1] for node in range(DEEP)}
    assert in_order(range(DEEP + 1), chain, int) == list(range(DEEP, -1, -1))
    assert count_waiting(chain, lambda _: 1)[DEEP] == DEEP
    assert closing_edges(chain, [(DEEP, 0)]) == {(DEEP, 0)}


def test_a_cycle_may_be_deeper_than_the_stack():
    ring = {node: [(node + 1) % DEEP] for node in range(DEEP)}
    (group,) = cyclic_groups(ring)
    assert shortest_cycle(ring, group) == list(range(DEEP))
