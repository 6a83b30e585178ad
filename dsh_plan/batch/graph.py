"""The graph of modules: its layers, and who owns a file that several name."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

from dsh_plan.batch.records import BatchError, Relations
from dsh_plan.planner.graph import cyclic_groups, in_order, reverse, shortest_cycle
from dsh_plan.planner.overlap import clashes


class ModuleGraph:
    """`needs` has every module, in the source's order. Raises `BatchError` on a cycle."""

    def __init__(self, needs: Mapping[str, Sequence[str]], files: Mapping[str, Sequence[str]]) -> None:
        self._slugs = list(needs)
        index = {slug: at for at, slug in enumerate(self._slugs)}
        self._needs = {index[slug]: {index[other] for other in own} for slug, own in needs.items()}
        loops = [[at] for at, own in self._needs.items() if at in own]
        if cycles := loops or [shortest_cycle(self._needs, group) for group in cyclic_groups(self._needs)]:
            chain = " -> ".join(self._slugs[at] for at in [*cycles[0], cycles[0][0]])
            raise BatchError(f"The dependencies form a cycle: {chain}.", "Remove one of them.")
        self._before: dict[int, set[int]] = {}
        for at in in_order(self._needs, self._needs, int):
            self._before[at] = self._needs[at].union(*(self._before[other] for other in self._needs[at]))
        named = clashes({index[slug]: files[slug] for slug in needs}, ignore=())
        self._shared = {
            (one, other): paths
            for one, other in combinations(self._needs, 2)
            if (paths := _meeting(named[one], named[other]))
        }

    def unowned(self) -> Iterator[tuple[str, str, list[str]]]:
        """The pairs that name one file and could run side by side."""
        for (one, other), paths in self._shared.items():
            if not self._are_ordered(one, other):
                yield self._slugs[one], self._slugs[other], sorted(paths)

    def give_owners(self) -> None:
        """Of two that name one file, the later in the source waits, unless the dependencies say the opposite."""
        after = {at: {at, *(other for other, before in self._before.items() if at in before)} for at in self._before}
        for earlier, later in self._shared:
            if later in self._before[earlier]:
                earlier, later = later, earlier
            self._needs[later].add(earlier)
            if earlier not in self._before[later]:
                gained = (self._before[earlier] - self._before[later]) | {earlier}
                for at in after[later]:
                    self._before[at] |= gained
                for at in gained:
                    after[at] |= after[later]

    def relations(self) -> dict[str, Relations]:
        """By layer, and within one in the source's order."""
        layers: dict[int, int] = {}
        for at in in_order(self._needs, self._needs, int):
            layers[at] = max((layers[other] + 1 for other in self._needs[at]), default=0)
        order, waiters = sorted(layers, key=lambda at: (layers[at], at)), reverse(self._needs)
        owners: dict[int, dict[str, int]] = {at: {} for at in order}
        for pair, paths in self._shared.items():
            for at, path in ((at, path) for at in pair for path in sorted(paths)):
                owners[at][path] = min(*pair, owners[at].get(path, at), key=lambda one: (layers[one], one))

        def named(indexes: set[int]) -> tuple[str, ...]:
            return tuple(self._slugs[at] for at in order if at in indexes)

        return {
            self._slugs[at]: Relations(
                layer=layers[at],
                kind="follow-on" if layers[at] > 1 else "foundation" if at in waiters and not layers[at] else "feature",
                depends_on=named(self._needs[at]),
                blocks=named(set(waiters.get(at, ()))),
                parallelizable_with=named({other for other in order if not self._are_ordered(at, other)}),
                shared_change_owner=next(iter(named(set(owners[at].values()))), None),
                shared_files={path: self._slugs[owner] for path, owner in owners[at].items()},
            )
            for at in order
        }

    def _are_ordered(self, one: int, other: int) -> bool:
        return one == other or one in self._before[other] or other in self._before[one]


def _meeting(one: tuple[set[str], set[str]], other: tuple[set[str], set[str]]) -> set[str]:
    """The entries of either that the other has too, or that cover one of the other's."""
    return one[0] & other[1] | other[0] & one[1]
