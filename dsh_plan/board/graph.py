"""The graph tab: one neighbourhood, laid out, and the places that are worth a look."""

from __future__ import annotations

from dsh_plan.board.layout import lay_out
from dsh_plan.board.snapshot import Entry, Snapshot, numbers_of
from dsh_plan.model import Json
from dsh_plan.plan.records import Package

_PLACES_SHOWN = 8


def graph(snapshot: Snapshot, number: int | None) -> Json:
    """With no issue named, round the first package that has a dependency. `focus` is None if none has."""
    links = snapshot.links
    if number is None:
        linked = (name for name in links.nodes if name in links.waiters or name in links.blockers)
        focus = next(linked, None)
    else:
        focus = links.holder[numbers_of(snapshot.entry(number))[0]]
    if focus is None:
        return {"focus": None}
    names, edges = links.around(focus)
    layout = lay_out(names, [(edge.blocker, edge.waiter) for edge in edges])
    nodes = [
        _node(snapshot, name)
        | {
            "spot": layout.spots[name],
            "moreBlockers": sum(other not in names for other in links.blockers.get(name, ())),
            "moreWaiters": sum(other not in names for other in links.waiters.get(name, ())),
        }
        for name in sorted(names, key=layout.spots.__getitem__)
    ]
    hubs = sorted((entry for entry in snapshot.entries if _held_up(entry)), key=lambda entry: -_held_up(entry))
    chain = links.diagram.longest_chain
    return {
        "focus": focus,
        "nodes": nodes,
        "edges": [
            edge.to_json() | {"route": layout.routes[pair]}
            for edge in edges
            if (pair := (edge.blocker, edge.waiter)) in layout.routes
        ],
        "height": layout.height,
        "hubs": [snapshot.card(entry) | {"holdsUp": _held_up(entry)} for entry in hubs[:_PLACES_SHOWN]],
        "chain": {"total": len(chain), "rows": [_node(snapshot, name) for name in chain[:_PLACES_SHOWN]]},
    }


def _node(snapshot: Snapshot, name: str) -> Json:
    node = snapshot.links.nodes[name]
    ref, title = node.issues[0]
    if title is None:
        return {"node": name, "status": node.kind, "name": str(ref)}
    return snapshot.card(snapshot.entry(ref.number)) | {"node": name}


def _held_up(entry: Entry) -> int:
    return entry.unblocks if isinstance(entry, Package) else entry.waiting
